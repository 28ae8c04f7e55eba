"""Models that give each item a vector, and fold a history in as a taste over the same columns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from recsys_core.arrays import Floats, Ints, Mask, Sparse, with_values
from recsys_core.histories import Histories
from recsys_core.kernels.pairs import pair_dots
from recsys_core.kernels.solve import solve_rows
from recsys_core.kernels.top import best_in_blocks
from recsys_core.model.base import Model, Part


class Evidence(NamedTuple):
    """What a history says: s in the cells, and the weights d beside them (None is all ones)."""

    signal: Sparse
    weights: Floats | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class FactorModel(Model):
    """taste = solve(P + Vₕᵀ diag(d) Vₕ, Vₕᵀ s) and score = b + V·taste.

    Subclasses say what s and d are. With no `precision`, taste is simply Vₕᵀ s.
    """

    vectors: Floats
    offsets: Floats
    precision: Floats | None = None
    fallback: float = 0.0  # the offset of an unknown item
    intercept: bool = False  # whether column 0 of `vectors` is all ones, for the user's own level
    topics: tuple[str, ...] = ()  # names of the other columns, unless they were learned

    def evidence(self, histories: Histories) -> Evidence:
        return Evidence(histories.rated)

    def fold_in(self, histories: Histories) -> Floats:
        signal, weights = self.evidence(histories)
        if self.precision is None:
            return np.asarray(signal.astype(self.vectors.dtype) @ self.vectors)
        return solve_rows(signal, self.vectors, self.precision, weights=weights)

    def score(self, histories: Histories) -> Floats:
        return self.score_tastes(self.fold_in(histories))

    def score_tastes(self, tastes: Floats) -> Floats:
        """Rows × items, for tastes that were folded in or stated."""
        scores = tastes.astype(self.vectors.dtype, copy=False) @ self.vectors.T
        if self._has_offsets:
            scores += self.offsets.astype(scores.dtype, copy=False)
        return scores

    def score_pairs(self, histories: Histories, rows: Ints, items: Ints) -> Floats:
        tastes = self.fold_in(histories)
        scores = self.offsets[items] + pair_dots(tastes, self.vectors, rows, items)
        level = tastes[rows, 0] if self.intercept else 0.0
        return np.where(items < 0, self.fallback + level, scores)

    def top(self, histories: Histories, n: int, allowed: Mask) -> tuple[Ints, Floats]:
        tastes = self.fold_in(histories)
        return best_in_blocks(
            lambda start, stop: self.score_tastes(tastes[start:stop]), histories.cells, allowed, n
        )

    def explain(self, history: Histories, item: int) -> tuple[Part, ...]:
        baseline, vector = float(self.offsets[item]), self.vectors[item]
        if self.topics:
            terms = self.fold_in(history)[0] * vector
            return (Part("score", baseline, terms, self.taste_names),)
        signal, weights = self.evidence(history)
        if self.precision is not None:
            silent = with_values(signal, np.zeros(signal.nnz))
            vector = solve_rows(
                silent, self.vectors, self.precision, weights=weights, pull=vector[None]
            )[0]
        terms = signal.data * (self.vectors[signal.indices] @ vector)
        return (Part("score", baseline, per_cell(history, signal.indices, terms)),)

    def item_vectors(self) -> Floats:
        return self.vectors[:, int(self.intercept) :]

    def tastes(self, histories: Histories) -> Floats:
        return self.fold_in(histories)

    @property
    def taste_names(self) -> tuple[str, ...]:
        return ("Own level",) * self.intercept + (self.topics or super().taste_names)

    @cached_property
    def _has_offsets(self) -> bool:
        return bool(self.offsets.any())


@dataclass(frozen=True, eq=False, kw_only=True)
class RatingModel(FactorModel):
    """A regression on what each rating adds to its item's offset, so scores are ratings."""

    @property
    def predicts_ratings(self) -> bool:
        return True

    def evidence(self, histories: Histories) -> Evidence:
        rated = histories.rated
        return Evidence(with_values(rated, rated.data - self.offsets[rated.indices]))


def per_cell(history: Histories, items: Ints, terms: Floats) -> Floats:
    """Terms for some of one person's items, spread over all their cells."""
    spread = np.zeros(history.cells.nnz)
    spread[np.searchsorted(history.cells.indices, items)] = terms
    return spread
