"""Two checks on a method that beats bestsellers. Shuffled data can beat them, but fails these."""

from dataclasses import replace

import numpy as np
import pandas as pd

from recsys_core.arrays import Floats, Ints
from recsys_core.evaluation.intervals import paired_intervals
from recsys_core.evaluation.metrics import ListScores, predict_held
from recsys_core.evaluation.splits import Split
from recsys_core.methods.baselines import item_baseline
from recsys_core.model import Model

MOST_RATINGS = 20_000


def personal_edge(split: Split, scores: ListScores) -> Ints:
    """Per list: its hits for its own person, less its hits for a stranger.

    The stranger's history is about as long, and what they already have counts for neither. So
    without personal taste the two people are interchangeable, and the edge averages 0.
    """
    lengths = split.given.lengths[scores.users]
    order = np.argsort(lengths, kind="stable")
    paired = order[lengths[order] > 0]
    pairs = paired[len(paired) % 2 :].reshape(-1, 2)
    strangers = scores.users.copy()
    strangers[pairs] = scores.users[pairs[:, ::-1]]
    open_to_both = ~replace(scores, wanted=split.given.take(strangers)).found
    theirs = replace(scores, wanted=split.wanted.take(strangers))
    return np.asarray((scores.found & open_to_both).sum(axis=1) - theirs.hits)


def ratings_matter(split: Split, model: Model) -> bool:
    """Whether the model, or the items' averages, can tell which of a person's held-out items
    they rated higher. If neither can, a "like" is a coin toss, and a hit only means "picked up".
    """
    if split.train.implicit or split.held.rated.nnz == split.wanted.cells.nnz:
        return True  # every row is a like, so picking up is all there is to predict
    if not split.train.n_ratings:
        return False
    rows, items, actual, predicted = predict_held(split, model, MOST_RATINGS)
    averages = item_baseline(split.train.histories.rated, "biases").offsets[items]
    truth = _centred_ranks(rows, actual)
    guesses = np.column_stack([_centred_ranks(rows, guess) for guess in (predicted, averages)])
    agreement = pd.DataFrame(truth[:, None] * guesses).groupby(rows).sum()
    return bool((paired_intervals(agreement, 0.99)["sign"] > 0).any())


def _centred_ranks(rows: Ints, values: Floats) -> Floats:
    """Each value's place among its person's, from −½ to ½."""
    groups = pd.Series(values).groupby(rows)
    return ((groups.rank() - 0.5) / groups.transform("size") - 0.5).to_numpy()
