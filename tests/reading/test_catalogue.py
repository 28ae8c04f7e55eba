import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.reading.id_lists import read_item_ids
from tests.reading.files import CLEAN, file, read

RATINGS = "user,book_id,rating\na,1,5\na,2,3\nb,2,4\nb,3,1\n"


def test_the_best_matching_column_is_joined_and_unrated_items_stay():
    data = read(RATINGS, "book_id,id,title\n900,1,Dune\n3,2,Emma\n901,3,Kim\n902,4,Jaws\n")
    assert data.items.title.to_dict() == {"1": "Dune", "2": "Emma", "3": "Kim", "4": "Jaws"}
    assert data.report.matched == {"items": 1}


def test_the_ratings_own_column_name_beats_row_numbers():
    catalogue = "n,book_id,title\n1,3,Kim\n2,1,Dune\n3,2,Emma\n"
    assert read(RATINGS, catalogue).items.title["1"] == "Dune"
    assert read(RATINGS, catalogue, items_key="n").items.title["1"] == "Kim"


def test_a_partial_match_is_reported_and_none_is_refused():
    data = read(RATINGS, "id,title\n1,Dune\n1,Again\n")
    assert data.items.title.tolist() == ["Dune", "2", "3"]
    assert "1 of 3 items (33.3%)" in str(data.report)
    with pytest.raises(rc.DataError, match="No column"):
        read(RATINGS, "id,title\n7,Dune\n")


def test_ids_that_lost_zeros_or_gained_hyphens_still_join():
    ratings = "user,isbn,rating\na,0441172717,5\na,067972276X,3\nb,007,2\nb,7,2\n"
    data = read(ratings, "isbn,title\n441172717,Dune\n0-679-72276-x,Ulysses\n7,Seven\n")
    titles = {"7": "Seven", "007": "007", "0441172717": "Dune", "067972276X": "Ulysses"}
    assert data.items.title.to_dict() == titles


def test_names_and_types():
    items = read(
        RATINGS,
        "id;Book-Title;Authors;Year of publication;Genre;isbn;price;shelf;zip\n"
        "1;1984;Orwell;1949;a|b;451524934;9,5;07;12345\n2;2001;NULL;0;;451457994;NULL;12;54321\n",
    ).items
    assert list(items)[:4] == ["title", "author", "year", "genres"]
    assert items.loc["1"].tolist() == [
        "1984",
        "Orwell",
        1949,
        "a|b",
        "451524934",
        9.5,
        "07",
        "12345",
    ]
    assert items.loc["2", ["author", "year", "genres", "price"]].isna().all()


@pytest.mark.parametrize(
    "catalogue",
    [
        "1::Up (2009)::Family|Comedy\n2::Heat, The (1995)::Crime\n3::Jaws: A Tale (1975)::\n",
        'movieId,title,genres\n1,Up (2009),Family|Comedy\n2,"Heat, The (1995)",Crime\n',
        "1\tUp (2009)\tFamily|Comedy\n2\tHeat, The (1995)\tCrime|A|B|C|D\n",
    ],
)
def test_film_catalogues(catalogue):
    items = read(RATINGS, catalogue).items
    assert items.loc["1"].to_dict() == {
        "title": "Up (2009)",
        "genres": "Family|Comedy",
        "year": 2009,
    }


@pytest.mark.parametrize(
    "prices",
    [("$1,200.50", "$7"), ("1.200,50 €", "7,00 €"), ("1\u00a0200,5", "7"), ("1200.5", "7")],
)
def test_amounts_as_spreadsheets_show_them(prices):
    catalogue = "id;price\n;(each)\n1;{}\n2;{}\n3;#DIV/0!\nTotal;1207\n".format(*prices)
    assert read(RATINGS, catalogue).items.price.fillna(0).to_dict() == {"1": 1200.5, "2": 7, "3": 0}


def test_a_headerless_catalogue_is_overridden_by_position():
    data = read(
        RATINGS, "1,Herbert,Dune\n2,Austen,Emma\n", items_key="column 1", items_title="column 3"
    )
    assert data.items.title.tolist() == ["Dune", "Emma", "3"]


def test_ratings_by_title_join_on_the_title():
    items = read(CLEAN, "id,title,author\n1,Dune,Herbert\n2,emma,Austen\n").items
    assert items.author.dropna().to_dict() == {"Dune": "Herbert", "Emma": "Austen"}


def test_frames_as_catalogue_and_users():
    items = pd.DataFrame(
        {"name": ["Dune"], "tags": [["a", "b"]], "new": [True]}, pd.Index([1], name="id")
    )
    users = pd.DataFrame({"user": ["b", "z"], "age": [30, 40]})
    data = rc.load(file(RATINGS), items, users)
    assert data.items.loc["1"].tolist() == ["Dune", "a|b", 1]
    assert data.users.age.fillna(0).to_dict() == {"a": 0, "b": 30}


@pytest.mark.parametrize(
    "stock", ["1\n3\n", "sku,left\n1,20\n3,20\n", "Title\nDune\nI, Robot\n", "I, Robot\nDune"]
)
def test_stock_lists(stock):
    items = read(RATINGS, 'id,title\n1,Dune\n2,Emma\n3,"I, Robot"\n').items
    assert read_item_ids(file(stock), items) == ["1", "3"]
    with pytest.raises(rc.DataError, match="matches"):
        read_item_ids(file("x\ny\n"), items)


def test_two_columns_that_match_equally_well_are_a_question():
    files = (
        "user,item,rating\na,1,5\na,2,3\nb,3,4\n",
        "No,Code,title\n1,3,Kim\n2,1,Dune\n3,2,Emma\n",
    )
    with pytest.raises(rc.Question, match="items_key='No' or items_key='Code'"):
        read(*files)
    assert list(read(*files, items_key="Code").items.title) == ["Dune", "Emma", "Kim"]
