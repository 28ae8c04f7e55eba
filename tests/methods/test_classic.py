"""The classic methods against independent implementations."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge

import recsys_core as rc
from recsys_core.methods.factorisation import Factorisation
from tests.tables import from_rows, two_camps


def objectives(data, method):
    steps = []
    rc.train(data, method, progress=steps.append)
    return [step.figures["Objective"] for step in steps if step.figures]


def test_ridge_matches_scikit_learn():
    data = two_camps()
    row = data.histories.take(np.array([5])).rated
    expected = Ridge(alpha=2).fit(data.features.topics[row.indices], row.data)
    found = rc.train(data, rc.Ridge(2, "none")).profiles().iloc[5]
    assert found.tolist() == pytest.approx([expected.intercept_, *expected.coef_])


def test_item_features_from_stated_tastes_match_scikit_learn():
    data = rc.sample("five-films")
    tastes = pd.DataFrame(
        {"romance": [0, 0, 5, 5], "action": [5, 5, 0, 0]}, index=["Dave", "Carol", "Bob", "Alice"]
    )
    found = rc.learn_item_features(data, tastes, regularization=1)
    for item, rows in data.to_frame().groupby("item"):
        expected = Ridge(alpha=1, fit_intercept=False).fit(tastes.loc[rows.user], rows.rating)
        assert found.loc[item].tolist() == pytest.approx(expected.coef_)


@pytest.mark.parametrize("biased", [False, True])
def test_joint_gradient_matches_finite_differences(biased):
    problem = Factorisation(
        rc.sample("five-films").histories.rated, np.array([2, 0.5, 0.5]), biased
    )
    point = np.random.default_rng(0).normal(size=(9, 3))
    expected = approx_fprime(point.ravel(), lambda flat: problem.slope(flat.reshape(9, 3)).cost)
    assert problem.slope(point).gradient.ravel() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("baseline", ["biases", "item-mean", "none"])
def test_mf_solvers_descend_to_the_same_cost(baseline):
    curves = [
        objectives(rc.sample("five-films"), rc.MF(3, 1, 60, baseline, solver))
        for solver in ("als", "gradient", "lbfgs")
    ]
    for curve in curves:
        assert np.diff(curve).max() < 1e-4
        assert curve[-1] == pytest.approx(curves[0][-1], rel=1e-3)


@pytest.mark.parametrize("kind", [rc.MF, rc.Ridge])
@pytest.mark.parametrize("rate", [25, 1000])
def test_divergence_names_the_learning_rate(kind, rate):
    with pytest.raises(rc.SettingsError, match=f"learning rate {rate}"):
        rc.train(two_camps(), kind(solver="gradient", learning_rate=rate))


@pytest.mark.parametrize("method", [rc.MF(regularization=0), rc.Ridge(0, "none")], ids=repr)
def test_no_regularization_fits_short_histories_exactly(method):
    data = rc.sample("five-films" if method.name == "mf" else "two-lectures")
    answer = rc.train(data, method).predict(data.to_frame())
    assert answer.predicted.tolist() == pytest.approx(answer.rating.tolist(), abs=0.02)


def test_shrunk_means_keep_a_single_five_off_the_top():
    rows = [(f"u{k}", "classic", 5 if k % 5 else 4) for k in range(30)]
    rows += [(f"u{k}", "dull", 2) for k in range(30)] + [("u1", "obscure", 5)]
    first = {
        baseline: rc.train(from_rows(rows), rc.MF(baseline=baseline)).recommend(history={}).item[0]
        for baseline in ("item-mean", "biases")
    }
    assert first == {"item-mean": "obscure", "biases": "classic"}


@pytest.mark.parametrize("shape", [(60, 30), (30, 60), (420, 330), (330, 420)])
def test_svd_neighbours_match_the_dense_recipe(shape):
    data = two_camps(*shape)
    table = data.to_frame().pivot(index="item", columns="user", values="rating").fillna(0)
    left, values, _ = np.linalg.svd(table.to_numpy(), full_matrices=False)
    vectors = left[:, :12] * values[:12]
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), range(12)])
    recommender = rc.train(data, rc.SVD())
    for metric, matrix in {
        "pearson": np.corrcoef(vectors),
        "cosine": 1 - cdist(vectors, vectors, "cosine"),
        "euclidean": 1 / (1 + cdist(vectors, vectors)),
    }.items():
        expected = pd.DataFrame(matrix, table.index, table.index)["i3"].drop("i3").nlargest(10)
        found = recommender.similar("i3", metric=metric)
        assert found.similar.tolist() == expected.index.tolist()
        assert found.similarity.tolist() == pytest.approx(expected.tolist(), abs=1e-5)
    shared = [((table.loc["i3"] > 0) & (table.loc[other] > 0)).sum() for other in found.similar]
    assert found.shared_users.tolist() == shared


def test_an_identical_twin_is_a_neighbour_and_a_constant_vector_is_not():
    ratings = two_camps().to_frame()
    twin = ratings.query("item == 'i0'").assign(item="twin")
    data = rc.load(pd.concat([ratings, twin]))
    found = rc.train(data, rc.SVD()).similar("i0", threshold=0.9)
    assert found.similar[0] == "twin" and found.similarity[0] == pytest.approx(1)
    assert (found.similarity > 0.9).all()
    assert rc.train(data, rc.SVD(factors=1)).similar("i0").empty
