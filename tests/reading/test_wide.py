import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from tests.reading.files import pairs, read

WANTED = {
    ("ana", "Dune"): 5,
    ("ana", "1984"): 3,
    ("ben", "Emma"): 4,
    ("ben", "1984"): 2,
    ("cy", "Dune"): 1,
    ("cy", "Emma"): 5,
}


@pytest.mark.parametrize(
    "text",
    [
        "user,Dune,Emma,1984\nana,5,?,3\nben,,4,2\ncy,1,5,NA\n",
        ",Dune,Emma,1984\nana,5,,3\nben,,4,2\ncy,1,5\n",
        "Our club\n\nName;Dune;Emma;1984\nana;5;-;3\nben;;4 stars;2\ncy;1;5;\n",
        "Book,ana,ben,cy\nDune,5,,1\nEmma,,4,5\n1984,3,2,\n",
        "Title,Author,Year,ana,ben,cy\nDune,H,1965,5,,1\nEmma,A,1815,,4,5\n1984,O,1949,3,2,\n",
        "Film / Viewer,ana,ben,cy\nDune,5,,1\nEmma,,4,5\n1984,3,2,\n",
        "user,Age,Dune,Emma,1984,Average\nana,9,5,,3,4\nben,8,,4,2,3\ncy,7,1,5,,3\nMean,,3,4.5,2.5,\n",
        "Sum of stars,Column Labels\nRow Labels,Dune,Emma,1984,(blank),Grand Total\n"
        "ana,5,,3,,8\nben,,4,2,,6\ncy,1,5,,,6\n(blank),,,,,\nGrand Total,6,9,5,,20\n",
        "Book,ana,ben,cy,Votes,Club average\nDune,5,DNF,1,2,3\nEmma,,4,5,2,4.5\n1984,3,2,,2,2.5\n",
        "user,Height,Dune,Emma,1984\nana,170,5,,3\nben,181,,4,2\ncy,166,1,5,\n",
        "RecordedDate,ResponseId,Q1_1,Q1_2,Q1_3\nRecorded Date,Response ID,Rate - Dune,Rate - Emma,"
        "Rate - 1984\n2024-01-31,ana,5,,3\n2024-01-31,ben,,4,2\n2024-01-31,cy,1,5,\n",
        "Timestamp,Your name,Rate these [Dune],Rate these [Emma],Rate these [1984],Anything else?\n"
        "2024/01/31 10:00:00,ana,5,Haven't read it,3,No thanks\n"
        "2024/01/31 11:00:00,ben,,4,2,\n2024/02/01 9:00:00,cy,1,5,,Fun\n",
    ],
)
def test_wide_tables(text):
    data = read(text)
    assert pairs(data) == WANTED
    assert data.histories.cells.nnz == len(WANTED)  # a blank is not "has it"
    assert list(data.users.index) == ["ana", "ben", "cy"]


@pytest.mark.parametrize("total", ["sum", "mean", "count"])
def test_a_column_of_totals_is_known_by_its_values(total):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(1, 6, (12, 4)), columns=[*"ABCD"]).rename_axis("user")
    table = table.mask(random.random(table.shape) < 0.2)
    data = rc.load(table.assign(Ergebnis=table.agg(total, axis=1).round(1)))
    assert list(data.items.index) == [*"ABCD"]


def test_a_book_that_everyone_gave_four_is_no_count_of_the_four_before_it():
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (8, 4)), columns=[*"ABCD"])
    assert len(rc.load(table.assign(E=4).rename_axis("user")).items) == 5


def test_numbered_rows_and_columns():
    data = read("user,1,2,3\n1,5,,3\n2,,4,2\n3,1,5,\n")
    assert pairs(data)["1", "3"] == 3
    assert data.n_ratings == 6


def test_the_way_round_is_said_when_assumed_and_can_be_set():
    text = ",ana,ben,cy\nDune,5,,1\nEmma,,4,5\n1984,3,2,\n"
    assert "assumed" in str(read(text).report)
    assert pairs(read(text, layout="column-per-user")) == WANTED


def test_a_catalogue_says_which_way_round():
    text = ",ana,ben,cy\nDune,5,,1\nEmma,,4,5\n1984,3,2,\n"
    assert pairs(read(text, "title,author\nDune,Herbert\nEmma,Austen\n")) == WANTED


def test_two_columns_with_a_repeated_row_are_a_question():
    text = "user,thing,mark\n" + "".join(f"u{n % 11},{1 + n % 4},{1 + n % 5}\n" for n in range(12))
    with pytest.raises(rc.Question, match="layout"):
        read(text)
    assert read(text, layout="long").n_ratings == 12


def test_real_zeros_and_topic_columns():
    data = read(
        "Film,Alice,Bob,Carol,Dave,romance,action\n1,5,5,0,0,0.9,0\n2,5,?,?,0,1.0,0.01\n"
        "3,?,4,0,?,0.99,0\n4,0,0,5,4,0.1,1.0\n5,0,0,5,?,0,0.9\n"
    )
    assert list(data.users.index) == ["Alice", "Bob", "Carol", "Dave"]
    assert data.n_ratings == 15


def test_someone_with_no_ratings_is_kept():
    data = read("film,ana,ben,eve,zed\nUp,5,1,?,2\nHeat,2,3,?,\nJaws,,,,\n")
    assert "eve" in data.users.index
    assert "Jaws" in data.items.index


def test_a_code_in_a_wide_table_is_a_blank():
    text = "user,Dune,Emma,1984\nana,5,99,3\nben,99,4,2\ncy,1,5,99\n"
    with pytest.raises(rc.Question, match="99"):
        read(text)
    data = read(text, unrated=[99])
    assert (pairs(data), data.histories.cells.nnz) == (WANTED, 6)


@pytest.mark.parametrize(("yes", "no"), [("x", ""), ("1", "0"), ("yes", "no")])
def test_ticks_are_implicit(yes, no):
    data = read(f"customer,tea,jam\nana,{yes},{no}\nben,{yes},{yes}\n")
    assert data.implicit
    assert set(pairs(data)) == {("ana", "tea"), ("ben", "tea"), ("ben", "jam")}


def test_an_anonymous_survey_goes_by_line():
    data = read("Timestamp,Dune,Emma\n2024-01-31 10:00,5,3\n2024-01-31 10:00,4,\n")
    assert pairs(data) == {("2", "Dune"): 5, ("2", "Emma"): 3, ("3", "Dune"): 4}


def test_titles_that_look_like_column_names():
    data = read("name,The Reader,Stars,Summary,Emma,Kim,Dune\nana,5,4,3,2,1,1\nben,1,2,3,4,5,5\n")
    assert {"The Reader", "Stars"} <= set(data.items.index)
