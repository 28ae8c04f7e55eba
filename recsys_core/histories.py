"""Rows of ratings: the only form in which a model sees a user."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Ints, Mask, Sparse, row_of_cells, with_values


@dataclass(frozen=True, eq=False)
class Histories:
    """One sparse row per person, over a data set's item columns, sorted by column.

    A stored 0 is a rating. A stored NaN means "has this item but gave no rating".
    """

    cells: Sparse
    times: Floats | None = None  # Unix seconds beside `cells.data`; NaN where unknown

    @classmethod
    def from_triples(
        cls,
        rows: Ints,
        items: Ints,
        values: Floats,
        shape: tuple[int, int],
        times: Floats | None = None,
    ) -> Histories:
        """Build from positions in any order. Each (row, item) pair must occur once."""
        places = (rows.astype(np.int32, copy=False), items.astype(np.int32, copy=False))
        order = csr_array((np.arange(len(rows), dtype=np.int32), places), shape=shape)
        return cls._gather(order, np.asarray(values, dtype=np.float64), times)

    @classmethod
    def empty(cls, n_items: int, n_rows: int = 1) -> Histories:
        return cls(csr_array((n_rows, n_items), dtype=np.float64))

    @classmethod
    def _gather(cls, order: Sparse, values: Floats, times: Floats | None) -> Histories:
        cells = with_values(order, values[order.data])
        return cls(cells, None if times is None else times[order.data])

    def __len__(self) -> int:
        return int(self.cells.shape[0])

    @property
    def n_items(self) -> int:
        return int(self.cells.shape[1])

    @cached_property
    def lengths(self) -> Ints:
        """How many items each person has, rated or not."""
        return np.asarray(np.diff(self.cells.indptr))

    @cached_property
    def popularity(self) -> Ints:
        """How many people have each item, rated or not."""
        return np.bincount(self.cells.indices, minlength=self.n_items)

    @cached_property
    def best_known(self) -> Ints:
        """Every item's column, the most popular first."""
        return np.argsort(-self.popularity, kind="stable")

    @cached_property
    def rated(self) -> Sparse:
        """The cells that hold a rating."""
        unrated = np.isnan(self.cells.data)
        return self.keep(~unrated).cells if unrated.any() else self.cells

    @cached_property
    def seen(self) -> Sparse:
        """Who has what: 1 in every cell, rated or not."""
        return with_values(self.cells, np.ones(self.cells.nnz, dtype=np.float32))

    @cached_property
    def holders(self) -> Sparse:
        """`seen` turned round: items × people."""
        return self.seen.T.tocsr()

    def take(self, rows: Ints) -> Histories:
        """These people, in this order. Row −1 stands for someone with no history."""
        lengths = np.where(rows < 0, 0, self.lengths[rows])
        indptr = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
        source = np.repeat(self.cells.indptr[rows] - indptr[:-1], lengths)
        source += np.arange(indptr[-1], dtype=source.dtype)
        shape = (len(rows), self.n_items)
        order = csr_array((source, self.cells.indices[source], indptr), shape=shape)
        return self._gather(order, self.cells.data, self.times)

    def keep(self, wanted: Mask) -> Histories:
        """The same people with only these cells; `wanted` lies beside `cells.data`."""
        source = np.flatnonzero(wanted)
        indptr = np.searchsorted(source, self.cells.indptr).astype(np.int32)
        order = csr_array((source, self.cells.indices[source], indptr), shape=self.cells.shape)
        return self._gather(order, self.cells.data, self.times)

    def triples(self) -> tuple[Ints, Ints, Floats]:
        """Row, item and value of every cell."""
        return row_of_cells(self.cells), self.cells.indices, self.cells.data
