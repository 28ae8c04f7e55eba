"""Gibbs sampling for matrix factorisation whose priors are regressions on side information."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Ints
from recsys_core.histories import Histories
from recsys_core.kernels.pairs import pair_dots
from recsys_core.kernels.products import sparse_times, tall_times
from recsys_core.methods.gibbs_side import Side, design
from recsys_core.model.posterior import USER_NOISE_PRIOR, Posterior, Sizes, Stretch, damped
from recsys_core.progress import Progress, Step, quiet

ITEM_NOISE_PRIOR = 20.0
START_SPREAD = 0.1
FREE_SWEEPS = 3  # before the priors are learned, so that the factors can first grow
STRETCHES = (4, 8)
FOLDED_RATINGS = 4_000_000  # stretches × ratings, since each is one more solve when scoring
SHOWN_SWEEPS = 20
KEPT_NUMBERS = 12_000_000  # item vector entries in a model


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


class Draw(NamedTuple):
    """What is kept of one sweep, or the sum or mean of that over several."""

    users: Floats
    items: Floats
    item_squares: Floats
    reliability: Floats
    user_coefficients: Floats
    user_precision: Floats
    item_coefficients: Floats
    item_precision: Floats

    def plus(self, other: Draw) -> Draw:
        return Draw(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def over(self, count: int) -> Draw:
        return Draw(*(table / count for table in self))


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
        middle = histories.popularity @ audience / histories.cells.nnz
        self.audience = audience - middle.astype(np.float32)
        tastes = sparse_times(damped(histories), self.audience)[self.active_users]
        self.gain = np.float32(np.sqrt(len(tastes)) / max(np.linalg.norm(tastes), 0.1))
        lengths = histories.lengths[self.active_users]
        self.user_sizes = Sizes(*np.quantile(lengths, [0.02, 1, 0.5]).tolist())
        by_user = np.hstack([self.user_sizes.terms(lengths), self.gain * tastes])
        self.users = Side(cells, [by_user], start.users[self.active_users], USER_NOISE_PRIOR, 1)

        popularity = np.append(histories.popularity, 0)  # the last is an unknown item
        sizes = Sizes(*np.quantile(popularity[self.active_items], [0, 1, 0.02]).tolist())
        self.item_clues = [np.hstack([sizes.terms(popularity), _with_blank(audience)])]
        if catalogue.shape[1]:
            self.item_clues.append(_with_blank(catalogue - catalogue.mean(axis=0)))
        by_item = [table[self.active_items] for table in self.item_clues]
        factors = start.items[self.active_items]
        self.items = Side(cells.T.tocsr(), by_item, factors, ITEM_NOISE_PRIOR, 2)
        self.shown = [self.users.factors, self.items.factors]

    def sample(self, discarded: int, kept: int, progress: Progress) -> Posterior:
        """Sweep, and sum up the later sweeps."""
        affordable = KEPT_NUMBERS // self.start.items.size
        count = np.clip(FOLDED_RATINGS // self.users.cells.nnz, *STRETCHES)
        runs = np.array_split(np.arange(kept), np.clip(affordable, 1, min(count, kept)))
        last = self.done + discarded + kept
        for _ in range(discarded):
            self._sweep(progress, last)
        means = [
            reduce(Draw.plus, (self._sweep(progress, last) for _ in run)).over(len(run))
            for run in runs
        ]

        variances = np.diagonal(np.linalg.inv(means[-1].item_precision)).astype(np.float32)
        doubts = np.tile(variances, (len(self.audience) + 1, 1))
        within = [np.maximum(mean.item_squares - mean.items**2, 0) for mean in means]
        doubts[self.active_items] = np.mean(within, axis=0)
        reliability = np.full(len(doubts), self.sharpness, np.float32)
        reliability[self.active_items] = np.mean([mean.reliability for mean in means], axis=0)
        stretches = tuple(map(self._stretch, means))
        return Posterior(stretches, doubts, reliability, self.user_sizes, self.centre, self.unit)

    def state(self) -> State:
        users, items = self.start.users.copy(), self.start.items.copy()
        users[self.active_users], items[self.active_items] = self.users.factors, self.items.factors
        return State(users, items, self.done)

    def _sweep(self, progress: Progress, last: int) -> Draw:
        users, items = self.users, self.items
        for side, other in ((users, items), (items, users)):
            if self.done >= FREE_SWEEPS:
                side.draw_prior()
            errors = side.draw_rows(other, self.sharpness)
        self.sharpness = items.random.chisquare(2 + items.cells.nnz) / (1 + errors)
        self.done += 1
        if progress is not quiet:
            progress(self._step(last))
        factors = users.factors, items.factors, items.factors**2
        priors = users.coefficients, users.precision, items.coefficients, items.precision
        return Draw(*factors, self.sharpness * items.trust, *priors)

    def _stretch(self, mean: Draw) -> Stretch:
        """Items without ratings, and the unknown item, get their prior mean."""
        items = tall_times(np.hstack(self.item_clues), mean.item_coefficients)
        items[self.active_items] = mean.items
        pulls = (mean.user_coefficients @ mean.user_precision).astype(np.float32)
        size_pull, audience_pull = np.split(pulls, [len(pulls) - self.audience.shape[1]])
        item_pull = tall_times(self.audience, self.gain * audience_pull)
        return Stretch(design(items), items[:, 0].copy(), mean.user_precision, size_pull, item_pull)

    def _step(self, last: int) -> Step:
        """Predictions come from a running mean that forgets the chain's early sweeps."""
        drawn = self.users.factors, self.items.factors
        fresh = max(2 / (self.done - self.start.sweeps + 1), 1 / SHOWN_SWEEPS)
        self.shown = [old + fresh * (new - old) for old, new in zip(self.shown, drawn, strict=True)]

        def predict(rows: Ints, columns: Ints) -> Floats:
            users, items = np.zeros_like(self.start.users), np.zeros_like(self.start.items)
            users[self.active_users], items[self.active_items] = self.shown
            standard = items[columns, 0] + pair_dots(users, design(items), rows, columns)
            return np.asarray(self.centre + self.unit * standard)

        share = (self.done - self.start.sweeps) / (last - self.start.sweeps)
        if self.start.sweeps and self.done - self.start.sweeps < SHOWN_SWEEPS and share < 0.5:
            return Step(share, "Sampling")  # a second leg's mean is still too young to draw
        figures = {"Unexplained noise": self.unit / float(np.sqrt(self.sharpness))}
        return Step(share, "Sampling", figures, predict)
