"""Models that score an item by its links to the items in a history."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.histories import Histories
from recsys_core.kernels.links import add_links
from recsys_core.model.base import Model, Part


@dataclass(frozen=True, eq=False, kw_only=True)
class NeighbourModel(Model):
    """score = b + s·W, where s marks what the person has."""

    offsets: Floats
    links: Sparse  # W: from an item in the history (row) to a scored item (column)

    def score(self, histories: Histories) -> Floats:
        scores = np.tile(self.offsets, (len(histories), 1))
        add_links(scores, histories.cells, self.links, np.ones(len(histories)))
        return scores

    def score_pairs(self, histories: Histories, rows: Ints, items: Ints) -> Floats:
        asked, columns = np.unique(items, return_inverse=True)
        if len(asked) > 1:
            return super().score_pairs(histories, rows, items)
        scores = self.offsets[asked] + (histories.seen @ self.links[:, asked].toarray())
        return np.where(items < 0, 0.0, scores[rows, columns])

    def explain(self, history: Histories, item: int) -> tuple[Part, ...]:
        terms = self.links[history.cells.indices][:, [item]].toarray()[:, 0]
        return (Part("score", float(self.offsets[item]), terms),)
