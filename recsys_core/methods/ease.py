"""EASE: every item regressed on all the others, in closed form."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import psutil

from recsys_core.arrays import Ints
from recsys_core.dataset import Dataset
from recsys_core.errors import SettingsError
from recsys_core.methods.base import Method, setting
from recsys_core.methods.links import LINKS_PER_ROW, cosine_links, most_popular, tie_breaks, voices
from recsys_core.methods.regression import ease_links
from recsys_core.model.neighbours import NeighbourModel
from recsys_core.progress import Progress, part, quiet

SMALL_CATALOGUE, FEWEST_HOLDERS = 2000, 3  # in a larger one, rarer items are not regressed
KEPT_LINKS = 5_000_000  # the smallest weights beyond this many are dropped
FEWEST_NEIGHBOURS = 200
TAIL_NEIGHBOURS = 50
TAIL_SHRINKAGE = 20.0
TAIL_WEIGHT = 0.2  # a cosine's worth beside a regression weight


@dataclass(frozen=True)
class EASE(Method):
    name = "ease"
    label = "EASE"
    summary = "Learns how much having each item says about having each other one."
    formula = r"""
With $X$ marking who has what, find the item-to-item weights $W$ that best rebuild $X$ without
letting an item explain itself:
$$\min_W \lVert X - XW \rVert^2 + \lambda \lVert W \rVert^2, \quad W_{ii} = 0$$
The answer is $W_{ji} = -P_{ji} / P_{ii}$ with $P = (X^\top X + \lambda I)^{-1}$. An item's score is
the sum of its weights from the items in the history; popularity breaks ties. In a large catalogue
only the most popular items are regressed, each on the two thousand or so nearest to it; the others
are linked by shared audience, and the smallest weights are dropped.
"""

    regularization: float = setting(
        250.0,
        "Caution (λ)",
        "Higher values keep weights small and lean towards popular items.",
        low=0.1,
        high=1_000_000,
        sweep=(10, 30, 100, 250, 500, 1000, 3000),
    )
    max_items: int = setting(
        12_000,
        "Most items",
        "How many of the most popular items to regress. Memory grows with the square of this.",
        low=2,
        high=50_000,
    )

    def memory(self, data: Dataset) -> int:
        return super().memory(data) + 4 * len(self._head(data)) ** 2

    def fit(self, data: Dataset, progress: Progress = quiet) -> NeighbourModel:
        histories, head = data.histories, self._head(data)
        needed, free = self.memory(data), psutil.virtual_memory().available
        if needed > free:
            raise SettingsError(
                f"EASE on {len(head):,} items needs about {needed / 1e9:.1f} GB, and "
                f"{free / 1e9:.1f} GB is free. Lower max_items."
            )
        known = histories.popularity > 0
        tail = known & ~np.isin(np.arange(len(known)), head)
        links = ease_links(
            histories.seen,
            np.ones(len(histories)),
            head,
            np.full(len(head), self.regularization),
            max(KEPT_LINKS // len(head), FEWEST_NEIGHBOURS),
            part(progress, 0, 0.8 if tail.any() else 1),
        )
        notes: tuple[str, ...] = ()
        if tail.any():
            rest = part(progress, 0.8, 1)
            near = cosine_links(
                histories.seen,
                voices(histories),
                TAIL_NEIGHBOURS,
                TAIL_SHRINKAGE,
                rest,
                LINKS_PER_ROW * tail,
            )
            links += np.float32(TAIL_WEIGHT) * near
            notes = (
                f"The {len(head):,} most popular items were regressed; "
                f"the other {tail.sum():,} are linked by shared audience.",
            )
        return NeighbourModel(known=known, notes=notes, offsets=tie_breaks(histories), links=links)

    def _head(self, data: Dataset) -> Ints:
        sparse = np.count_nonzero(data.histories.popularity) > SMALL_CATALOGUE
        head = most_popular(data.histories, self.max_items, FEWEST_HOLDERS if sparse else 1)
        return (
            head
            if len(head)
            else most_popular(data.histories, min(self.max_items, SMALL_CATALOGUE), 1)
        )
