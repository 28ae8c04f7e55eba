"""The part of the training data on which Auto learns its blend."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from recsys_core.arrays import Floats, Ints, Mask, row_of_cells
from recsys_core.histories import Histories
from recsys_core.methods.blending import calibrate, fit_odds
from recsys_core.model.calibration import Calibration
from recsys_core.model.facts import SHORTLIST, Ingredients
from recsys_core.model.network import Network

RANDOM_SHARE = 0.1
LATEST_SHARE, LATEST_WEIGHT = 0.04, 0.5
STRANGER_SHARE, MOST_STRANGERS = 0.05, 600
STRANGER_LENGTHS = (1, 3, 8)
MOST_PEOPLE = 8000  # in one quiz
RATINGS_PER_PERSON = 40  # so that no one person's habits are learned
ALL_MISSES, FEWEST_MISSES = 12, 0.1  # down to this rank, and then a falling share of them
FEWEST_PICKS = 200
CELLS_PER_STEP, STEPS = 100, (400, 4000)
# The fixed blend: log-odds per doubling, roughly, of EASE's score, shared audience and popularity.
FIXED_SCALES, FIXED_WEIGHTS, FIXED_LEVEL = (0.05, 0.1, 5.0), (0.5, 1.0, 1.0), -4.0


class Quiz(NamedTuple):
    """Row r of `hidden` is what the person in row r of `given` also has. No row of it is empty."""

    given: Histories
    hidden: Histories

    @classmethod
    def of(cls, given: Histories, hidden: Histories) -> Quiz:
        asked = np.random.default_rng(0).permutation(np.flatnonzero(hidden.lengths))
        asked = np.sort(asked[:MOST_PEOPLE])
        return cls(given.take(asked), hidden.take(asked))

    def picks(self, trial: Ingredients, known: Mask, weight: float) -> tuple[Floats, ...]:
        """Facts, outcomes, offsets and weights of the picks and some misses on each shortlist."""
        shortlists = trial.shortlist(self.given, SHORTLIST, known)
        rows, ranks = np.nonzero(shortlists >= 0)
        items = shortlists[rows, ranks]
        picked = self.hidden.seen[rows, items] > 0 if len(rows) else np.zeros(0, bool)
        chances = np.clip(ALL_MISSES / (ranks + 1), FEWEST_MISSES, 1)
        used = picked | (np.random.default_rng(0).random(len(rows)) < chances)
        rows, hidden = rows[used], self.hidden.lengths[rows[used]]
        # How many cells were hidden, and which misses were kept, is known and need not be learned.
        expected = 1 + RANDOM_SHARE * self.given.lengths[rows]
        offsets = np.log(hidden / expected / chances[used])
        facts = trial.facts(self.given, rows, items[used])
        return facts, picked[used], offsets, weight / np.sqrt(hidden)


class Validation(NamedTuple):
    """The three kinds of question that a model meets in use."""

    gaps: Quiz  # what else do these people have?
    future: Quiz  # what do they pick next?
    strangers: tuple[Quiz, ...]  # what do people have of whom only a few cells are known?

    def picker(self, trial: Ingredients, kept: Histories) -> Network | None:
        """None if too few hidden cells were found to learn from."""
        quizzes = [
            (self.gaps, 1.0),
            (self.future, LATEST_WEIGHT),
            *((q, 1.0) for q in self.strangers),
        ]
        examples = [quiz.picks(trial, kept.popularity > 0, weight) for quiz, weight in quizzes]
        facts, picked, offsets, weights = map(np.concatenate, zip(*examples, strict=True))
        if picked.sum() < FEWEST_PICKS:
            return None
        steps = int(np.clip(kept.cells.nnz / CELLS_PER_STEP, *STEPS))
        return fit_odds(facts, picked, offsets, weights / weights[picked].mean(), steps)

    def calibration(self, trial: Ingredients) -> Calibration:
        given, hidden = self.gaps
        hidden = hidden.keep(_places(hidden, np.random.default_rng(0)) < RATINGS_PER_PERSON)
        return calibrate(trial.scale, trial.facts, given, hidden, shift=True)


def fixed_picker(ingredients: Ingredients) -> Network:
    """A blend that needs no learning."""
    nobody, nothing = Histories.empty(len(ingredients.prior) - 1), np.zeros(1, int)
    width = ingredients.facts(nobody, nothing, nothing).shape[1]
    scales, direct = np.ones(width), np.zeros((width, 1))
    columns = ingredients.main_columns(width)
    scales[columns], direct[columns, 0] = FIXED_SCALES, FIXED_WEIGHTS
    no_layer = np.zeros((width, 0)), np.zeros(0), np.zeros((0, 1))
    return Network(
        scales, np.zeros(width), np.ones(width), *no_layer, direct, np.array([FIXED_LEVEL])
    )


def set_aside(histories: Histories) -> tuple[Histories, Validation]:
    """The cells to train a trial on, and the questions to ask it."""
    random = np.random.default_rng(0)
    active = random.permutation(np.flatnonzero(histories.lengths))
    strangers = active[: min(int(STRANGER_SHARE * len(active)), MOST_STRANGERS)]
    present = np.repeat(~np.isin(np.arange(len(histories)), strangers), histories.lengths)
    latest = _latest(histories) & present
    gaps = (random.random(len(present), np.float32) < RANDOM_SHARE) & present & ~latest
    kept = histories.keep(present & ~gaps & ~latest)

    whole = histories.take(strangers)
    quizzes = []
    for length in STRANGER_LENGTHS:
        shown = _places(whole, random) < length
        quizzes.append(Quiz.of(Histories(whole.keep(shown).cells), whole.keep(~shown)))
    asked = [Quiz.of(kept, histories.keep(cells)) for cells in (gaps, latest)]
    return kept, Validation(asked[0], asked[1], tuple(quizzes))


def _places(histories: Histories, random: np.random.Generator) -> Ints:
    """Per cell, its place in a random order of its row."""
    owners = row_of_cells(histories.cells)
    order = np.argsort(owners + random.random(len(owners)))
    return np.asarray(order - histories.cells.indptr[owners])


def _latest(histories: Histories) -> Mask:
    times = histories.times
    if times is None or np.isnan(times).all():
        return np.zeros(histories.cells.nnz, bool)
    return np.asarray(times > np.nanquantile(times, 1 - LATEST_SHARE))
