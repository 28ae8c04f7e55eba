"""Fit the small models that Bayesian and Auto learn on their validation part."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from recsys_core.arrays import Floats, Ints, Mask
from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.kernels.pool import over_range
from recsys_core.kernels.products import cross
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
BATCH, RATE = 512, 0.01
PICK_PENALTY = 40.0
SHIFT_PENALTY, WIDEN_PENALTY, ODDS_PENALTY = 4000.0, 300.0, 30.0
NEWTON_STEPS = 4
FEWEST_RATINGS = 300  # held out; with fewer, corrections would be noise
COVERAGE = 0.8
MEAN_ERROR = 0.8  # of a normal distribution, in standard deviations
BLANK_EVERY = 10

# A loss's first and second derivative by each example's output.
Slopes = Callable[[Floats], tuple[Floats, Floats]]


def blank_network(inputs: Floats, hidden: int, outputs: int) -> Network:
    """A network that standardises these inputs, and whose outputs are all 0."""
    sample, width = inputs[:: len(inputs) // 10_000 + 1], inputs.shape[1]
    usual = [np.median(sizes[sizes > 0]) if sizes.any() else 1 for sizes in np.abs(sample).T]
    scales = STRAIGHT_UP_TO * np.array(usual)
    squashed = np.arcsinh(sample / scales)
    spreads = squashed.std(axis=0)
    spreads[spreads < 1e-4] = np.inf  # nothing can be learned from a constant
    inner = np.random.default_rng(0).standard_normal((width, hidden)) * 0.5 / np.sqrt(width)
    zeros = map(np.zeros, [(hidden,), (hidden, outputs), (width, outputs), (outputs,)])
    tables = scales, squashed.mean(axis=0), spreads, inner, *zeros
    return Network(*(table.astype(np.float32) for table in tables))


def fit_odds(
    inputs: Floats, happened: Mask, offsets: Floats, weights: Floats, steps: int
) -> Network:
    """A network whose output plus `offsets` is the log-odds of `happened`, trained by Adam."""
    random, network = np.random.default_rng(0), blank_network(inputs, HIDDEN, 1)
    network.bias[0] = np.log((happened.sum() + 1) / np.exp(offsets).sum())
    standard = np.empty_like(inputs)

    def squash(start: int, stop: int) -> None:
        standard[start:stop] = network.standard(inputs[start:stop])

    over_range(squash, len(inputs), 4 * BATCH)
    tables = [network.inner, network.inner_bias, network.outer, network.direct, network.bias]
    means, squares = ([np.zeros_like(table) for table in tables] for _ in range(2))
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


def calibrate(
    scale: RatingScale,
    describe: Callable[[Histories, Ints, Ints], Floats],
    given: Histories,
    hidden: Histories,
    shift: bool,
) -> Calibration:
    """Fit linear corrections to `hidden` ratings, whose facts `describe` gives for (row, item)
    pairs. Only with `shift` may the prediction itself move.
    """
    rows, items, truth = Histories(hidden.rated).triples()
    if len(truth) < FEWEST_RATINGS:
        return Calibration(scale)
    # Some are asked again with no history, so that a newcomer's range is honest too.
    again, n = slice(None, None, BLANK_EVERY), len(truth)
    blank = describe(Histories.empty(given.n_items), np.zeros_like(rows[again]), items[again])
    facts, truth = np.vstack([describe(given, rows, items), blank]), np.append(truth, truth[again])
    network = blank_network(facts, 0, 3)
    design = np.column_stack([network.standard(facts), np.ones(len(facts))])

    def fit(output: int, slopes: Slopes, penalty: float) -> Floats:
        weights = _newton(design, slopes, penalty)
        network.direct[:, output], network.bias[output] = weights[:-1], weights[-1]
        return np.asarray(design @ weights)

    errors, spreads = (truth - scale.edge) / scale.unit - facts[:, ABOVE], facts[:, SPREAD]
    if shift:
        trust = spreads**-2
        errors -= fit(SHIFT, lambda change: (trust * (change - errors), trust), SHIFT_PENALTY)

    def laplace(change: Floats) -> tuple[Floats, Floats]:
        """A likelihood for the spread that one wild rating cannot throw."""
        excess = np.abs(errors) / (MEAN_ERROR * spreads * np.exp(change))
        return 1 - excess, np.maximum(excess, 1)

    def logistic(change: Floats) -> tuple[Floats, Floats]:
        chance = expit(LOGISTIC * facts[:, SURENESS] + change)
        return chance - (truth > scale.edge), np.maximum(chance * (1 - chance), 0.05)

    fit(ODDS, logistic, ODDS_PENALTY)
    sizes = np.abs(errors) / (spreads * np.exp(fit(WIDEN, laplace, WIDEN_PENALTY)))
    return Calibration(scale, float(np.quantile(sizes[:n], COVERAGE)), network)


def _newton(design: Floats, slopes: Slopes, penalty: float) -> Floats:
    weights = np.zeros(design.shape[1])
    for _ in range(NEWTON_STEPS):
        first, second = slopes(design @ weights)
        system = cross(design * second[:, None], design) + penalty * np.eye(len(weights))
        weights -= np.linalg.solve(system, first @ design + penalty * weights)
    return weights
