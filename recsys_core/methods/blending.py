"""Train the small networks that Bayesian and Auto fit on their validation part."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import expit

from recsys_core.arrays import Floats, Ints
from recsys_core.dataset import Dataset
from recsys_core.model.calibration import LOGISTIC, ODDS, SHIFT, WIDEN, Calibration
from recsys_core.model.network import Network

HIDDEN = 16
BATCH = 512
EPOCHS = 8
STEPS = (150, 2000)
RATE = 0.01
DECAY = 0.3
FEWEST_RATINGS = 300  # held out; with fewer, corrections would be noise
COVERAGE = 0.8

# The loss's derivative by each output, given a batch's outputs and its example numbers.
Slope = Callable[[Floats, Ints], Floats]


def fit_network(inputs: Floats, n_outputs: int, slope: Slope) -> Network:
    """Adam with weight decay, starting from outputs of zero."""
    random, n_inputs = np.random.default_rng(0), inputs.shape[1]
    sample = np.abs(inputs[:: len(inputs) // 20_000 + 1])
    scales = np.array([np.median(c[c > 0]) if c.any() else 1 for c in sample.T], np.float32)
    squashed = np.arcsinh(inputs / scales)
    spreads = squashed.std(axis=0, dtype=np.float64)
    spreads = np.where(spreads > 1e-4, spreads, np.inf)  # nothing can be learned of a constant
    centres = squashed.mean(axis=0, dtype=np.float64)
    inner = random.standard_normal((n_inputs, HIDDEN)) * 0.5 / np.sqrt(n_inputs)
    shapes = [(HIDDEN,), (HIDDEN, n_outputs), (n_inputs, n_outputs), (n_outputs,)]
    weights = [inner.astype(np.float32), *(np.zeros(shape, np.float32) for shape in shapes)]
    network = Network(scales, centres.astype(np.float32), spreads.astype(np.float32), *weights)
    standard = (squashed - network.centres) / network.spreads

    means, squares = ([np.zeros_like(table) for table in weights] for _ in range(2))
    steps = int(np.clip(EPOCHS * len(inputs) / BATCH, *STEPS))
    for step in range(1, steps + 1):
        batch = random.integers(len(inputs), size=BATCH)
        some = standard[batch]
        hidden, outputs = network.forward(some)
        last = slope(outputs, batch).astype(np.float32) / BATCH
        first = (1 - hidden**2) * (last @ network.outer.T)
        slopes = [
            some.T @ first,
            first.sum(axis=0),
            hidden.T @ last,
            some.T @ last,
            last.sum(axis=0),
        ]
        rate = RATE * (1 - step / steps)
        for table, change, mean, square in zip(weights, slopes, means, squares, strict=True):
            mean += 0.1 * (change - mean)
            square += 0.01 * (change**2 - square)
            table *= 1 - rate * DECAY * (table.ndim - 1)
            table -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return network


def normal_calibration(data: Dataset) -> Calibration:
    values = data.histories.rated.data
    likes = values >= data.liked
    below = values.max(where=~likes, initial=data.scale[0] - 1)
    edge = (below + values.min(where=likes, initial=data.scale[1])) / 2
    return Calibration(float(edge), float(values.std()) or 1.0)


def calibrate(
    plain: Calibration, mean: Floats, spread: Floats, others: Floats, truth: Floats, shift: bool
) -> Calibration:
    """Fit the corrections to held-out ratings. Only with `shift` may the prediction itself move."""
    if len(truth) < FEWEST_RATINGS:
        return plain
    odds, liked = LOGISTIC * (mean - plain.edge) / spread, truth > plain.edge
    errors, spreads = (truth - mean) / plain.unit, spread / plain.unit

    def slope(outputs: Floats, batch: Ints) -> Floats:
        error = errors[batch] - outputs[:, SHIFT]
        found = np.empty_like(outputs)
        found[:, SHIFT] = -2 * error * shift
        # A Laplace likelihood, which one wild rating cannot throw.
        found[:, WIDEN] = 0.8 - np.abs(error) / (spreads[batch] * np.exp(outputs[:, WIDEN]))
        found[:, ODDS] = expit(odds[batch] + outputs[:, ODDS]) - liked[batch]
        return found

    network = fit_network(plain.inputs(mean, spread, others), 3, slope)
    fitted = replace(plain, network=network, reach=1.0)
    predicted, _, high, _ = fitted.ratings(mean, spread, others)
    reach = np.quantile(np.abs(truth - predicted) / (high - predicted), COVERAGE)
    return replace(fitted, reach=float(reach))
