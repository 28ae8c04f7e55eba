import numpy as np
import pytest
from scipy.sparse import csr_array

from recsys_core.kernels import top


@pytest.mark.parametrize("power", [0, 1, 15])
@pytest.mark.parametrize("n", [1, 10, 30, 400])
@pytest.mark.parametrize("width", [1, 37, 300, 1500])
def test_matches_a_stable_sort(width, n, power, monkeypatch):
    monkeypatch.setattr(top, "BLOCK_SCORES", 1)
    random = np.random.default_rng(width)
    shape = (50, width)
    scores = random.integers(-9, 9, shape).astype(np.float32) ** power
    seen, allowed = random.random(shape) < 0.3, random.random(shape[1]) < 0.8

    items, best = top.best_in_blocks(lambda a, b: scores[a:b].copy(), csr_array(seen), allowed, n)

    for row in range(50):
        order = np.argsort(-scores[row], kind="stable")
        expected = order[(allowed & ~seen[row])[order]][:n].tolist()
        assert items[row].tolist() == expected + [-1] * (n - len(expected))
        assert best[row, : len(expected)].tolist() == scores[row, expected].tolist()
