"""Short walks over sparse item-to-item links."""

import numpy as np
from scipy.sparse import csr_array, vstack

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.kernels.pool import THREADS, kernel, over_range

MOST_PER_TASK = 64


def visits(links: Sparse, starts: Ints, steps: int, fading: float, faint: float) -> Sparse:
    """Row r: how much of a walk from `starts[r]` reaches each other item, summed over its steps.

    Each step after the first counts `fading` times the one before. The walk stops wherever its
    share has fallen below `faint` times its largest.
    """
    width, size = links.shape[1], min(len(starts) // THREADS + 1, MOST_PER_TASK)
    given = links.indptr, links.indices, links.data, steps, np.float32(fading), np.float32(faint)
    pieces = {-1: csr_array((0, width), dtype=np.float32)}

    def work(start: int, stop: int) -> None:
        found = _walk(starts[start:stop].astype(np.int32), *given)
        pieces[start] = csr_array(found, shape=(stop - start, width))

    over_range(work, len(starts), size)
    return vstack([pieces[start] for start in sorted(pieces)], format="csr")


@kernel
def _walk(
    starts: Ints,
    indptr: Ints,
    targets: Ints,
    strengths: Floats,
    steps: int,
    fading: np.float32,
    faint: np.float32,
) -> tuple[Floats, Ints, Ints]:
    width = len(indptr) - 1
    arriving, totals = np.zeros(width, np.float32), np.zeros(width, np.float32)
    listed = np.zeros(width, np.bool_)
    here, shares = np.empty(width + 1, np.uint32), np.empty(width + 1, np.float32)
    reached, ends = np.empty(width + 1, np.uint32), np.zeros(len(starts) + 1, np.int32)
    items, values, count = np.empty(0, np.int32), np.empty(0, np.float32), 0
    for row, start in enumerate(starts):
        if len(items) <= count + width:
            items = np.concatenate((items, np.empty(count + width + 1, np.int32)))
            values = np.concatenate((values, np.empty(count + width + 1, np.float32)))
        here[0], shares[0], walking = start, 1, 1
        for _ in range(steps):
            arrived, peak = np.uintp(0), np.float32(0)
            for place in range(walking):
                source, share = here[place], shares[place]
                for link in range(np.uintp(indptr[source]), np.uintp(indptr[source + 1])):
                    reached[arrived] = item = np.uint32(targets[link])
                    arrived += np.uintp(not listed[item])
                    listed[item] = True
                    arriving[item] += share * strengths[link]
            for item in reached[:arrived]:
                peak = max(peak, arriving[item])
            walking = 0
            for item in reached[:arrived]:
                share, arriving[item], listed[item] = arriving[item], 0, False
                items[count], here[walking], shares[walking] = item, item, fading * share
                count += (totals[item] == 0) & (share > 0) & (item != start)
                walking += share >= faint * peak
                totals[item] += share
        for cell in range(ends[row], count):
            values[cell], totals[items[cell]] = totals[items[cell]], 0
        totals[start], ends[row + 1] = 0, count
    return values[:count].copy(), items[:count].copy(), ends
