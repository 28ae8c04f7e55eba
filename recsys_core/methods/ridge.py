"""One regression per person, on the topics of what they rated."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recsys_core.arrays import Floats, Ints, row_of_cells, with_values
from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.kernels.pairs import pair_dots
from recsys_core.methods import descent
from recsys_core.methods.base import Method, setting
from recsys_core.methods.baselines import SHRINKAGE, baseline_setting, item_baseline
from recsys_core.methods.requirements import lacks_ratings, lacks_topics
from recsys_core.model.factors import RatingModel
from recsys_core.progress import Progress, Step, quiet


@dataclass(frozen=True, eq=False, kw_only=True)
class RidgeModel(RatingModel):
    """Nothing but the tastes is learned, so the chosen solver is the one that folds in."""

    precision: Floats
    solver: str
    iterations: int
    learning_rate: float

    def fold_in(self, histories: Histories, watch: descent.Watcher = lambda *_: None) -> Floats:
        if self.solver == "exact":
            tastes = super().fold_in(histories)
            watch(self.iterations, tastes)
            return tastes
        start = np.zeros((len(histories), self.vectors.shape[1]))
        return descent.minimise(
            self.objective(histories),
            start,
            self.solver,
            self.iterations,
            self.learning_rate,
            watch,
        )

    def objective(self, histories: Histories) -> descent.Objective:
        signal = self.evidence(histories).signal
        rows, penalty = row_of_cells(signal), np.diagonal(self.precision)
        sizes = np.einsum("ij,ij->i", self.vectors, self.vectors)[signal.indices]
        curvature = np.bincount(rows, sizes, len(histories)) + max(penalty.max(), 1e-9)

        def slope(tastes: Floats) -> descent.Slope:
            errors = pair_dots(tastes, self.vectors, rows, signal.indices) - signal.data
            cost = (errors @ errors + (penalty * tastes**2).sum()) / 2
            gradient = with_values(signal, errors) @ self.vectors + penalty * tastes
            return descent.Slope(float(cost), gradient, curvature)

        return slope


@dataclass(frozen=True)
class Ridge(Method):
    name = "ridge"
    label = "Topic regression"
    summary = "Learns how much each topic raises or lowers each person's ratings."
    formula = r"""
An item has topics $x = [1, x_1 \dots x_n]$ and a person has weights $\theta$. The predicted rating
is the item's starting point plus $\theta^\top x$. Over the items they rated, $\theta$ minimises
$$\tfrac12 \sum (\theta^\top x - y)^2 + \tfrac\lambda2 \sum_{k=1}^{n} \theta_k^2$$
The intercept $\theta_0$ is the person's own level. It is free, except with shrunk averages, which
shrink it too. All three solvers head for the same $\theta$.
"""

    regularization: float = setting(
        5.0,
        "Caution (λ)",
        "Higher values keep weights small, so a few ratings are not over-read.",
        high=10_000,
        sweep=(0.3, 1, 3, 10, 30, 100),
    )
    baseline: str = baseline_setting()
    solver: str = setting(
        "exact",
        "Solver",
        "How the best weights are found.",
        choices={"exact": "Closed form", **descent.SOLVERS},
    )
    iterations: int = descent.iterations_setting(20)
    learning_rate: float = descent.learning_rate_setting()

    def unsuited(self, data: Dataset) -> str | None:
        return lacks_ratings(data) or lacks_topics(data)

    def memory(self, data: Dataset) -> int:
        copies = 40 if self.solver == "lbfgs" else 5
        rows = copies * len(data.users) + 2 * len(data.items)
        return super().memory(data) + 8 * rows * (len(data.features.topic_columns) + 1)

    def fit(self, data: Dataset, progress: Progress) -> RidgeModel:
        topics = data.features.topics
        baseline = item_baseline(data.histories.rated, self.baseline)
        level = SHRINKAGE if self.baseline == "biases" else 0.0
        model = RidgeModel(
            known=topics.any(axis=1) | (data.histories.popularity > 0),
            vectors=np.column_stack([np.ones(len(topics)), topics]),
            offsets=baseline.offsets,
            precision=np.diag([level] + [self.regularization] * topics.shape[1]),
            fallback=baseline.overall,
            intercept=True,
            topics=data.features.topic_names,
            solver=self.solver,
            iterations=self.iterations,
            learning_rate=self.learning_rate,
        )
        # Solving for everyone draws the curve, and shows now whether the learning rate diverges.
        if progress is not quiet or self.solver == "gradient":
            self._solve_for_everyone(model, data.histories, progress)
        return model

    def _solve_for_everyone(
        self, model: RidgeModel, histories: Histories, progress: Progress
    ) -> None:
        objective = model.objective(histories)

        def watch(done: int, tastes: Floats) -> None:
            def predict(rows: Ints, items: Ints) -> Floats:
                return model.offsets[items] + pair_dots(tastes, model.vectors, rows, items)

            figures = {"Objective": objective(tastes).cost}
            progress(Step(done / self.iterations, "Fitting weights", figures, predict))

        watch(0, np.zeros((len(histories), model.vectors.shape[1])))
        model.fold_in(histories, watch)
