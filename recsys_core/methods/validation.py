"""The part of the training data on which Auto learns its blend."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from recsys_core.arrays import row_of_cells
from recsys_core.histories import Histories

RANDOM_SHARE = 0.1
LATEST_SHARE = 0.04
STRANGER_SHARE, MOST_STRANGERS = 0.05, 600
STRANGER_LENGTHS = (0, 1, 3, 8)
MOST_PEOPLE = 8000


class Quiz(NamedTuple):
    """Row r of `hidden` is what the person in row r of `given` also has."""

    given: Histories
    hidden: Histories


def set_aside(histories: Histories) -> tuple[Histories, list[Quiz]]:
    """The cells to train on, and three kinds of question in two lists: known people's random and
    latest cells, and then strangers of whom only a few cells are given.
    """
    random, rows = np.random.default_rng(0), row_of_cells(histories.cells)
    draws = random.random(len(rows), np.float32)
    hidden = draws < RANDOM_SHARE
    if histories.times is not None and not np.isnan(histories.times).all():
        hidden |= histories.times > np.nanquantile(histories.times, 1 - LATEST_SHARE)
    active = random.permutation(np.flatnonzero(histories.lengths))
    strangers, others = np.split(active, [min(int(STRANGER_SHARE * len(active)), MOST_STRANGERS)])
    away = np.zeros(len(histories), bool)
    away[strangers] = True
    kept, held = histories.keep(~hidden & ~away[rows]), histories.keep(hidden)
    asked = np.sort(others[held.lengths[others] > 0][:MOST_PEOPLE])
    quizzes = [Quiz(kept.take(asked), held.take(asked))]

    whole = histories.take(strangers)
    owners = row_of_cells(whole.cells)
    for length in STRANGER_LENGTHS:
        order = np.lexsort((random.random(len(owners)), owners))
        shown = order - whole.cells.indptr[owners] < length
        quizzes.append(Quiz(Histories(whole.keep(shown).cells), whole.keep(~shown)))
    return kept, quizzes
