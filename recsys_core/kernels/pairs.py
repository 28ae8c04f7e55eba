"""Work on lists of pairs, without gathering a row for each."""

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.kernels.pool import kernel, over_range

PAIRS_PER_TASK = 65_536


def pair_dots(left: Floats, right: Floats, rows: Ints, columns: Ints) -> Floats:
    """`left[rows[p]] · right[columns[p]]` for every p."""
    dots = np.empty(len(rows), right.dtype)
    tables = np.ascontiguousarray(left, right.dtype), np.ascontiguousarray(right)
    places = np.ascontiguousarray(rows, np.int32), np.ascontiguousarray(columns, np.int32)
    over_range(lambda a, b: _dots(a, b, *tables, *places, dots), len(rows), PAIRS_PER_TASK)
    return dots


def pair_overlaps(matrix: Sparse, rows: Ints, others: Ints) -> Ints:
    """How many stored columns `rows[p]` shares with `others[p]`. Fastest with `rows` grouped."""
    counts = np.zeros(len(rows), np.int64)
    marks = np.zeros(matrix.shape[1], np.uint8)
    places = rows.astype(np.int32), others.astype(np.int32)
    _overlaps(matrix.indptr, matrix.indices, *places, marks, counts)
    return counts


@kernel
def _dots(
    start: int, stop: int, left: Floats, right: Floats, rows: Ints, columns: Ints, dots: Floats
) -> None:
    for pair in range(start, stop):
        one, other = left[rows[pair]], right[columns[pair]]
        total = dots.dtype.type(0)
        for f in range(len(one)):
            total += one[f] * other[f]
        dots[pair] = total


@kernel
def _overlaps(
    indptr: Ints, indices: Ints, rows: Ints, others: Ints, marks: Ints, counts: Ints
) -> None:
    marked = indices[:0]
    for pair in range(len(rows)):
        if pair == 0 or rows[pair] != rows[pair - 1]:
            for column in marked:
                marks[column] = 0
            marked = indices[indptr[rows[pair]] : indptr[rows[pair] + 1]]
            for column in marked:
                marks[column] = 1
        for column in indices[indptr[others[pair]] : indptr[others[pair] + 1]]:
            counts[pair] += marks[column]
