"""Sort ratings into sparse rows, and settle pairs that occur more than once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.histories import Histories
from recsys_core.reading.coding import STEP
from recsys_core.reading.table import THREADS, side_by_side


def arrange(rows: Ints, items: Ints, shape: tuple[int, int]) -> Sparse:
    """A cell for each pair, holding its position in the input. Repeats lie together, in order.

    `items` is used up.
    """
    count = len(rows)
    if (rows[1:] >= rows[:-1]).all():  # as many files are saved
        starts = np.searchsorted(rows, np.arange(shape[0] + 1, dtype=rows.dtype)).astype(np.int32)
        places = np.arange(count, dtype=np.int32)
    else:  # the change of format is a stable counting sort
        each = np.arange(count + 1, dtype=np.int32)
        by_row = csr_array((items, rows, each), shape=(count, shape[0])).tocsc()
        places, items, starts = by_row.indices, by_row.data, by_row.indptr
    order = csr_array((places, items, starts), shape=shape)
    if not order.has_sorted_indices:
        # Cutting on both sides of a row leaves runs that are short, or else one row.
        ends = np.searchsorted(starts, np.arange(0, count, STEP), side="right")
        runs = list(pairwise(np.unique([*(ends - 1), *ends, shape[0]]).tolist()))
        shares = np.array_split(runs, THREADS)
        side_by_side([partial(_sort_rows, order, share) for share in shares])
        order.has_sorted_indices = True
    return order


def _sort_rows(order: Sparse, runs: Ints) -> None:
    """Sort by item, in place. Row, item and place go in one number, which NumPy sorts fastest."""
    for first, last in runs.tolist():
        starts = order.indptr[first : last + 1].astype(np.int64)
        items, places = (array[starts[0] : starts[-1]] for array in (order.indices, order.data))
        bits = len(items).bit_length()
        keys = np.repeat((starts[:-1] - starts[0]) * order.shape[1], np.diff(starts))
        keys += items
        keys <<= bits
        keys += np.arange(len(keys))
        keys.sort()
        keys &= (1 << bits) - 1
        items[:], places[:] = items.take(keys), places.take(keys)


@dataclass(frozen=True)
class Repeats:
    """The cells of every pair that occurs more than once."""

    cells: Ints
    starts: Ints  # where each pair begins in `cells`

    @classmethod
    def of(cls, order: Sparse) -> Repeats:
        again = np.zeros(order.nnz + 1, dtype=bool)
        np.equal(order.indices[1:], order.indices[:-1], out=again[1:-1])
        again[order.indptr] = False
        cells = np.flatnonzero(again[:-1] | again[1:])
        return cls(cells, np.flatnonzero(~again[cells]))

    def winners(self, values: Floats, times: Floats | None) -> Ints:
        """Beside `cells`, the one that its pair keeps: rated, then latest, then last."""
        if not len(self.cells):
            return self.cells
        sizes = np.diff(self.starts, append=len(self.cells))
        running = np.ones(len(self.cells), dtype=bool)
        dates = [] if times is None else [np.nan_to_num(times[self.cells], nan=-np.inf)]
        for merit in (~np.isnan(values[self.cells]), *dates, self.cells):
            merit = np.where(running, merit, -np.inf)
            running &= merit == np.repeat(np.maximum.reduceat(merit, self.starts), sizes)
        return np.repeat(self.cells[running], sizes)

    def settle(
        self, order: Sparse, values: Floats, times: Floats | None, summed: bool
    ) -> Histories:
        """One cell for each pair. `values` and `times` lie beside `order.data`, and are used up."""
        indices, indptr = order.indices, order.indptr
        if len(self.cells):
            winners = self.winners(values, times)
            if summed:
                values[winners[self.starts]] = np.add.reduceat(values[self.cells], self.starts)
            dropped = self.cells[self.cells != winners]
            kept = np.ones(len(values), dtype=bool)
            kept[dropped] = False
            indptr = (indptr - np.searchsorted(dropped, indptr)).astype(np.int32)
            indices, values = _compact(indices, kept), _compact(values, kept)
            times = None if times is None else _compact(times, kept)
        return Histories(csr_array((values, indices, indptr), shape=order.shape), times)


def _compact(array: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """`array[kept]`, in the same memory unless that would waste much of it."""
    shorter: np.ndarray = array[kept]
    if len(shorter) < 0.9 * len(array):
        return shorter
    array[: len(shorter)] = shorter
    return array[: len(shorter)]
