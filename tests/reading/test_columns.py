import pytest

import recsys_core as rc
from tests.reading.files import CLEAN, ROWS, WANTED, lines, pairs, read


def table(header, row):
    return (
        header
        + "\n"
        + "".join(row.format(u=u, i=i, r=f"{r:g}", n=n) + "\n" for n, (u, i, r) in enumerate(ROWS))
    )


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Book Title, RATING ,Reader ID", "{i},{r},{u}"),
        ("reviewerID,asin,helpful,overall,unixReviewTime", "{u},{i},2,{r},1400000000"),
        (
            "review_id,average_rating,num_ratings,rating,product_id,customer_id",
            "{n},4.1,9,{r},{i},{u}",
        ),
        ("Kunde,Artikel,Bewertung", "{u},{i},{r}"),
        (",userId,movieId,Rating (1-5)", "{n},{u},{i},{r}"),
        ("id,name,book,score", "{n},{u},{i},{r}"),
        ("user_name,user_id,item_id,price,stars", "x,{u},{i},3,{r}"),
        ("user,item,quantity,rating", "{u},{i},2,{r}"),
        ("user_id:token,item_id:token,rating:float", "{u},{i},{r}"),
        ("user,book,book_rating,user_rating", "{u},{i},3.91,{r}"),
        ("foo,bar,baz", "{u},{i},{r}"),
        ("user,item,how good", "{u},{i},{r}"),
        ("user,item,enjoyment,price,comment", "{u},{i},{r},3,fine"),
        ("rating,pupil,title", "{r},{u},{i}"),
        ("utilisateur,livre,note", "{u},{i},{r}"),
    ],
)
def test_columns_are_found(header, row):
    data = read(table(header, row))
    assert pairs(data) == WANTED
    assert not data.implicit


def test_without_a_header_the_order_is_assumed_and_said():
    data = read("user1,item1,5,881250949\nuser1,item2,3,881250950\nuser2,item1,4,881250951\n")
    assert data.n_ratings == 3
    assert "time" in data.to_frame()
    assert "assumed" in str(data.report)


def test_a_bad_first_row_is_not_taken_for_a_header():
    data = read("ben,Kim,great\n" + lines())
    assert data.report.rows.line.tolist() == [1]


@pytest.mark.parametrize(
    ("header", "row", "option"),
    [
        ("user,item,plot_rating,style_rating", "{u},{i},{r},3", "rating_column"),
        ("user,item,plot,style", "{u},{i},{r},3", "rating_column"),
        ("north,south,item,rating", "{u},{u},{i},{r}", "user_column"),
    ],
)
def test_two_likely_columns_are_a_question(header, row, option):
    with pytest.raises(rc.Question) as raised:
        read(table(header, row))
    question = raised.value
    assert question.option == option
    answer = next(iter(question.choices.values()))
    assert pairs(read(table(header, row), **{option: answer})) == WANTED


def test_a_missing_column_is_named():
    with pytest.raises(rc.DataError, match="no user column"):
        read(table("item,rating", "{i},{r}"))
    with pytest.raises(rc.DataError, match="no item column"):
        read(table("user,rating", "{u},{r}"))


@pytest.mark.parametrize(
    ("header", "row", "count"),
    [
        ("customer,product", "{u},{i}", 1),
        ("who,what", "{u},{i}", 1),
        ("order_id,customer,product,price,date", "{n},{u},{i},4.5,2024-01-31", 1),
        ("user,item,rating", "{u},{i},1", 1),
        ("user,item,clicked", "{u},{i},1", 1),
        ("user,song,plays", "{u},{i},3", 3),
        ("user,item,Quantity", '{u},{i},"1,200"', 1200),
        ("", "{u},{i},1400000000", 1),
        ("", "{u},{i}", 1),
    ],
)
def test_events_are_implicit_and_summed(header, row, count):
    text = table(header, row)
    data = read(text + text.splitlines()[-1])
    assert data.implicit
    assert pairs(data) == dict.fromkeys(WANTED, count) | {ROWS[-1][:2]: 2 * count}


