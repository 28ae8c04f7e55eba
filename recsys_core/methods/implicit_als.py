"""Matrix factorisation of who has what, with every blank cell as a weak no."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recsys_core.arrays import Floats, Sparse, with_values
from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.kernels.conjugate import refine_rows
from recsys_core.kernels.lanes import padded
from recsys_core.kernels.pairs import pair_dots
from recsys_core.kernels.products import cross, tall_times
from recsys_core.methods.base import Method, setting
from recsys_core.model.factors import Evidence, FactorModel
from recsys_core.progress import Progress, Step, quiet

START_SPREAD = 0.1


@dataclass(frozen=True, eq=False, kw_only=True)
class ImplicitModel(FactorModel):
    confidence: float
    counts: bool  # whether values are counts of events, so that more means surer

    def evidence(self, histories: Histories) -> Evidence:
        extra = extra_confidence(histories, self.confidence, self.counts)
        return Evidence(with_values(extra, 1 + extra.data), extra.data)


def extra_confidence(histories: Histories, confidence: float, counts: bool) -> Sparse:
    """How much more each stored cell weighs than a blank one."""
    amounts = (
        np.log2(1 + np.nan_to_num(histories.cells.data, nan=1)) if counts else histories.seen.data
    )
    return with_values(histories.cells, (confidence * amounts).astype(np.float32, copy=False))


@dataclass(frozen=True)
class ImplicitALS(Method):
    name = "implicit-als"
    label = "Implicit ALS"
    summary = "Discovers hidden topics from who has what, ignoring what they thought of it."
    formula = r"""
Every cell is a yes (1) or a no (0), but a yes is held with more confidence: $c = 1 + \alpha$, or
$1 + \alpha \log_2(1 + \text{count})$ for counts of events, against $c = 1$ for a blank. Alternating
least squares minimises, over all cells,
$$\tfrac12 \sum c\,(\theta^\top x - y)^2
+ \tfrac\lambda2 \left(\sum \lVert x \rVert^2 + \sum \lVert \theta \rVert^2\right)$$
The score $\theta^\top x$ puts items in order; it is not a rating.
"""

    factors: int = setting(
        64,
        "Hidden topics",
        "More can capture finer tastes, and need more data.",
        low=1,
        high=256,
        sweep=(8, 16, 32, 64, 128, 256),
    )
    iterations: int = setting(10, "Iterations", "How many rounds to learn for.", low=1, high=200)
    regularization: float = setting(
        20.0,
        "Caution (λ)",
        "Higher values keep factors small, which guards against learning noise.",
        low=0.01,
        high=10_000,
        sweep=(1, 3, 10, 20, 50, 100),
    )
    confidence: float = setting(
        3.0,
        "Confidence (α)",
        "How much more an item that someone has counts than one they lack.",
        high=1000,
        sweep=(0.5, 1, 3, 10, 30),
    )

    def memory(self, data: Dataset) -> int:
        return super().memory(data) + 16 * sum(data.histories.cells.shape) * self.factors

    def fit(self, data: Dataset, progress: Progress = quiet) -> ImplicitModel:
        by_user = extra_confidence(data.histories, self.confidence, data.implicit)
        by_item = by_user.T.tocsr()
        users = np.zeros((by_user.shape[0], self.factors), np.float32)
        items = np.random.default_rng(0).standard_normal(
            (len(data.items), self.factors), np.float32
        )
        items *= START_SPREAD * (data.histories.popularity > 0)[:, None]
        users, items = (padded(side)[:, : self.factors] for side in (users, items))  # aligned
        for done in range(1, self.iterations + 1):
            self._improve(by_user, users, items)
            self._improve(by_item, items, users)
            if progress is not quiet:
                figures = {"Objective": self._cost(data.histories, by_user.data, users, items)}
                progress(Step(done / self.iterations, "Learning factors", figures))

        strengths, axes = np.linalg.eigh(cross(items, items))
        return ImplicitModel(
            known=data.histories.popularity > 0,
            vectors=tall_times(items, axes[:, ::-1]),
            offsets=np.zeros(len(items), np.float32),
            precision=np.diag(np.maximum(strengths[::-1], 0) + self.regularization),
            confidence=self.confidence,
            counts=data.implicit,
        )

    def _improve(self, extra: Sparse, own: Floats, other: Floats) -> None:
        """Improve one side. Turning both to the other's principal axes changes no score, and makes
        the blank cells' part of each row's system diagonal.
        """
        strengths, axes = np.linalg.eigh(cross(other, other))
        for side in (own, other):
            tall_times(side, axes, out=side)
        refine_rows(extra, other, np.maximum(strengths, 0) + self.regularization, own)

    def _cost(self, histories: Histories, extra: Floats, users: Floats, items: Floats) -> float:
        scores = pair_dots(users, items, *histories.triples()[:2])
        stored = np.sum((1 + extra) * (scores - 1) ** 2 - scores**2, dtype=np.float64)
        left, right = cross(users, users), cross(items, items)
        penalty = self.regularization * np.trace(left + right)
        return float(stored + np.sum(left * right) + penalty) / 2
