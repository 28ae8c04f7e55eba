"""Small symmetric systems. Sixteen lie side by side, one in each lane, and are solved at once."""

import numpy as np

from recsys_core.arrays import Floats
from recsys_core.kernels.lanes import LANES, ROOMY, Lanes, aligned, load, spread, store
from recsys_core.kernels.pool import kernel


@kernel
def blank_systems(k: int, like: Floats) -> Floats:
    """Room for k equations and, in the row after them, the right-hand side."""
    height, stride = k + 4, k | 1  # an odd stride spreads a column over the cache
    return aligned(height * stride * LANES, like).reshape(height, stride, LANES)


@kernel
def add_products(gram: Floats, left: Floats, right: Floats, n: int, k: int) -> None:
    """gram += left[:n]ᵀ right[:n] in the lower triangle, a few rows at a time in registers."""
    for b in range(0, k, LANES):
        for a in range(b, k, 8 if ROOMY else 4):
            g0 = g1 = g2 = g3 = g4 = g5 = g6 = g7 = spread(gram.dtype.type(0))
            at = np.uintp(a)
            for cell in range(n):
                piece, line = load(right, (cell, b)), left[cell, at:]
                g0, g1 = g0 + piece * spread(line[0]), g1 + piece * spread(line[1])
                g2, g3 = g2 + piece * spread(line[2]), g3 + piece * spread(line[3])
                if ROOMY:
                    g4, g5 = g4 + piece * spread(line[4]), g5 + piece * spread(line[5])
                    g6, g7 = g6 + piece * spread(line[6]), g7 + piece * spread(line[7])
            _add_four(gram, a, b, g0, g1, g2, g3)
            if ROOMY:
                _add_four(gram, a + 4, b, g4, g5, g6, g7)


@kernel
def _add_four(gram: Floats, a: int, b: int, g0: Lanes, g1: Lanes, g2: Lanes, g3: Lanes) -> None:
    store(gram, (a, b), load(gram, (a, b)) + g0)
    store(gram, (a + 1, b), load(gram, (a + 1, b)) + g1)
    store(gram, (a + 2, b), load(gram, (a + 2, b)) + g2)
    store(gram, (a + 3, b), load(gram, (a + 3, b)) + g3)


@kernel
def factorise(systems: Floats, n: int) -> None:
    """Cholesky in the lower triangle, with reciprocals on the diagonal (0 for a null pivot).

    Treating the right-hand side as one more row does the forward substitution.
    """
    tolerance = 16 * np.finfo(systems.dtype).eps
    pivots = np.empty(LANES, systems.dtype)
    for j in range(n):
        pivot = load(systems, (j, j, 0))
        for f in range(j):
            pivot -= load(systems, (j, f, 0)) * load(systems, (j, f, 0))
        store(pivots, (0,), pivot)
        for lane in range(LANES):
            sound = pivots[lane] > tolerance * systems[j, j, lane]
            pivots[lane] = systems.dtype.type(1) / np.sqrt(pivots[lane]) if sound else 0
        scale = load(pivots, (0,))
        store(systems, (j, j, 0), scale)
        for i in range(j + 1, n + 1, 4):  # may run into the spare rows, which nothing reads
            x0, x1 = load(systems, (i, j, 0)), load(systems, (i + 1, j, 0))
            x2, x3 = load(systems, (i + 2, j, 0)), load(systems, (i + 3, j, 0))
            for f in range(j):
                above = load(systems, (j, f, 0))
                x0 -= above * load(systems, (i, f, 0))
                x1 -= above * load(systems, (i + 1, f, 0))
                x2 -= above * load(systems, (i + 2, f, 0))
                x3 -= above * load(systems, (i + 3, f, 0))
            for step, x in enumerate((x0, x1, x2, x3)):
                store(systems, (i + step, j, 0), x * scale)


@kernel
def substitute(systems: Floats, n: int) -> None:
    """Back substitution: row n becomes the solution."""
    for j in range(n - 1, -1, -1):
        solved = load(systems, (n, j, 0)) * load(systems, (j, j, 0))
        store(systems, (n, j, 0), solved)
        for f in range(j):
            store(systems, (n, f, 0), load(systems, (n, f, 0)) - solved * load(systems, (j, f, 0)))
