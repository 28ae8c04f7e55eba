"""The inverse of a large positive definite matrix, whole or in part."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.linalg import lapack

from recsys_core.arrays import Floats
from recsys_core.kernels.pool import over_range

BLOCK = 256
TILE = 1024  # columns updated by one product, which then stays in the cache


def invert(matrix: Floats, report: Callable[[float], None]) -> None:
    """Replace a symmetric matrix by its inverse, calling `report` with the share done.

    Block Gauss–Jordan on the lower triangle takes the n³ operations of a Cholesky inverse, but all
    in matrix products, and can be watched and cancelled between blocks.
    """
    size = len(matrix)
    for start in range(0, size, BLOCK):
        report(start / size)
        _sweep(matrix, start, min(start + BLOCK, size))

    def mirror(start: int, stop: int) -> None:
        matrix[start:stop, :stop] *= -1  # sweeping every block leaves minus the inverse
        corner = np.tril(matrix[start:stop, start:stop])
        matrix[start:stop, start:stop] = corner + np.tril(corner, -1).T
        for left in range(0, start, BLOCK):
            matrix[left : left + BLOCK, start:stop] = matrix[start:stop, left : left + BLOCK].T

    over_range(mirror, size, BLOCK)


def last_rows_of_inverse(matrix: Floats, count: int) -> Floats:
    """The last `count` rows of a symmetric matrix's inverse. The matrix is used up.

    A Cholesky solve in blocks of matrix products, because SciPy's would hold the GIL throughout.
    """
    size, first = len(matrix), len(matrix) - count
    starts = [*range(0, first, BLOCK), *range(first, size, BLOCK), size]
    rows, roots = np.eye(count, size, first, matrix.dtype), {}
    for a, b in pairwise(starts):
        roots[a] = _inverse_root(matrix[a:b, a:b] - matrix[a:b, :a] @ matrix[a:b, :a].T)
        matrix[b:, a:b] = (matrix[b:, a:b] - matrix[b:, :a] @ matrix[a:b, :a].T) @ roots[a].T
        if a >= first:
            some = rows[: b - first]
            some[:, a:b] = (some[:, a:b] - some[:, first:a] @ matrix[a:b, first:a].T) @ roots[a].T
    for b, a in pairwise(reversed(starts)):
        rows[:, a:b] = (rows[:, a:b] - rows[:, b:] @ matrix[b:, a:b]) @ roots[a]
    return rows


def _inverse_root(block: Floats) -> Floats:
    """The inverse of the lower Cholesky factor."""
    factor, _ = lapack.dpotrf(block, lower=True)
    return np.asarray(lapack.dtrtri(factor, lower=True)[0], block.dtype)


def _sweep(matrix: Floats, first: int, last: int) -> None:
    size, root = len(matrix), _inverse_root(matrix[first:last, first:last])
    panel = np.empty((size, last - first), matrix.dtype)

    def eliminate(start: int, stop: int) -> None:
        if start < first:
            np.matmul(matrix[first:last, start:stop].T, root.T, out=panel[start:stop])
            matrix[first:last, start:stop] = root.T @ panel[start:stop].T
        elif start > first:
            np.matmul(matrix[start:stop, first:last], root.T, out=panel[start:stop])
            matrix[start:stop, first:last] = panel[start:stop] @ root
        else:
            matrix[first:last, first:last] = -(root.T @ root)

    def update(start: int, _: int) -> None:
        start = (size - 1) // BLOCK * BLOCK - start  # the widest rows go first
        stop = min(start + BLOCK, size)
        if start == first:
            return
        for left, end in ((0, min(first, stop)), (last, stop)):
            for at in range(left, end, TILE):
                columns = slice(at, min(at + TILE, end))
                matrix[start:stop, columns] -= panel[start:stop] @ panel[columns].T

    over_range(eliminate, size, BLOCK)
    over_range(update, size, BLOCK)
