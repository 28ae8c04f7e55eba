from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as oracle

import recsys_core as rc
from recsys_core.evaluation import metrics
from recsys_core.evaluation.intervals import paired_intervals
from recsys_core.evaluation.splits import by_mask, hold_out
from tests.tables import two_camps


@pytest.mark.parametrize("n", [1, 3, 10])
def test_the_leaderboard_agrees_with_scikit_learn_on_the_public_lists(n):
    data, split = two_camps(), hold_out(two_camps())
    row = rc.compare(data, [rc.MF(factors=4)], n=n).leaderboard.drop("Bestsellers").iloc[0]

    rec, test = rc.train(split.train, rc.MF(factors=4)), data.with_histories(split.held).to_frame()
    liked = test[test.rating >= 4]
    truth = pd.crosstab(liked.user, liked.item).reindex(columns=data.items.index, fill_value=0)
    lists = rec.recommend(truth.index, n)
    scores = (n + 1 - lists.pivot(index="user", columns="item", values="rank")).reindex_like(truth)
    offered, predicted = scores.notna(), rec.predict(test)["predicted"]
    sets = [set(items) for _, items in lists.groupby("user")["item"]]
    known = split.train.to_frame()
    expected = {
        "hits": 100 * len(lists.merge(liked, on=["user", "item"])) / len(truth),
        "hit_rate": (offered & (truth > 0)).any(axis=1).mean(),
        "ndcg": oracle.ndcg_score(truth, scores.fillna(0), k=n),
        "precision": oracle.precision_score(truth, offered, average="samples"),
        "recall": oracle.recall_score(truth, offered, average="samples"),
        "rmse": oracle.root_mean_squared_error(test.rating, predicted),
        "mae": oracle.mean_absolute_error(test.rating, predicted),
        "coverage": lists.item.nunique() / len(data.items),
        "novelty": -np.log2(known.item.value_counts()[lists.item] / known.user.nunique()).mean(),
        "overlap": np.mean([len(a & b) / n for a, b in combinations(sets, 2)]),
    }
    assert row.drop("seconds").to_dict() == pytest.approx(expected, rel=1e-5)


def test_an_empty_list_scores_nothing():
    split = hold_out(two_camps())
    model = rc.train(split.train, rc.Popular()).model
    scores = metrics.score_lists(split, model, rules=rc.Rules(only=["new"]))
    assert len(scores.users) > 50 and (scores.items < 0).all()
    assert not any(getattr(scores, name).any() for name in ("hits", "ndcg", "precision", "recall"))


def test_cold_users_and_items_are_tested_too():
    data = two_camps()
    rows, items, _ = data.histories.triples()
    split = by_mask(data, (rows == 0) | (items == 2), "", "")
    model = rc.train(split.train, rc.MF(factors=2)).model
    assert [cold.sum() for cold in split.cold_rows()] == [(rows == 0).sum(), (items == 2).sum()]
    assert 0 in metrics.score_lists(split, model).users
    assert len(metrics.predict_held(split, model).actual) == split.held.cells.nnz


def test_rules_that_bar_a_camp_cost_its_hits():
    split = hold_out(two_camps())
    model = rc.train(split.train, rc.SVD(factors=2)).model
    cost = metrics.rules_cost(split, model, rc.Rules(exclude={"genres": "Odd"}))
    assert cost.without_rules > 0.9 and cost.with_rules == pytest.approx(0.5, abs=0.08)


def test_one_interval_matches_the_normal_one():
    values = np.random.default_rng(0).normal(1, 2, 400)
    found = paired_intervals(pd.DataFrame(values)).iloc[0]
    assert found["high"] - values.mean() == pytest.approx(1.96 * values.std() / 20, rel=0.06)


def test_the_best_of_many_equal_methods_rarely_looks_better():
    noise = np.random.default_rng(0).standard_normal((60, 60, 20))
    uncorrected = (noise.mean(axis=1) / noise.std(axis=1) * np.sqrt(60) > 1.96).any(axis=1)
    wins = [(paired_intervals(pd.DataFrame(trial))["sign"] > 0).any() for trial in noise]
    assert sum(wins) <= 5 < 20 <= uncorrected.sum()


def test_a_handful_of_differences_is_no_evidence():
    assert paired_intervals(pd.DataFrame([1] * 6 + [0] * 200))["sign"].iloc[0] == 0
