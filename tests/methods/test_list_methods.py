"""EASE, KNN and ImplicitALS against their textbook forms."""

from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import recsys_core as rc
from recsys_core.methods import ease, regression
from tests.tables import camp, two_camps


def seen():
    return two_camps().histories.seen.toarray()[:, two_camps().histories.popularity > 0]


def links(method):
    model = rc.train(two_camps(), method).model
    return model.links.toarray()[np.ix_(model.known, model.known)]


def test_ease_is_one_ridge_regression_per_item():
    x, found = seen().astype(float), links(rc.EASE(regularization=20))
    for item in range(x.shape[1]):
        others = np.delete(x, item, axis=1)
        system = others.T @ others + 20 * np.eye(others.shape[1])
        expected = np.insert(np.linalg.solve(system, others.T @ x[:, item]), item, 0)
        np.testing.assert_allclose(found[:, item], expected, atol=1e-5)


def test_ease_in_groups_is_one_ridge_regression_on_each_items_own_camp(monkeypatch):
    for name, value in {"MOST_EXACT": 10, "GROUP": 8, "REGRESSORS": 16}.items():
        monkeypatch.setattr(regression, name, value)
    x, found = seen().astype(float), links(rc.EASE(regularization=20))
    camps = np.asarray(camp(two_camps().items.index[two_camps().histories.popularity > 0]))
    for item, weights in enumerate(found.T):
        near = np.flatnonzero(weights)
        system = x[:, near].T @ x[:, near] + 20 * np.eye(15)
        expected = np.linalg.solve(system, x[:, near].T @ x[:, item])
        np.testing.assert_allclose(weights[near], expected, atol=1e-5)
    assert (camps[:, None] == camps)[found != 0].mean() > 0.8


def test_ease_drops_only_its_smallest_weights(monkeypatch):
    full = links(rc.EASE())
    monkeypatch.setattr(ease, "KEPT_LINKS", 0)
    monkeypatch.setattr(ease, "FEWEST_NEIGHBOURS", 5)
    np.testing.assert_array_equal(links(rc.EASE()), full * (np.argsort(np.argsort(-abs(full))) < 5))


def test_ease_still_links_items_outside_its_head():
    data = two_camps()
    recommender = rc.train(data, rc.EASE(max_items=20))
    rarest = data.items.index[np.argsort(data.histories.popularity)[1]]
    offered = recommender.recommend(history={rarest: 5}, n=5)
    assert "20 most popular" in recommender.notes[0]
    assert (camp(offered.item) == camp([rarest])).all()


def test_ease_refuses_what_would_not_fit_in_memory(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(rc.SettingsError, match="Lower max_items"):
        rc.train(two_camps(), rc.EASE())


def test_knn_keeps_the_largest_shrunk_cosines():
    x = seen()
    weights = x.sum(axis=1) ** -0.5
    counts = (x.T * weights * x.sum() / (weights @ x.sum(axis=1))) @ x
    sizes = np.sqrt(np.diag(counts))
    cosines = counts / (np.outer(sizes, sizes) + 7) * (1 - np.eye(len(sizes)))
    expected = cosines * (np.argsort(np.argsort(-cosines)) < 4)
    np.testing.assert_allclose(links(rc.KNN(neighbours=4, shrinkage=7)), expected, rtol=1e-4)


def test_implicit_als_descends_to_a_minimum_of_its_dense_objective():
    steps, method = [], rc.ImplicitALS(factors=3, iterations=60, regularization=2, confidence=4)
    model = rc.train(two_camps(), method, progress=steps.append).model
    costs = [step.figures["Objective"] for step in steps if step.figures]
    users, items, x = model.fold_in(two_camps().histories), model.vectors[model.known], seen()
    errors = users @ items.T - x
    cost = np.sum((1 + 4 * x) * errors**2) + 2 * (np.sum(users**2) + np.sum(items**2))
    assert np.diff(costs).max() < 1e-2 and costs[-1] == pytest.approx(cost / 2, rel=1e-3)
    assert np.abs(((1 + 4 * x) * errors) @ items + 2 * users).max() < 1e-3


def test_implicit_als_is_surer_of_larger_counts():
    bought = two_camps().to_frame().query("rating > 3")[["user", "item"]]
    recommender = rc.train(rc.load(bought), rc.ImplicitALS(factors=2, regularization=1))
    for often, seldom in (("i0", "i1"), ("i1", "i0")):
        offered = recommender.recommend(history={often: 50, seldom: 1}, n=5)
        assert (camp(offered.item) == camp([often])).all()
