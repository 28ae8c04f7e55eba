import random

import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.reading.scale import suspect_codes
from tests.reading.files import CLEAN, WANTED, pairs, read, values, with_values


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        (["4,5", " 3 ", "4 stars", "4/5", "1 Star", "2 out of 5"], [4.5, 3, 4, 4, 1, 2]),
        (["★★★☆☆", "★★½", "3½", "***", "five stars", "4 - Good"], [3, 2.5, 3.5, 3, 5, 4]),
        (["-2", "−1", "+2", "0", "１", "1.5E+00"], [-2, -1, 2, 0, 1, 1.5]),
        (["4/5", "3/5", "9/10"], [4, 3, 4.5]),
        (["1/2", "2/2"], [1, 2]),
        (["80%", "35 %"], [80, 35]),
        (["Strongly agree", "Neutral", "disagree"], [5, 3, 2]),
        (["like", "dislike", "Like"], [1, 0, 1]),
    ],
)
def test_ratings_as_typed(typed, wanted):
    assert values(read(with_values(typed))) == wanted


@pytest.mark.parametrize(
    "bad", ["great", "inf", "1e999", "#DIV/0!", "about 4", "3-4", "7/5", "yes"]
)
def test_an_unreadable_rating_is_rejected_with_its_line(bad):
    data = read(CLEAN + f"gus,Jaws,{bad}\n")
    assert pairs(data) == WANTED
    assert "gus" not in data.users.index
    row = data.report.rows.iloc[0]
    assert (row.line, row.outcome, row.user, row.value) == (len(WANTED) + 2, "rejected", "gus", bad)


def test_many_failures_are_refused_with_the_cause():
    with pytest.raises(rc.DataError, match=r"not a number.*04-May"):
        read(with_values([4, "04-May"] * 6))


@pytest.mark.parametrize(
    ("counts", "suspects"),
    [
        ({0: 620, 1: 2, 2: 3, 5: 50, 8: 100, 10: 80}, [0]),
        ({0: 200, 1: 20, 2: 60, 3: 200, 4: 300, 5: 250}, [0]),
        ({-1: 4} | dict.fromkeys(range(1, 11), 3), [-1]),
        ({-1: 40} | dict.fromkeys(range(11), 30), [-1]),
        ({1: 3, 2: 5, 4: 9, 5: 4, 99: 1}, [99]),
        ({1: 30, 2: 50, 3: 5, 4: 90, 5: 40, 9: 7}, [9]),
        ({-9: 2, 1: 3, 3: 5, 5: 4, 98: 2, 99: 3}, [-9, 98, 99]),
        ({-9.5: 1, -2.1: 1, 0.3: 1, 8.8: 1, 99: 9}, [99]),
        ({-999: 3, -2: 5, -1: 5, 0: 5, 1: 5, 2: 5}, [-999]),
        ({10: 5, 55: 5, 70: 5, 100: 5, 999: 3}, [999]),
        ({0: 8, 4: 2, 5: 5}, []),
        ({0: 12, 1: 100, 5: 700, 8: 2500, 10: 1200}, []),
        (dict.fromkeys(range(6), 40), []),
        ({-2: 3, -1: 9, 0: 90, 1: 9, 2: 3}, []),
        ({-1: 30, 1: 70}, []),
        ({-1: 30, 0: 5, 1: 70}, []),
        ({0: 90, 1: 10}, []),
        ({1: 1, 2: 1, 10: 1}, []),
        ({1: 1, 8: 9, 9: 9, 10: 9}, []),
        ({20: 1, 35: 1, 40: 1, 99: 1}, []),
        ({97: 1, 98: 1, 99: 1}, []),
        ({5: 1, 10: 1, 60: 1, 80: 1, 100: 1}, []),
    ],
)
def test_what_stands_out_as_not_rated(counts, suspects):
    assert suspect_codes({float(value): count for value, count in counts.items()}) == suspects


@pytest.mark.parametrize(
    "scale",
    [
        range(1, 6),
        range(6),
        range(11),
        range(-10, 11),
        range(-2, 3),
        range(101),
        np.arange(1, 11) / 2,
    ],
)
def test_an_ordinary_scale_seldom_raises_a_question(scale):
    asked = 0
    for seed in range(200):
        drawn = random.Random(seed).choices(list(scale), k=[12, 25, 60, 500][seed % 4])
        asked += bool(suspect_codes({float(value): drawn.count(value) for value in set(drawn)}))
    assert asked <= 4


def test_unrated_rows_still_count_as_had():
    text = with_values([0, 0, 8, 0, 5, 0, 0, 10, 0, "", 7, 0])
    with pytest.raises(rc.DataError, match=r"\b0\b.*unrated=\[0\].*unrated=\[\]"):
        read(text)
    data = read(text, unrated=[0])
    assert (data.n_ratings, data.histories.cells.nnz, data.report.counts["unrated"]) == (4, 12, 8)
    assert read(text, unrated=[]).n_ratings == 11


