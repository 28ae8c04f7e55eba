"""Orders as tills, web shops and databases export them."""

import pytest

import recsys_core as rc
from tests.reading.files import pairs, read

BASKETS = {"ana": ["milk", "eggs", "bread"], "ben": ["milk", "tea"], "cy": ["eggs", "tea"]}


@pytest.mark.parametrize("mark", [", ", ";", "|", "\n"])
def test_cells_that_list_items_are_asked_about_and_split(mark):
    text = "customer,products,date\n" + "".join(
        f'{user},"{mark.join(items)}{mark}",2024-01-31\n' for user, items in BASKETS.items()
    )
    with pytest.raises(rc.Question, match="several items") as asked:
        read(text)
    yes, no = asked.value.choices.values()
    data = read(text, list_separator=yes)
    assert pairs(data) == {(user, item): 1 for user, items in BASKETS.items() for item in items}
    assert data.to_frame().time.notna().all()
    assert read(text, list_separator=no).n_ratings == 3


def test_titles_with_commas_raise_no_question():
    titles = ["Hobbit, The", "Stand, The", "Road, The", "Eat, Pray, Love"]
    data = read("user,title\n" + "".join(f'u{at},"{title}"\n' for at, title in enumerate(titles)))
    assert set(data.items.index) == set(titles)


@pytest.mark.parametrize("nobody", ["", "NULL", "\\N", "#N/A", "nan"])
def test_guest_orders_are_left_out_and_never_become_one_customer(nobody):
    rows = [f"{at // 3 if at % 4 else nobody},{at % 5}A,Mug {at % 5},2\n" for at in range(60)]
    data = read("CustomerID,StockCode,Description,Quantity\n" + "".join(rows))
    assert list(data.users.index) == [str(user) for user in range(20)]
    assert data.report.counts == {"kept": 45, "duplicate": 0, "unrated": 0, "rejected": 15}
    assert data.items.title["3A"] == "Mug 3"


def test_customers_named_only_on_their_first_row_are_not_taken_for_guests():
    rows = [f"u{at},tea\nv{at},milk\n,eggs\n" for at in range(20)]
    with pytest.raises(rc.DataError, match="the user is missing"):
        read("customer,product\n" + "".join(rows))


def test_a_description_does_not_replace_a_title():
    assert list(read("user,item,description\na,Dune,Sand\n").items.title) == ["Dune"]


def test_a_web_shops_line_items():
    data = read(
        "Name,Email,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku\n"
        "#1001,a@x.org,2024-03-01 10:00:00 -0500,1,Mug,9.5,M1\n"
        "#1001,a@x.org,2024-03-01 10:00:00 -0500,2,Tea,4,T1\n"
        "#1002,b@x.org,2024-03-02 10:00:00 -0500,3,Tea,4,T1\n"
    )
    assert pairs(data) == {("a@x.org", "M1"): 1, ("a@x.org", "T1"): 2, ("b@x.org", "T1"): 3}
    assert list(data.items.title) == ["Mug", "Tea"]


@pytest.mark.parametrize(
    "text",
    [
        "1:\n" + "".join(f"{8000 + at},{at % 5 + 1},2005-09-06\n" for at in range(400)),
        "Ana,\nDune,5\nEmma,3\nKim,4\nBen,\nDune,2\nKim,1\nEmma,5\n",
    ],
    ids=["item-above", "user-above"],
)
def test_ratings_under_headings_are_not_taken_for_items(text):
    with pytest.raises(rc.DataError, match="line of its own"):
        read(text)


def test_small_item_ids_in_order_under_a_title_are_items():
    data = read("Orders\n" + "".join(f"{100 + at} {at // 9 + 1}\n" for at in range(40)))
    assert list(data.items.index) == ["1", "2", "3", "4", "5"]
