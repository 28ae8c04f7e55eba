"""Nearest neighbours by shared audience."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recsys_core.dataset import Dataset
from recsys_core.methods.base import Method, setting
from recsys_core.methods.links import cosine_links, tie_breaks, voices
from recsys_core.model.neighbours import NeighbourModel
from recsys_core.progress import Progress, quiet


@dataclass(frozen=True)
class KNN(Method):
    name = "knn"
    label = "Nearest neighbours"
    summary = "Offers the items whose audience overlaps most with the items a person has."
    formula = r"""
Two items are alike when the same people have them:
$$w_{ji} = \frac{n_{ji}}{\sqrt{n_j\,n_i} + h}$$
where $n_j$ counts the people who have item $j$ and $n_{ji}$ those who have both. People with long
histories count for less, and the shrinkage $h$ keeps one shared reader from looking like a perfect
match. Each item keeps only its strongest links. An item's score is the sum of its links from the
items in the history, whatever their ratings; popularity breaks ties.
"""

    neighbours: int = setting(
        100,
        "Neighbours",
        "How many links each item keeps.",
        low=1,
        high=2000,
        sweep=(10, 25, 50, 100, 200, 400),
    )
    shrinkage: float = setting(
        20.0,
        "Caution",
        "Higher values distrust links that rest on few people.",
        high=10_000,
        sweep=(0, 5, 20, 50, 150, 500),
    )

    def memory(self, data: Dataset) -> int:
        return super().memory(data) + 24 * len(data.items) * min(self.neighbours, len(data.items))

    def fit(self, data: Dataset, progress: Progress = quiet) -> NeighbourModel:
        histories = data.histories
        links = cosine_links(
            histories.seen, voices(histories), self.neighbours, self.shrinkage, progress
        )
        return NeighbourModel(
            known=np.asarray(histories.popularity > 0), offsets=tie_breaks(histories), links=links
        )
