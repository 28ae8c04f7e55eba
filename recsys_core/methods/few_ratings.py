"""What stands in for sampling on a table of a few dozen ratings."""

import numpy as np

from recsys_core.dataset import Dataset
from recsys_core.methods.mf import MF
from recsys_core.model.posterior import Posterior, Sizes, Stretch
from recsys_core.progress import Progress

FEW = 200  # ratings; with fewer, the priors cannot be learned and one best fit predicts better
FACTORS, ITERATIONS = 4, 20
SHARPNESS = 1.5  # 1 / the noise variance, in standardised ratings


def best_fit(data: Dataset, progress: Progress) -> Posterior:
    """A small, cautious factorisation, in the form that a sampler leaves."""
    rated = data.histories.rated
    unit, caution = float(rated.data.std()) or 1.0, rated.nnz**0.5 / 5
    model = MF(FACTORS, min(caution * unit, 10_000), ITERATIONS).fit(data, progress)
    assert model.precision is not None

    vectors = np.pad(model.vectors / unit**0.5, ((0, 1), (0, 0))).astype(np.float32)
    vectors[:, 0] = 1
    offsets = np.append((model.offsets - model.fallback) / unit, 0).astype(np.float32)
    penalties = np.diagonal(model.precision) / np.append(1, np.full(FACTORS, unit))
    no_pulls = np.zeros((3, FACTORS + 1), np.float32), np.zeros_like(vectors[:-1])
    stretch = Stretch(vectors, offsets, SHARPNESS * np.diag(penalties), *no_pulls)

    doubts = np.zeros_like(vectors)
    counts = np.bincount(rated.indices, minlength=len(vectors))
    doubts[:, 0] = 1 / (SHARPNESS * (penalties[0] + counts))
    reliability = np.full(len(vectors), SHARPNESS, np.float32)
    return Posterior((stretch,), doubts, reliability, Sizes(1, 1, 1), model.fallback, unit)
