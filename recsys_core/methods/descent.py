"""The two step-by-step solvers that Ridge and MF share: gradient descent and L-BFGS."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from recsys_core.arrays import Floats
from recsys_core.errors import SettingsError
from recsys_core.methods.base import setting

STEPS_PER_ITERATION = 15  # a step achieves far less than an exact solve
SOLVERS = {"gradient": "Gradient descent", "lbfgs": "L-BFGS"}


class Slope(NamedTuple):
    cost: float
    gradient: Floats
    # Per row, a bound on how fast its gradient changes. Dividing by it lets one learning rate
    # suit a reader with three ratings and a reader with three thousand.
    curvature: Floats


Objective = Callable[[Floats], Slope]
Watcher = Callable[[int, Floats], None]  # iterations done, and the point reached


def iterations_setting(default: int) -> int:
    return setting(
        default,
        "Iterations",
        f"Rounds of learning. Gradient descent and L-BFGS take {STEPS_PER_ITERATION} steps each.",
        low=1,
        high=500,
    )


def learning_rate_setting() -> float:
    return setting(
        1.0,
        "Learning rate",
        "The size of gradient descent's steps. 1 is safe; well above 2 it overshoots.",
        low=0.0001,
        high=1000,
    )


def minimise(
    objective: Objective,
    start: Floats,
    solver: str,
    iterations: int,
    learning_rate: float,
    watch: Watcher = lambda done, point: None,
) -> Floats:
    if solver == "gradient":
        return _gradient_descent(objective, start, iterations, learning_rate, watch)
    return _lbfgs(objective, start, iterations, watch)


def _gradient_descent(
    objective: Objective, point: Floats, iterations: int, learning_rate: float, watch: Watcher
) -> Floats:
    slope = objective(point)
    ceiling = slope.cost * (1 + 1e-6)
    for step in range(1, iterations * STEPS_PER_ITERATION + 1):
        point = point - learning_rate * slope.gradient / slope.curvature[:, None]
        slope = objective(point)
        if not slope.cost <= ceiling:
            raise SettingsError(
                f"Gradient descent diverged at step {step}: the error grew instead of shrinking. "
                f"The learning rate {learning_rate:g} is too high; "
                f"try learning_rate={min(learning_rate / 3, 1):.2g}."
            )
        if step % STEPS_PER_ITERATION == 0:
            watch(step // STEPS_PER_ITERATION, point)
    return point


def _lbfgs(objective: Objective, start: Floats, iterations: int, watch: Watcher) -> Floats:
    from scipy.optimize import minimize  # slow to import, and few fits need it

    scale = 1 / np.sqrt(objective(start).curvature)[:, None]
    steps = count(1)

    def point_of(flat: Floats) -> Floats:
        return flat.reshape(start.shape) * scale

    def scaled(flat: Floats) -> tuple[float, Floats]:
        slope = objective(point_of(flat))
        return slope.cost, (slope.gradient * scale).ravel()

    def after_step(intermediate_result: Any) -> None:
        done, within = divmod(next(steps), STEPS_PER_ITERATION)
        if not within and done < iterations:
            watch(done, point_of(intermediate_result.x))

    options = {"maxiter": iterations * STEPS_PER_ITERATION, "ftol": 1e-15, "gtol": 1e-10}
    found = minimize(
        scaled,
        (start / scale).ravel(),
        jac=True,
        method="L-BFGS-B",
        callback=after_step,
        options=options,
    )
    watch(iterations, point_of(found.x))
    return point_of(found.x)
