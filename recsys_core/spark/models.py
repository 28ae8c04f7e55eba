"""Factor models that fold a history in as MLlib's ALS does. Using them needs no Spark."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from recsys_core.arrays import Floats, Ints, with_values
from recsys_core.histories import Histories
from recsys_core.methods.baselines import SHRINKAGE
from recsys_core.methods.implicit_als import ImplicitModel
from recsys_core.methods.mf import MFModel
from recsys_core.model.base import Part
from recsys_core.model.factors import Evidence, FactorModel

HELD_AT_ZERO = 1e12  # a precision under which the solve leaves its column alone


@dataclass(frozen=True, eq=False, kw_only=True)
class CountScaled(FactorModel):
    """MLlib multiplies the penalty by each row's count, so P depends on the history's length."""

    penalty: float  # for each cell of a history

    def fold_in(self, histories: Histories) -> Floats:
        counts = self._counts(histories)
        tastes = np.zeros((len(histories), self.vectors.shape[1]), self.vectors.dtype)
        for count in np.unique(counts[counts > 0]):
            rows = np.flatnonzero(counts == count)
            tastes[rows] = FactorModel.fold_in(self._for(count), histories.take(rows))
        return tastes

    def explain(self, history: Histories, item: int) -> tuple[Part, ...]:
        return FactorModel.explain(self._for(self._counts(history)[0]), history, item)

    def _counts(self, histories: Histories) -> Ints:
        return np.asarray(np.diff(self.evidence(histories).signal.indptr))

    def _for(self, count: float) -> Self:
        scaled = count * self.penalty * np.eye(self.vectors.shape[1])
        return replace(self, precision=np.asarray(self.precision) + scaled)


@dataclass(frozen=True, eq=False, kw_only=True)
class SparkImplicitModel(CountScaled, ImplicitModel):
    pass


@dataclass(frozen=True, eq=False, kw_only=True)
class SparkRatingModel(CountScaled, MFModel):
    """MLlib has no biases, so a person's own level is taken out first and MLlib fits the rest."""

    def evidence(self, histories: Histories) -> Evidence:
        extra = super().evidence(histories).signal
        levels = np.repeat(self._levels(histories), np.diff(extra.indptr))
        return Evidence(with_values(extra, extra.data - levels))

    def fold_in(self, histories: Histories) -> Floats:
        tastes = super().fold_in(histories)
        tastes[:, 0] += self._levels(histories)
        return tastes

    def explain(self, history: Histories, item: int) -> tuple[Part, ...]:
        (part,) = super().explain(history, item)
        return (part._replace(baseline=part.baseline + float(self._levels(history)[0])),)

    def _levels(self, histories: Histories) -> Floats:
        extra = super().evidence(histories).signal
        return np.asarray(self.intercept * extra.sum(axis=1) / (np.diff(extra.indptr) + SHRINKAGE))
