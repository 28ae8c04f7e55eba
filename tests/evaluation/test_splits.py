import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.evaluation import splits
from recsys_core.histories import Histories
from tests.tables import two_camps

DAY = 86_400.0


def cells(histories):
    return set(zip(*histories.triples(), strict=True))


def dated(days_of):
    data = two_camps()
    days = np.asarray(days_of(data.n_ratings), dtype=float)
    return data.with_histories(Histories(data.histories.cells, DAY * (18_262 + days)))


@pytest.mark.parametrize("kind", ["date", "random", "k-fold", "users"])
def test_every_row_is_on_exactly_one_side(kind):
    data = dated(lambda size: np.random.default_rng(0).integers(100, size=size))
    for split in splits.splits(data, kind):
        held, known = cells(split.held), cells(split.train.histories) | cells(split.given)
        assert held and not held & known and held | known == cells(data.histories)
        assert cells(split.wanted) == {cell for cell in held if cell[2] >= 4}


def test_folds_hide_every_row_once():
    hidden = [cell for s in splits.splits(two_camps(), "k-fold") for cell in cells(s.held)]
    assert sorted(hidden) == sorted(cells(two_camps().histories))


def test_held_out_users_are_never_trained_on():
    split = splits.hold_out(two_camps(), "users")
    tested = (split.held.lengths + split.given.lengths) > 0
    assert tested.sum() == 24 and not split.train.histories.lengths[tested].any()


def test_the_seed_decides_a_random_split():
    first, again, other = (cells(splits.hold_out(two_camps(), seed=s).held) for s in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(
    ("shares", "first_hidden"),
    [([0.5, 0.25, 0.25], 2), ([0.3, 0.6, 0.1], 2), ([0.6, 0.38, 0.02], 1)],
)
def test_one_date_is_never_on_both_sides(shares, first_hidden):
    split = splits.hold_out(dated(lambda size: np.random.default_rng(0).choice(3, size, p=shares)))
    assert split.kind == "date" and split.train.histories.times.max() < split.held.times.min()
    assert f"2020-01-0{1 + first_hidden}" in split.description


def test_undated_rows_train_and_are_counted():
    data = dated(lambda size: np.where(np.arange(size) < 100, np.nan, np.arange(size)))
    split = splits.hold_out(data)
    assert np.isnan(split.train.histories.times).sum() == 100 and "(100)" in split.description


@pytest.mark.parametrize(
    "days_of", [np.zeros, lambda size: np.arange(size) < 5, lambda size: np.full(size, np.nan)]
)
def test_useless_dates_mean_a_random_split_or_a_refusal(days_of):
    assert splits.hold_out(dated(days_of)).kind == "random"
    with pytest.raises(rc.SettingsError, match="cannot be split by date"):
        splits.hold_out(dated(days_of), "date")


def test_mostly_missing_dates_are_used_only_on_request():
    data = dated(lambda size: np.where(np.arange(size) % 2, np.nan, np.arange(size)))
    assert (splits.hold_out(data).kind, splits.hold_out(data, "date").kind) == ("random", "date")


def test_a_sample_keeps_whole_histories():
    whole, some = two_camps().to_frame(), splits.at_most(two_camps(), 1000).to_frame()
    assert 950 < len(some) <= 1000
    pd.testing.assert_frame_equal(some, whole[whole.user.isin(some.user)].reset_index(drop=True))
