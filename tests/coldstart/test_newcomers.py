import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.coldstart.changes import change
from recsys_core.coldstart.curve import ndcg_around, newcomer_curve
from recsys_core.coldstart.interview import Interview
from recsys_core.coldstart.no_ratings import Tastes, by_average
from recsys_core.recommender.lists import Ranker
from tests.tables import camp, from_rows, two_camps


def asked(data, history, unread=()):
    row = rc.train(data, rc.Popular()).as_row(history)
    place = Interview.of(data).ask(row, data.items.index.get_indexer(list(unread)))
    return None if place is None else data.items.index[place]


def branching():
    """All have "staple". "fork" divides two camps, each of which one further item divides."""
    rows = []
    for user in range(400):
        side, half = "ab"[user % 2], user // 2 % 2
        rows += [(user, "staple", 5), (user, "fork", 5 if side == "a" else 1)]
        rows += [(user, f"{side}-fork", 5 if half else 1)]
        rows += [(user, f"{side}{half}-{(user // 4 + k) % 12}", 5) for k in range(3)]
    return from_rows(rows)


def test_questions_divide_tastes_and_follow_the_answers():
    data = branching()
    assert asked(data, {}) == "fork"
    assert (asked(data, {"fork": 5}), asked(data, {"fork": 1})) == ("a-fork", "b-fork")
    assert asked(data, {}, unread=["a-fork"]) == "b-fork"


def test_nothing_is_asked_twice_and_the_questions_run_out():
    data, unread = rc.sample("five-films"), []
    while item := asked(data, {"Film 1": 5}, unread):
        unread.append(item)
    assert sorted(unread) == ["Film 2", "Film 3", "Film 4", "Film 5"]


def liking_i1(recommender, before):
    after = {**before, "i1": 5}
    old, new = (recommender.recommend(history=given).item.tolist() for given in (before, after))
    return change(recommender, after, "i1", old, new)


def test_an_answer_brings_in_its_camp_and_the_reason_quotes_true_counts():
    data = two_camps()
    effect = liking_i1(rc.train(data, rc.KNN()), {})
    assert set(camp(effect.entered)) == {1} and 0 in camp(effect.left)
    has = pd.crosstab(data.to_frame().user, data.to_frame().item) > 0
    entrant = has[effect.entered[0]]
    assert f"{entrant[has['i1']].mean():.0%} also have" in effect.why
    assert f"against {entrant.mean():.0%} of all readers" in effect.why


def test_a_topic_model_explains_a_change_by_topic():
    assert "taste for Odd" in liking_i1(rc.train(two_camps(), rc.Profile()), {"i0": 1}).why


def test_shrinking_demotes_a_fluke():
    rows = [("a", "fluke", 5)] + [(u, "proven", 4 + u % 2) for u in range(30)]
    data = from_rows(rows + [(u, "dull", 2) for u in range(30)])
    raw, shrunk, none = (by_average(data, kind) for kind in ("item-mean", "biases", "none"))
    assert dict(zip(raw.item, raw.predicted, strict=True)) == {"fluke": 5, "proven": 4.5, "dull": 2}
    assert shrunk.item[0] == "proven" and not none.predicted.any()


def test_stated_tastes_choose_the_camp():
    tastes = Tastes.of(two_camps())
    assert set(camp(tastes.best(two_camps(), {"Odd": 0.25}).item)) == {1}
    assert set(camp(tastes.best(two_camps(), {"Odd": -1}).item)) == {0}


def test_without_a_catalogue_a_learned_taste_runs_between_the_camps():
    tastes = Tastes.of(data := rc.load(two_camps().to_frame()))
    left, right = (set(camp(tastes.best(data, {tastes.names[0]: end}).item)) for end in (-1, 1))
    assert tastes.learned and left | right == {0, 1} and not left & right
    assert right == set(camp([tastes.names[0].split()[-1].strip("“”")]))


def test_the_curve_starts_at_bestsellers_and_rises():
    curve = newcomer_curve(two_camps(400), rc.SVD(factors=2))
    assert list(curve.index) == [0, 1, 3, 5, 10]  # hardly anyone has over twenty ratings
    assert curve["bestsellers"].nunique() == 1 and curve["method"][0] == curve["bestsellers"][0]
    assert list(curve["sign"]) == [0, 1, 1, 1, 1] and curve["method"][10] > curve["method"][1]


def test_items_set_aside_are_neither_hits_nor_misses():
    rec = rc.train(two_camps(), rc.Popular())
    first, _, third = rec.recommend(history={}, n=3).item
    rows = (rec.as_row(history) for history in ({}, {first: 5}, {third: 5}))
    assert ndcg_around(Ranker(rec.data, rec.model, rc.Rules()), *rows, 2) == 1 / np.log2(3)


def test_a_tiny_table_has_no_curve():
    with pytest.raises(rc.DataError, match="Too little data"):
        newcomer_curve(rc.sample("five-films"))
