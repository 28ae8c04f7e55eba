"""How good a newcomer's list is after each number of ratings, measured on unseen people."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from recsys_core.arrays import Floats, Ints, row_of_cells
from recsys_core.dataset import Dataset
from recsys_core.errors import DataError
from recsys_core.evaluation import splits
from recsys_core.evaluation.comparison import fit, labelled
from recsys_core.evaluation.intervals import FEWEST_PEOPLE, paired_intervals
from recsys_core.evaluation.metrics import ListScores
from recsys_core.histories import Histories
from recsys_core.methods import DEFAULT
from recsys_core.methods.base import Method
from recsys_core.methods.popular import Popular
from recsys_core.progress import Progress, Step, part, quiet
from recsys_core.recommender.lists import LENGTH, Ranker
from recsys_core.recommender.rules import Rules

STEPS = (0, 1, 3, 5, 10, 20)
MOST_NEWCOMERS = 2_000


def newcomer_curve(
    data: Dataset,
    method: Method = DEFAULT,
    *,
    steps: Sequence[int] = STEPS,
    n: int = 10,
    seed: int = 0,
    progress: Progress = quiet,
) -> pd.DataFrame:
    """By ratings given: the nDCG of the `method` and of `bestsellers`, the paired `low`, `high`
    and `sign` of the method's gain, and how many `people` were tested.

    A fifth of the people are left out of training. Each has a few random ratings set aside, to be
    revealed step by step, and is judged on their other likes. So every step tests the same people
    on the same likes, and steps that too few people reach are left off.
    """
    data = splits.at_most(data)
    split = splits.without_users(data, seed)
    outside = Histories(split.held.cells)  # a newcomer's answers carry no dates
    turn = _turns(outside, seed)
    last_like = np.full(len(outside), -1)
    liked = outside.cells.data >= split.liked
    np.maximum.at(last_like, row_of_cells(outside.cells)[liked], turn[liked])
    reached = [step for step in sorted(steps) if (last_like >= step).sum() >= FEWEST_PEOPLE]
    if not reached:
        raise DataError(
            f"Too little data to measure this: it takes {FEWEST_PEOPLE} people to test on, "
            "and only a fifth can be spared from training."
        )
    users = splits.sample(last_like >= reached[-1], MOST_NEWCOMERS)
    aside = outside.keep(turn < reached[-1]).take(users)
    wanted = outside.keep(liked & (turn >= reached[-1])).take(users)

    models = {
        "method": fit(method, split.train, labelled(part(progress, 0, 0.8), "Training")),
        "bestsellers": Popular().fit(split.train),
    }
    rankers = {name: Ranker(split.train, model, Rules()) for name, model in models.items()}
    rows = {}
    for done, step in enumerate(reached):
        progress(Step(0.8 + 0.2 * done / len(reached), f"Lists after {step}"))
        given = outside.keep(turn < step).take(users)
        ndcg = {name: ndcg_around(r, given, aside, wanted, n) for name, r in rankers.items()}
        gain = paired_intervals(pd.DataFrame(ndcg["method"] - ndcg["bestsellers"]))
        rows[step] = gain.drop(columns="mean").assign(**{k: v.mean() for k, v in ndcg.items()})
    table = pd.concat(rows).droplevel(1).rename_axis("given").assign(people=len(users))
    return table[["method", "bestsellers", "low", "high", "sign", "people"]]


def ndcg_around(
    ranker: Ranker, given: Histories, aside: Histories, wanted: Histories, n: int
) -> Floats:
    """Each row's nDCG, where items set `aside` are neither hits nor misses: the list closes up."""
    rows = np.arange(len(given))
    longer = ranker.lists(given, int(min(n + aside.lengths.max(), LENGTH.high))).items
    order = np.argsort(ListScores(rows, longer, aside).found, axis=1, kind="stable")
    return ListScores(rows, np.take_along_axis(longer, order[:, :n], 1), wanted).ndcg


def _turns(histories: Histories, seed: int) -> Ints:
    """Beside each cell: its place, from 0, in a random order of its person's cells."""
    rows = row_of_cells(histories.cells)
    order = np.lexsort((np.random.default_rng(seed).random(len(rows)), rows))
    turn = np.empty(len(rows), dtype=np.int64)
    turn[order] = np.arange(len(rows)) - histories.cells.indptr[rows]
    return turn
