"""The batched least-squares solve behind Ridge, MF, sampling and fold-in."""

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.kernels.pool import kernel, over_rows

GATHER = 512  # item vectors copied side by side for one BLAS call


def solve_rows(
    cells: Sparse,
    vectors: Floats,
    precision: Floats,
    *,
    offsets: Floats | None = None,
    weights: Floats | None = None,
    pull: Floats | None = None,
    noise: Floats | None = None,
) -> Floats:
    """For each row, with Vₕ the vectors of its stored columns: solve(A, Vₕᵀ s + pull).

    A = precision + Vₕᵀ diag(weights) Vₕ, and s is the row's values less their columns' `offsets`.
    `weights` lies beside `cells.data`. `pull` is precision × prior mean, per row. With standard
    normal `noise`, the result is a draw with covariance A⁻¹. Where A is singular, the directions
    that nothing determines are 0. Works in the precision of `vectors`.
    """
    dtype = vectors.dtype

    def typed(array: Floats | None, *absent: int) -> Floats:
        return np.zeros(absent, dtype) if array is None else np.ascontiguousarray(array, dtype)

    tastes = np.empty((cells.shape[0], vectors.shape[1]), dtype)
    diagonal = np.diagonal(precision)
    separable = (diagonal > 0).all() and np.count_nonzero(precision) == len(diagonal)
    dual = bool(separable) and weights is None and pull is None and noise is None
    arguments = (
        (cells.indptr, cells.indices, typed(cells.data), typed(vectors), typed(precision)),
        (typed(offsets, 0), typed(weights, 0), typed(pull, 0, 0), typed(noise, 0, 0)),
    )
    over_rows(
        lambda start, stop: _solve(start, stop, *arguments[0], *arguments[1], dual, tastes),
        cells.indptr,
    )
    return tastes


@kernel
def _solve(
    start: int,
    stop: int,
    indptr: Ints,
    indices: Ints,
    values: Floats,
    vectors: Floats,
    precision: Floats,
    offsets: Floats,
    weights: Floats,
    pull: Floats,
    noise: Floats,
    dual: bool,
    tastes: Floats,
) -> None:
    k = vectors.shape[1]
    gathered = np.empty((max(GATHER, k), k), vectors.dtype)
    system, gram = np.empty((k, k), vectors.dtype), np.empty((k, k), vectors.dtype)
    signal = np.empty(k, vectors.dtype)
    spread = np.empty(k, vectors.dtype)
    for f in range(k):
        spread[f] = 1 / np.sqrt(precision[f, f])

    for row in range(start, stop):
        first, last, taste = indptr[row], indptr[row + 1], tastes[row]
        taste[:] = 0
        if dual and last - first < k:
            # Fewer ratings than factors: an n × n system gives the same answer for less.
            n = last - first
            for a in range(n):
                item = indices[first + a]
                signal[a] = values[first + a] - offsets[item] if len(offsets) else values[first + a]
                for f in range(k):
                    gathered[a, f] = vectors[item, f] * spread[f]
                for b in range(a + 1):
                    system[a, b] = _dot(gathered[a], gathered[b], k)
                system[a, a] += 1
            _factorise(system, n)
            _forward(system, signal, n)
            _backward(system, signal, n)
            for a in range(n):
                for f in range(k):
                    taste[f] += signal[a] * gathered[a, f] * spread[f]
            continue

        _add_rows(system, precision, False)
        for piece in range(first, last, GATHER):
            n = min(GATHER, last - piece)
            for a in range(n):
                item = indices[piece + a]
                value = values[piece + a] - offsets[item] if len(offsets) else values[piece + a]
                vector, copy = vectors[item], gathered[a]
                for f in range(k):
                    copy[f] = vector[f]
                    taste[f] += value * vector[f]
                if len(weights):
                    root = np.sqrt(weights[piece + a])
                    for f in range(k):
                        copy[f] *= root
            np.dot(gathered[:n].T, gathered[:n], gram)
            _add_rows(system, gram, True)
        if len(pull):
            taste += pull[row]
        _factorise(system, k)
        _forward(system, taste, k)
        if len(noise):
            taste += noise[row]
        _backward(system, taste, k)


@kernel
def _add_rows(target: Floats, source: Floats, keep: bool) -> None:
    into, added = target.reshape(-1), source.reshape(-1)
    for place in range(len(into)):
        into[place] = into[place] + added[place] if keep else added[place]


@kernel
def _dot(left: Floats, right: Floats, n: int) -> float:
    total = left.dtype.type(0)
    for place in range(n):
        total += left[place] * right[place]
    return total  # type: ignore[return-value]


@kernel
def _factorise(system: Floats, n: int) -> None:
    """Cholesky in the lower triangle, with reciprocals on the diagonal (0 for a null pivot)."""
    tolerance = 16 * np.finfo(system.dtype).eps
    for j in range(n):
        pivot = system[j, j] - _dot(system[j], system[j], j)
        system[j, j] = 1 / np.sqrt(pivot) if pivot > tolerance * system[j, j] else 0
        for i in range(j + 1, n):
            system[i, j] = (system[i, j] - _dot(system[i], system[j], j)) * system[j, j]


@kernel
def _forward(factor: Floats, vector: Floats, n: int) -> None:
    for i in range(n):
        vector[i] = (vector[i] - _dot(factor[i], vector, i)) * factor[i, i]


@kernel
def _backward(factor: Floats, vector: Floats, n: int) -> None:
    for i in range(n - 1, -1, -1):
        solved = vector[i] * factor[i, i]
        vector[i] = solved
        for j in range(i):
            vector[j] -= factor[i, j] * solved
