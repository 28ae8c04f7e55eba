"""What every registered method must do."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.methods import METHODS
from tests.tables import camp, from_rows, two_camps

VARIANTS = [
    rc.Profile("centred"),
    rc.Ridge(solver="gradient"),
    rc.Ridge(solver="lbfgs"),
    rc.MF(factors=4, regularization=3, solver="gradient"),
    rc.MF(factors=4, regularization=3, solver="lbfgs", baseline="none"),
    rc.SVD(factors=4),
]
every_method = pytest.mark.parametrize(
    "method",
    [kind() for kind in METHODS.values()] + VARIANTS,
    ids=lambda m: f"{m.name}{m.changed()}",
)


@cache
def trained(method):
    return rc.train(two_camps(), method)


def history_of(data, user):
    rows = data.to_frame().query("user == @user")
    return dict(zip(rows.item, rows.rating, strict=True))


@every_method
def test_lists_are_ranked_unseen_and_complete(method):
    lists = trained(method).recommend(n=5)
    assert list(lists.columns[:5]) == ["user", "item", "title", "rank", "score"]
    assert lists.groupby("user")["rank"].apply(list).tolist() == [[1, 2, 3, 4, 5]] * 120
    assert (lists.groupby("user").score.diff().dropna() <= 1e-6).all()
    assert lists.merge(two_camps().to_frame(), on=["user", "item"]).empty
    assert not lists.duplicated(["user", "item"]).any()
    assert np.isfinite(lists.select_dtypes("number")).all().all()


@every_method
def test_empty_history_and_unknown_user_get_a_labelled_list(method):
    empty = trained(method).recommend(history={}, n=5)
    unknown = trained(method).recommend("nobody", n=5)
    assert len(empty) == 5 and empty.fallback.all() and np.isfinite(empty.score).all()
    assert empty.item.tolist() == unknown.item.tolist()


@every_method
def test_batch_equals_single_equals_folded_in(method):
    recommender = trained(method)
    everyone = recommender.recommend(n=5).query("user == 'u7'")
    alone = recommender.recommend("u7", n=5)
    newcomer = recommender.recommend(history=history_of(two_camps(), "u7"), n=5)
    assert alone.score.to_numpy() == pytest.approx(everyone.score.to_numpy(), rel=1e-3, abs=1e-4)
    assert alone.item.tolist() == newcomer.item.tolist()
    assert alone.score.tolist() == pytest.approx(newcomer.score.tolist())


@every_method
def test_deterministic_and_inputs_unchanged(method):
    data = two_camps()
    ratings, items, cells = data.to_frame(), data.items.copy(), data.histories.cells.copy()
    again = rc.train(data, method, progress=lambda step: None)
    pd.testing.assert_frame_equal(again.recommend(), trained(method).recommend())
    pd.testing.assert_frame_equal(data.to_frame(), ratings)
    pd.testing.assert_frame_equal(data.items, items)
    assert (data.histories.cells != cells).nnz == 0


@every_method
def test_planted_camps_are_recovered(method):
    recommender = trained(method)
    lists = recommender.recommend(n=3)
    own_camp = (camp(lists.user) == camp(lists.item)).mean()
    assert own_camp < 0.7 if method == rc.Popular() else own_camp > 0.75
    near = recommender.similar([f"i{item}" for item in range(40)], n=3)
    assert len(near) == 120 and (near.item != near.similar).all()
    assert (camp(near.item) == camp(near.similar)).mean() > 0.9


@every_method
def test_predict_keeps_rows_and_marks_fallbacks(method):
    pairs = pd.DataFrame(
        {"user": ["u3", "nobody", "u3", "u0", "u3"], "item": ["i1", "i1", "nothing", "i2", "i1"]},
        index=[9, 7, 7, 1, 0],
    )
    answer = trained(method).predict(pairs)
    pd.testing.assert_frame_equal(answer[["user", "item"]], pairs)
    assert answer.fallback.tolist() == [False, True, True, False, False]
    assert np.isfinite(answer.predicted).all()
    assert answer.predicted.iloc[0] == answer.predicted.iloc[4]
    if trained(method).predicts_ratings:
        assert answer.predicted.between(1, 5).all()


@every_method
def test_a_lists_reasons_rest_on_the_same_terms_as_single_explanations(method):
    model, history = trained(method).model, two_camps().histories.take(np.array([4]))
    items = np.flatnonzero(model.known)[::7]
    for item, part in zip(items, model.first_parts(history, items), strict=True):
        alone = model.explain(history, item)[0]
        assert part.baseline == pytest.approx(alone.baseline, abs=1e-4)
        np.testing.assert_allclose(part.terms, alone.terms, atol=1e-4)


@every_method
def test_explanations_add_up(method):
    recommender = trained(method)
    lists = recommender.recommend("u4", n=40, reasons=True)
    assert lists.reason.str.len().min() > 0
    for row in lists.iloc[[0, -1]].itertuples():
        totals = recommender.explain("u4", row.item).groupby("part").contribution.sum()
        if "score" in totals:
            assert totals["score"] == pytest.approx(row.score, rel=1e-3, abs=1e-4)
        else:
            assert np.clip(totals["rating"], 1, 5) == pytest.approx(row.predicted, abs=1e-3)


@every_method
@pytest.mark.parametrize("item", ["i2", "new", {"genres": "Even", "author": "Author 2"}], ids=str)
def test_audience_is_the_items_own_camp(method, item):
    audience = trained(method).audience(item, n=10)
    assert audience["rank"].tolist() == list(range(1, 11))
    if item == "i2":
        assert not set(audience.user) & set(two_camps().to_frame().query("item == 'i2'").user)
    if (method, item) != (rc.Popular(), "i2"):
        assert (camp(audience.user) == 0).mean() >= 0.8


@every_method
def test_progress_rises_to_one_and_can_cancel(method):
    fractions = []
    rc.train(two_camps(), method, progress=lambda step: fractions.append(step.fraction))
    assert np.diff(fractions).min() > -1e-9 and fractions[-1] == 1

    def cancel(step):
        if step.fraction > 0:
            raise rc.Cancelled

    with pytest.raises(rc.Cancelled):
        rc.train(two_camps(), method, progress=cancel)


@every_method
@pytest.mark.parametrize(
    "rows",
    [
        [("a", "x", 5), ("a", "y", 1), ("b", "x", 4)],
        [("a", "x", 3), ("b", "y", 3)],
        [("a", "x", 0), ("b", "y", 0)],
        [("a", "x", 2)],
    ],
    ids=["two-by-two", "constant", "zeros", "one-cell"],
)
def test_tiny_tables_work_or_say_why_not(method, rows):
    data = from_rows(rows, pd.DataFrame({"item": ["x", "y"], "genres": ["Crime", "Crime|Comedy"]}))
    if why := method.unsuited(data):
        with pytest.raises(rc.SettingsError, match=why[:20]):
            rc.train(data, method)
        return
    recommender = rc.train(data, method)
    for table in (
        recommender.recommend(reasons=True),
        recommender.similar("x"),
        recommender.predict(pd.DataFrame({"user": ["a", "b"], "item": ["y", "y"]})),
        recommender.explain("a", "y")[["contribution"]],
    ):
        assert np.isfinite(table.select_dtypes("number")).all().all()


@every_method
def test_purchases_work_or_say_why_not(method):
    bought = two_camps().to_frame().query("rating > 3")[["user", "item"]]
    data = rc.load(bought, items=two_camps().items.reset_index())
    if method.unsuited(data):
        with pytest.raises(rc.SettingsError, match="needs ratings"):
            rc.train(data, method)
        return
    recommender = rc.train(data, method)
    lists = recommender.recommend(n=2)
    assert not recommender.predicts_ratings and "predicted" not in lists
    assert method == rc.Popular() or (camp(lists.user) == camp(lists.item)).mean() > 0.75


@pytest.mark.parametrize("kind", METHODS.values())
def test_every_setting_is_bounded(kind):
    assert kind.from_text({}) == kind()
    for name, declared in kind.settings().items():
        assert kind.from_text({name: str(declared.default)}) == kind()
        for bad in ("nan", "inf", "-1", "1e99", "", "banana"):
            with pytest.raises(rc.SettingsError, match=name):
                kind.from_text({name: bad})
        for value in declared.sweep:
            assert getattr(kind(**{name: value}), name) == value
