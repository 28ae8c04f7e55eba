"""Coordinates that place items by who has them, or by their catalogue entries."""

import numpy as np

from recsys_core.arrays import Floats, Sparse, with_values
from recsys_core.histories import Histories
from recsys_core.kernels.products import cross, sparse_times, tall_times

PASSES = 3
SPARE = 16  # extra directions, which make the leading ones converge sooner


def audience_coordinates(histories: Histories, rank: int) -> Floats:
    """Items × at most `rank`, of unit length or zero, the strongest pattern first."""
    seen = histories.seen
    by_user = np.repeat(
        np.maximum(histories.lengths, 1).astype(np.float32) ** -0.5, histories.lengths
    )
    by_item = np.maximum(histories.popularity, 1).astype(np.float32) ** -0.25
    return _coordinates(with_values(seen, by_user * by_item[seen.indices]), rank)


def catalogue_coordinates(features: Sparse, rank: int) -> Floats:
    return _coordinates(features.T.tocsr().astype(np.float32), rank)


def unit(table: Floats) -> Floats:
    lengths = np.linalg.norm(table, axis=1, keepdims=True)
    return np.asarray(table / np.maximum(lengths, 1e-12))


def _coordinates(matrix: Sparse, rank: int) -> Floats:
    """The columns' rows of VΣ from a randomised SVD, scaled to unit length."""
    if not matrix.count_nonzero():
        return np.zeros((matrix.shape[1], 0), np.float32)
    turned, width = matrix.T.tocsr(), min(rank + SPARE, *matrix.shape)
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(PASSES):
        basis = sparse_times(turned, sparse_times(matrix, basis))
        squares, axes = np.linalg.eigh(cross(basis, basis))
        basis = tall_times(basis, axes / np.sqrt(np.maximum(squares, 1e-7 * squares[-1])))
    left = sparse_times(matrix, basis)
    squares, axes = np.linalg.eigh(cross(left, left))
    kept = np.flatnonzero(squares > 1e-5 * squares[-1])[::-1][:rank]
    values = np.sqrt(squares[kept])
    # The first pattern is popularity, which would drown the rest.
    damping = np.minimum(values, values[:2].min()) / values
    columns = sparse_times(turned, tall_times(left, axes[:, kept] / values * damping))
    largest = columns[np.abs(columns).argmax(axis=0), np.arange(len(kept))]
    return unit(columns * np.sign(largest))
