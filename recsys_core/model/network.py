"""A small learned blend: a linear term plus one hidden layer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recsys_core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Network:
    """Inputs of any size are first squashed by asinh(input / scale), then standardised."""

    scales: Floats
    centres: Floats
    spreads: Floats
    inner: Floats  # inputs × hidden
    inner_bias: Floats
    outer: Floats  # hidden × outputs
    direct: Floats  # inputs × outputs
    bias: Floats

    def standard(self, inputs: Floats) -> Floats:
        standard = _asinh(inputs / self.scales)
        standard -= self.centres
        standard /= self.spreads
        return standard

    def __call__(self, inputs: Floats) -> Floats:
        return self.forward(self.standard(inputs))[1]

    def forward(self, standard: Floats) -> tuple[Floats, Floats]:
        """The hidden layer and the outputs."""
        hidden = np.tanh(standard @ self.inner + self.inner_bias)
        return hidden, hidden @ self.outer + standard @ self.direct + self.bias

    def slopes(self, start: Floats, end: Floats) -> Floats:
        """Inputs × outputs, such that (end − start) @ slopes is exactly the outputs' change.

        Each curve on the way is replaced by its chord between the two points.
        """
        inputs = np.array([start, end], dtype=np.float64)
        standard = self.standard(inputs)
        raised = standard @ self.inner + self.inner_bias
        through = (self.inner * _chord(raised, np.tanh(raised))) @ self.outer + self.direct
        return np.asarray(_chord(inputs, standard)[:, None] * through)


def _asinh(numbers: Floats) -> Floats:
    """Four times as fast as `np.arcsinh`, which most processors run one number at a time."""
    result: Floats = np.square(numbers)
    result += 1
    np.sqrt(result, out=result)
    result += np.abs(numbers)
    np.log(result, out=result)
    result *= np.sign(numbers)
    return result


def _chord(before: Floats, after: Floats) -> Floats:
    run = before[1] - before[0]
    return np.asarray((after[1] - after[0]) / np.where(run == 0, 1, run))
