"""Pick the best few of each row of scores."""

import numpy as np

from recsys_core.arrays import Floats, Ints, Mask, Sparse
from recsys_core.kernels.pool import kernel

STRIDE = 64  # scores checked against the bar at once


def best_unseen(scores: Floats, seen: Sparse, allowed: Mask, n: int) -> tuple[Ints, Floats]:
    """Each row's n highest scores among allowed columns that `seen` does not store.

    Ties go to the lower column; short rows are padded with −1 and −inf. Overwrites `scores`.
    """
    items = np.full((len(scores), n), -1, dtype=np.int32)
    best = np.full((len(scores), n), -np.inf, dtype=scores.dtype)
    _select(np.ascontiguousarray(scores), seen.indptr, seen.indices, allowed, items, best)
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
