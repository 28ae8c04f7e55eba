"""Ratings with their ids and catalogue."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from recsys_core.features import Features
from recsys_core.histories import Histories
from recsys_core.report import Report

LIKED_FROM = 0.75  # of the way up the scale: 4 on 1–5, 8 on 1–10


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Row r of `histories` is `users.index[r]`, and column c is `items.index[c]`.

    `items` has a `title` column, then whatever the catalogue gave; it includes items that nobody
    rated. With `implicit`, values are positive counts of events, not ratings.
    """

    histories: Histories
    users: pd.DataFrame
    items: pd.DataFrame
    implicit: bool = False
    report: Report = field(default_factory=Report)

    def __repr__(self) -> str:
        cells = "interactions" if self.implicit else "ratings"
        return (
            f"Dataset({self.n_ratings:,} {cells}, "
            f"{len(self.users):,} users, {len(self.items):,} items)"
        )

    @property
    def n_ratings(self) -> int:
        return int(self.histories.rated.nnz)

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The lowest and highest rating given."""
        values = self.histories.rated.data
        return (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)

    @property
    def liked(self) -> float:
        """A rating from here up counts as a like. In implicit data every event does."""
        low, high = self.scale
        return 0.0 if self.implicit else low + LIKED_FROM * (high - low)

    @cached_property
    def features(self) -> Features:
        """The catalogue's columns as numbers."""
        return Features.of(self.items)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything but the report, for use as a cache key."""
        cells, times = self.histories.cells, self.histories.times
        digest = hashlib.sha256(repr((self.implicit, cells.shape)).encode())
        for positions in (cells.indptr, cells.indices):
            digest.update(np.ascontiguousarray(positions, dtype=np.int32).data)
        for values in (cells.data, () if times is None else times):
            digest.update(np.ascontiguousarray(values, dtype=np.float64).data)
        for table in (self.users, self.items):
            digest.update(repr(list(table.columns)).encode())
            digest.update(pd.util.hash_pandas_object(table.reset_index()).to_numpy().tobytes())
        return digest.hexdigest()[:32]

    def with_histories(self, histories: Histories) -> Dataset:
        """The same users and items with other cells, such as the training part of a split."""
        return replace(self, histories=histories)

    def to_frame(self) -> pd.DataFrame:
        """One row per rating: user, item, rating and, where the file had dates, time."""
        rated = self.histories.keep(~np.isnan(self.histories.cells.data))
        rows, items, values = rated.triples()
        frame = pd.DataFrame(
            {"user": self.users.index[rows], "item": self.items.index[items], "rating": values}
        )
        if rated.times is not None:
            frame["time"] = pd.to_datetime(rated.times, unit="s")
        return frame
