"""Matrix products on the pool, cut into fixed pieces so that the thread count changes nothing."""

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.kernels.lanes import LANES, aligned, load, padded, spread, store
from recsys_core.kernels.pool import kernel, over_range, over_rows

PIECE = 2048  # rows


def sparse_times(matrix: Sparse, table: Floats) -> Floats:
    """`matrix @ table`, in the precision of `table`."""
    product = np.empty((matrix.shape[0], table.shape[1]), table.dtype)
    rows = matrix.indptr, matrix.indices, matrix.data.astype(table.dtype, copy=False)
    lines = padded(table, matrix.nnz)
    over_rows(lambda start, stop: _sum_rows(start, stop, *rows, lines, product), matrix.indptr)
    return product


def tall_times(tall: Floats, small: Floats, out: Floats | None = None) -> Floats:
    """`tall @ small`, in the precision of `tall`, which may itself be `out`."""
    product = np.empty((len(tall), small.shape[1]), tall.dtype) if out is None else out
    small = small.astype(tall.dtype)
    over_range(lambda a, b: np.matmul(tall[a:b], small, out=product[a:b]), len(tall), PIECE)
    return product


def cross(left: Floats, right: Floats) -> Floats:
    """`left.T @ right` for two tall tables, summed in double precision."""
    pieces = np.zeros((len(left) // PIECE + 1, left.shape[1], right.shape[1]), left.dtype)
    over_range(
        lambda a, b: np.matmul(left[a:b].T, right[a:b], out=pieces[a // PIECE]), len(left), PIECE
    )
    return np.asarray(pieces.sum(axis=0, dtype=np.float64))


@kernel
def _sum_rows(
    start: int, stop: int, indptr: Ints, indices: Ints, values: Floats, table: Floats, out: Floats
) -> None:
    sums = aligned(table.shape[1], table)
    for row in range(start, stop):
        sums[:] = 0
        for cell in range(indptr[row], indptr[row + 1]):
            value, column = spread(values[cell]), indices[cell]
            for f in range(0, len(sums), LANES):
                store(sums, (f,), load(sums, (f,)) + value * load(table, (column, f)))
        for f in range(out.shape[1]):
            out[row, f] = sums[f]
