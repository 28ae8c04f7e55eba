"""Collaborative filtering: learn tastes and item features from the ratings alone."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from recsys_core.arrays import Floats, with_values
from recsys_core.dataset import Dataset
from recsys_core.methods import descent
from recsys_core.methods.base import Method, setting
from recsys_core.methods.baselines import SHRINKAGE, Baseline, baseline_setting, item_baseline
from recsys_core.methods.factorisation import Factorisation
from recsys_core.methods.requirements import lacks_ratings
from recsys_core.model.factors import RatingModel
from recsys_core.progress import Progress, Step, quiet

START_SPREAD = 0.1


@dataclass(frozen=True, eq=False, kw_only=True)
class MFModel(RatingModel):
    metric = "euclidean"


@dataclass(frozen=True)
class MF(Method):
    name = "mf"
    label = "Matrix factorisation"
    summary = "Discovers hidden topics from the ratings alone, and predicts ratings from them."
    formula = r"""
Given tastes $\theta$, a regression finds each item's features $x$. Given $x$, the same regression
finds $\theta$. Alternate the two and neither needs to be given. Together they minimise
$$\tfrac12 \sum (\theta^\top x - y)^2
+ \tfrac\lambda2 \left(\sum \lVert x \rVert^2 + \sum \lVert \theta \rVert^2\right)$$
over the rated cells, where $y$ is the rating less its starting point. Related items are those with
the least $\lVert x_i - x_j \rVert$.
"""

    factors: int = setting(
        32,
        "Hidden topics",
        "More can capture finer tastes, and need more ratings.",
        low=1,
        high=256,
        sweep=(2, 4, 8, 16, 32, 64),
    )
    regularization: float = setting(
        15.0,
        "Caution (λ)",
        "Higher values keep factors small, which guards against learning noise.",
        high=10_000,
        sweep=(1, 3, 6, 10, 15, 25, 50),
    )
    iterations: int = descent.iterations_setting(10)
    baseline: str = baseline_setting()
    solver: str = setting(
        "als",
        "Solver",
        "How the best factors are found.",
        choices={"als": "Alternating least squares", **descent.SOLVERS},
    )
    learning_rate: float = descent.learning_rate_setting()

    def unsuited(self, data: Dataset) -> str | None:
        return lacks_ratings(data)

    def memory(self, data: Dataset) -> int:
        copies = {"als": 2, "gradient": 8, "lbfgs": 40}[self.solver]
        return super().memory(data) + 8 * copies * sum(data.histories.cells.shape) * self.factors

    def fit(self, data: Dataset, progress: Progress) -> MFModel:
        rated, biased = data.histories.rated, self.baseline == "biases"
        if biased:  # the biases are learned with the factors, around the overall average
            overall = float(rated.data.mean())
            baseline = Baseline(np.full(rated.shape[1], overall), overall)
        else:
            baseline = item_baseline(rated, self.baseline)
        # Single precision is faster, but loses a light penalty beside a long history.
        dtype = np.float32 if self.solver == "als" and self.regularization >= 1 else np.float64
        signal = with_values(rated, (rated.data - baseline.offsets[rated.indices]).astype(dtype))
        penalty = np.array([SHRINKAGE] * biased + [self.regularization] * self.factors)
        problem = Factorisation(signal, penalty, biased)

        def watch(done: int, both: Floats) -> None:
            if progress is quiet:
                return
            users, items = np.split(both, [rated.shape[0]])
            predict = partial(problem.predict, users, items)
            progress(
                Step(
                    done / self.iterations,
                    "Learning factors",
                    {"Objective": problem.cost(users, items)},
                    lambda rows, columns: baseline.offsets[columns] + predict(rows, columns),
                )
            )

        items = self._solve(problem, watch)
        return MFModel(
            known=np.bincount(rated.indices, minlength=rated.shape[1]) > 0,
            vectors=problem.design(items),
            offsets=baseline.offsets + (items[:, 0] if biased else 0),
            precision=np.diag(penalty),
            fallback=baseline.overall,
            intercept=biased,
        )

    def _solve(self, problem: Factorisation, watch: descent.Watcher) -> Floats:
        """The item side. Users are folded in when they are scored."""
        signal, n_users = problem.signal, problem.signal.shape[0]
        shape = (sum(signal.shape), len(problem.penalty))
        both = np.random.default_rng(0).standard_normal(shape, np.float32).astype(signal.dtype)
        both *= START_SPREAD
        both[:, : int(problem.biased)] = 0
        users, items = both[:n_users], both[n_users:]
        items[np.bincount(signal.indices, minlength=len(items)) == 0] = 0
        watch(0, both)
        if self.solver != "als":
            return descent.minimise(
                problem.slope, both, self.solver, self.iterations, self.learning_rate, watch
            )[n_users:].copy()
        for done in range(1, self.iterations + 1):
            users[:] = problem.best_users(items)
            items[:] = problem.best_items(users)
            watch(done, both)
        return items.copy()
