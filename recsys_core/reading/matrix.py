"""Sort ratings into sparse rows, and settle pairs that occur more than once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.histories import Histories


def arrange(rows: Ints, items: Ints, shape: tuple[int, int]) -> Sparse:
    """A cell for each pair, holding its position in the input. Repeats lie together, in order.

    Each change of format is a stable counting sort, and neither adds repeats up.
    """
    count = len(rows)
    if _ascends(rows, then=items):  # as many files are saved
        starts = np.searchsorted(rows, np.arange(shape[0] + 1, dtype=rows.dtype)).astype(np.int32)
        return csr_array((np.arange(count, dtype=np.int32), items, starts), shape=shape)
    if _ascends(items, then=rows):
        return arrange(items, rows, (shape[1], shape[0])).T.tocsr()
    each = np.arange(count + 1, dtype=np.int32)
    by_item = csr_array((rows, items, each), shape=(count, shape[1])).tocsc()
    del each, rows, items
    return csc_array((by_item.indices, by_item.data, by_item.indptr), shape=shape).tocsr()


def _ascends(first: Ints, then: Ints) -> bool:
    if (first[1:] < first[:-1]).any():
        return False
    return not ((then[1:] < then[:-1]) & (first[1:] == first[:-1])).any()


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
