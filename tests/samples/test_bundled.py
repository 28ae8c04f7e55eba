import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.samples import DEFAULT_SAMPLE, SAMPLES
from recsys_core.samples.book_club import FOLDER, book_club_ratings


@pytest.fixture(scope="module")
def club():
    return rc.sample()


@pytest.fixture(scope="module")
def read(club):
    return club.to_frame().join(club.items, on="item")


def test_the_default_comes_first_and_is_labelled_simulated():
    first = next(iter(SAMPLES.values()))
    assert first.key == DEFAULT_SAMPLE
    assert first.simulated and not first.needs_download
    assert "simulated" in first.description and "model-labelled" in first.credit


def test_an_unknown_key_lists_the_samples():
    with pytest.raises(rc.SettingsError, match="book-club, five-films"):
        rc.sample("bookclub")


def test_five_films_keeps_its_zeros():
    data = rc.sample("five-films")
    table = data.to_frame().pivot(index="item", columns="user", values="rating")
    gap = np.nan
    expected = [[5, 5, 0, 0], [5, gap, gap, 0], [gap, 4, 0, gap], [0, 0, 5, 4], [0, 0, 5, gap]]
    np.testing.assert_array_equal(table[["Alice", "Bob", "Carol", "Dave"]], expected)
    topics = data.items.sort_index()[["romance", "action"]]
    np.testing.assert_allclose(topics, [[0.9, 0], [1, 0.01], [0.99, 0], [0.1, 1], [0, 0.9]])


def test_two_lectures_score_the_three_new_ones():
    data = rc.sample("two-lectures")
    topics = data.items.drop(columns="title").to_numpy(float)
    profiles = data.histories.rated @ topics
    new = topics[data.histories.popularity == 0]
    np.testing.assert_array_equal(new @ profiles.T, [[3, 2], [0, 2], [3, 0]])


def test_the_bundled_ratings_are_the_generators():
    bundled = pd.read_csv(FOLDER / "ratings.csv.gz", parse_dates=["time"])
    pd.testing.assert_frame_equal(book_club_ratings(), bundled, check_dtype=False)


def test_book_club_counts_and_catalogue(club):
    assert (club.n_ratings, len(club.users), club.scale) == (100_000, 3_000, (1, 5))
    assert len(club.items) >= 400 and club.items["title"].is_unique
    assert set(club.items.columns) == {"title", "author", "year", "series", "genres"}
    assert club.items.drop(columns="series").notna().all(axis=None)
    assert club.items.loc[club.histories.popularity == 0, "year"].between(2023, 2025).sum() == 9


def test_nobody_rates_a_book_before_it_is_out(read):
    assert (read["time"].dt.year > read["year"]).all()


def test_series_are_read_from_the_start_and_in_order(read):
    books = pd.read_csv(FOLDER / "books.csv", index_col="item").dropna(subset="series")
    volume = books.sort_values("year", kind="stable").groupby("series").cumcount()
    in_series = read.dropna(subset="series").sort_values("time")
    turn = in_series.groupby(["user", "series"]).cumcount()
    assert turn.max() == 6
    assert (turn == in_series["item"].map(volume)).all()


def test_popularity_has_a_long_tail(club):
    counts = np.sort(club.histories.popularity)[::-1]
    assert counts[0] > 5 * np.median(counts)


@pytest.mark.parametrize(
    ("book", "kindred", "distant"),
    [("dune", "foundation", "beach-read"), ("emma", "jane-eyre", "the-martian")],
)
def test_readers_have_tastes(read, book, kindred, distant):
    # Shares of all ratings, since heavy readers have more of every book.
    fans = read["user"].isin(read.loc[read["item"] == book, "user"])
    lift = read["item"][fans].value_counts(normalize=True) / read["item"].value_counts(
        normalize=True
    )
    assert lift[kindred] > 2 > 1 > lift[distant]
