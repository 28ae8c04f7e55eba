"""Pick the best few of each row of scores."""

from collections.abc import Callable
from typing import Any

import numpy as np

from recsys_core.arrays import Floats, Ints, Mask, Sparse
from recsys_core.kernels.pool import kernel, over_range

STRIDE = 64  # scores checked against the bar at once
BLOCK_SCORES = 1_000_000  # per thread; the block stays in the processor's cache
MIN_BLOCK_ROWS = 16
LONG_LIST = 24  # from here, finding a floor first costs less than the insertions that it spares
PEAKS_PER_PLACE, HALVINGS = 4, 14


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
    n = items.shape[1]
    peaks = np.empty(PEAKS_PER_PLACE * n, scores.dtype)
    for row in range(len(scores)):
        line, kept, kept_items, count = scores[row], best[row], items[row], 0
        for cell in range(indptr[row], indptr[row + 1]):
            line[indices[cell]] = -np.inf
        bar = _floor(line, allowed, n, peaks) if n >= LONG_LIST else kept[-1]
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
                    place, one = np.uintp(min(count, n - 1)), np.uintp(1)
                    while place and kept[place - one] < score:
                        kept[place], kept_items[place] = kept[place - one], kept_items[place - one]
                        place -= one
                    kept[place], kept_items[place] = score, start + offset
                    bar, count = max(bar, kept[-1]), count + 1


@kernel
def _floor(line: Floats, allowed: Mask, n: int, peaks: Floats) -> Any:
    """A score that at least n allowed ones exceed, and not many more; or else −inf."""
    number, never = line.dtype.type, line.dtype.type(-np.inf)
    peaks[:] = never
    for start in range(0, len(line), len(peaks)):
        run, usable = line[start : start + len(peaks)], allowed[start : start + len(peaks)]
        for offset in range(len(run)):
            score, peak = run[offset], peaks[offset]
            peaks[offset] = score if usable[offset] & (score > peak) else peak
    floor, low, high = never, -never, never
    for peak in peaks:
        low, high = min(low, peak if peak > never else low), max(high, peak)
    for _ in range(HALVINGS):
        middle, above = number((low + high) / 2), 0
        for offset in range(len(peaks)):
            above += peaks[offset] > middle
        if above >= n:
            floor = low = middle
        else:
            high = middle
    return floor
