import random

import pandas as pd
import pytest

import recsys_core as rc
from tests.reading.files import pairs, read

DATA = read(
    "user,item,rating,date\n"
    "a,1,5,2024-03-01\na,2,1,2024-01-01\nb,1,4,2024-01-01\nb,3,2,2024-01-01\n"
    "c,2,3,2024-01-01\nc,1,,2024-05-01\nc,9,3,2024-01-01\nd,4,3,2024-01-01\n",
    "id,title,author\n1,Home,T. Morrison\n2,HOME,T Morrison\n3,Home,Robinson\n4,Kim,\n5,Up,\n",
    'user,place,sex,age\na,"ohio, usa",male,20\nb,"paris, france",female,30\nc,Canada,female,\n',
)


def test_editions_merge_into_the_most_read_and_keep_the_latest_rating():
    merged = rc.prepare(DATA, merge_editions="title-author")
    assert list(merged.items.index) == ["1", "3", "4", "5", "9"]
    assert [pairs(merged)[user, "1"] for user in "abc"] == [5, 4, 3]
    assert list(rc.prepare(DATA, merge_editions="title").items.index) == ["1", "2", "4", "5", "9"]


def test_merged_events_add_up():
    data = read("user,item\na,1\na,2\n", "id,title\n1,Kim\n2,Kim\n")
    assert pairs(rc.prepare(data, merge_editions="title")) == {("a", "1"): 2}


def test_catalogued_only():
    assert list(rc.prepare(DATA, catalogued_only=True).items.index) == list("12345")


@pytest.mark.parametrize(
    ("condition", "kept"),
    [({"Place": ["USA", "canada"]}, "ac"), ({"sex": "male"}, "a"), ({"age": (25, 40)}, "b")],
)
def test_keeping_users(condition, kept):
    assert list(rc.prepare(DATA, keep_users=condition).users.index) == list(kept)


def test_items_are_counted_before_users_are_chosen_and_with_unrated_rows():
    data = rc.prepare(DATA, min_item_ratings=3, keep_users={"place": "usa"})
    assert pairs(data) == {("a", "1"): 5}
    assert "1 users × 1 items" in str(data.report)


@pytest.mark.parametrize("seed", range(5))
def test_both_minimums_hold_against_pandas(seed):
    draw = random.Random(seed)
    rows = {(str(draw.randrange(30)), str(draw.randrange(30))): 4.0 for _ in range(150)}
    frame = pd.Series(rows, name="rating").rename_axis(["user", "item"]).reset_index()
    prepared = rc.prepare(rc.load(frame), min_item_ratings=4, min_user_ratings=3)
    for _ in range(30):
        frame = frame[frame.groupby("item").user.transform("size") >= 4]
        frame = frame[frame.groupby("user").item.transform("size") >= 3]
    assert set(pairs(prepared)) == set(zip(frame.user, frame.item, strict=True))


@pytest.mark.parametrize(
    "options",
    [
        {"min_item_ratings": 99},
        {"min_user_ratings": -1},
        {"merge_editions": "isbn"},
        {"keep_users": {"height": "tall"}},
        {"keep_users": {"age": "young"}},
    ],
)
def test_impossible_requests_are_refused(options):
    with pytest.raises(rc.RecsysError):
        rc.prepare(DATA, **options)
