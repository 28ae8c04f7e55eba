import numpy as np
import pytest
from scipy.sparse import csr_array

from recsys_core.kernels.solve import solve_rows


def numpy_twin(
    cells, vectors, precision, offsets=None, weights=None, pull=None, noise=None, ridge=None
):
    tastes = []
    for row in range(cells.shape[0]):
        span = slice(*cells.indptr[row : row + 2])
        items = cells.indices[span]
        signal = cells.data[span] - (0 if offsets is None else offsets[items])
        known = vectors[items]
        system = precision + (known.T * (1 if weights is None else weights[span])) @ known
        system += 0 if ridge is None else np.diag(ridge[row])
        taste = np.linalg.solve(system, known.T @ signal + (0 if pull is None else pull[row]))
        if noise is not None:
            taste += np.linalg.solve(np.linalg.cholesky(system).T, noise[row])
        tastes.append(taste)
    return np.array(tastes)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(32))
def test_matches_its_numpy_twin(seed, dtype):
    random = np.random.default_rng(seed)
    k, n_items = int(random.integers(1, 40)), 700
    shares = np.array([0, 0.002, 0.01, 0.03, 0.3, 1] * 5)[:, None]
    cells = csr_array(random.normal(size=(30, n_items)) * (random.random((30, n_items)) < shares))
    vectors, root = random.normal(size=(n_items, k)), random.normal(size=(k, k))
    precision = np.diag(random.uniform(1, 9, k)) + (root @ root.T if seed % 3 == 2 else 0)
    extras = {
        "offsets": random.normal(size=n_items),
        "weights": random.uniform(0, 3, cells.nnz),
        "pull": random.normal(size=(30, k)),
        "noise": random.normal(size=(30, k)),
        "ridge": random.uniform(0, 3, (30, k)),
    }
    extras = {name: value for bit, (name, value) in enumerate(extras.items()) if seed >> bit & 1}
    found = solve_rows(cells, vectors.astype(dtype), precision, **extras)
    expected = numpy_twin(cells, vectors, precision, **extras)
    assert found.dtype == dtype
    assert found == pytest.approx(expected, abs=2e-3 if dtype == np.float32 else 1e-9)


def test_a_singular_system_gives_a_finite_exact_fit():
    vectors = np.array([[1.0, 2, 3], [1, 0, 1]])
    cells = csr_array(np.array([[0.0, 0], [4, 0], [4, 2]]))
    tastes = solve_rows(cells, vectors, np.zeros((3, 3)))
    assert tastes[0].tolist() == [0, 0, 0]
    assert (tastes[1] @ vectors[0], *(vectors @ tastes[2])) == pytest.approx((4, 4, 2))
