"""Per-cell arithmetic for a model in which every row and column has its own noise."""

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse, with_values
from recsys_core.kernels.lanes import LANES, load, padded, spread, total
from recsys_core.kernels.pool import kernel, over_rows


def weigh(cells: Sparse, offsets: Floats, rows: Floats, columns: Floats) -> tuple[Sparse, Floats]:
    """d × (value − column's offset), and d itself: the row's weight times the column's."""
    signal, weights = np.empty(cells.nnz, np.float32), np.empty(cells.nnz, np.float32)
    values, offsets, rows, columns = map(_single, (cells.data, offsets, rows, columns))
    given = cells.indptr, cells.indices, values, offsets, rows, columns
    over_rows(lambda start, stop: _weigh(start, stop, *given, signal, weights), cells.indptr)
    return with_values(cells, signal), weights


def squared_errors(
    cells: Sparse, offsets: Floats, tastes: Floats, vectors: Floats, weights: Floats
) -> Floats:
    """Per row, the sum of column's weight × (value − column's offset − taste·vector)²."""
    sums = np.empty(cells.shape[0])
    given = cells.indptr, cells.indices, _single(cells.data), _single(offsets), _single(weights)
    tables = padded(tastes, 0), padded(vectors, cells.nnz)
    over_rows(lambda start, stop: _errors(start, stop, *given, *tables, sums), cells.indptr)
    return sums


def _single(array: Floats) -> Floats:
    return np.ascontiguousarray(array, np.float32)


@kernel
def _weigh(
    start: int,
    stop: int,
    indptr: Ints,
    indices: Ints,
    values: Floats,
    offsets: Floats,
    rows: Floats,
    columns: Floats,
    signal: Floats,
    weights: Floats,
) -> None:
    for row in range(start, stop):
        for cell in range(np.uintp(indptr[row]), np.uintp(indptr[row + 1])):
            column = np.uintp(indices[cell])
            weights[cell] = rows[row] * columns[column]
            signal[cell] = weights[cell] * (values[cell] - offsets[column])


@kernel
def _errors(
    start: int,
    stop: int,
    indptr: Ints,
    indices: Ints,
    values: Floats,
    offsets: Floats,
    weights: Floats,
    tastes: Floats,
    vectors: Floats,
    sums: Floats,
) -> None:
    for row in range(start, stop):
        squares = 0.0
        for cell in range(np.uintp(indptr[row]), np.uintp(indptr[row + 1])):
            column, dot = np.uintp(indices[cell]), spread(np.float32(0))
            for f in range(0, vectors.shape[1], LANES):
                dot += load(tastes, (row, f)) * load(vectors, (column, f))
            error = values[cell] - offsets[column] - total(dot)
            squares += weights[column] * error * error
        sums[row] = squares
