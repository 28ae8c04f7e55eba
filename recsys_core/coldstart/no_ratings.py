"""Lists that need no ratings from the newcomer: by average rating, or by stated tastes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recsys_core.arrays import Floats, Mask
from recsys_core.dataset import Dataset
from recsys_core.evaluation.splits import at_most
from recsys_core.ids import positions
from recsys_core.methods.baselines import item_baseline
from recsys_core.methods.svd import truncated_svd

FACTORS = 6
FACTOR_ROWS = 500_000  # enough to find the few strongest patterns
FAME = 0.25  # what the best-known item gains over an unknown one, where a full match is 1
FAMILIAR = 200  # a factor is named after two of this many best-known items


def by_average(data: Dataset, baseline: str, n: int = 10) -> pd.DataFrame:
    """With no ratings the taste is 0, so a rating model predicts just its `baseline`."""
    rated = data.histories.rated
    counts = np.bincount(rated.indices, minlength=rated.shape[1])
    offsets = item_baseline(rated, baseline).offsets.round(9)  # so that equal averages tie
    if baseline != "none":
        offsets = np.clip(offsets, *data.scale)
    return _best(data, offsets, counts > 0, n).rename(columns={"score": "predicted"})


@dataclass(frozen=True, eq=False)
class Tastes:
    """Things that a newcomer can ask for more or less of."""

    names: tuple[str, ...]  # the most read first
    vectors: Floats  # items × names, within ±1
    learned: bool  # from the ratings, since the catalogue has no topics

    @classmethod
    def of(cls, data: Dataset) -> Tastes:
        if not data.features.names:
            return cls._from_ratings(data)
        topics, names = data.features.topics, np.array(data.features.topic_names)
        topics = topics / np.maximum(np.abs(topics).max(axis=0), 1e-9)
        order = np.argsort(-(data.histories.popularity @ topics), kind="stable")
        return cls(tuple(names[order].tolist()), topics[:, order], False)

    @classmethod
    def _from_ratings(cls, data: Dataset) -> Tastes:
        seen = at_most(data, FACTOR_ROWS).histories.seen.astype(np.float64)
        vectors = truncated_svd(seen, FACTORS + 1)[0][:, 1:]  # the first is only popularity
        familiar = data.histories.best_known[:FAMILIAR]
        titles, among = data.items["title"].to_numpy()[familiar], vectors[familiar]
        ends = zip(titles[among.argmin(axis=0)], titles[among.argmax(axis=0)], strict=True)
        names = tuple(
            f"Taste {k}: from “{low}” to “{high}”" for k, (low, high) in enumerate(ends, start=1)
        )
        return cls(names, vectors / np.abs(vectors).max(axis=0), True)

    def best(self, data: Dataset, stated: Mapping[str, float], n: int = 10) -> pd.DataFrame:
        """The items that fit these tastes, by name from −1 to 1. Fame settles near ties."""
        weights = np.array([stated.get(name, 0.0) for name in self.names])
        fame = np.log1p(data.histories.popularity)
        fit = self.vectors @ weights / (np.abs(weights).max(initial=0) or 1)
        listed = (fame > 0) | self.vectors.any(axis=1)
        frame = _best(data, fit + FAME * fame / fame.max(), listed, n)
        matches = self.vectors[positions(data.items.index, frame["item"])] * (weights > 0)
        return frame.assign(matches=[", ".join(np.array(self.names)[row > 0]) for row in matches])


def _best(data: Dataset, scores: Floats, listed: Mask, n: int) -> pd.DataFrame:
    order = np.argsort(-scores, kind="stable")
    order = order[listed[order]][:n]
    return pd.DataFrame(
        {
            "item": data.items.index[order],
            "title": data.items["title"].array[order],
            "rank": np.arange(1, len(order) + 1),
            "score": scores[order],
            "people": data.histories.popularity[order],
        }
    )
