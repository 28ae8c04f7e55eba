"""Auto's model: will they pick it, and will they like it?"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from recsys_core.arrays import Floats, Ints, Mask
from recsys_core.histories import Histories
from recsys_core.model.base import Model, Part, Ratings
from recsys_core.model.calibration import Calibration
from recsys_core.model.facts import SHORTLIST, Ingredients
from recsys_core.model.network import Network

SHOWN_FACTORS = 12
SHARES_AT_ONCE = 50_000  # items × cells, which bounds the memory that reasons take
STRANGER_SHARE = 0.1  # puts a stranger's chances on the scale of a known person's next few picks


@dataclass(frozen=True, eq=False, kw_only=True)
class BlendModel(Model):
    """score = chance of a pick × chance of a like. Without ratings, every pick is a like."""

    ingredients: Ingredients
    picker: Network  # facts → the log-odds of a pick
    calibration: Calibration | None  # facts → ratings

    @property
    def predicts_ratings(self) -> bool:
        return self.calibration is not None

    def score(self, histories: Histories) -> Floats:
        shape = (len(histories), histories.n_items)
        rows, items = np.indices(shape, np.int32).reshape(2, -1)
        return self.score_pairs(histories, rows, items).reshape(shape)

    def score_pairs(self, histories: Histories, rows: Ints, items: Ints) -> Floats:
        pick, like = self.ingredients.facts(histories, rows, items, self._pick_and_like).T
        pick = np.where(histories.lengths[rows] > 0, pick, self._stranger_odds(items))
        return np.asarray(expit(pick) * like)

    def rate(self, histories: Histories, rows: Ints, items: Ints) -> Ratings:
        if self.calibration is None:
            return super().rate(histories, rows, items)
        ratings = self.calibration.ratings
        lines = self.ingredients.facts(histories, rows, items, lambda f: np.array(ratings(f)).T)
        return Ratings(*lines.T)

    def top(self, histories: Histories, n: int, allowed: Mask) -> tuple[Ints, Floats]:
        items = self.ingredients.shortlist(histories, max(SHORTLIST, 2 * n), allowed)
        rows, ranks = np.nonzero(items >= 0)
        scores = np.full(items.shape, -np.inf)
        scores[rows, ranks] = self.score_pairs(histories, rows, items[rows, ranks])
        order = np.argsort(-scores, axis=1, kind="stable")[:, :n]
        return np.take_along_axis(items, order, 1), np.take_along_axis(scores, order, 1)

    def explain(self, history: Histories, item: int) -> tuple[Part, ...]:
        (facts,), (shares,) = self.ingredients.shares(history, np.array([item]))
        pick, bare = self._pick(item, facts, shares), facts - shares.sum(axis=0)
        if self.calibration is None:
            return (pick,)
        baseline = self.calibration.ratings(bare[None]).predicted[0]
        return pick, Part("rating", float(baseline), shares @ self.calibration.slopes(bare, facts))

    def first_parts(self, history: Histories, items: Ints) -> list[Part]:
        size = SHARES_AT_ONCE // (history.cells.nnz + 1) + 1
        return [
            part
            for some in np.split(items, range(size, len(items), size))
            for part in map(self._pick, some, *self.ingredients.shares(history, some))
        ]

    def similarity(self, items: Ints) -> Floats:
        return self.ingredients.signals.kinship.similarity(items)

    def item_vectors(self) -> Floats:
        return self.ingredients.signals.factors.vectors[:, :SHOWN_FACTORS]

    def tastes(self, histories: Histories) -> Floats:
        return self.ingredients.signals.factors.fold_in(histories)[:, :SHOWN_FACTORS]

    def _pick(self, item: int, facts: Floats, shares: Floats) -> Part:
        bare = facts - shares.sum(axis=0)  # the facts with every cell's share taken away
        baseline = self.picker(bare[None])[0, 0] if len(shares) else self._stranger_odds(item)
        return Part("pick", float(baseline), shares @ self.picker.slopes(bare, facts)[:, 0])

    def _pick_and_like(self, facts: Floats) -> Floats:
        like = np.ones(len(facts))
        if self.calibration is not None:
            like[:] = self.calibration.ratings(facts).like
        return np.column_stack([self.picker(facts)[:, 0], like])

    def _stranger_odds(self, items: Ints | int) -> Floats:
        """With no history there is nothing to blend, and counting is more exact than learning."""
        return np.asarray(logit(STRANGER_SHARE * self.ingredients.prior[items]))
