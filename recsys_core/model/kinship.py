"""Similar items, by a short walk over each item's closest links."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse, row_of_cells

STEPS, FADING = 10, 0.95
FAINT = 0.003  # of a walk's largest share; it does not go on from a smaller one


@dataclass(frozen=True, eq=False)
class Kinship:
    """An item's closest few neighbours are reliable and the rest are not. A walk reaches the rest
    of a series or a shelf through its members.
    """

    steps: Sparse  # symmetric, and balanced so that a walk neither grows nor dies
    closeness: Floats  # per item: the cosine with its nearest neighbour

    def similarity(self, items: Ints) -> Floats:
        """How often a walk from each item visits each other, scaled to top out at `closeness`."""
        here: Sparse = self.steps[items]
        visits = here.copy()
        for _ in range(STEPS - 1):
            bars = FAINT * here.max(axis=1).toarray()[row_of_cells(here)]
            here.data *= FADING * (here.data >= bars)
            here.eliminate_zeros()
            here = here @ self.steps
            visits += here
        block = visits.toarray()
        block[np.arange(len(items)), items] = 0
        block /= np.maximum(block.max(axis=1, keepdims=True), 1e-30)
        return np.where(block > 0, block * self.closeness[items, None], -np.inf)
