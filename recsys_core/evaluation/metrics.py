"""Score a fitted model on a split. Lists rank the whole catalogue, and an empty list scores 0."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from recsys_core.arrays import Floats, Ints, Mask
from recsys_core.evaluation.splits import Split, sample
from recsys_core.histories import Histories
from recsys_core.model import Model
from recsys_core.recommender.lists import Ranker
from recsys_core.recommender.rules import Rules

MOST_USERS = 5_000  # whose lists are judged
MOST_RATINGS = 250_000  # that are predicted


@dataclass(frozen=True, eq=False)
class ListScores:
    """Lists beside what their people went on to like. Each metric is one number per person."""

    users: Ints
    items: Ints  # users × n; −1 pads a short list
    wanted: Histories  # one row per user, none empty

    @cached_property
    def found(self) -> Mask:
        """Beside `items`: whether each was a hit."""
        rows, items, _ = self.wanted.triples()
        width = np.int64(self.wanted.n_items)
        offered = np.arange(len(self.items))[:, None] * width + self.items
        return np.isin(offered, rows * width + items) & (self.items >= 0)

    @property
    def hits(self) -> Ints:
        return np.asarray(self.found.sum(axis=1))

    @property
    def hit_rate(self) -> Floats:
        return (self.hits > 0).astype(np.float64)

    @property
    def precision(self) -> Floats:
        return np.asarray(self.hits / self.items.shape[1])

    @property
    def recall(self) -> Floats:
        return np.asarray(self.hits / self.wanted.lengths)

    @property
    def ndcg(self) -> Floats:
        gains = 1 / np.log2(np.arange(self.items.shape[1]) + 2)
        ideal = np.cumsum(gains)[np.minimum(self.wanted.lengths, len(gains)) - 1]
        return np.asarray(self.found @ gains / ideal)


class RulesCost(NamedTuple):
    """The share of people with at least one hit. With no `users` to test on, both are 0."""

    without_rules: float
    with_rules: float
    users: int


class Predictions(NamedTuple):
    """Held-out ratings beside what a model made of them."""

    rows: Ints
    items: Ints
    actual: Floats
    predicted: Floats  # ranking scores, if the model predicts no ratings


def judged_users(split: Split, most: int = MOST_USERS) -> Ints:
    """A seeded sample of the people with a held-out like, newcomers included."""
    return sample(split.wanted.lengths > 0, most)


def score_lists(
    split: Split,
    model: Model,
    n: int = 10,
    *,
    rules: Rules | None = None,
    users: Ints | None = None,
) -> ListScores:
    """The top n of a model that was fitted on `split.train`, as the product would serve them."""
    users = judged_users(split) if users is None else users
    lists = Ranker(split.train, model, rules or Rules()).lists(split.given.take(users), n)
    return ListScores(users, lists.items, split.wanted.take(users))


def rules_cost(split: Split, model: Model, rules: Rules, n: int = 10) -> RulesCost:
    """Hit rate at n without and with the rules, on the same people."""
    users = judged_users(split)
    if not len(users):
        return RulesCost(0.0, 0.0, 0)
    free, bound = (score_lists(split, model, n, rules=r, users=users) for r in (None, rules))
    return RulesCost(float(free.hit_rate.mean()), float(bound.hit_rate.mean()), len(users))


def predict_held(split: Split, model: Model, most: int = MOST_RATINGS) -> Predictions:
    """Every held-out rating, cold ones too; past about `most`, those of a sample of people."""
    raters = np.diff(split.held.rated.indptr) > 0
    users = sample(raters, int(np.ceil(raters.sum() * most / max(split.held.rated.nnz, 1))))
    rows, items, actual = Histories(split.held.rated).take(users).triples()
    predicted = model.rate(split.given.take(users), rows, items).predicted
    if model.predicts_ratings:
        predicted = np.clip(predicted, *split.train.scale)
    return Predictions(users[rows], items, actual, np.asarray(predicted, np.float64))


def rmse(predictions: Predictions) -> float:
    return float(np.sqrt(np.mean((predictions.predicted - predictions.actual) ** 2)))


def mae(predictions: Predictions) -> float:
    return float(np.mean(np.abs(predictions.predicted - predictions.actual)))


def coverage(lists: Ints, n_items: int) -> float:
    """The share of the catalogue that is on someone's list."""
    return len(np.unique(lists[lists >= 0])) / n_items


def novelty(lists: Ints, train: Histories) -> float:
    """The mean of −log₂(share of people who have it) over listed items; no holders counts as 1."""
    holders = np.maximum(train.popularity[lists[lists >= 0]], 1)
    people = max(np.count_nonzero(train.lengths), 1)
    return float(np.mean(np.log2(people / holders))) if len(holders) else 0.0


def overlap(lists: Ints) -> float:
    """The share of places that two different people's lists have in common, over all pairs."""
    people, n = lists.shape
    counts = np.bincount(lists[lists >= 0])
    return float(counts @ (counts - 1) / max(people * (people - 1) * n, 1))
