"""Fit the small models that Bayesian and Auto learn on their validation part."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from recsys_core.arrays import Floats, Mask
from recsys_core.dataset import Dataset
from recsys_core.model.calibration import (
    ABOVE,
    LOGISTIC,
    ODDS,
    SHIFT,
    SPREAD,
    SURENESS,
    WIDEN,
    Calibration,
    RatingScale,
)
from recsys_core.model.network import Network

STRAIGHT_UP_TO = 3  # times its usual size, after which an input counts by its logarithm
HIDDEN = 32
BATCH, EPOCHS, STEPS, RATE = 512, 8, (400, 2000), 0.01
PICK_PENALTY = 40.0
SHIFT_PENALTY, WIDEN_PENALTY, ODDS_PENALTY = 4000.0, 300.0, 30.0
NEWTON_STEPS = 4
FEWEST_RATINGS = 300  # held out; with fewer, corrections would be noise
COVERAGE = 0.8
MEAN_ERROR = 0.8  # of a normal distribution, in standard deviations


def blank_network(inputs: Floats, hidden: int, outputs: int) -> Network:
    """A network that standardises these inputs, and whose outputs are all 0."""
    sample, width = inputs[:: len(inputs) // 30_000 + 1], inputs.shape[1]
    usual = [np.median(sizes[sizes > 0]) if sizes.any() else 1 for sizes in np.abs(sample).T]
    scales = STRAIGHT_UP_TO * np.array(usual)
    squashed = np.arcsinh(sample / scales)
    spreads = squashed.std(axis=0)
    spreads[spreads < 1e-4] = np.inf  # nothing can be learned from a constant
    inner = np.random.default_rng(0).standard_normal((width, hidden)) * 0.5 / np.sqrt(width)
    zeros = map(np.zeros, [(hidden,), (hidden, outputs), (width, outputs), (outputs,)])
    tables = scales, squashed.mean(axis=0), spreads, inner, *zeros
    return Network(*(table.astype(np.float32) for table in tables))


def fit_odds(inputs: Floats, happened: Mask, offsets: Floats, weights: Floats) -> Network:
    """A network whose output plus `offsets` is the log-odds of `happened`, trained by Adam."""
    random, network = np.random.default_rng(0), blank_network(inputs, HIDDEN, 1)
    network.bias[0] = np.log((happened.sum() + 1) / np.exp(offsets).sum())
    standard = network.standard(inputs)
    tables = [network.inner, network.inner_bias, network.outer, network.direct, network.bias]
    means, squares = ([np.zeros_like(table) for table in tables] for _ in range(2))
    steps = int(np.clip(EPOCHS * len(inputs) / BATCH, *STEPS))
    for step in range(1, steps + 1):
        batch = random.integers(len(inputs), size=BATCH)
        some = standard[batch]
        hidden, odds = network.forward(some)
        errors = (expit(odds[:, 0] + offsets[batch]) - happened[batch]) * weights[batch] / BATCH
        last = errors.astype(np.float32)[:, None]
        first = (1 - hidden**2) * network.outer.T * last
        slopes = [some.T @ first, first.sum(0), hidden.T @ last, some.T @ last, last.sum(0)]
        rate = RATE * (1 - step / steps)
        for table, slope, mean, square in zip(tables, slopes, means, squares, strict=True):
            if table.ndim > 1:
                slope += PICK_PENALTY / len(inputs) * table
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            table -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return network


def rating_scale(data: Dataset) -> RatingScale:
    values, (lowest, highest) = data.histories.rated.data, data.scale
    likes = values >= data.liked
    unit = float(values.std()) if highest > lowest else 1.0
    below = values.max(where=~likes, initial=lowest - 4 * unit)
    return RatingScale(float(below + values.min(where=likes, initial=highest)) / 2, unit)


def calibrate(scale: RatingScale, facts: Floats, truth: Floats, shift: bool) -> Calibration:
    """Fit linear corrections to held-out ratings. Only with `shift` may the prediction move."""
    if len(truth) < FEWEST_RATINGS:
        return Calibration(scale)
    network = blank_network(facts, 0, 3)
    design = np.column_stack([network.standard(facts), np.ones(len(facts))])

    def fit(
        output: int, slopes: Callable[[Floats], tuple[Floats, Floats]], penalty: float
    ) -> Floats:
        """Newton's method, given the loss's first and second derivative by each output."""
        weights = np.zeros(design.shape[1])
        for _ in range(NEWTON_STEPS):
            first, second = slopes(design @ weights)
            system = (design.T * second) @ design + penalty * np.eye(len(weights))
            weights -= np.linalg.solve(system, first @ design + penalty * weights)
        network.direct[:, output], network.bias[output] = weights[:-1], weights[-1]
        return np.asarray(design @ weights)

    errors, spreads = (truth - scale.edge) / scale.unit - facts[:, ABOVE], facts[:, SPREAD]
    if shift:
        errors -= fit(SHIFT, lambda x: ((x - errors) / spreads**2, spreads**-2), SHIFT_PENALTY)

    # The spread has a Laplace likelihood, which one wild rating cannot throw.
    sizes = np.abs(errors) / spreads
    widening = fit(
        WIDEN,
        lambda x: (
            1 - sizes / MEAN_ERROR / np.exp(x),
            np.maximum(sizes / MEAN_ERROR / np.exp(x), 1),
        ),
        WIDEN_PENALTY,
    )

    def like_slopes(change: Floats) -> tuple[Floats, Floats]:
        chance = expit(LOGISTIC * facts[:, SURENESS] + change)
        return chance - (truth > scale.edge), np.maximum(chance * (1 - chance), 0.05)

    fit(ODDS, like_slopes, ODDS_PENALTY)
    return Calibration(scale, float(np.quantile(sizes / np.exp(widening), COVERAGE)), network)
