"""Which items are alike, one block of rows at a time."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Ints, Mask
from recsys_core.dataset import Dataset
from recsys_core.errors import SettingsError
from recsys_core.kernels.pairs import pair_overlaps
from recsys_core.kernels.top import best_in_blocks
from recsys_core.methods.base import Setting
from recsys_core.model import Model

METRIC = Setting(
    "best",
    "Measure",
    "How two items are compared.",
    choices={
        "best": "The model's own",
        "pearson": "Pearson's r",
        "cosine": "Cosine",
        "euclidean": "Distance",
        "audience": "Shared audience",
    },
)
VECTOR_METRICS = ("pearson", "cosine", "euclidean")
AUDIENCE_SHRINKAGE = 10  # keeps one shared reader from looking like a perfect match
FLAT = 1e-9  # a vector this small, beside its own size before centring, has no direction


@dataclass(frozen=True, eq=False)
class Likeness:
    """One model under one metric. Distances d are reported as 1 / (1 + d), so higher is closer."""

    data: Dataset
    model: Model
    metric: str

    @classmethod
    def of(cls, data: Dataset, model: Model, metric: str) -> Likeness:
        metric = METRIC.check("metric", metric)
        has_vectors = model.item_vectors() is not None
        if metric == "best" and model.similarity(np.zeros(1, dtype=np.int32)) is None:
            metric = model.metric if has_vectors else "audience"
        if metric in VECTOR_METRICS and not has_vectors:
            raise SettingsError(f"This method has no item vectors to compare by {metric}.")
        return cls(data, model, metric)

    def block(self, items: Ints) -> Floats:
        """len(items) × every item; −inf where there is nothing to compare."""
        if self.metric == "best":
            return np.asarray(self.model.similarity(items))
        if self.metric == "audience":
            histories = self.data.histories
            shared = (histories.holders[items] @ histories.seen).toarray()
            sizes = np.sqrt(histories.popularity)
            cosine = shared / (np.outer(sizes[items], sizes) + AUDIENCE_SHRINKAGE)
            return np.where(shared > 0, cosine, -np.inf)

        vectors, squares, usable = self._prepared
        block = vectors[items] @ vectors.T
        if self.metric == "euclidean":
            block = 1 / (1 + np.sqrt(np.maximum(squares[items, None] + squares - 2 * block, 0)))
        np.clip(block, -1, 1, out=block)
        block[~usable[items]] = -np.inf
        block[:, ~usable] = -np.inf
        return block

    def neighbours(self, items: Ints, n: int, min_ratings: int, threshold: float) -> pd.DataFrame:
        histories, catalogue = self.data.histories, self.data.items
        shape = (len(items), len(catalogue))
        themselves = csr_array((np.ones(len(items)), items, np.arange(len(items) + 1)), shape=shape)
        found, scores = best_in_blocks(
            lambda start, stop: self.block(items[start:stop]),
            themselves,
            histories.popularity >= min_ratings,
            n,
        )
        rows, ranks = np.nonzero((found >= 0) & (scores > threshold))
        asked, others, similarity = items[rows], found[rows, ranks], scores[rows, ranks]
        frame = pd.DataFrame(
            {
                "item": catalogue.index[asked],
                "similar": catalogue.index[others],
                "title": catalogue["title"].array[others],
                "rank": ranks + 1,
                "similarity": similarity,
                "shared_users": pair_overlaps(histories.holders, asked, others),
            }
        )
        return frame.assign(distance=1 / similarity - 1) if self.metric == "euclidean" else frame

    @cached_property
    def _prepared(self) -> tuple[Floats, Floats, Mask]:
        vectors = np.array(self.model.item_vectors(), dtype=np.float64)
        sizes = np.linalg.norm(vectors, axis=1)
        if self.metric == "euclidean":
            return vectors, sizes**2, self.model.known
        if self.metric == "pearson":
            vectors -= vectors.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(vectors, axis=1)
        usable = self.model.known & (lengths > FLAT * sizes)
        return vectors / np.where(usable, lengths, 1)[:, None], sizes**2, usable
