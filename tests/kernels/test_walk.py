import numpy as np
import pytest
from scipy.sparse import csr_array

from recsys_core.kernels.walk import visits


@pytest.mark.parametrize(("width", "walks"), [(1, 1), (9, 0), (9, 40), (200, 150)])
@pytest.mark.parametrize(("steps", "faint"), [(1, 0), (6, 0), (6, 0.1)])
def test_matches_dense_products(width, walks, steps, faint):
    random = np.random.default_rng(width)
    links = random.random((width, width), np.float32) * (random.random((width, width)) < 3 / width)
    starts = random.integers(width, size=walks)
    here = links[starts]
    expected = here.copy()
    for _ in range(steps - 1):
        here = 0.9 * (here * (here >= faint * here.max(axis=1, keepdims=True))) @ links
        expected += here
    expected[range(walks), starts] = 0

    found = visits(csr_array(links), starts, steps, 0.9, faint)
    np.testing.assert_allclose(found.toarray(), expected, rtol=1e-4)
    assert found.nnz == np.count_nonzero(expected)
