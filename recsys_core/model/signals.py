"""The evidence on whether a person will pick an item, which Auto blends."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse, row_of_cells, with_values
from recsys_core.histories import Histories
from recsys_core.kernels.links import link_sums
from recsys_core.kernels.pairs import pair_dots
from recsys_core.kernels.products import sparse_times

MEMORY = 8.0  # a cell's recency falls by e over this many later cells


def time_order(histories: Histories) -> Ints:
    """Cell numbers with each person's in order of date; undated cells come first."""
    assert histories.times is not None
    times = np.nan_to_num(histories.times, nan=-np.inf)
    return np.lexsort((times, row_of_cells(histories.cells)))


@dataclass(frozen=True, eq=False)
class Calendar:
    """When each item was picked, over periods that hold equally many cells."""

    edges: Floats
    activity: Floats  # (items + 1) × periods: how much more than usual for the item

    def periods(self, histories: Histories) -> Sparse:
        """People × periods: each dated cell, as a share of the history."""
        times = _times(histories)
        shares = ~np.isnan(times) / np.repeat(histories.lengths, histories.lengths)
        places = np.searchsorted(self.edges, times), histories.cells.indptr
        return Sparse((shares, *places), shape=(len(histories), len(self.edges) + 1))


class Reading(NamedTuple):
    """What the signals need from some histories, whichever items are then asked about."""

    histories: Histories
    weights: Floats  # cells × ways to weigh them
    tastes: Floats
    periods: Floats | None


@dataclass(frozen=True, eq=False)
class Signals:
    """Item tables have one more row than there are items: the last is an unknown item."""

    links: tuple[Sparse, ...]
    vectors: Floats
    traits: Floats  # per item: popularity and the like
    calendar: Calendar | None
    centre: float
    unit: float
    counts: bool  # whether values are counts of events, not ratings

    def liking(self, histories: Histories) -> Floats:
        """Per cell: how far its value lies above the usual one, or 0 if it has none."""
        values = np.log1p(histories.cells.data) if self.counts else histories.cells.data
        return np.nan_to_num((values - self.centre) / self.unit)

    def read(self, histories: Histories, surprise: Floats | None) -> Reading:
        """`surprise` is, per cell, how far its rating lies above the predicted one."""
        cells, lengths = histories.cells, histories.lengths
        rows, liking = row_of_cells(cells), self.liking(histories)
        rated = ~np.isnan(cells.data)
        level = np.bincount(rows, liking, len(lengths)) / (
            np.bincount(rows, rated, len(lengths)) + 3
        )
        ways = [np.ones(cells.nnz), (liking - level[rows]) * rated, ~rated]
        if surprise is not None:
            ways.append(surprise)
        periods = None
        if self.calendar is not None:
            ways.append(_recency(histories))
            periods = self.calendar.periods(histories).toarray()
        tastes = sparse_times(self._shares(histories), self.vectors)
        return Reading(histories, np.column_stack(ways).astype(np.float32), tastes, periods)

    def context(self, reading: Reading, rows: Ints, items: Ints) -> Floats:
        """Pairs × the signals that no one cell is responsible for."""
        lengths = np.log1p(reading.histories.lengths)
        dated = np.zeros(len(lengths)) if reading.periods is None else reading.periods.sum(axis=1)
        return np.column_stack([self.traits[items], lengths[rows], dated[rows] > 0])

    def sums(self, reading: Reading, rows: Ints, items: Ints) -> Floats:
        """Pairs × the signals that are sums over the history's cells."""
        cells, places = reading.histories.cells, items % len(self.vectors)
        columns = [
            sums
            for links in self.links
            for sums in link_sums(cells, reading.weights, links, rows, items)
        ]
        columns.append(pair_dots(reading.tastes, self.vectors, rows, places))
        if self.calendar is not None and reading.periods is not None:
            columns.append(pair_dots(reading.periods, self.calendar.activity, rows, places))
        return np.column_stack(columns)

    def terms(self, reading: Reading, item: int) -> Floats:
        """Cells × the same signals, for one person and one item. They add up to `sums`."""
        history = reading.histories
        owned, columns = history.cells.indices, []
        for links in self.links:
            strengths = links[owned][:, [item]].toarray()
            columns += [
                reading.weights * strengths,
                reading.weights * strengths * np.abs(strengths),
            ]
        columns.append(self._shares(history).data * (self.vectors[owned] @ self.vectors[item]))
        if self.calendar is not None:
            periods = self.calendar.periods(history)
            columns.append(periods.data * self.calendar.activity[item, periods.indices])
        return np.column_stack(columns)

    def _shares(self, histories: Histories) -> Sparse:
        return with_values(histories.cells, 1 / np.repeat(histories.lengths, histories.lengths))


def _times(histories: Histories) -> Floats:
    return np.full(histories.cells.nnz, np.nan) if histories.times is None else histories.times


def _recency(histories: Histories) -> Floats:
    recency = np.zeros(histories.cells.nnz)
    if histories.times is not None:
        later = np.repeat(histories.cells.indptr[1:], histories.lengths) - np.arange(len(recency))
        recency[time_order(histories)] = np.exp(-later / MEMORY)
    return recency * ~np.isnan(_times(histories))
