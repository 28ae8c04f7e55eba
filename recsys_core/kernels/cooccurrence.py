"""How often two items share a row, as a dense table or as each item's strongest links."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.kernels.pool import in_parallel, kernel

ROWS_PER_TASK = 64
WORK_PER_REPORT = 5e8  # additions


class Baskets(NamedTuple):
    """Rows of items. Two items in a row count its weight; with a `reach`, that fades to nothing
    as they lie further apart in the row.
    """

    indptr: Ints
    items: Ints
    weights: Floats
    reach: int
    item_indptr: Ints
    places: Ints  # where each item occurs in `items`
    rows: Ints  # and in which row

    @classmethod
    def of(cls, cells: Sparse, weights: Floats, reach: int = 0) -> "Baskets":
        numbers = np.arange(cells.nnz, dtype=np.int32)
        turned = csr_array((numbers, cells.indices, cells.indptr), shape=cells.shape).tocsc()
        indptr, items, item_indptr, rows = (
            array.astype(np.int32, copy=False)
            for array in (cells.indptr, cells.indices, turned.indptr, turned.indices)
        )
        return cls(indptr, items, weights.astype(np.float32), reach, item_indptr, turned.data, rows)

    def over_items(self, work: Callable[[int, int], None], report: Callable[[float], None]) -> None:
        lengths = np.diff(self.indptr).astype(float)
        cost = lengths @ (np.minimum(lengths, 2 * self.reach) if self.reach else lengths)
        starts = np.arange(0, len(self.item_indptr) - 1, ROWS_PER_TASK)
        for run in np.array_split(starts, int(cost / WORK_PER_REPORT) + 1):
            if len(run):
                report(self.item_indptr[run[0]] / max(len(self.items), 1))
                end = min(run[-1] + ROWS_PER_TASK, len(self.item_indptr) - 1)
                in_parallel(work, [*run.tolist(), int(end)])


def gram(baskets: Baskets, report: Callable[[float], None]) -> Floats:
    """Items × items."""
    table = np.zeros((len(baskets.item_indptr) - 1,) * 2, np.float32)
    baskets.over_items(lambda start, stop: _fill(start, stop, baskets, table), report)
    return table


def strongest_links(
    baskets: Baskets, sizes: Floats, shrinkage: float, quotas: Ints, report: Callable[[float], None]
) -> Sparse:
    """Row j holds its `quotas[j]` largest count / (sizes[j] × sizes[i] + shrinkage), for i ≠ j."""
    indptr = np.concatenate([[0], np.cumsum(quotas)]).astype(np.int32)
    blank = np.zeros(indptr[-1], np.float32), np.zeros(indptr[-1], np.int32)
    links = csr_array((*blank, indptr), shape=(len(quotas),) * 2)
    given = sizes.astype(np.float32), np.float32(shrinkage), links.indptr, links.indices, links.data
    baskets.over_items(lambda start, stop: _strongest(start, stop, baskets, *given), report)
    links.eliminate_zeros()
    return links.tocsc().tocsr()  # sorts each row, in linear time


@kernel
def _span(baskets: Baskets, entry: int) -> tuple[np.int64, np.int64]:
    row, place, reach = baskets.rows[entry], baskets.places[entry], baskets.reach
    first, last = np.int64(baskets.indptr[row]), np.int64(baskets.indptr[row + 1])
    return (max(first, place - reach), min(last, place + reach + 1)) if reach else (first, last)


@kernel
def _count(baskets: Baskets, item: int, counts: Floats) -> int:
    """Add up one item's row, and say how many additions that took."""
    items, work = baskets.items, 0
    for entry in range(baskets.item_indptr[item], baskets.item_indptr[item + 1]):
        first, last = _span(baskets, entry)
        weight = baskets.weights[baskets.rows[entry]]
        work += int(last - first)
        if baskets.reach:
            for cell in range(first, last):
                gap = abs(cell - baskets.places[entry])
                counts[items[cell]] += weight * (1 - gap / (baskets.reach + 1))
        else:
            for at in range(np.uintp(first), np.uintp(last)):
                counts[np.uintp(items[at])] += weight
    return work


@kernel
def _fill(start: int, stop: int, baskets: Baskets, table: Floats) -> None:
    for item in range(start, stop):
        _count(baskets, item, table[item])


@kernel
def _strongest(
    start: int,
    stop: int,
    baskets: Baskets,
    sizes: Floats,
    shrinkage: np.float32,
    indptr: Ints,
    indices: Ints,
    values: Floats,
) -> None:
    counts = np.zeros(len(sizes), np.float32)
    for item in range(start, stop):
        kept, others = values[indptr[item] : indptr[item + 1]], indices[indptr[item] :]
        if not len(kept):
            continue
        work = _count(baskets, item, counts)
        counts[item] = 0
        if work > len(counts):
            for other in range(len(counts)):
                value = counts[other] / (sizes[item] * sizes[other] + shrinkage)
                if value > kept[0]:
                    _replace_weakest(kept, others, value, other)
            counts[:] = 0
            continue
        for entry in range(baskets.item_indptr[item], baskets.item_indptr[item + 1]):
            first, last = _span(baskets, entry)
            for other in baskets.items[first:last]:
                value = counts[other] / (sizes[item] * sizes[other] + shrinkage)
                counts[other] = 0
                if value > kept[0]:
                    _replace_weakest(kept, others, value, np.int64(other))


@kernel
def _replace_weakest(kept: Floats, others: Ints, value: float, other: int | np.int64) -> None:
    """`kept` is a heap with the smallest first."""
    place = 0
    while 2 * place + 1 < len(kept):
        child = 2 * place + 1
        if child + 1 < len(kept):
            child += kept[child + 1] < kept[child]
        if kept[child] >= value:
            break
        kept[place], others[place] = kept[child], others[child]
        place = child
    kept[place], others[place] = value, other
