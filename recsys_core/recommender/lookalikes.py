"""Judge an item that nobody has rated by the items that its catalogue entry resembles."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import diags_array

from recsys_core.arrays import Floats, Sparse, with_values
from recsys_core.dataset import Dataset
from recsys_core.histories import Histories

SHARPNESS = 3  # one close match should outweigh several loose ones
KEENNESS = 2  # and one top rating several lukewarm ones


@dataclass(frozen=True, eq=False)
class Lookalikes:
    data: Dataset

    def resemblance(self, features: Sparse) -> Floats:
        """The cosine of one feature row with every item's, where rare features weigh more."""
        return np.asarray(self._catalogue @ self._unit(features).toarray()[0])

    def nearest(self, features: Sparse, n: int) -> pd.DataFrame:
        """The n items most like one feature row. Among equals, the best known come first."""
        resemblance, items = self.resemblance(features), self.data.items
        order = np.lexsort((-self.data.histories.popularity, -resemblance.round(6)))[:n]
        order = order[resemblance[order] > 0]
        return pd.DataFrame(
            {
                "similar": items.index[order],
                "title": items["title"].array[order],
                "rank": np.arange(1, len(order) + 1),
                "similarity": resemblance[order],
            }
        )

    def interest(self, resemblance: Floats) -> Floats:
        """Everyone's score: the sum of their `terms`."""
        return np.asarray(self._everyones_liking @ _pull(resemblance), dtype=np.float64)

    def terms(self, histories: Histories, resemblance: Floats) -> Sparse:
        """What each cell adds to its person's interest: how alike it is, times how much they
        liked it.
        """
        liking = self._liking(histories)
        return with_values(liking, liking.data * _pull(resemblance)[liking.indices])

    def _liking(self, histories: Histories) -> Sparse:
        cells, (low, high) = histories.cells, self.data.scale
        if self.data.implicit or high == low:
            return histories.seen
        share = np.nan_to_num((cells.data - low) / (high - low), nan=0.5)
        return with_values(cells, share.astype(np.float32) ** KEENNESS)

    @cached_property
    def _everyones_liking(self) -> Sparse:
        return self._liking(self.data.histories)

    def _unit(self, features: Sparse) -> Sparse:
        weighted = features @ self._rarity
        lengths = np.sqrt(weighted.power(2).sum(axis=1))
        return diags_array(1 / np.where(lengths > 0, lengths, 1)) @ weighted

    @cached_property
    def _rarity(self) -> Sparse:
        matrix = self.data.features.matrix
        holders = np.bincount(matrix.indices, minlength=matrix.shape[1])
        return diags_array(np.log1p(matrix.shape[0] / np.maximum(holders, 1)))

    @cached_property
    def _catalogue(self) -> Sparse:
        return self._unit(self.data.features.matrix)


def _pull(resemblance: Floats) -> Floats:
    return np.maximum(resemblance, 0, dtype=np.float32) ** SHARPNESS
