"""Flatten item vectors onto a page."""

import numpy as np
import pandas as pd

from recsys_core.arrays import Ints
from recsys_core.recommender.core import Recommender

BEST_KNOWN = 1000


def item_map(recommender: Recommender, also: Ints) -> pd.DataFrame:
    """x and y, by item id, for the best-known items and `also`: the two directions in which they
    differ most. Vectors are scaled to length 1 first, or the map would show only popularity.
    """
    data, model = recommender.data, recommender.model
    famous = data.histories.best_known[:BEST_KNOWN]
    items = np.union1d(famous, also)
    items = items[model.known[items]]
    vectors = np.asarray(model.item_vectors())[items].astype(np.float64)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    vectors = np.pad(vectors - vectors.mean(axis=0), ((0, 0), (0, 1)))  # one factor maps to a line
    directions = np.linalg.eigh(vectors.T @ vectors)[1][:, [-1, -2]]
    return pd.DataFrame(vectors @ directions, data.items.index[items], ["x", "y"])
