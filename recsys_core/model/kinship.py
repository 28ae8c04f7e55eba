"""Similar items, by a short walk over each item's closest links."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse, row_of_cells, row_peaks
from recsys_core.kernels.walk import visits

STEPS, FADING, FAINT = 10, 0.95, 0.003


@dataclass(frozen=True, eq=False)
class Kinship:
    """An item's closest few neighbours are reliable and the rest are not. A walk reaches the rest
    of a series or a shelf through its members.
    """

    steps: Sparse  # symmetric, and balanced so that a walk neither grows nor dies
    closeness: Floats  # per item: the cosine with its nearest neighbour

    def walk(self, starts: Ints, steps: int, faint: float) -> Sparse:
        return visits(self.steps, starts, steps, FADING, faint)

    def similarity(self, items: Ints) -> Floats:
        """Each item's visits to the others, scaled to top out at its `closeness`."""
        found = self.walk(items, STEPS, FAINT)
        rows, block = row_of_cells(found), np.full(found.shape, -np.inf, np.float32)
        block[rows, found.indices] = found.data / row_peaks(found) * self.closeness[items[rows]]
        return block
