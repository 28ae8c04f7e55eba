"""Two checks on a method that beats bestsellers. Shuffled data can beat them, but fails these."""

import numpy as np
import pandas as pd

from recsys_core.arrays import Floats, Ints
from recsys_core.evaluation.intervals import paired_intervals
from recsys_core.evaluation.metrics import ListScores, judged_users, predict_held
from recsys_core.evaluation.splits import Split
from recsys_core.kernels.top import best_in_blocks
from recsys_core.methods.baselines import item_baseline
from recsys_core.model import Model


def is_personal(split: Split, model: Model, n: int) -> bool:
    """Whether people get more hits from their own history than from a stranger's.

    Each is paired with a stranger whose history is about as long. Both lists leave out what either
    has, so that without personal taste the two are interchangeable.
    """
    users = judged_users(split)
    users = users[split.given.lengths[users] > 0]
    pairs = users[np.argsort(split.given.lengths[users], kind="stable")][len(users) % 2 :]
    if not len(pairs):
        return False
    own, strangers = split.given.take(pairs), pairs.reshape(-1, 2)[:, ::-1].ravel()
    owned = own.seen + split.given.take(strangers).seen
    lists, _ = best_in_blocks(
        lambda start, stop: model.score(own.take(np.arange(start, stop))), owned, model.known, n
    )
    mine, swapped = (
        ListScores(people, lists, split.wanted.take(people)).hits for people in (pairs, strangers)
    )
    gains = (mine - swapped).reshape(-1, 2).sum(axis=1)
    return bool(paired_intervals(pd.DataFrame(gains))["sign"].iloc[0] > 0)


def ratings_matter(split: Split, model: Model) -> bool:
    """Whether the model, or the items' averages, can tell which of a person's held-out items they
    rated higher. If neither can, a "like" is a coin toss, and a hit only means "picked up".
    """
    if split.train.implicit or split.held.rated.nnz == split.wanted.cells.nnz:
        return True  # every row is a like, so picking up is all there is to predict
    if not split.train.n_ratings:
        return False
    rows, items, actual, predicted = predict_held(split, model)
    averages = item_baseline(split.train.histories.rated, "biases").offsets[items]
    truth = _centred_ranks(rows, actual)
    guesses = np.column_stack([_centred_ranks(rows, guess) for guess in (predicted, averages)])
    agreement = pd.DataFrame(truth[:, None] * guesses).groupby(rows).sum()
    return bool((paired_intervals(agreement, 0.99)["sign"] > 0).any())


def _centred_ranks(rows: Ints, values: Floats) -> Floats:
    """Each value's place among its person's, from −½ to ½."""
    groups = pd.Series(values).groupby(rows)
    return ((groups.rank() - 0.5) / groups.transform("size") - 0.5).to_numpy()
