"""Small tables that show how profiles come about."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from recsys_core.arrays import Ints
from recsys_core.ids import positions
from recsys_core.model.factors import FactorModel
from recsys_core.recommender.core import Recommender

CROWD = 2000  # people, evenly spaced through the data


class Matrices(NamedTuple):
    ratings: pd.DataFrame  # U: people × items, blank where unrated
    topics: pd.DataFrame  # C: items × topics
    profiles: pd.DataFrame  # W: people × topics, from all their ratings
    scores: pd.DataFrame  # items × people


def matrices(recommender: Recommender, users: list[str], n_items: int, n_topics: int) -> Matrices:
    """For the items that these users share most, and those items' commonest topics.

    The scores are of the same items and then, for topic models, of some that nobody has rated.
    """
    data, model = recommender.data, _factors(recommender)
    histories = data.histories.take(positions(data.users.index, users))
    shared = histories.popularity + data.histories.popularity / (len(data.users) + 1)
    items = _strongest(np.where(histories.popularity > 0, shared, -1), n_items)
    items = items[histories.popularity[items] > 0]
    fresh = np.flatnonzero((data.histories.popularity == 0) & model.known)[: n_items // 3]
    scored = np.concatenate([items, fresh])
    topics = _strongest(np.abs(model.vectors[items]).sum(axis=0), n_topics)
    titles, names = data.items["title"].array, np.array(model.taste_names)[topics]

    shown = histories.rated[:, items].tocoo()
    ratings = np.full(shown.shape, np.nan)
    ratings[shown.coords] = shown.data
    tastes = model.fold_in(histories)
    return Matrices(
        pd.DataFrame(ratings, users, titles[items]),
        pd.DataFrame(model.vectors[items][:, topics], titles[items], names),
        pd.DataFrame(tastes[:, topics], users, names),
        pd.DataFrame(model.score_tastes(tastes)[:, scored].T, titles[scored], users),
    )


def average_profile(recommender: Recommender, users: list[str] | None = None) -> pd.Series:
    """The typical profile of these users, or of the crowd.

    Profiles that add ratings up are divided by their number, so that a long history does not look
    like a strong taste.
    """
    data, model = recommender.data, _factors(recommender)
    rows = (
        np.arange(0, len(data.users), -(-len(data.users) // CROWD))
        if users is None
        else positions(data.users.index, users)
    )
    histories = data.histories.take(rows)
    tastes, counts = model.fold_in(histories), np.diff(histories.rated.indptr)
    if model.precision is None:
        tastes = tastes / np.maximum(counts, 1)[:, None]
    average = tastes.sum(axis=0) / max(np.count_nonzero(counts), 1)
    return pd.Series(average, model.taste_names).iloc[int(model.intercept) :]


def typical_items(recommender: Recommender) -> pd.DataFrame:
    """Items × learned factors: for each factor, the well-known items at its two ends."""
    data, model = recommender.data, recommender.model
    famous = data.histories.best_known[:200]
    famous = famous[model.known[famous]]
    vectors = np.asarray(model.item_vectors())[famous]
    names = np.array(model.taste_names[-vectors.shape[1] :])
    factors = _strongest(vectors.std(axis=0), 8)
    vectors = vectors[:, factors]
    ends = pd.unique(np.column_stack([vectors.argmax(axis=0), vectors.argmin(axis=0)]).ravel())
    rows = np.arange(len(famous)) if len(famous) <= 16 else ends
    return pd.DataFrame(vectors[rows], data.items["title"].array[famous[rows]], names[factors])


def _strongest(strength: np.ndarray, count: int) -> Ints:
    """The positions of the largest values, in their own order."""
    return np.sort(np.argsort(-strength, kind="stable")[:count])


def _factors(recommender: Recommender) -> FactorModel:
    assert isinstance(recommender.model, FactorModel)
    return recommender.model
