"""Choose a method's settings on validation rows cut from the training part."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from recsys_core.dataset import Dataset
from recsys_core.errors import DataError, SettingsError
from recsys_core.evaluation import metrics, splits
from recsys_core.evaluation.comparison import SEED, bounded, fit, labelled
from recsys_core.evaluation.intervals import FEWEST_PEOPLE
from recsys_core.evaluation.splits import Split
from recsys_core.methods.base import Method, Setting
from recsys_core.progress import Progress, Step, part, quiet
from recsys_core.recommender.lists import LENGTH
from recsys_core.words import describe

GOAL = Setting(
    "ndcg",
    "Aim for",
    "What the settings are chosen for.",
    choices={"ndcg": "Better lists (nDCG)", "rmse": "Closer ratings (RMSE)"},
)


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    start: Method
    best: Method
    goal: str
    values: Mapping[str, tuple[Any, ...]]  # what was tried, by setting
    curves: Mapping[str, pd.DataFrame]  # by setting: `validation` and, for RMSE, `training`
    before: float  # the goal on the test rows, which played no part in the choice
    after: float

    def __repr__(self) -> str:
        goal = "RMSE" if self.goal == "rmse" else "nDCG"
        if self.best == self.start:
            return (
                f"No setting tried does better on the validation rows than {describe(self.start)} "
                f"as it stands. On the test rows its {goal} is {self.before:.3f}."
            )
        return (
            f"{describe(self.best)} does best on the validation rows. On the test rows, which had "
            f"no part in that choice, {goal} goes from {self.before:.3f} to {self.after:.3f}."
        )


def tunable(method: Method | type[Method]) -> dict[str, Setting]:
    """The settings that declare values worth trying."""
    return {name: declared for name, declared in method.settings().items() if declared.sweep}


def tune(
    data: Dataset,
    method: Method,
    settings: str | Mapping[str, Iterable[Any]] | None = None,
    *,
    goal: str = "ndcg",
    split: str = "auto",
    n: int = 10,
    seed: int = 0,
    most_rows: int | None = splits.MOST_ROWS,
    progress: Progress = quiet,
) -> Tuning:
    """Sweep one named setting, or these values, or by default each tunable setting in turn,
    keeping the best value of each. The split is the one that `compare` makes (its first fold).
    """
    goal, n, seed = GOAL.check("goal", goal), LENGTH.check("n", n), SEED.check("seed", seed)
    values = values_to_try(method, settings)
    outer = splits.hold_out(bounded(data, most_rows), split, seed)
    inner = splits.hold_out(outer.train, "auto" if outer.kind == "date" else outer.kind, seed)
    inner = replace(inner, liked=outer.liked)
    if min(len(metrics.judged_users(rows)) for rows in (inner, outer)) < FEWEST_PEOPLE:
        raise DataError(
            f"Too little data to choose settings: it takes {FEWEST_PEOPLE} people with a like "
            "among the validation rows, and as many among the test rows."
        )

    rounds = pairwise(np.linspace(0, 1, sum(map(len, values.values())) + 3))
    measured: dict[tuple[Method, Split], dict[str, float]] = {}

    def measure(candidate: Method, rows: Split) -> dict[str, float]:
        share = labelled(part(progress, *next(rounds)), f"Trying {describe(candidate)}")
        if (candidate, rows) not in measured:
            measured[candidate, rows] = _measure(candidate, rows, goal, n, share)
        return measured[candidate, rows]

    best, curves = method, {}
    for name, tried in values.items():
        current = getattr(best, name)
        curve = {value: measure(best.with_settings(**{name: value}), inner) for value in tried}
        curves[name] = pd.DataFrame.from_dict(curve, orient="index").rename_axis(name)
        merit = curves[name]["validation"] * (-1 if goal == "rmse" else 1)
        if merit.max() > merit[current]:
            best = best.with_settings(**{name: tried[int(merit.argmax())]})
    before, after = (measure(candidate, outer)["validation"] for candidate in (method, best))
    progress(Step(1.0, "Done"))
    return Tuning(method, best, goal, values, curves, before, after)


def values_to_try(
    method: Method, settings: str | Mapping[str, Iterable[Any]] | None
) -> dict[str, tuple[Any, ...]]:
    """The values to try for each setting, in order, with the method's own among them."""
    if not isinstance(method, Method):
        raise SettingsError(f"The method must be one such as MF() or EASE(), not {method!r}.")
    usual = {name: declared.sweep for name, declared in tunable(method).items()}
    if isinstance(settings, str):
        settings = {settings: usual.get(settings, ())}
    asked = {name: list(values) for name, values in (settings or usual).items()}
    declared = method.settings()
    if not asked or not all(name in declared and asked[name] for name in asked):
        offer = f"It can sweep: {', '.join(usual)}." if usual else "It has nothing to tune."
        raise SettingsError(f"{method.label} cannot be swept so. {offer}")
    return {
        name: tuple(
            sorted({declared[name].check(name, v) for v in [getattr(method, name), *tried]})
        )
        for name, tried in asked.items()
    }


def _measure(
    method: Method, split: Split, goal: str, n: int, progress: Progress
) -> dict[str, float]:
    model = fit(method, split.train, progress)
    if goal == "ndcg":
        return {"validation": float(metrics.score_lists(split, model, n).ndcg.mean())}
    if not model.predicts_ratings:
        raise SettingsError(
            f"{method.label} predicts no ratings, so it has no RMSE. Aim for lists."
        )
    learned = replace(split, given=split.train.histories, held=split.train.histories)
    return {
        "validation": metrics.rmse(metrics.predict_held(split, model)),
        "training": metrics.rmse(metrics.predict_held(learned, model)),
    }
