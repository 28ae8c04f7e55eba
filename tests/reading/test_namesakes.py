import pandas as pd
import pytest

import recsys_core as rc
from tests.reading.files import file, pairs, read

PEOPLE = {
    ("Ana Ruiz", "Dune"): 5,
    ("Ana Lee", "Dune"): 2,
    ("Ana Lee", "Emma"): 4,
    ("Ben Lee", "Emma"): 1,
}


@pytest.mark.parametrize(
    "text",
    [
        "Surname,First name,Book,Rating\nRuiz,Ana,Dune,5\nLee,Ana ,Dune,2\n"
        "Lee,Ana,Emma,4\nLee,Ben,Emma,1\n",
        "First name,Last name,Dune,Emma\nAna,Ruiz,5,\nAna,Lee,2,4\nBen,Lee,,1\n",
    ],
    ids=["long", "wide"],
)
def test_first_and_last_names_make_one_user(text):
    data = read(text)
    assert pairs(data) == pairs(rc.load(pd.read_csv(file(text)))) == PEOPLE
    assert read(text, **data.report.found).fingerprint == data.fingerprint


def test_names_that_the_layout_leaves_out_are_not_read():
    text = "Title,First name,Last name,ana,ben\nEmma,Jane,Austen,5,3\nKim,Rudyard,Kipling,,4\n"
    assert read(text, layout="column-per-user").n_ratings == 3


def test_an_email_address_is_surer_than_a_name():
    data = read(
        "First name,Last name,Email,Book,Rating\nAna,Lee,a@x.org,Kim,5\nAna,Lee,b@x.org,Kim,2\n"
    )
    assert list(data.users.index) == ["a@x.org", "b@x.org"]


def test_books_that_share_a_title_stay_apart_however_an_author_is_spelled():
    data = read(
        "reader;title;author;rating\na;Home;Toni Morrison;4\na;Home;Marilynne Robinson;2\n"
        "b;Home;Morrison, T.;5\nc;Home;Toni Morrison;3\nd;Home;;1\n"
        "a;Kim;R. Kipling;3\nb;Kim;Kipling, Rudyard;2\n"
    )
    assert pairs(data) == {
        **{
            (user, "Home (Toni Morrison)"): stars
            for user, stars in zip("abcd", (4, 5, 3, 1), strict=True)
        },
        ("a", "Home (Marilynne Robinson)"): 2,
        ("a", "Kim"): 3,
        ("b", "Kim"): 2,
    }


def test_a_remake_is_another_film():
    data = read(
        "user,film,year,rating\na,Dune,1984,2\na,Dune,2021,5\na,Heat,1995,4\nb,Heat,1995,3\n"
    )
    assert list(data.items.index) == ["Dune (1984)", "Dune (2021)", "Heat"]


def test_the_year_of_a_rating_splits_nothing():
    years = {"Dune": (2012, 2024), "Heat": (2023, 2024)}
    rows = [f"u{year},{film},{year},4\n" for film in years for year in years[film]]
    assert list(read("user,film,year,rating\n" + "".join(rows)).items.index) == ["Dune", "Heat"]


@pytest.mark.parametrize("name", ["Surname", "Vorname", "Given name"])
def test_one_part_of_a_name_is_enough_for_a_user(name):
    data = read(f"{name},Book,Rating\nRuiz,Dune,5\nLee,Dune,2\nLee,Emma,4\n")
    assert list(data.users.index) == ["Lee", "Ruiz"]
