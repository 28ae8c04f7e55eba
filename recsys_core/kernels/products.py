"""Matrix products on the pool, cut into fixed pieces so that the thread count changes nothing."""

from collections.abc import Callable

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.kernels.lanes import LANES, aligned, load, padded, spread, store
from recsys_core.kernels.pool import kernel, over_range, over_rows

PIECE = 2048  # rows
CELLS_PER_PIECE, MOST_PIECES = 120_000, 8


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


def gram_times(matrix: Sparse) -> Callable[[Floats], Floats]:
    """The function x → `matrix.T @ (matrix @ x)`, which reads the cells once for both products."""
    # Rows of equal length, taken together, keep the processor's branch prediction right.
    cells = matrix[np.argsort(np.diff(matrix.indptr), kind="stable")]
    cells.eliminate_zeros()
    count = min(cells.nnz // CELLS_PER_PIECE + 1, MOST_PIECES)
    cuts = np.searchsorted(cells.indptr, np.arange(count + 1) * cells.nnz // count)
    rows = cells.indptr, cells.indices, cells.data

    def product(vector: Floats) -> Floats:
        sums = np.zeros((count, len(vector)))
        over_range(lambda a, b: _there_and_back(cuts[a], cuts[b], *rows, vector, sums[a]), count, 1)
        return np.asarray(sums.sum(axis=0))

    return product


@kernel
def _there_and_back(
    start: int, stop: int, indptr: Ints, indices: Ints, values: Floats, vector: Floats, out: Floats
) -> None:
    for row in range(start, stop):
        first, last, dot = np.uintp(indptr[row]), np.uintp(indptr[row + 1]), 0.0
        for cell in range(first, last):
            dot += values[cell] * vector[np.uintp(indices[cell])]
        for cell in range(first, last):
            out[np.uintp(indices[cell])] += dot * values[cell]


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
