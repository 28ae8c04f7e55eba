"""A few preconditioned conjugate-gradient steps on each row's implicit-feedback system."""

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.kernels.lanes import LANES, aligned, load, padded, spread, store, total
from recsys_core.kernels.pool import kernel, over_rows

STEPS = 2


def refine_rows(
    extra: Sparse, vectors: Floats, diagonal: Floats, tastes: Floats, steps: int = STEPS
) -> None:
    """Move `tastes` towards solve(diag(diagonal) + Vₕᵀ diag(d) Vₕ, Vₕᵀ (1 + d)), where d is the
    row's values in `extra`. All in single precision.
    """
    table = padded(vectors)
    base = np.ones(table.shape[1], np.float32)
    base[: len(diagonal)] = diagonal
    given = extra.indptr, extra.indices, extra.data, table, base, steps
    pieces = tuple(range(0, len(base), LANES))  # a tuple's length is compiled in, so loops unroll
    over_rows(lambda start, stop: _refine(start, stop, *given, pieces, tastes), extra.indptr)


@kernel
def _refine(
    start: int,
    stop: int,
    indptr: Ints,
    indices: Ints,
    extra: Floats,
    vectors: Floats,
    diagonal: Floats,
    steps: int,
    pieces: tuple[int, ...],
    tastes: Floats,
) -> None:
    k, width = tastes.shape[1], LANES * len(pieces)
    room = aligned(4 * width, vectors).reshape(4, width)
    taste, slope, direction, pushed = room[0], room[1], room[2], room[3]
    inverse = np.float32(1) / diagonal
    for row in range(start, stop):
        first, last = indptr[row], indptr[row + 1]
        for f in range(k):
            taste[f] = tastes[row, f]
        _apply(first, last, indices, extra, vectors, diagonal, pieces, np.float32(1), taste, slope)
        previous = np.float32(np.inf)
        for _ in range(steps):
            size, curvature = np.float32(0), np.float32(0)
            for f in range(width):
                size += slope[f] * slope[f] * inverse[f]
            if size < 1e-20:
                break
            for f in range(width):
                direction[f] = size / previous * direction[f] - slope[f] * inverse[f]
            _apply(
                first,
                last,
                indices,
                extra,
                vectors,
                diagonal,
                pieces,
                np.float32(0),
                direction,
                pushed,
            )
            for f in range(width):
                curvature += direction[f] * pushed[f]
            for f in range(width):
                taste[f] += size / curvature * direction[f]
                slope[f] += size / curvature * pushed[f]
            previous = size
        for f in range(k):
            tastes[row, f] = taste[f] if last > first else 0


@kernel
def _apply(
    first: int,
    last: int,
    indices: Ints,
    extra: Floats,
    vectors: Floats,
    diagonal: Floats,
    pieces: tuple[int, ...],
    target: np.float32,
    x: Floats,
    out: Floats,
) -> None:
    """out = A·x − target × the right-hand side. Four cells at a time share loads and stores."""
    width, zero, one = LANES * len(pieces), spread(np.float32(0)), np.float32(1)
    for f in range(0, width, LANES):
        store(out, (f,), load(diagonal, (f,)) * load(x, (f,)))
    for cell in range(np.int64(first), np.int64(last), 4):
        c0, c1 = np.uintp(cell), np.uintp(min(cell + 1, last - 1))
        c2, c3 = np.uintp(min(cell + 2, last - 1)), np.uintp(min(cell + 3, last - 1))
        i0, i1, i2, i3 = indices[c0], indices[c1], indices[c2], indices[c3]
        d0 = d1 = d2 = d3 = zero
        for f in range(0, width, LANES):
            piece = load(x, (f,))
            d0, d1 = d0 + piece * load(vectors, (i0, f)), d1 + piece * load(vectors, (i1, f))
            d2, d3 = d2 + piece * load(vectors, (i2, f)), d3 + piece * load(vectors, (i3, f))
        d0 = spread(extra[c0] * total(d0) - target * (one + extra[c0]))
        d1 = spread(extra[c1] * total(d1) - target * (one + extra[c1])) if c1 > c0 else zero
        d2 = spread(extra[c2] * total(d2) - target * (one + extra[c2])) if c2 > c1 else zero
        d3 = spread(extra[c3] * total(d3) - target * (one + extra[c3])) if c3 > c2 else zero
        for f in range(0, width, LANES):
            pair = d0 * load(vectors, (i0, f)) + d1 * load(vectors, (i1, f))
            other = d2 * load(vectors, (i2, f)) + d3 * load(vectors, (i3, f))
            store(out, (f,), load(out, (f,)) + pair + other)
