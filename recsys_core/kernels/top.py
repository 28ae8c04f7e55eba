"""Pick the best few of each row of scores."""

from collections.abc import Callable

import numpy as np

from recsys_core.arrays import Floats, Ints, Mask, Sparse
from recsys_core.kernels.pool import kernel, over_range

STRIDE = 64  # scores checked against the bar at once
BLOCK_SCORES = 1_000_000  # per thread; the block stays in the processor's cache
MIN_BLOCK_ROWS = 16


def best_in_blocks(
    score_rows: Callable[[int, int], Floats], seen: Sparse, allowed: Mask, n: int
) -> tuple[Ints, Floats]:
    """`best_unseen` for every row of `seen`, scoring one run of rows at a time on each thread."""
    n_rows, n_items = seen.shape
    items, best = np.empty((n_rows, n), np.int32), np.empty((n_rows, n))

    def work(start: int, stop: int) -> None:
        scores = score_rows(start, stop)
        items[start:stop], best[start:stop] = best_unseen(scores, seen, allowed, n, start)

    over_range(work, n_rows, max(MIN_BLOCK_ROWS, BLOCK_SCORES // max(n_items, 1)))
    return items, best


def best_unseen(
    scores: Floats, seen: Sparse, allowed: Mask, n: int, first_row: int = 0
) -> tuple[Ints, Floats]:
    """Each row's n highest scores among allowed columns that `seen` does not store.

    Ties go to the lower column; short rows are padded with −1 and −inf. Overwrites `scores`.
    """
    items = np.full((len(scores), n), -1, dtype=np.int32)
    best = np.full((len(scores), n), -np.inf, dtype=scores.dtype)
    indptr = seen.indptr[first_row:]
    _select(np.ascontiguousarray(scores), indptr, seen.indices, allowed, items, best)
    return items, best


@kernel
def _select(
    scores: Floats, indptr: Ints, indices: Ints, allowed: Mask, items: Ints, best: Floats
) -> None:
    last = items.shape[1] - 1
    for row in range(len(scores)):
        line, kept, kept_items = scores[row], best[row], items[row]
        for cell in range(indptr[row], indptr[row + 1]):
            line[indices[cell]] = -np.inf
        bar = kept[last]
        for start in range(0, len(line), STRIDE):
            run = line[start : start + STRIDE]
            # Most runs hold nothing above the bar, and this test vectorises.
            above = False
            for offset in range(len(run)):
                above |= run[offset] > bar
            if not above:
                continue
            for offset in range(len(run)):
                score = run[offset]
                if score > bar and allowed[start + offset]:
                    place = last
                    while place and kept[place - 1] < score:
                        kept[place], kept_items[place] = kept[place - 1], kept_items[place - 1]
                        place -= 1
                    kept[place], kept_items[place] = score, start + offset
                    bar = kept[last]
