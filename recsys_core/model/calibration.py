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
SHIFT, WIDEN, ODDS = range(3)  # the network's outputs


@dataclass(frozen=True, eq=False)
class Calibration:
    """Corrections learned on held-out ratings. With no network, errors are taken to be normal."""

    edge: float  # between the highest rating that is no like and the lowest that is
    unit: float
    reach: float = NORMAL_REACH
    network: Network | None = None

    def inputs(self, mean: Floats, spread: Floats, others: Floats) -> Floats:
        """`mean` comes first. Explanations take the second column to be a multiple of it."""
        above = mean - self.edge
        columns = [above / self.unit, above / spread, np.log(spread / self.unit), others]
        return np.column_stack(columns).astype(np.float32)

    def ratings(self, mean: Floats, spread: Floats, others: Floats) -> Ratings:
        odds = LOGISTIC * (mean - self.edge) / spread
        if self.network is not None:
            changes = self.network(self.inputs(mean, spread, others))
            mean, odds = mean + self.unit * changes[:, SHIFT], odds + changes[:, ODDS]
            spread = spread * np.exp(changes[:, WIDEN])
        return Ratings(mean, mean - self.reach * spread, mean + self.reach * spread, expit(odds))
