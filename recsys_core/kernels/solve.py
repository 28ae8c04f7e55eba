"""The batched least-squares solve behind Ridge, MF, sampling and fold-in."""

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.kernels.lanes import LANES, aligned, load, padded, prefetch, spread, store, total
from recsys_core.kernels.pool import kernel, over_rows
from recsys_core.kernels.systems import add_products, blank_systems, factorise, substitute

CHUNK = 96  # cells whose vectors stay in the first-level cache
DUAL_SHARE = 0.6  # up to this many cells per factor, an n × n system is the cheaper way


def solve_rows(
    cells: Sparse,
    vectors: Floats,
    precision: Floats,
    *,
    offsets: Floats | None = None,
    weights: Floats | None = None,
    ridge: Floats | None = None,
    pull: Floats | None = None,
    noise: Floats | None = None,
) -> Floats:
    """For each row, with Vₕ the vectors of its stored columns: solve(A, Vₕᵀ s + pull).

    A = precision + Vₕᵀ diag(weights) Vₕ + diag(ridge), and s is the row's values less their
    columns' `offsets`. `weights` lies beside `cells.data`. `ridge` and `pull`, which is precision ×
    prior mean, are per row. With standard normal `noise`, the result is a draw with covariance A⁻¹.
    Where A is singular, the directions that nothing determines are 0. Works in the precision of
    `vectors`.
    """
    dtype = vectors.dtype

    def typed(array: Floats | None, *absent: int) -> Floats:
        return np.zeros(absent, dtype) if array is None else np.ascontiguousarray(array, dtype)

    per_row = typed(ridge, 0, 0), typed(pull, 0, 0), typed(noise, 0, 0)
    diagonal = typed(np.diagonal(precision))
    separable = (diagonal > 0).all() and np.count_nonzero(precision) == len(diagonal)
    dual = separable and not any(map(len, per_row))
    short = int(DUAL_SHARE * len(diagonal)) if dual else -1
    variances = padded(1 / diagonal[None])[0] if dual else diagonal
    rows = cells.indptr, cells.indices, typed(cells.data), typed(offsets, 0), typed(weights, 0)
    table, prior = padded(vectors, cells.nnz), padded(typed(precision))
    tastes = np.empty((cells.shape[0], vectors.shape[1]), dtype)

    def work(start: int, stop: int) -> None:
        lengths = np.diff(cells.indptr[start : stop + 1])
        _primal(start + np.flatnonzero(lengths > short), *rows, table, prior, *per_row, tastes)
        if dual:
            by_length = np.argsort(lengths)[: np.count_nonzero(lengths <= short)]
            _dual(start + by_length, *rows, table, variances, tastes)

    over_rows(work, cells.indptr)
    return tastes


@kernel
def _primal(
    rows: Ints,
    indptr: Ints,
    indices: Ints,
    values: Floats,
    offsets: Floats,
    weights: Floats,
    vectors: Floats,
    precision: Floats,
    ridge: Floats,
    pull: Floats,
    noise: Floats,
    tastes: Floats,
) -> None:
    k, width = precision.shape
    gram, right = aligned(width * width, vectors).reshape(width, width), aligned(width, vectors)
    gathered = aligned(2 * CHUNK * width, vectors).reshape(2, CHUNK, width)
    plain, weighted = gathered[0], gathered[1]
    systems, final = blank_systems(k, vectors), np.uintp(len(indices) - 1)
    for first in range(0, len(rows), LANES):
        batch = rows[first : first + LANES]
        for lane, row in enumerate(batch):
            for a in range(k):
                for b in range(0, a + 1, LANES):
                    store(gram, (a, b), load(precision, (a, b)))
                right[a] = pull[row, a] if len(pull) else 0
            for start in range(indptr[row], indptr[row + 1], CHUNK):
                n = min(CHUNK, indptr[row + 1] - start)
                for b in range(0, width, LANES):
                    sums = load(right, (b,))
                    for place in range(n):
                        cell = np.uintp(start + place)
                        item = np.uintp(indices[cell])
                        value = values[cell] - offsets[item] if len(offsets) else values[cell]
                        prefetch(vectors, (indices[min(cell + np.uintp(CHUNK), final)], b))
                        piece = load(vectors, (item, b))
                        sums += spread(value) * piece
                        store(plain, (place, b), piece)
                        if len(weights):
                            store(weighted, (place, b), spread(weights[cell]) * piece)
                    store(right, (b,), sums)
                add_products(gram, plain, weighted if len(weights) else plain, n, k)
            for a in range(k):
                for b in range(a + 1):
                    systems[a, b, lane] = gram[a, b]
                systems[k, a, lane] = right[a]
                if len(ridge):
                    systems[a, a, lane] += ridge[row, a]
        factorise(systems, k)
        if len(noise):
            for lane, row in enumerate(batch):
                for a in range(k):
                    systems[k, a, lane] += noise[row, a]
        substitute(systems, k)
        for lane, row in enumerate(batch):
            for a in range(k):
                tastes[row, a] = systems[k, a, lane]


@kernel
def _dual(
    rows: Ints,
    indptr: Ints,
    indices: Ints,
    values: Floats,
    offsets: Floats,
    weights: Floats,
    vectors: Floats,
    variances: Floats,
    tastes: Floats,
) -> None:
    """taste = C Vₕᵀ solve(Vₕ C Vₕᵀ + 1/d, s/d), with C the variances. Rows come shortest first."""
    k, width = tastes.shape[1], vectors.shape[1]
    systems, line = blank_systems(k, vectors), aligned(width, vectors)
    tiny, zero = vectors.dtype.type(1e-12), spread(vectors.dtype.type(0))
    for first in range(0, len(rows), LANES):
        batch = rows[first : first + LANES]
        size = indptr[batch[-1] + 1] - indptr[batch[-1]]
        for a in range(size + 1):
            for b in range(min(a + 1, size)):
                store(systems, (a, b, 0), zero)
        for lane, row in enumerate(batch):
            start = indptr[row]
            for a in range(indptr[row + 1] - start):
                item, slack = indices[start + a], vectors.dtype.type(1)
                for f in range(0, width, LANES):
                    store(line, (f,), load(vectors, (item, f)) * load(variances, (f,)))
                for b in range(a + 1):
                    sums, other = zero, indices[np.uintp(start + b)]
                    for f in range(0, width, LANES):
                        sums += load(line, (f,)) * load(vectors, (other, f))
                    systems[a, b, lane] = total(sums)
                if len(weights):
                    slack /= max(weights[start + a], tiny)
                value = values[start + a] - offsets[item] if len(offsets) else values[start + a]
                systems[a, a, lane] += slack
                systems[size, a, lane] = value * slack
        factorise(systems, size)
        substitute(systems, size)
        for lane, row in enumerate(batch):
            start = indptr[row]
            for f in range(0, width, LANES):
                sums = zero
                for a in range(indptr[row + 1] - start):
                    sums += spread(systems[size, a, lane]) * load(vectors, (indices[start + a], f))
                store(line, (f,), sums * load(variances, (f,)))
            for f in range(k):
                tastes[row, f] = line[f]
