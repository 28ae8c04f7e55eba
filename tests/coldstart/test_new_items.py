from dataclasses import replace

import numpy as np
import pytest

import recsys_core as rc
from recsys_core.coldstart.new_items import audience_test
from tests.tables import camp, two_camps


def test_a_description_finds_its_neighbours_closest_first():
    rec = rc.train(two_camps(), rc.Popular())
    found = rec.lookalikes.nearest(rec.describe({"genres": "odd", "author": "Author 3"}), 10)
    assert set(found.similar[:5]) == {"i3", "i11", "i19", "i27", "i35"}
    assert set(camp(found.similar)) == {1} and found.similarity.is_monotonic_decreasing


def test_true_descriptions_help_and_shuffled_ones_do_not():
    data = two_camps(100, 200)
    test = audience_test(data)
    assert test.sign == 1 and test.with_features == pytest.approx(55, abs=8)  # the planted share

    order = np.random.default_rng(0).permutation(len(data.items))
    mixed = replace(data, items=data.items.iloc[order].set_axis(data.items.index))
    assert audience_test(mixed).sign != 1


def test_a_small_catalogue_is_not_measured():
    with pytest.raises(rc.DataError, match="Too little data"):
        audience_test(two_camps())
