"""What a Gibbs sampler learned about the items, and how a history is folded into it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse, with_values
from recsys_core.histories import Histories
from recsys_core.kernels.pairs import pair_dots
from recsys_core.kernels.products import sparse_times
from recsys_core.kernels.residuals import squared_errors, weigh
from recsys_core.kernels.solve import solve_rows

USER_NOISE_PRIOR = 10.0  # a person's noise is judged as if this many more ratings had been typical
OPTIMISM = 1.15  # true squared errors over those of a taste that was fitted to them
DAMPING = 0.6  # a sum over n items is divided by n to this power


@dataclass(frozen=True)
class Sizes:
    """Keeps a regression on the number of cells within the range that it was learned on."""

    least: float
    most: float
    blank: float  # stands in for none

    def terms(self, counts: Ints) -> Floats:
        """A constant, and a smooth function of the count."""
        counts = np.where(counts > 0, np.clip(counts, self.least, self.most), self.blank)
        size = np.log(counts / np.sqrt(self.least * self.most)) / 2
        return np.stack([np.full(len(size), 3), size, size**2 / 2], axis=1, dtype=np.float32)


def damped(histories: Histories) -> Sparse:
    lengths = histories.lengths
    shares = np.maximum(lengths, 1).astype(np.float32) ** -DAMPING
    return with_values(histories.cells, np.repeat(shares, lengths))


@dataclass(frozen=True, eq=False)
class Stretch:
    """The average of a run of consecutive sweeps, short enough for the factors not to turn."""

    vectors: Floats  # column 0 is all ones, for a person's own level
    offsets: Floats
    precision: Floats
    size_pull: Floats  # precision × prior mean = size terms @ this + damped history @ the next
    item_pull: Floats


class Folded(NamedTuple):
    tastes: tuple[Floats, ...]  # one table per stretch
    counts: Ints  # of ratings
    trust: Floats  # per person: typical noise over theirs
    weights: Floats  # per rating
    ridge: Floats


@dataclass(frozen=True, eq=False)
class Posterior:
    """Item tables have one more row than there are items: the last is an unknown item.

    Ratings are standardised by `centre` and `unit` inside, and in their own units outside.
    """

    stretches: tuple[Stretch, ...]
    doubts: Floats  # each vector entry's variance within a stretch; column 0 is the offset's
    reliability: Floats  # per item: 1 / noise variance, for a typical person
    sizes: Sizes
    centre: float
    unit: float

    def fold_in(self, histories: Histories) -> Folded:
        cells, first, shares = self._standard(histories), self.stretches[0], damped(histories)
        pulls = [
            self.sizes.terms(histories.lengths) @ stretch.size_pull
            + sparse_times(shares, stretch.item_pull)
            for stretch in self.stretches
        ]
        # The item vectors are uncertain, which holds a taste back as a ridge penalty would.
        doubt = sparse_times(with_values(cells, self.reliability[cells.indices]), self.doubts)
        doubt[:, 0] = 0

        def solve(stretch: Stretch, pull: Floats, trust: Floats) -> tuple[Floats, Floats]:
            signal, weights = weigh(cells, stretch.offsets, trust, self.reliability)
            given = {"weights": weights, "ridge": doubt * trust[:, None], "pull": pull}
            return solve_rows(signal, stretch.vectors, stretch.precision, **given), weights

        rough, _ = solve(first, pulls[0], np.ones(len(histories)))
        errors = squared_errors(cells, first.offsets, rough, first.vectors, self.reliability)
        counts = np.diff(cells.indptr)
        trust = (USER_NOISE_PRIOR + counts) / (USER_NOISE_PRIOR + OPTIMISM * errors)
        tastes = []
        for stretch, pull in zip(self.stretches, pulls, strict=True):
            taste, weights = solve(stretch, pull, trust)
            tastes.append(taste)
        return Folded(tuple(tastes), counts, trust, weights, doubt * trust[:, None])

    def predict(self, folded: Folded, rows: Ints, items: Ints) -> Floats:
        items = items % len(self.doubts)
        return self._average(
            [
                stretch.offsets[items] + pair_dots(tastes, stretch.vectors, rows, items)
                for stretch, tastes in zip(self.stretches, folded.tastes, strict=True)
            ]
        )

    def predict_all(self, folded: Folded, rows: slice) -> Floats:
        return self._average(
            [
                tastes[rows] @ stretch.vectors[:-1].T + stretch.offsets[:-1]
                for stretch, tastes in zip(self.stretches, folded.tastes, strict=True)
            ]
        )

    def estimate(self, folded: Folded, rows: Ints, items: Ints) -> tuple[Floats, Floats]:
        """The prediction, and roughly how far a rating strays from it: one standard deviation."""
        noise = 1 / (folded.trust[rows] * self.reliability[items])
        variance = noise + 1 / (4 + folded.counts[rows]) + self.doubts[items, 0]
        return self.predict(folded, rows, items), self.unit * np.sqrt(variance)

    def explain(self, history: Histories, folded: Folded, items: Ints) -> tuple[Floats, Floats]:
        """Per item, a baseline and a term for each cell: what its rating and having it say."""
        cells, shares, copies = self._standard(history), damped(history).data, len(items)
        silent = with_values(cells, np.zeros(cells.nnz))[np.zeros(copies, int)]
        weights, ridge = np.tile(folded.weights, copies), np.tile(folded.ridge, (copies, 1))
        rated = np.searchsorted(history.cells.indices, cells.indices)
        sizes, baselines, terms = self.sizes.terms(history.lengths)[0], [], []
        for stretch in self.stretches:
            given = {"weights": weights, "ridge": ridge, "pull": stretch.vectors[items]}
            sway = solve_rows(silent, stretch.vectors, stretch.precision, **given)
            surprise = folded.weights * (cells.data - stretch.offsets[cells.indices])
            by_cell = shares * (sway @ stretch.item_pull[history.cells.indices].T)
            by_cell[:, rated] += surprise * (sway @ stretch.vectors[cells.indices].T)
            terms.append(by_cell)
            baselines.append(stretch.offsets[items] + sway @ (sizes @ stretch.size_pull))
        return self._average(baselines), self.unit * np.array(terms, np.float64).mean(axis=0)

    def _standard(self, histories: Histories) -> Sparse:
        rated = histories.rated
        return with_values(rated, ((rated.data - self.centre) / self.unit).astype(np.float32))

    def _average(self, predictions: list[Floats]) -> Floats:
        return np.asarray(self.centre + self.unit / len(predictions) * sum(predictions))
