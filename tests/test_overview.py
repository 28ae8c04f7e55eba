import pandas as pd

import recsys_core as rc
from recsys_core import overview


def test_bars_are_few_and_lose_nothing():
    assert overview.bars({1.0: 3, 2.5: 4}).to_dict() == {"1": 3, "2.5": 4}
    for long_tailed in (False, True):
        bars = overview.bars(dict.fromkeys(map(float, range(1, 5000)), 2), long_tailed)
        assert len(bars) <= overview.MOST_BARS
        assert bars.sum() == 2 * 4999


def test_the_densest_corner_finds_a_planted_block():
    block = [(f"fan{u}", f"hit{i}", 5) for u in range(4) for i in range(4)]
    loners = [(f"u{u}", f"i{u}.{i}", 2) for u in range(30) for i in range(6)]
    data = rc.load(pd.DataFrame(block + loners, columns=["user", "item", "rating"]))
    corner = overview.densest_corner(data, 4, 4)
    assert (corner == 5).all(axis=None)
    curve, half = overview.long_tail(data)
    assert curve.users.tolist()[:5] == [4, 4, 4, 4, 1]
    assert half == (4 + 82) / 184
