"""`compare`: train each method on part of the data, and test it on the rest."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import psutil

from recsys_core import limits
from recsys_core.dataset import Dataset
from recsys_core.errors import Cancelled, DataError, RecsysError, SettingsError
from recsys_core.evaluation import controls, splits
from recsys_core.evaluation.results import Comparison, Setup
from recsys_core.evaluation.splits import Split
from recsys_core.evaluation.trial import Trial
from recsys_core.evaluation.verdict import BASELINE
from recsys_core.methods import DEFAULT, METHODS
from recsys_core.methods.base import Method, Setting
from recsys_core.methods.popular import Popular
from recsys_core.model import Model
from recsys_core.progress import Progress, Step, part, quiet
from recsys_core.recommender import train
from recsys_core.recommender.lists import LENGTH
from recsys_core.words import describe, words

SEED = Setting(0, "Seed", "Another number deals a random split anew.", high=10**6)
ROWS = Setting(1, "Most rows", "Past this, a sample of people is used.", low=1000, high=10**10)
MEMORY_SHARE = 0.6  # of what the program may use; the data and the server need the rest


def compare(
    data: Dataset,
    methods: Iterable[Method] | None = None,
    *,
    split: str = "auto",
    n: int = 10,
    seed: int = 0,
    most_rows: int | None = splits.MOST_ROWS,
    progress: Progress = quiet,
) -> Comparison:
    """Test these methods, or all that suit the data, against bestsellers.

    `split` is "date", "random", "k-fold" or "users"; "auto" is by date where there are dates.
    Each step's `partial` is the comparison so far.
    """
    used, n, seed = bounded(data, most_rows), LENGTH.check("n", n), SEED.check("seed", seed)
    entrants = _named(every_method() if methods is None else methods)
    folds = list(splits.splits(used, split, seed))
    result = Comparison(_setup(data, used, folds, n, seed, most_rows))
    folds = [fold for fold in folds if fold.wanted.cells.nnz and fold.train.histories.cells.nnz]

    most_hits = -1.0
    for place, (name, method) in enumerate(entrants.items() if folds else ()):
        share = part(progress, place / len(entrants), (place + 1) / len(entrants))
        try:
            trials, model = _trials(method, folds, n, labelled(share, f"Testing {name}", result))
        except Cancelled:
            raise
        except RecsysError as refusal:
            result = replace(result, skipped={**result.skipped, name: str(refusal)})
            continue
        result = replace(
            result, methods={**result.methods, name: method}, trials={**result.trials, name: trials}
        )
        if name != BASELINE and (hits := result.hits[name].mean()) > most_hits:
            most_hits = hits
            result = replace(result, ratings_matter=controls.ratings_matter(folds[-1], model))
        del model  # the next method may need its memory
    progress(Step(1.0, "Done", partial=result))
    return result


def bounded(data: Dataset, most_rows: int | None) -> Dataset:
    """A caller's data, checked, and sampled if it has more rows than this."""
    if not isinstance(data, Dataset):
        raise DataError("Testing takes a Dataset: call load() on the file or table first.")
    return data if most_rows is None else splits.at_most(data, ROWS.check("most_rows", most_rows))


def every_method() -> list[Method]:
    """Each method with its default settings. The product's default is slowest, so it is last."""
    return sorted((kind() for kind in METHODS.values()), key=lambda method: method == DEFAULT)


def memory_allowed() -> int:
    """The most bytes that one method may need."""
    return int(MEMORY_SHARE * (limits.memory() or psutil.virtual_memory().total))


def fit(method: Method, data: Dataset, progress: Progress) -> Model:
    """Train, or raise a `SettingsError` that says why not."""
    if why := method.unsuited(data):
        raise SettingsError(why)
    if method != Popular() and (needed := method.memory(data)) > memory_allowed():
        raise SettingsError(
            f"It needs about {limits.size_in_words(needed)} of memory, and "
            f"{limits.size_in_words(memory_allowed())} can be spared."
        )
    return train(data, method, progress=progress).model


def labelled(progress: Progress, stage: str, partial: object = None) -> Progress:
    """Report a fit's progress as one stage of a larger job, without the fit's own curve."""
    if progress is quiet:
        return quiet
    return lambda step: progress(Step(step.fraction, stage, partial=partial))


def _named(methods: Iterable[Method]) -> dict[str, Method]:
    listed = list(methods) if isinstance(methods, Iterable) else [methods]
    for method in listed:
        if not isinstance(method, Method):
            raise SettingsError(f"Each method must be one such as MF() or EASE(), not {method!r}.")
    if not set(listed) - {Popular()}:
        raise SettingsError("Name at least one method to compare with bestsellers.")
    return {describe(method): method for method in [Popular(), *listed]}


def _trials(
    method: Method, folds: list[Split], n: int, progress: Progress
) -> tuple[list[Trial], Model]:
    """One trial per fold, and the last fold's model."""
    trials = []
    for done, fold in enumerate(folds):
        start = time.perf_counter()
        model = fit(method, fold.train, part(progress, done / len(folds), (done + 1) / len(folds)))
        trials.append(Trial.of(fold, model, n, time.perf_counter() - start))
    return trials, model


def _setup(
    data: Dataset, used: Dataset, folds: list[Split], n: int, seed: int, most_rows: int | None
) -> Setup:
    word, (low, high) = words(data), data.scale
    summary = (
        f"{data.n_ratings:,} {word.ratings} by {len(data.users):,} {word.users}, "
        f"in a catalogue of {len(data.items):,} {word.items}."
    )
    if not data.implicit:
        summary += f" Ratings run from {low:g} to {high:g}."
    description = folds[0].description
    if not data.implicit:
        description += f" A like is a rating of {folds[0].liked:g} or more."
    if used is not data:
        description = (
            f"To bound the time, this used a random {len(used.users):,} of the "
            f"{len(data.users):,} {word.users}. {description}"
        )
    users, items = np.concatenate([fold.cold_rows() for fold in folds], axis=1)
    cold = (float(rows.sum() / max(len(rows), 1)) for rows in (users, items, users | items))
    return Setup(word, folds[0].kind, n, seed, most_rows, summary, description, *cold)