@pytest.mark.parametrize("seed", range(10))
def test_repeats_against_a_plain_loop(seed):
    draw = random.Random(seed)
    rows = [
        (f"u{draw.randrange(4)}", f"i{draw.randrange(5)}", draw.choice([1, 2, 3, 4, None]), time)
        for time in draw.choices([None, 1.4e9, 1.5e9, 1.6e9], k=60)
    ]
    best = {}
    for line, (user, item, rating, time) in enumerate(rows, 2):
        merit = (rating is not None, time or 0, line, rating)
        best[user, item] = max(best.get((user, item), merit), merit)
    data = read(pd.DataFrame(rows, columns=["user", "item", "rating", "time"]).to_csv(index=False))
    kept = {pair: merit for pair, merit in best.items() if merit[0]}
    assert pairs(data) == {pair: merit[3] for pair, merit in kept.items()}
    assert sum(data.report.counts.values()) == len(rows)
    assert sorted([*data.report.rows.line, *(m[2] for m in kept.values())]) == list(range(2, 62))


def dated(*dates):
    return "user;item;rating;date\n" + "".join(f"a;i{n};4;{d}\n" for n, d in enumerate(dates))


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-01-31", "2024-02-01T00:00:00Z"),
        ("2024-01-31 02:00:00+02:00", "2024/2/1"),
        ("31/01/2024", "01/02/2024"),
        ("1/31/24 12:00 AM", "2/1/24 0:00"),
        ("31.01.2024", "1.2.2024 00:00:00"),
        ("31 Jan 2024", "February 1, 2024"),
        ("31-Jan-24", "01-Feb-24"),
        ("Wed Jan 31 00:00:00 +0000 2024", "2024/02/01 12:00:00 AM EST"),
        (1706659200, 1706745600),
        (1706659200000, 1706745600000),
        (45322, 45323),
        (20240131, 20240201),
    ],
)
def test_dates(dates):
    wanted = [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]
    assert read(dated(*dates)).to_frame().time.tolist() == wanted


def test_clock_times():
    clocks = (
        "1/31/2024 12:05 AM",
        "1/31/2024 12:05:30 pm",
        "31 Jan 2024, 23:59",
        "2024-01-31T07:00:01.5Z",
    )
    seconds = read(dated(*clocks)).histories.times - pd.Timestamp("2024-01-31").timestamp()
    assert seconds.tolist() == [300, 43_530, 86_340, 25_201.5]


@pytest.mark.parametrize("last", ["2024-02-01", "1 Feb 2024"])
def test_iso_times_read_the_same_beside_any_other_spelling(last):
    clocks = "2024-01-31 00:05", "2024-01-31T12:05:30", "2024-01-31 07:00:01.5", last
    seconds = read(dated(*clocks)).histories.times - pd.Timestamp("2024-01-31").timestamp()
    assert seconds.tolist() == [300, 43_530, 25_201.5, 86_400]


def test_an_unreadable_date_keeps_its_rating():
    data = read(dated("2024-01-31", "2024-02-02", "soon"))
    assert data.to_frame().time.isna().tolist() == [False, False, True]
    assert "no readable date" in str(data.report)


def test_day_or_month_first_is_asked_only_when_it_changes_a_rating():
    assert "assumed" in str(read(dated("01/02/2024", "03/01/2024")).report)
    text = "user,item,rating,date\na,b,1,01/02/2024\na,b,5,02/01/2024\n"
    with pytest.raises(rc.Question, match="day_first"):
        read(text)
    assert [values(read(text, day_first=first)) for first in (True, False)] == [[1], [5]]


def test_ids_stay_text_but_lose_padding_and_accent_spelling():
    data = read("user,item,rating\n1,007,5\n01,7,4\n1, Zoe\u0308 ,3\n01,Zoë,2\nNA,null,1\n")
    assert list(data.users.index) == ["1", "01", "NA"]
    assert list(data.items.index) == ["7", "007", "Zoë", "null"]


@pytest.mark.parametrize("rounded", ["9.78E+12", "9,78044E+12", "9.78043902348e+12"])
def test_rounded_ids_are_refused(rounded):
    with pytest.raises(rc.DataError, match="rounded"):
        read(f"user;isbn;rating\na;{rounded};5\nb;{rounded};3\nb;044117271X;3\n")


def test_even_one_rounded_id_never_merges_rows():
    with pytest.raises(rc.DataError, match="rounded"):
        read(CLEAN + "gus,9.78E+12,4\ngus,9.78E+12,1\n")


def test_ids_that_only_look_rounded_pass():
    assert len(read(CLEAN + "gus,451E6083,4\ngus,1E5,3\ngus,1.2E+10,2\n").items) == 7
