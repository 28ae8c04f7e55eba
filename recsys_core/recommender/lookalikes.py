"""Judge an item that nobody has rated by the items that its catalogue entry resembles."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import diags_array

from recsys_core.arrays import Floats, Sparse, with_values
from recsys_core.dataset import Dataset
from recsys_core.histories import Histories

SHARPNESS = 3  # one close match should outweigh several loose ones


@dataclass(frozen=True, eq=False)
class Lookalikes:
    data: Dataset

    def resemblance(self, features: Sparse) -> Floats:
        """The cosine of one feature row with every item's, where rare features weigh more."""
        return np.asarray(self._catalogue @ self._unit(features).toarray()[0])

    def terms(self, histories: Histories, resemblance: Floats) -> Sparse:
        """What each cell adds to its person's interest: how alike it is, times how much they
        liked it. A row's sum is the person's score.
        """
        cells, (low, high) = histories.cells, self.data.scale
        liking = np.ones(cells.nnz)
        if not self.data.implicit and high > low:
            liking = np.nan_to_num((cells.data - low) / (high - low), nan=0.5)
        return with_values(cells, liking * (np.maximum(resemblance, 0) ** SHARPNESS)[cells.indices])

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
