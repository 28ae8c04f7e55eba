import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from tests.tables import from_rows, two_camps


@pytest.fixture(scope="module")
def recommender():
    return rc.train(two_camps(), rc.MF(factors=4, regularization=3))


def test_numbers_name_the_same_ids_as_text():
    recommender = rc.train(from_rows([("1", "7", 5), ("2", "8", 1), ("2", "7", 2)]), rc.MF())
    answers = [
        recommender.predict(pd.DataFrame({"user": [kind(1)], "item": [kind(8)]}))
        for kind in (str, int, float)
    ]
    assert not any(answer.fallback[0] for answer in answers)
    assert len({answer.predicted[0] for answer in answers}) == 1


def test_items_can_be_named_by_title(recommender):
    pd.testing.assert_frame_equal(recommender.similar("book 3"), recommender.similar(["i3"]))


def test_an_unrated_item_is_not_offered_back(recommender):
    first = recommender.recommend(history={"i0": 5}).item[0]
    assert first not in recommender.recommend(history={"i0": 5, first: None}, n=40).item.tolist()


def test_a_model_that_knows_nothing_falls_back_to_bestsellers():
    found = rc.train(two_camps(), rc.Profile("centred")).recommend(history={"new": 5})
    assert found.fallback.all()
    assert found.score.tolist() == two_camps().to_frame().item.value_counts().head(10).tolist()


def test_a_reason_quotes_an_approving_rating(recommender):
    found = recommender.recommend(history={"i0": 5, "i1": 1}, n=1, reasons=True)
    assert found.reason.tolist() == ["Rated “Book 0” 5"]


def test_empty_questions_get_empty_tables(recommender):
    assert recommender.recommend([]).empty and recommender.similar([]).empty
    assert recommender.predict(pd.DataFrame({"user": [], "item": []})).empty


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda r: r.recommend(history={"Dune": 5}), "No item has the id or title 'Dune'"),
        (lambda r: r.recommend(history={"i0": np.nan}), "must be a number"),
        (lambda r: r.recommend(history={"i0": "five"}), "must be a number"),
        (lambda r: r.recommend(history={"i0": 1, "Book 0": 2}), "twice"),
        (lambda r: r.recommend("u0", history={}), "either a user or a history"),
        (lambda r: r.recommend(n=0), "n must be"),
        (lambda r: r.similar("i0", metric="taxicab"), "metric must be"),
        (lambda r: r.explain("nobody", "i0"), "no user 'nobody'"),
        (lambda r: r.predict(pd.DataFrame({"user": ["u0"]})), "columns user and item"),
        (lambda r: r.audience({"colour": "red"}), "no column 'colour'"),
        (lambda r: rc.train(r.data, "mf"), "must be one such as"),
        (lambda r: rc.train("ratings.csv"), "load"),
    ],
)
def test_bad_questions_name_the_cause(recommender, ask, message):
    with pytest.raises(rc.RecsysError, match=message):
        ask(recommender)
