from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.evaluation import splits
from recsys_core.evaluation.trial import popularity_bands
from recsys_core.evaluation.verdict import judge
from recsys_core.methods import METHODS
from recsys_core.words import words
from tests.tables import from_rows, two_camps

QUICK = [rc.SVD(factors=2), rc.KNN(), rc.EASE(), rc.MF(factors=2, iterations=3)]


def shuffled(column, seed):
    frame = two_camps(300).to_frame()
    frame[column] = np.random.default_rng(seed).permutation(frame[column].to_numpy())
    return rc.load(frame, unrated=[])


@pytest.mark.parametrize("split", ["random", "k-fold", "users"])
def test_planted_tastes_beat_bestsellers(split):
    result = rc.compare(two_camps(400), QUICK[:1], split=split)
    assert result.verdict.outcome == "better" and result.best == QUICK[0]
    hits = result.leaderboard["hits"]
    assert f"gets {hits.iloc[0] - hits['Bestsellers']:.0f} more hits per 100" in str(result)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("column", ["user", "item", "rating"])
def test_shuffled_data_is_never_a_win(column, seed):
    verdict = rc.compare(shuffled(column, seed), QUICK).verdict
    assert verdict.outcome != "better" and verdict.headline.startswith("No evidence")
    # Shuffling only the values leaves who read what, which does predict.
    assert (verdict.outcome == "picks only") == (column == "rating")


def test_a_gain_that_is_only_item_quality_is_not_called_personal():
    random = np.random.default_rng(0)
    rows = [
        (f"u{user}", f"i{item}", 5 if item % 4 == 0 else 2)
        for user in range(300)
        for item in random.choice(60, 15, replace=False)
    ]
    assert rc.compare(from_rows(rows), QUICK[-1:]).verdict.outcome == "not personal"


def test_purchases_can_win_and_skip_rating_methods():
    bought = two_camps(200).to_frame().query("rating > 3")[["user", "item"]]
    result = rc.compare(rc.load(bought), QUICK)
    assert result.verdict.outcome == "better" and "rmse" not in result.leaderboard
    assert "needs ratings" in next(iter(result.skipped.values()))


def test_a_clear_loss_is_called_one():
    hits = pd.DataFrame({"Bestsellers": [1, 0] * 50, "Other": [1, 0, 0, 0] * 25})
    verdict = judge(hits, hits, words(two_camps()), True)
    assert verdict.outcome == "worse" and "25 fewer hits per 100 readers" in verdict.detail


def test_by_default_every_method_is_tried_and_results_arrive_one_by_one():
    steps = []
    result = rc.compare(two_camps(), progress=steps.append)
    assert {type(method) for method in result.methods.values()} == set(METHODS.values())
    assert {len(step.partial.trials) for step in steps} == set(range(len(METHODS) + 1))
    assert np.diff([step.fraction for step in steps]).min() > -1e-9
    assert result.leaderboard["rmse"].isna()["SVD"] and "nan" not in str(result).lower().split()


@pytest.mark.parametrize("split", ["random", "k-fold", "users"])
@pytest.mark.parametrize("size", [1, 2, 4])
def test_a_tiny_table_is_too_little_data(size, split):
    rows = [("a", "x", 5), ("b", "y", 1), ("a", "y", 2), ("b", "x", 4)][:size]
    result = rc.compare(from_rows(rows), QUICK, split=split)
    assert str(result).startswith("Too little data to tell")


def test_no_fit_sees_a_test_row_and_tuning_chooses_on_training_rows():
    seen = []

    @dataclass(frozen=True)
    class Spy(rc.SVD):
        def fit(self, data, progress):
            seen.append(set(zip(*data.histories.triples()[:2], strict=True)))
            return super().fit(data, progress)

    data = two_camps()
    rc.compare(data, [Spy()])
    rc.tune(data, Spy(), {"factors": [1, 2]})
    hidden = set(zip(*splits.hold_out(data).held.triples()[:2], strict=True))
    whole, *tried, before, after = seen
    assert len(tried) == 3 and all(rows < whole for rows in tried)
    assert whole == before == after and not whole & hidden


def test_tuning_finds_the_two_camps_and_reports_test_rows():
    tuning = rc.tune(two_camps(), rc.SVD(factors=30), {"factors": [1, 2]})
    assert tuning.best == rc.SVD(factors=2) and list(tuning.curves["factors"].index) == [1, 2, 30]
    board = rc.compare(two_camps(), [tuning.start, tuning.best]).leaderboard.drop("Bestsellers")
    assert [tuning.after, tuning.before] == pytest.approx(list(board["ndcg"]))


def test_the_validation_curve_shows_overfitting():
    tuning = rc.tune(two_camps(), rc.MF(factors=8), {"regularization": [0.01, 3]}, goal="rmse")
    curve = tuning.curves["regularization"]
    assert curve["training"].idxmin() == 0.01 != curve["validation"].idxmin()
    assert tuning.best.regularization == curve["validation"].idxmin()


def test_breakdowns_add_up_to_the_leaderboard():
    result = rc.compare(two_camps(), [rc.KNN()])
    name, groups, bands = rc.KNN.label, result.by_history, result.by_popularity
    hits = result.leaderboard["hits"][name]
    assert np.average(groups[name], weights=groups["people"]) == pytest.approx(hits)
    assert 100 * bands[name] @ bands["likes"] / len(result.hits) == pytest.approx(hits)
    assert list(popularity_bands(np.array([1, 0, 4, 2, 2, 1, 1, 1]))) == [2, 3, 0, 1, 1, 2, 2, 2]


def test_cold_rows_are_reported_and_explain_a_draw():
    frame = two_camps(600).to_frame()
    frame["time"] = pd.Timestamp("2020") + pd.to_timedelta(frame.user.str[1:].astype(int), "D")
    result = rc.compare(rc.load(frame), QUICK[:1])
    assert result.setup.split == "date" and result.setup.cold_users == 1
    assert result.verdict.outcome == "no evidence" and "100% of the tested" in str(result.verdict)


def test_large_data_is_sampled_and_hungry_methods_are_skipped():
    @dataclass(frozen=True)
    class Hungry(rc.KNN):
        def memory(self, data):
            return 10**15

    told = str(rc.compare(two_camps(), [Hungry(), rc.SVD()], most_rows=1000))
    assert "of the 120 readers" in told and "neighbours. It needs about 1,000,000.0 GB" in told


def test_cancelling_stops_it():
    def cancel(step):
        raise rc.Cancelled

    with pytest.raises(rc.Cancelled):
        rc.compare(two_camps(), QUICK, progress=cancel)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: rc.compare(data.to_frame()), "call load"),
        (lambda data: rc.tune(data.to_frame(), rc.SVD()), "call load"),
        (lambda data: rc.compare(data, ["mf"]), "such as MF"),
        (lambda data: rc.compare(data, [rc.Popular()]), "at least one"),
        (lambda data: rc.compare(data, split="time"), "one of auto, date"),
        (lambda data: rc.compare(data, n=0), "n must be"),
        (lambda data: rc.compare(data, most_rows=0), "most_rows must be"),
        (lambda data: rc.tune(data, rc.Popular()), "nothing to tune"),
        (lambda data: rc.tune(data, rc.SVD(), "rank"), "can sweep: factors"),
        (lambda data: rc.tune(data, rc.SVD(), goal="rmse"), "no RMSE"),
        (lambda data: rc.tune(rc.sample("five-films"), rc.SVD()), "Too little data"),
    ],
)
def test_bad_requests_name_the_cause(call, message):
    with pytest.raises(rc.RecsysError, match=message):
        call(two_camps())
