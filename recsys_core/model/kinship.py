"""Similar items, by a short walk over each item's closest links."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Ints, Sparse, row_of_cells, row_peaks

STEPS, FADING, FAINT = 10, 0.95, 0.003


@dataclass(frozen=True, eq=False)
class Kinship:
    """An item's closest few neighbours are reliable and the rest are not. A walk reaches the rest
    of a series or a shelf through its members.
    """

    steps: Sparse  # symmetric, and balanced so that a walk neither grows nor dies
    closeness: Floats  # per item: the cosine with its nearest neighbour

    def walk(self, starts: Sparse, steps: int, faint: float) -> Sparse:
        """How often a walk from each row visits each item. It stops wherever its share has fallen
        below `faint` times its largest.
        """
        here = starts @ self.steps
        visits = here.copy()
        for _ in range(steps - 1):
            here.data *= FADING * (here.data >= faint * row_peaks(here))
            here.eliminate_zeros()
            here = here @ self.steps
            visits += here
        return visits

    def similarity(self, items: Ints) -> Floats:
        """Each item's visits to the others, scaled to top out at its `closeness`."""
        shape = (len(items), len(self.closeness))
        places = items.astype(np.int32), np.arange(len(items) + 1, dtype=np.int32)
        starts = csr_array((np.ones(len(items), np.float32), *places), shape)
        visits = self.walk(starts, STEPS, FAINT)
        visits.data *= visits.indices != items[row_of_cells(visits)]
        visits.eliminate_zeros()
        rows, block = row_of_cells(visits), np.full(shape, -np.inf, np.float32)
        block[rows, visits.indices] = visits.data / row_peaks(visits) * self.closeness[items[rows]]
        return block
