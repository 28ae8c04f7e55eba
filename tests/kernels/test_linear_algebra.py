"""Each kernel against plain NumPy."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from recsys_core.kernels.conjugate import refine_rows
from recsys_core.kernels.inverse import invert, last_rows_of_inverse
from recsys_core.kernels.products import cross, gram_times, sparse_times, tall_times
from recsys_core.kernels.residuals import squared_errors, weigh


def ragged(random, width=60):
    """Rows from empty to full, with positive values."""
    shares = np.linspace(0, 1, 150)[:, None] ** 3
    table = random.uniform(0.5, 3, (150, width)) * (random.random((150, width)) < shares)
    return csr_array(table.astype(np.float32))


@pytest.mark.parametrize("size", [1, 7, 256, 257, 700, 1400])
def test_inverse(size):
    root = np.random.default_rng(size).normal(size=(size, 40))
    matrix = root @ root.T + 30 * np.eye(size)
    found, shares = matrix.astype(np.float32), []
    invert(found, shares.append)
    assert np.abs(found @ matrix - np.eye(size)).max() < 1e-3
    assert (found == found.T).all() and shares == sorted(shares) and shares[0] == 0


@pytest.mark.parametrize(("size", "count"), [(1, 1), (7, 2), (300, 300), (700, 1), (900, 520)])
def test_last_rows_of_inverse(size, count):
    root = np.random.default_rng(size).normal(size=(size, 40))
    matrix = root @ root.T + 30 * np.eye(size)
    found = last_rows_of_inverse(matrix.astype(np.float32), count)
    np.testing.assert_allclose(found, np.linalg.inv(matrix)[-count:], atol=1e-6)


@pytest.mark.parametrize("width", [0, 1, 16, 37])
def test_products(width):
    random = np.random.default_rng(width)
    cells, table = ragged(random), random.normal(size=(60, width)).astype(np.float32)
    tall = random.normal(size=(5000, 60)).astype(np.float32)
    np.testing.assert_allclose(sparse_times(cells, table), cells.toarray() @ table, atol=1e-4)
    np.testing.assert_allclose(tall_times(tall, table), tall @ table, atol=1e-4)
    np.testing.assert_allclose(cross(tall, tall[:, :width]), tall.T @ tall[:, :width], atol=1e-2)


@pytest.mark.parametrize("width", [1, 60, 9000])
def test_gram_product_in_one_piece_or_several(width):
    random = np.random.default_rng(width)
    cells, vector = ragged(random, width).astype(float), random.normal(size=width)
    cells.data[::3] = 0
    table, stored = cells.toarray(), cells.nnz
    np.testing.assert_allclose(gram_times(cells)(vector), table.T @ (table @ vector))
    assert cells.nnz == stored  # a zero is a rating, and stays one


def test_weights_and_errors():
    random = np.random.default_rng(0)
    cells, (offsets, columns), rows = ragged(random), random.random((2, 60)), random.random(150)
    tastes, vectors = (random.normal(size=(n, 20)).astype(np.float32) for n in (150, 60))
    values, stored = cells.toarray(), cells.toarray() > 0
    signal, weights = weigh(cells, offsets, rows, columns)
    np.testing.assert_allclose(weights, np.outer(rows, columns)[stored], rtol=1e-5)
    np.testing.assert_allclose(signal.data, weights * (values - offsets)[stored], atol=1e-5)
    expected = (stored * (values - offsets - tastes @ vectors.T) ** 2) @ columns
    found = squared_errors(cells, offsets, tastes, vectors, columns)
    np.testing.assert_allclose(found, expected, rtol=1e-4)


@pytest.mark.parametrize("k", [1, 5, 16, 21])
def test_conjugate_gradients_reach_the_exact_solution(k):
    random = np.random.default_rng(k)
    extra, vectors = ragged(random), random.normal(size=(60, k)).astype(np.float32)
    diagonal, tastes = random.uniform(20, 60, k), random.normal(size=(150, k)).astype(np.float32)
    refine_rows(extra, vectors, diagonal, tastes, steps=25)
    for taste, d in zip(tastes, extra.toarray(), strict=True):
        system = np.diag(diagonal) + (vectors.T * d) @ vectors
        expected = np.linalg.solve(system, vectors.T @ ((1 + d) * (d > 0)))
        np.testing.assert_allclose(taste, expected, atol=1e-4)
