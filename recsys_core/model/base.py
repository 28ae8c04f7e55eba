"""What every fitted model answers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from recsys_core.arrays import Floats, Ints, Mask
from recsys_core.histories import Histories
from recsys_core.kernels.top import best_in_blocks

BLOCK_CELLS = 4_000_000  # scores held at once


class Ratings(NamedTuple):
    """Predicted ratings and, where the model knows its own doubt, the rest."""

    predicted: Floats
    low: Floats | None = None  # the 80% interval
    high: Floats | None = None
    like: Floats | None = None  # the chance of a rating of `Dataset.liked` or more


class Part(NamedTuple):
    """One additive explanation: `baseline + terms.sum()` is the part's value."""

    name: str  # "score", or "pick" and "rating" for a model with two parts
    baseline: float
    terms: Floats  # one per cell of the history, or one per topic
    topics: tuple[str, ...] = ()  # the terms' names, if they are topics


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(ABC):
    """Fields hold only arrays, sparse arrays, numbers, text, None, tuples and dataclasses of
    these, so that any model can be stored without pickle.
    """

    metric: ClassVar[str] = "cosine"  # how its item vectors are best compared

    known: Mask  # the items it has evidence for; no other is listed
    notes: tuple[str, ...] = ()  # what the fit chose or fell back to, in plain words

    @abstractmethod
    def score(self, histories: Histories) -> Floats:
        """A new rows × items block of ranking scores. Callers keep the block small."""

    @abstractmethod
    def explain(self, history: Histories, item: int) -> tuple[Part, ...]:
        """Why the one person in `history` gets this score for this item."""

    def first_parts(self, history: Histories, items: Ints) -> list[Part]:
        """What a reason is drawn from, for each item of one person's list."""
        return [self.explain(history, item)[0] for item in items]

    @property
    def predicts_ratings(self) -> bool:
        return False

    def rate(self, histories: Histories, rows: Ints, items: Ints) -> Ratings:
        """Ratings for (row, item) pairs, if `predicts_ratings`. Item −1 is an unknown item."""
        return Ratings(self.score_pairs(histories, rows, items))

    def score_pairs(self, histories: Histories, rows: Ints, items: Ints) -> Floats:
        """Ranking scores for (row, item) pairs. Item −1 is an unknown item."""
        scores = np.zeros(len(rows))
        order = np.argsort(rows, kind="stable")
        for block in row_blocks(len(histories), histories.n_items):
            first, last = np.searchsorted(rows, [block[0], block[-1] + 1], sorter=order)
            pairs = order[first:last]
            scores[pairs] = self.score(histories.take(block))[rows[pairs] - block[0], items[pairs]]
        return np.where(items < 0, 0.0, scores)

    def top(self, histories: Histories, n: int, allowed: Mask) -> tuple[Ints, Floats]:
        """Each row's best n allowed items that it lacks, and their scores. Item −1 pads a list."""
        return best_in_blocks(
            lambda start, stop: self.score(histories.take(np.arange(start, stop))),
            histories.cells,
            allowed,
            n,
        )

    def item_vectors(self) -> Floats | None:
        """Items × factors or topics, for maps and for the Pearson, cosine and Euclidean metrics."""
        return None

    def similarity(self, items: Ints) -> Floats | None:
        """A len(items) × all-items block by the model's own evidence, if it has a better measure
        than its item vectors. Higher is more alike, and −inf means no evidence.
        """
        return None

    def tastes(self, histories: Histories) -> Floats | None:
        """Rows × `taste_names`."""
        return None

    @property
    def taste_names(self) -> tuple[str, ...]:
        vectors = self.item_vectors()
        return tuple(f"Factor {k + 1}" for k in range(0 if vectors is None else vectors.shape[1]))


def row_blocks(n_rows: int, width: int) -> Iterator[Ints]:
    """Runs of row numbers, each small enough for a dense block of this width."""
    size = max(1, BLOCK_CELLS // max(width, 1))
    return (np.arange(start, min(start + size, n_rows)) for start in range(0, n_rows, size))
