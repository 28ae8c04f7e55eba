"""Watch a method learn on four fifths of the ratings, and check it on the rest."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.dataset import Dataset
from recsys_core.evaluation import metrics
from recsys_core.evaluation.splits import Split, hold_out
from recsys_core.methods.base import Method
from recsys_core.methods.baselines import item_baseline
from recsys_core.methods.popular import Popular
from recsys_core.model import Model
from recsys_core.progress import Progress, Step, part, quiet
from recsys_core.recommender import train

ROUND, SECONDS = "Round", "Seconds"
TRAINING, VALIDATION = "Training error", "Validation error"
WATCHED = 20_000  # ratings behind each point of an error curve
FEWEST_TO_HOLD_OUT = 50  # in a smaller table, every rating is needed for learning
LONGEST_LIST = 20
JUDGED_USERS = 2000


class Errors(NamedTuple):
    """Root mean squared errors of the finished model."""

    training: float
    validation: float
    averages: float  # on the validation rows, of each item's shrunk average


@dataclass(frozen=True, eq=False)
class Run:
    method: Method
    curve: pd.DataFrame  # one row per round; empty for a method that is solved in one go
    errors: Errors | None = None
    # By list length, the share of people with a hit: columns "model" and "bestsellers".
    hit_rates: pd.DataFrame | None = None


def learn(data: Dataset, method: Method, progress: Progress = quiet) -> Run:
    """Each step's `figures` gains the round, the seconds of work, and both errors."""
    split = hold_out(data, "random") if data.n_ratings >= FEWEST_TO_HOLD_OUT else None
    watcher = _Watcher(split.train if split else data, split, part(progress, 0, 0.9))
    model = train(watcher.data, method, progress=watcher).model
    run = Run(method, pd.DataFrame(watcher.points))
    if split is None:
        return run
    progress(Step(0.9, "Checking on hidden ratings"))
    errors = _errors(split, model) if model.predicts_ratings else None
    return replace(run, errors=errors, hit_rates=_hit_rates(split, model))


class _Watcher:
    def __init__(self, data: Dataset, split: Split | None, progress: Progress) -> None:
        self.data, self.progress = data, progress
        self.points: list[dict[str, float]] = []
        self.cells = {TRAINING: _some(data.histories.rated)}
        if split and split.held.rated.nnz:
            self.cells[VALIDATION] = _some(split.held.rated)
        self.worked, self.resumed = 0.0, time.perf_counter()

    def __call__(self, step: Step) -> None:
        self.worked += time.perf_counter() - self.resumed
        if step.figures or step.predict:
            point = {ROUND: len(self.points), SECONDS: self.worked, **step.figures}
            for name, (rows, items, actual) in self.cells.items():
                if step.predict:
                    point[name] = _rmse(
                        np.clip(step.predict(rows, items), *self.data.scale), actual
                    )
            self.points.append(point)
            step = replace(step, figures=point)
        self.progress(step)
        self.resumed = time.perf_counter()


def _some(rated: Sparse) -> tuple[Ints, Ints, Floats]:
    cells = np.sort(np.random.default_rng(0).choice(rated.nnz, min(rated.nnz, WATCHED), False))
    rows = np.searchsorted(rated.indptr, cells, side="right") - 1
    return rows, rated.indices[cells], rated.data[cells]


def _rmse(predicted: Floats, actual: Floats) -> float:
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))


def _errors(split: Split, model: Model) -> Errors | None:
    if not split.held.rated.nnz:
        return None
    held = metrics.predict_held(split, model)
    learned = metrics.predict_held(replace(split, held=split.given), model, WATCHED)
    averages = item_baseline(split.given.rated, "biases").offsets[held.items]
    return Errors(metrics.rmse(learned), metrics.rmse(held), _rmse(averages, held.actual))


def _hit_rates(split: Split, model: Model) -> pd.DataFrame | None:
    users = metrics.judged_users(split, JUDGED_USERS)
    if not len(users):
        return None
    rates = {
        name: metrics.score_lists(split, one, LONGEST_LIST, users=users).found.cumsum(axis=1) > 0
        for name, one in {"model": model, "bestsellers": Popular().fit(split.train)}.items()
    }
    lengths = pd.RangeIndex(1, LONGEST_LIST + 1)
    return pd.DataFrame({name: hit.mean(axis=0) for name, hit in rates.items()}, lengths)
