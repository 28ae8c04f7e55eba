"""Turn a predicted rating and its rough spread into an honest interval and chance of a like."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from recsys_core.arrays import Floats
from recsys_core.model.base import Ratings
from recsys_core.model.network import Network

LOGISTIC = 1.7  # expit(1.7 z) is close to the normal distribution function
NORMAL_REACH = 1.2816  # standard deviations that hold 80% of a normal distribution
ESTIMATES = 3  # the first columns of a line of facts
ABOVE, SURENESS, SPREAD = range(ESTIMATES)
SHIFT, WIDEN, ODDS = range(3)  # the corrections


@dataclass(frozen=True)
class RatingScale:
    edge: float  # between the highest rating that is no like and the lowest that is
    unit: float  # the ratings' standard deviation

    def estimates(self, mean: Floats, spread: Floats) -> Floats:
        """How far above the edge a rating should lie, in units and in spreads; and the spread."""
        above = mean - self.edge
        return np.column_stack([above / self.unit, above / spread, spread / self.unit])

    def shares(self, terms: Floats, facts: Floats) -> Floats:
        """What each term of the mean adds to each of the estimates in these facts."""
        return np.outer(terms / self.unit, [1, 1 / facts[SPREAD], 0])


@dataclass(frozen=True, eq=False)
class Calibration:
    """Corrections learned on held-out ratings. With none, errors are taken to be normal."""

    scale: RatingScale
    reach: float = NORMAL_REACH
    corrections: Network | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        rough = "There are too few ratings to check the ranges and chances, so they are rough."
        return (rough,) if self.corrections is None else ()

    def ratings(self, facts: Floats) -> Ratings:
        above, spread, odds = facts[:, ABOVE], facts[:, SPREAD], LOGISTIC * facts[:, SURENESS]
        if self.corrections is not None:
            changes = self.corrections(facts)
            above, odds = above + changes[:, SHIFT], odds + changes[:, ODDS]
            spread = spread * np.exp(changes[:, WIDEN])
        mean, reach = self.scale.edge + self.scale.unit * above, self.scale.unit * self.reach
        return Ratings(mean, mean - reach * spread, mean + reach * spread, expit(odds))

    def slopes(self, start: Floats, end: Floats) -> Floats:
        """Per fact, such that (end − start) @ slopes is exactly the predicted rating's change."""
        slopes = np.zeros(len(start))
        if self.corrections is not None:
            slopes += self.corrections.slopes(start, end)[:, SHIFT]
        slopes[ABOVE] += 1
        return self.scale.unit * slopes
