"""How well catalogue fields alone find a new item's audience, measured on hidden items."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from recsys_core.arrays import Floats
from recsys_core.dataset import Dataset
from recsys_core.errors import DataError
from recsys_core.evaluation import splits
from recsys_core.evaluation.intervals import FEWEST_PEOPLE, paired_intervals
from recsys_core.progress import Progress, Step, quiet
from recsys_core.recommender.lookalikes import Lookalikes

MOST_ITEMS = 300


class AudienceTest(NamedTuple):
    """Per 100 people named, how many went on to like the item."""

    with_features: float
    without_features: float  # naming the people who like most things, whatever the item
    low: float  # the paired 95% interval of the difference
    high: float
    sign: int  # 1 or −1 if that difference is clear, else 0
    items: int
    n: int  # people named per item


def audience_test(
    data: Dataset, n: int = 10, *, seed: int = 0, progress: Progress = quiet
) -> AudienceTest:
    """Hide every rating of a fifth of the items, then name n people for each."""
    split = splits.without_items(splits.at_most(data), seed)
    items = splits.sample(split.wanted.popularity > 0, MOST_ITEMS)
    if len(items) < FEWEST_PEOPLE:
        raise DataError(
            f"Too little data to measure this: it takes {FEWEST_PEOPLE} liked items to test on, "
            "and only a fifth can be hidden."
        )
    lookalikes, known = Lookalikes(split.train), split.train.histories
    keenest = known.keep(known.cells.data >= split.liked).lengths.astype(np.float64)

    def per_hundred(scores: Floats, item: int) -> float:
        named = np.argsort(-scores, kind="stable")[:n]
        return 100 * float(np.isin(named, split.wanted.holders[[item]].indices).mean())

    found = np.zeros((len(items), 2))
    for done, item in enumerate(items):
        progress(Step(done / len(items), "Finding audiences"))
        interest = lookalikes.interest(lookalikes.resemblance(data.features.matrix[[item]]))
        found[done] = per_hundred(interest, item), per_hundred(keenest, item)
    gain = paired_intervals(pd.DataFrame(found[:, 0] - found[:, 1])).iloc[0]
    with_features, without = found.mean(axis=0)
    return AudienceTest(
        with_features, without, gain["low"], gain["high"], int(gain["sign"]), len(items), n
    )
