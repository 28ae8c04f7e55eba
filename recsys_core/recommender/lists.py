"""Top-N lists by position: the model's ranking, the rules, and the bestseller fallback."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from recsys_core.arrays import Floats, Ints, Mask
from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.kernels.caps import within_caps
from recsys_core.methods.base import Setting
from recsys_core.methods.popular import Popular
from recsys_core.model import Model
from recsys_core.recommender.rules import Rules

LENGTH = Setting(10, "List length", "How many items each list holds.", low=1, high=1000)
SHORTLIST = 200  # how far down the model's ranking the dial and the caps first look
NICHE_STRENGTH = 2.0  # at full dial, half the audience makes up for four times the rank


class Lists(NamedTuple):
    items: Ints  # rows × n; −1 pads a list that came up short
    scores: Floats
    fallback: Mask  # per row: the list is not personal


@dataclass(frozen=True, eq=False)
class Ranker:
    data: Dataset
    model: Model
    rules: Rules

    @cached_property
    def permitted(self) -> Mask:
        return self.rules.allowed(self.data.items)

    def lists(self, histories: Histories, n: int) -> Lists:
        n = LENGTH.check("n", n)
        items, scores = self._ranked(self.model, histories, n, SHORTLIST)
        # A model that scores everything 0 knows nothing of this person; its order would be noise.
        blank = ~np.where(items >= 0, scores, 0).any(axis=1) & (items[:, 0] >= 0)
        if blank.any():
            strangers = histories.take(np.flatnonzero(blank))
            items[blank], scores[blank] = self._ranked(self._bestsellers, strangers, n, SHORTLIST)
        return Lists(items, scores, blank | (histories.lengths == 0))

    def notes(self, histories: Histories, lists: Lists) -> pd.Series:
        """Per row, why its list is short; empty if it is full."""
        notes = pd.Series("", index=range(len(histories)), dtype=str)
        found, n = (lists.items >= 0).sum(axis=1), lists.items.shape[1]
        short = np.flatnonzero(found < n)
        if len(short):
            usable = self.permitted & self.model.known
            barred, unknown = (~self.permitted).sum(), (self.permitted & ~usable).sum()
            owned = (histories.take(short).seen @ usable).astype(int)
            capped = usable.sum() - owned - found[short]
            said = [
                f"Only {count} of {n}: of {len(usable):,} items, {_causes(barred, unknown, *own)}."
                for count, *own in zip(found[short], owned, capped, strict=True)
            ]
            notes.iloc[short] = pd.Index(said)
        return notes

    def _ranked(
        self, model: Model, histories: Histories, n: int, depth: int
    ) -> tuple[Ints, Floats]:
        allowed = self.permitted & model.known
        if not self.rules.cap and not self.rules.niche:
            return model.top(histories, n, allowed)

        depth = max(min(depth, int(allowed.sum())), n)
        items, scores = model.top(histories, depth, allowed)
        exhausted = (items[:, -1] < 0) | (depth >= allowed.sum())
        order = self._dialled(items)
        items, scores = np.take_along_axis(items, order, 1), np.take_along_axis(scores, order, 1)
        places = within_caps(items, self._groups, np.array([*self.rules.cap.values()], int), n)
        items = np.where(places < 0, -1, np.take_along_axis(items, places, 1))
        scores = np.take_along_axis(scores, places, 1)

        for row in np.flatnonzero((items[:, -1] < 0) & ~exhausted):
            one = histories.take(np.array([row]))
            items[row], scores[row] = (found[0] for found in self._ranked(model, one, n, 5 * depth))
        return items, scores

    def _dialled(self, items: Ints) -> Ints:
        """Each row's order after the dial. It trades rank, not score, so it suits every method."""
        audience = np.log1p(self.data.histories.popularity[items])
        cost = np.log(np.arange(items.shape[1]) + 2) + NICHE_STRENGTH * self.rules.niche * audience
        return np.argsort(np.where(items < 0, np.inf, cost), axis=1, kind="stable")

    @cached_property
    def _groups(self) -> Ints:
        return self.rules.groups(self.data.items)

    @cached_property
    def _bestsellers(self) -> Model:
        return Popular().fit(self.data)


def _causes(*counts: int) -> str:
    causes = (
        "the rules leave out {:,}",
        "this model knows nothing about {:,}",
        "this person already has {:,}",
        "the cap holds back {:,}",
    )
    said = [cause.format(count) for cause, count in zip(causes, counts, strict=True) if count > 0]
    return ", ".join(said) or "all are listed"
