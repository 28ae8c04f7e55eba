"""Gibbs sampling for matrix factorisation whose priors are regressions on side information."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.histories import Histories
from recsys_core.kernels.pairs import pair_dots
from recsys_core.kernels.pool import over_range
from recsys_core.kernels.products import PIECE, cross, sparse_times, tall_times
from recsys_core.kernels.residuals import squared_errors, weigh
from recsys_core.kernels.solve import solve_rows
from recsys_core.model.posterior import USER_NOISE_PRIOR, Posterior, Sizes, Stretch, damped
from recsys_core.progress import Progress, Step, quiet

ITEM_NOISE_PRIOR = 20.0
SCATTER_PRIOR = 0.3  # the Wishart prior's scale, in squared standardised ratings
START_SPREAD = 0.1
START_PRECISION = 10.0
FREE_SWEEPS = 3  # before the priors are learned, so that the factors can first grow
MOST_STRETCHES = 4
KEPT_NUMBERS = 12_000_000  # item vector entries in a model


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


def _with_blank(table: Floats) -> Floats:
    return np.pad(table, ((0, 1), (0, 0)))


@dataclass(frozen=True, eq=False)
class State:
    """Every user's and item's factors, from which another chain can carry on."""

    users: Floats
    items: Floats
    sweeps: int = 0

    @classmethod
    def random(cls, n_users: int, n_items: int, rank: int) -> State:
        both = np.random.default_rng(0).standard_normal((n_users + n_items, rank), np.float32)
        return cls(*np.split(START_SPREAD * both, [n_users]))


class Chain:
    def __init__(
        self, histories: Histories, audience: Floats, catalogue: Floats, start: State
    ) -> None:
        rated = histories.rated
        self.start, self.done = start, start.sweeps
        self.centre, self.unit = float(rated.data.mean()), float(rated.data.std()) or 1.0
        self.sharpness = 1.5  # 1 / the typical noise variance
        self.active_users = np.flatnonzero(np.diff(rated.indptr))
        rating_counts = np.bincount(rated.indices, minlength=histories.n_items)
        self.active_items = np.flatnonzero(rating_counts)
        cells = csr_array(
            (
                ((rated.data - self.centre) / self.unit).astype(np.float32),
                (np.cumsum(rating_counts > 0, dtype=np.int32) - 1)[rated.indices],
                np.unique(rated.indptr),
            )
        )

        # Centred, so that an empty history is that of an average person.
        self.audience = audience - (histories.popularity @ audience / histories.cells.nnz).astype(
            "f"
        )
        tastes = sparse_times(damped(histories), self.audience)[self.active_users]
        self.gain = np.float32(np.sqrt(len(tastes)) / max(np.linalg.norm(tastes), 0.1))
        lengths = histories.lengths[self.active_users]
        self.user_sizes = Sizes(*np.quantile(lengths, [0.02, 1, 0.5]).tolist())
        by_user = np.hstack([self.user_sizes.terms(lengths), self.gain * tastes])
        self.users = Side(cells, [by_user], start.users[self.active_users], USER_NOISE_PRIOR, 1)

        popularity = np.append(histories.popularity, 0)  # the last is an unknown item
        sizes = Sizes(*np.quantile(popularity[self.active_items], [0, 1, 0.02]).tolist())
        self.item_clues = [np.hstack([sizes.terms(popularity), _with_blank(audience)])]
        self.item_clues += (
            [_with_blank(catalogue - catalogue.mean(axis=0))] if catalogue.shape[1] else []
        )
        by_item = [table[self.active_items] for table in self.item_clues]
        factors = start.items[self.active_items]
        self.items = Side(cells.T.tocsr(), by_item, factors, ITEM_NOISE_PRIOR, 2)

    def sample(self, discarded: int, kept: int, progress: Progress) -> Posterior:
        """Sweep, and sum up the later sweeps."""
        users, items, rank = self.users, self.items, self.items.factors.shape[1]
        count = np.clip(KEPT_NUMBERS // (len(self.audience) * rank), 1, min(MOST_STRETCHES, kept))
        runs = [len(run) for run in np.array_split(np.arange(kept), count)]
        stretches: list[Stretch] = []
        doubts, reliability = np.zeros_like(items.factors), np.zeros(len(items.factors))
        for number, run in enumerate([discarded, *runs]):
            sums: list[Floats] = []
            for step in range(1, run + 1):
                self._sweep()
                drawn = [
                    users.factors,
                    items.factors,
                    items.factors**2,
                    self.sharpness * items.trust,
                ]
                drawn += [users.coefficients, users.precision, items.coefficients, items.precision]
                sums = [a + b for a, b in zip(sums, drawn, strict=True)] if sums else drawn
                if progress is not quiet:
                    share = (self.done - self.start.sweeps) / (discarded + kept)
                    progress(
                        self._step(share, drawn[:2], 1)
                        if not number
                        else self._step(share, sums[:2], step)
                    )
            if number:
                _, factors, squares, trust, *priors, coefficients, precision = (
                    s / run for s in sums
                )
                stretches.append(self._stretch(factors, coefficients, *priors))
                doubts += np.maximum(squares - factors**2, 0) / count
                reliability += trust / count

        n = len(self.audience) + 1
        all_doubts = np.tile(np.diagonal(np.linalg.inv(precision)).astype(np.float32), (n, 1))
        all_reliability = np.full(n, self.sharpness, np.float32)
        all_doubts[self.active_items], all_reliability[self.active_items] = doubts, reliability
        return Posterior(
            tuple(stretches), all_doubts, all_reliability, self.user_sizes, self.centre, self.unit
        )

    def state(self) -> State:
        users, items = self.start.users.copy(), self.start.items.copy()
        users[self.active_users], items[self.active_items] = self.users.factors, self.items.factors
        return State(users, items, self.done)

    def _sweep(self) -> None:
        for side, other in ((self.users, self.items), (self.items, self.users)):
            if self.done >= FREE_SWEEPS:
                side.draw_prior()
            errors = side.draw_rows(other, self.sharpness)
        self.sharpness = self.items.random.chisquare(2 + self.items.cells.nnz) / (1 + errors)
        self.done += 1

    def _stretch(
        self, factors: Floats, item_coefficients: Floats, coefficients: Floats, precision: Floats
    ) -> Stretch:
        """Items without ratings, and the unknown item, get their prior mean."""
        everything = tall_times(np.hstack(self.item_clues), item_coefficients)
        everything[self.active_items] = factors
        size_pull, audience_pull = np.split((coefficients @ precision).astype(np.float32), [3])
        item_pull = tall_times(self.audience, self.gain * audience_pull)
        return Stretch(design(everything), everything[:, 0].copy(), precision, size_pull, item_pull)

    def _step(self, share: float, sums: list[Floats], count: int) -> Step:
        def predict(rows: Ints, columns: Ints) -> Floats:
            users, items = np.zeros_like(self.start.users), np.zeros_like(self.start.items)
            users[self.active_users], items[self.active_items] = (s / count for s in sums)
            standard = items[columns, 0] + pair_dots(users, design(items), rows, columns)
            return self.centre + self.unit * standard

        figures = {"Unexplained noise": self.unit / float(np.sqrt(self.sharpness))}
        return Step(share, "Sampling", figures, predict)
