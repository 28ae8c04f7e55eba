"""The main kernels beside this machine's matrix-multiply rate: `python -m benchmarks.kernels`.

Only the operations that the maths needs are counted, in single precision.
"""

import numpy as np

from benchmarks import data
from benchmarks.speed import timed
from recsys_core.kernels.conjugate import STEPS, refine_rows
from recsys_core.kernels.inverse import invert
from recsys_core.kernels.pool import serial_blas
from recsys_core.kernels.solve import solve_rows
from recsys_core.kernels.top import best_in_blocks

SIZE, K = 4000, 64


def main():
    random, seen = np.random.default_rng(0), data.load(None, "generated").histories.seen
    users, items = (0.1 * random.standard_normal((n, K), np.float32) for n in seen.shape)
    square = items[:SIZE] @ items[:SIZE].T + np.eye(SIZE, dtype=np.float32)
    allowed = np.ones(len(items), bool)
    kernels = {
        "Batched least squares": (
            seen.nnz * K * (K + 3) + len(users) * K**3 / 3,
            lambda: solve_rows(seen, items, np.eye(K)),
        ),
        "Conjugate gradients": (
            seen.nnz * 4 * K * (STEPS + 1),
            lambda: refine_rows(seen, items, np.ones(K), users.copy()),
        ),
        "Inverse": (SIZE**3, lambda: invert(square.copy(), lambda _: None)),
        "Scoring and top ten": (
            2 * len(users) * items.size,
            lambda: best_in_blocks(lambda a, b: users[a:b] @ items.T, seen, allowed, 10),
        ),
    }
    peak = 2 * SIZE**3 / timed(lambda: square @ square).seconds
    print(f"| Kernel | GFLOP/s | Share |\n|---|---|---|\n| Matrix multiply | {peak / 1e9:.0f} | |")
    with serial_blas():
        for name, (operations, work) in kernels.items():
            rate = operations / timed(work).seconds
            print(f"| {name} | {rate / 1e9:.0f} | {rate / peak:.0%} |")


if __name__ == "__main__":
    main()
