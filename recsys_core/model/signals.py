"""The evidence on whether a person will pick an item, which Auto blends."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Ints, Sparse, row_of_cells
from recsys_core.histories import Histories
from recsys_core.kernels.links import link_sums
from recsys_core.kernels.pairs import pair_dots
from recsys_core.model.factors import FactorModel
from recsys_core.model.kinship import Kinship

PLAIN_WAYS = 3  # to weigh a cell: as 1, by its strength, and by being unrated. Dates add recency.
MEMORY = 8.0  # a cell's recency falls by a factor of e over this many later cells
TIME_BITS = 38  # enough seconds for four thousand years on either side of 1970


def time_order(histories: Histories) -> Ints:
    """Cell numbers with each person's in order of date. Undated cells come first."""
    half = 2.0 ** (TIME_BITS - 1)
    keys = np.clip(np.nan_to_num(_times(histories), nan=-half), -half, half - 1).astype(np.int64)
    keys += row_of_cells(histories.cells).astype(np.int64) << TIME_BITS
    return np.argsort(keys, kind="stable")


@dataclass(frozen=True, eq=False)
class Calendar:
    """When each item was picked, over periods that hold equally many cells."""

    edges: Floats
    activity: Floats  # (items + 1) × periods: how many times its usual share the item had

    def periods(self, histories: Histories) -> Sparse:
        """People × periods: each dated cell, as a share of its history."""
        times = _times(histories)
        shares = ~np.isnan(times) / np.repeat(histories.lengths, histories.lengths)
        places = np.searchsorted(self.edges, times), histories.cells.indptr
        return csr_array((shares, *places), shape=(len(histories), len(self.edges) + 1))


class Reading(NamedTuple):
    """What the signals need from some histories, whichever items are then asked about."""

    histories: Histories
    weights: Floats  # cells × ways to weigh them; the first is all ones
    tastes: Floats
    periods: Floats | None


@dataclass(frozen=True, eq=False)
class Signals:
    """`traits` and the calendar have one more row than there are items, for an unknown item."""

    links: tuple[Sparse, ...]  # EASE first, then shared audience, then any others
    factors: FactorModel
    kinship: Kinship
    traits: Floats  # per item; the first is its log popularity
    calendar: Calendar | None

    def read(self, histories: Histories, strength: Floats) -> Reading:
        """`strength` is, per cell, how much more than expected the person thought of the item."""
        ways = [np.ones(len(strength)), np.nan_to_num(strength), np.isnan(strength)]
        periods = None
        if self.calendar is not None:
            ways.append(_recency(histories))
            periods = self.calendar.periods(histories).toarray()
        weights = np.stack(ways, axis=1, dtype=np.float32)
        return Reading(histories, weights, self.factors.fold_in(histories), periods)

    def sums(self, reading: Reading, rows: Ints, items: Ints) -> list[Floats]:
        """Pairs × the signals that are sums over a history's cells, in blocks of columns."""
        cells, vectors = reading.histories.cells, self.factors.vectors
        blocks = [link_sums(cells, reading.weights, links, rows, items) for links in self.links]
        blocks.append(pair_dots(reading.tastes, vectors, rows, items.clip(0)) * (items >= 0))
        if self.calendar is not None and reading.periods is not None:
            places = items % len(self.traits)
            blocks.append(pair_dots(reading.periods, self.calendar.activity, rows, places))
        return blocks

    def terms(self, reading: Reading, items: Ints) -> Floats:
        """Items × cells × the same signals, for one person. Over cells they add up to `sums`."""
        history, blocks = reading.histories, []
        for links in self.links:
            strengths = links[history.cells.indices][:, items].toarray().T[:, :, None]
            blocks += [reading.weights * strengths, reading.weights * strengths * abs(strengths)]
        blocks.append(np.array([part.terms for part in self.factors.first_parts(history, items)]))
        if self.calendar is not None:
            periods = self.calendar.periods(history)
            blocks.append(periods.data * self.calendar.activity[items][:, periods.indices])
        return np.dstack(blocks)

    def context(self, reading: Reading, rows: Ints, items: Ints) -> list[Floats]:
        """Pairs × the signals that no one cell is responsible for. The item's traits come last."""
        histories, traits = reading.histories, self.traits[items]
        lengths, popularity = histories.lengths, self.traits[:-1, 0]
        usual = histories.seen @ popularity / np.maximum(lengths, 1)
        sizes = 1 + lengths[rows]
        blocks = [np.log(sizes), 1 / sizes, (traits[:, 0] - usual[rows]) * (sizes > 1)]
        if reading.periods is not None:
            blocks.append(reading.periods.sum(axis=1)[rows] > 0)
        return [*blocks, traits]

    def towards(self, item: int) -> Signals:
        """Only the links that lead to one item, which are far quicker to follow."""
        only = csr_array(([np.float32(1)], ([item], [item])), shape=self.links[0].shape)
        return replace(self, links=tuple(links @ only for links in self.links))


def _times(histories: Histories) -> Floats:
    return np.full(histories.cells.nnz, np.nan) if histories.times is None else histories.times


def _recency(histories: Histories) -> Floats:
    recency = np.empty(histories.cells.nnz)
    later = np.repeat(histories.cells.indptr[1:], histories.lengths) - np.arange(len(recency))
    recency[time_order(histories)] = np.exp(-later / MEMORY)
    return np.asarray(recency * ~np.isnan(_times(histories)))
