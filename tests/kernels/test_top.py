import numpy as np
import pytest
from scipy.sparse import csr_array

from recsys_core.kernels import top


@pytest.mark.parametrize("seed", range(8))
def test_matches_a_stable_sort(seed, monkeypatch):
    monkeypatch.setattr(top, "BLOCK_SCORES", 1)
    random = np.random.default_rng(seed)
    shape, n = (50, int(random.integers(1, 300))), int(random.choice([1, 10, 400]))
    scores = random.integers(-9, 9, shape).astype(np.float32)
    seen, allowed = random.random(shape) < 0.3, random.random(shape[1]) < 0.8

    items, best = top.best_in_blocks(lambda a, b: scores[a:b].copy(), csr_array(seen), allowed, n)

    for row in range(50):
        order = np.argsort(-scores[row], kind="stable")
        expected = order[(allowed & ~seen[row])[order]][:n].tolist()
        assert items[row].tolist() == expected + [-1] * (n - len(expected))
        assert best[row, : len(expected)].tolist() == scores[row, expected].tolist()
