"""Auto and Bayesian on data large enough for a learned blend."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.evaluation.metrics import predict_held, rmse, score_lists
from recsys_core.evaluation.splits import hold_out
from recsys_core.histories import Histories
from recsys_core.methods.validation import set_aside
from tests.tables import from_rows, two_camps

RATERS = [rc.Auto(), rc.Bayesian(sweeps=60)]


@cache
def split():
    """The bundled sample, with dates and a catalogue, and every ninth cell unrated."""
    data = rc.sample()
    histories = data.histories.take(np.arange(len(data.users)))
    histories.cells.data[::9] = np.nan
    return hold_out(data.with_histories(histories), "random")


@cache
def trained(method):
    return rc.train(split().train, method)


def ndcg(method):
    return score_lists(split(), trained(method).model).ndcg.mean()


def error(method):
    return rmse(predict_held(split(), trained(method).model))


def test_auto_beats_its_ingredients_and_they_beat_the_classics():
    assert ndcg(rc.Auto()) > 1.03 * ndcg(rc.EASE()) > 1.2 * ndcg(rc.Popular())
    assert error(RATERS[0]) < error(RATERS[1]) < error(rc.MF())
    assert "dates, the catalogue" in trained(rc.Auto()).notes[0]


@pytest.mark.parametrize("method", RATERS, ids=repr)
def test_ranges_and_chances_are_calibrated(method):
    rows, items, actual = Histories(split().held.rated).triples()
    predicted, low, high, like = trained(method).model.rate(split().given, rows, items)
    assert (low < predicted).all() and (predicted < high).all()
    assert 0.77 < np.mean((low <= actual) & (actual <= high)) < 0.83
    gaps = (like - (actual >= 4))[np.argsort(like)]
    assert np.mean([abs(part.mean()) for part in np.array_split(gaps, 10)]) < 0.025


@pytest.mark.parametrize("row", [-1, 0, 5, 77])
def test_both_parts_of_an_explanation_rebuild_the_score(row):
    model, history = trained(rc.Auto()).model, split().given.take(np.array([row]))
    for item in (0, 13, 400):
        pair = history, np.zeros(1, int), np.array([item])
        pick, rating = (part.baseline + part.terms.sum() for part in model.explain(history, item))
        ratings = model.rate(*pair)
        assert rating == pytest.approx(ratings.predicted[0], abs=1e-3)
        chance = ratings.like[0] / (1 + np.exp(-pick))
        assert chance == pytest.approx(model.score_pairs(*pair)[0], rel=1e-3)


def test_lists_blocks_and_pairs_give_the_same_scores():
    model, everyone = trained(rc.Auto()).model, split().given
    some, allowed = everyone.take(np.arange(-1, 40)), model.known & (np.arange(488) % 3 > 0)
    block = np.where(allowed & (some.seen.toarray() == 0), model.score(some), -np.inf)
    items, scores = model.top(some, 10, allowed)
    np.testing.assert_allclose(scores, np.take_along_axis(block, items, 1), rtol=1e-4)
    assert np.mean(items == np.argsort(-block)[:, :10]) > 0.97
    assert (model.top(some, 1000, allowed)[0] >= 0).sum() == np.isfinite(block).sum()

    rows = np.arange(len(everyone))[::-1]
    audience = model.score_pairs(everyone, rows, np.full(len(rows), 7))[::-1]
    np.testing.assert_allclose(audience[:40], model.score(some)[1:, 7], rtol=1e-4)


def test_a_saved_blend_answers_the_same(tmp_path):
    trained(rc.Auto()).save(tmp_path / "auto.recsys")
    reopened, users = rc.open_model(tmp_path / "auto.recsys"), ["reader-0001", "nobody"]
    pd.testing.assert_frame_equal(reopened.recommend(users), trained(rc.Auto()).recommend(users))


def test_purchases_get_a_learned_blend_without_ratings():
    bought = hold_out(rc.load(rc.sample().to_frame()[["user", "item"]].head(20_000)), "random")
    auto, popular = (rc.train(bought.train, method) for method in (rc.Auto(), rc.Popular()))
    found = [score_lists(bought, each.model).ndcg.mean() for each in (auto, popular)]
    assert "learned" in auto.notes[0] and found[0] > 1.2 * found[1]
    assert set(auto.explain(history={"dune": 2}, item="emma").part) == {"pick"}


@pytest.mark.parametrize(
    "rows",
    [
        [(f"u{n}", f"i{n}", 1 + n % 5) for n in range(6000)],
        [("alone", f"i{n}", 1 + n % 5) for n in range(6000)],
        [(f"u{n}", "only", 1 + n % 5) for n in range(6000)],
        [(f"u{n // 75}", f"i{n % 75}", 3) for n in range(6000)],
    ],
    ids=["nothing-shared", "one-user", "one-item", "full-and-constant"],
)
def test_data_with_nothing_to_learn_gives_finite_answers(rows):
    data = from_rows(rows)
    for method in (rc.Auto(), rc.Bayesian(sweeps=8)):
        recommender, item = rc.train(data, method), rows[0][1]
        pairs = pd.DataFrame({"user": [rows[0][0], "nobody"], "item": [item, "nothing"]})
        for table in (recommender.recommend(history={}), recommender.predict(pairs)):
            assert len(table) and np.isfinite(table.select_dtypes("number")).all().all()
        assert np.isfinite(recommender.explain(rows[0][0], item).contribution).all()


def test_small_data_falls_back_and_says_so():
    assert "fell back" in rc.train(two_camps()).notes[0]


def test_validation_cells_never_reach_the_trial():
    whole = split().given
    numbered = replace(whole, cells=whole.seen.astype(float))
    numbered.cells.data[:] = np.arange(whole.cells.nnz)
    kept, (gaps, future, strangers) = set_aside(numbered)
    for quiz in (gaps, future, *strangers):
        assert quiz.hidden.cells.nnz and not np.isin(quiz.hidden.cells.data, kept.cells.data).any()
    assert future.hidden.times.min() > kept.times.max()
    assert not np.isin(strangers[0].given.cells.data, kept.cells.data).any()


def test_bayesian_places_an_unrated_item_by_its_catalogue_entry():
    pairs = pd.DataFrame({"user": ["u0", "u2", "u1", "u3"], "item": "new"})
    predicted = rc.train(two_camps(), rc.Bayesian()).predict(pairs).predicted
    assert predicted[:2].min() > predicted[2:].max() + 0.3


def test_the_five_films_get_the_answers_that_a_reader_of_the_table_would_give():
    auto = rc.train(rc.sample("five-films"))
    closest = auto.similar(["Film 1", "Film 5"], n=1)
    assert closest.title.tolist() == ["Film 2", "Film 4"]
    film = dict(zip(auto.data.items.title, auto.data.items.index, strict=True))
    pairs = [("Alice", "Film 3"), ("Bob", "Film 2"), ("Carol", "Film 2"), ("new", "Film 2")]
    asked = pd.DataFrame([(who, film[title]) for who, title in pairs], columns=["user", "item"])
    alice, bob, carol, stranger = auto.predict(asked).predicted
    assert alice > 3 and bob > 3 and carol < 1.5 and stranger == pytest.approx(2.4, abs=0.3)
    assert "under 200 ratings" in auto.notes[-1]


def test_the_number_of_threads_changes_nothing():
    code = (
        "import recsys_core as rc; data = rc.load(rc.sample().to_frame().head(12_000)); "
        "print(rc.train(data).recommend(n=2).to_csv())"
    )
    lists = [
        subprocess.run(
            [sys.executable, "-c", code],
            env=os.environ | {"NUMBA_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads},
            capture_output=True,
            check=True,
        ).stdout
        for threads in ("1", "3")
    ]
    assert len(lists[0]) > 1000 and lists[0] == lists[1]
