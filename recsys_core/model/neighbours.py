"""Models that score an item by its links to the items in a history."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse

from recsys_core.arrays import Floats, Sparse
from recsys_core.histories import Histories
from recsys_core.model.base import Model, Part


@dataclass(frozen=True, eq=False, kw_only=True)
class NeighbourModel(Model):
    """score = b + s·W, where s marks what the person has."""

    offsets: Floats
    links: Floats | Sparse  # W: from an item in the history (row) to a scored item (column)

    def score(self, histories: Histories) -> Floats:
        return np.asarray(_dense(histories.seen @ self.links) + self.offsets)

    def explain(self, history: Histories, item: int) -> tuple[Part, ...]:
        terms = _dense(self.links[history.cells.indices][:, [item]])[:, 0]
        return (Part("score", float(self.offsets[item]), terms),)


def _dense(block: Sparse) -> Floats:
    return np.asarray(block.toarray() if issparse(block) else block)