def test_unnamed_long_tailed_values_are_counts():
    plays = [1] * 20 + [2, 2, 3, 4, 5, 9, 25, 40, 77, 300]
    assert read("".join(f"u{n % 4}\ts{n}\t{p}\n" for n, p in enumerate(plays))).implicit


def test_a_title_beside_the_id_names_the_item():
    data = read(
        "user,book_id,title,author,rating\na,1,Dune,Herbert,5\nb,1,Dune,Herbert,4\nb,2,,,3\n"
    )
    assert data.items.title.to_dict() == {"1": "Dune", "2": "2"}
    assert data.items.author["1"] == "Herbert"


def test_one_id_with_two_authors_is_pointed_out():
    data = read("user,item,author,rating\na,b1,Morrison,4\nb,b1,Robinson,2\n")
    assert "“b1”, come with more than one author" in str(data.report)


@pytest.mark.parametrize(
    "row",
    ["{user},{day},{item},{rating}", "{at},{user},{item},{rating}", "{day},{user},{item},{rating}"],
)
def test_without_a_header_dates_and_row_numbers_are_not_ids(row):
    cells = [
        {"at": at, "user": 100 + at // 4, "item": 500 + at % 9, "rating": at * 7 % 5 + 1}
        for at in range(40)
    ]
    data = read(
        "".join(row.format(day=f"2024-01-{c['at'] % 28 + 1:02}", **c) + "\n" for c in cells)
    )
    assert pairs(data) == {(str(c["user"]), str(c["item"])): c["rating"] for c in cells}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "Name,Book 1,Rating 1,Book 2,Rating 2\nana,Dune,5,Kim,3\nben,Dune,4,It,2\n",
            "several items",
        ),
        ("Name,Pick 1,Pick 2,Pick 3\nana,Dune,Kim,It\nben,Dune,It,Emma\n", "several items"),
        ("title,average_rating,ratings_count\nDune,4.2,9000\nEmma,3.9,800\n", "holds the users"),
        (
            "".join(f"{u} " + " ".join(map(str, range(90, 96 + u % 4))) + "\n" for u in range(20)),
            "length",
        ),
    ],
    ids=["numbered pairs", "numbered picks", "averages", "lists of ids"],
)
def test_other_layouts_are_not_misread(text, said):
    with pytest.raises(rc.DataError, match=said):
        read(text)


@pytest.mark.parametrize("name", ["size", "season", "store"])
def test_a_detail_of_an_order_is_no_rating(name):
    assert read(f"customer,product,{name}\na,x,5\na,y,3\nb,x,4\n").implicit


def test_what_was_found_repeats_the_reading():
    for text in (CLEAN, "Title\n" + lines("::"), "film;ana;ben\nUp;4;\nHeat;2,5;3\n"):
        data = read(text)
        assert read(text, **data.report.found).fingerprint == data.fingerprint


def test_overrides():
    swapped = read(CLEAN, user_column="item", item_column="1")
    assert pairs(swapped) == {(item, user): r for (user, item), r in WANTED.items()}
    assert read(CLEAN, rating_column="none").implicit
    assert read(CLEAN, implicit=True).implicit
    assert pairs(read(lines("~"), separator="~")) == WANTED
    assert read(lines(), header_line=1).n_ratings == len(ROWS) - 1
    assert "Ð" in read("a,Ð,1\n".encode("cp850"), encoding="cp850").items.index


@pytest.mark.parametrize(
    "options",
    [
        {"user_column": "nobody"},
        {"user_column": "item", "item_column": "item"},
        {"layout": "tall"},
        {"encoding": "klingon"},
        {"header_line": "one"},
        {"quote": "ab"},
        {"separator": "\n"},
        {"unrated": ["zero"]},
        {"colour": "red"},
    ],
)
def test_bad_overrides_are_refused(options):
    with pytest.raises(rc.SettingsError):
        read(CLEAN, **options)
