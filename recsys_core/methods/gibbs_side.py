"""Half of a Gibbs sweep: the draws for all users, or for all items."""

from __future__ import annotations

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from recsys_core.arrays import Floats, Sparse
from recsys_core.kernels.pool import over_range
from recsys_core.kernels.products import PIECE, cross, tall_times
from recsys_core.kernels.residuals import squared_errors, weigh
from recsys_core.kernels.solve import solve_rows

SCATTER_PRIOR = 0.8  # the Wishart prior's scale, in squared standardised ratings
START_PRECISION = 10.0


class Side:
    """The users or the items that have a rating. Column 0 of `factors` is the row's own level."""

    def __init__(
        self, cells: Sparse, clues: list[Floats], factors: Floats, noise_prior: float, seed: int
    ) -> None:
        self.cells, self.factors, self.noise_prior = cells, factors, noise_prior
        self.random = np.random.default_rng(seed)
        self.streams = self.random.spawn(len(factors) // PIECE + 1)
        self.clues = np.hstack(clues)
        self.gram = cross(self.clues, self.clues)
        self.groups = np.repeat(np.arange(len(clues)), [table.shape[1] for table in clues])
        self.caution = np.full(len(clues), 2.0)  # how hard each group's coefficients are shrunk
        self.coefficients = np.zeros((len(self.groups), factors.shape[1]))
        self.precision = START_PRECISION * np.eye(factors.shape[1])
        self.trust = np.ones(len(factors), np.float32)

    def draw_prior(self) -> None:
        """factors ~ N(clues @ coefficients, precision⁻¹), with a Normal–Wishart prior."""
        (n, k), random = self.factors.shape, self.random
        root = np.linalg.cholesky(self.gram + np.diag(self.caution[self.groups]))
        moments = cross(self.clues, self.factors)
        best = cho_solve((root, True), moments)
        scatter = cross(self.factors, self.factors) - moments.T @ best + SCATTER_PRIOR * np.eye(k)
        bartlett = np.tril(random.standard_normal((k, k)), -1)
        bartlett += np.diag(np.sqrt(random.chisquare(n + k - np.arange(k))))
        half = solve_triangular(np.linalg.cholesky(scatter).T, bartlett)
        self.precision = half @ half.T
        jitter = solve_triangular(root.T, random.standard_normal(best.shape))
        self.coefficients = best + jitter @ np.linalg.inv(half)
        sizes = np.bincount(self.groups, np.sum((self.coefficients @ half) ** 2, axis=1))
        self.caution = random.gamma(1 + k * np.bincount(self.groups) / 2) / (1 + sizes / 2)

    def draw_rows(self, other: Side, sharpness: float) -> float:
        """Draw every row's factors and noise. Returns the sum of weighted squared errors."""
        vectors, offsets = design(other.factors), other.factors[:, 0]
        signal, weights = weigh(self.cells, offsets, sharpness * self.trust, other.trust)
        pull = tall_times(self.clues, self.coefficients @ self.precision)
        noise = np.empty_like(pull)
        over_range(
            lambda a, b: self.streams[a // PIECE].standard_normal(dtype="f", out=noise[a:b]),
            len(noise),
            PIECE,
        )
        self.factors = solve_rows(
            signal, vectors, self.precision, weights=weights, pull=pull, noise=noise
        )
        errors = squared_errors(self.cells, offsets, self.factors, vectors, other.trust)
        evidence = self.random.chisquare(self.noise_prior + np.diff(self.cells.indptr))
        self.trust = evidence / (self.noise_prior + sharpness * errors)
        return float(errors @ self.trust)


def design(factors: Floats) -> Floats:
    vectors = factors.copy()
    vectors[:, 0] = 1
    return vectors
