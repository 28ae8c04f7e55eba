"""The numbers of the two teaching tables, which can be checked by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import recsys_core as rc
from recsys_core.methods.factorisation import Factorisation
from tests.tables import from_rows

FILMS = [f"Film {number}" for number in range(1, 6)]


def predicted(recommender, user, items):
    return recommender.predict(pd.DataFrame({"user": user, "item": items})).predicted.tolist()


def test_profiles_and_scores_of_new_lectures():
    data = rc.sample("two-lectures")
    recommender = rc.train(data, rc.Profile(weighting="raw"))
    assert recommender.profiles().to_numpy().tolist() == [[3, 0, 3], [2, 2, 0]]
    new = data.items.index[data.histories.popularity == 0]
    scores = [predicted(recommender, ["u0", "u1"], item) for item in new]
    assert scores == [[3, 2], [0, 2], [3, 0]]


def test_centred_profile_counts_a_poor_rating_against():
    profile = rc.train(rc.sample("five-films"), rc.Profile("centred")).profiles("Alice")
    assert profile.iloc[0].tolist() == pytest.approx([2.5 * (1.9 - 0.1), 2.5 * (0.01 - 1.9)])


def test_a_given_taste_predicts():
    model = rc.train(rc.sample("five-films"), rc.Ridge(baseline="none")).model
    scores = model.score_tastes(np.array([[0, 5, 0], [0, 4, 1]]))
    assert (scores[0, 2], scores[1, 0]) == pytest.approx((4.95, 3.6))


@pytest.mark.parametrize("solver", ["exact", "gradient", "lbfgs"])
def test_three_ridge_solvers_reach_the_same_weights(solver):
    recommender = rc.train(rc.sample("five-films"), rc.Ridge(1, "none", solver))
    weights = [
        [2.505915, 1.659828, -1.750429],
        [2.284695, 1.454632, -1.596578],
        [2.486109, -1.651088, 1.758542],
        [1.618802, -1.054629, 1.240448],
    ]
    users = ["Alice", "Bob", "Carol", "Dave"]
    assert recommender.profiles(users).to_numpy() == pytest.approx(np.array(weights), abs=1e-6)
    assert predicted(recommender, [*users, "Dave"], [FILMS[k] for k in (2, 1, 1, 2, 4)]) == (
        pytest.approx([4.149146, 3.723361, 0.852607, 0.574719, 2.735205], abs=1e-6)
    )


@pytest.mark.parametrize(("regularization", "cost"), [(0, 22.2246), (1.5, 31.3441)])
def test_joint_cost(regularization, cost):
    items = [
        [1.048686, -0.400232, 1.194119],
        [0.780851, -0.385626, 0.521198],
        [0.641509, -0.547854, -0.083796],
        [0.453618, -0.800218, 0.680481],
        [0.937538, 0.106090, 0.361953],
    ]
    users = [
        [0.285444, -1.684265, 0.262939],
        [0.505013, -0.454648, 0.317462],
        [-0.431917, -0.478804, 0.846711],
        [0.728598, -0.271894, 0.326844],
    ]
    cells = ([0, 1, 2, 3, 4, 0], [0, 0, 0, 0, 0, 1])
    ratings = csr_array(([5.0, 3, 4, 3, 3, 4], cells), shape=(5, 4)).T.tocsr()
    problem = Factorisation(ratings, np.full(3, regularization))
    assert problem.cost(np.array(users), np.array(items)) == pytest.approx(cost, abs=1e-4)


@pytest.mark.parametrize("kind", [rc.MF, rc.Ridge])
def test_a_newcomer_gets_the_item_means(kind):
    data = rc.sample("five-films")
    method = kind(baseline="item-mean")
    assert predicted(rc.train(data, method), "Eve", FILMS) == pytest.approx(
        [2.5, 2.5, 2, 2.25, 1.6667], abs=1e-4
    )
    rows = [*data.to_frame().itertuples(index=False), ("Dave", "Film 5", 0)]
    filled = from_rows(rows, data.items.reset_index())
    assert predicted(rc.train(filled, method), "Eve", FILMS) == pytest.approx(
        [2.5, 2.5, 2, 2.25, 1.25]
    )
    assert predicted(rc.train(data, kind(baseline="none")), "Eve", FILMS) == [0] * 5
