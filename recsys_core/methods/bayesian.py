"""Bayesian matrix factorisation: every penalty and noise level is learned with the factors."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from recsys_core.arrays import Floats, Ints, Mask
from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.kernels.products import cross
from recsys_core.kernels.top import best_in_blocks
from recsys_core.methods.base import Method, setting
from recsys_core.methods.blending import FEWEST_RATINGS, calibrate, rating_scale
from recsys_core.methods.few_ratings import FEW, best_fit
from recsys_core.methods.gibbs import Chain, State
from recsys_core.methods.patterns import audience_coordinates, catalogue_coordinates
from recsys_core.methods.requirements import lacks_ratings
from recsys_core.model.base import Model, Part, Ratings
from recsys_core.model.calibration import Calibration, RatingScale
from recsys_core.model.posterior import Posterior
from recsys_core.progress import Progress, part, quiet

PATTERNS = 128
CATALOGUE_PATTERNS = 48
RICH = 500_000  # ratings, from which 32 factors pay
TRIAL_SHARE = 0.3  # of the sweeps run without the held-out ratings, and double as the burn-in
HELD_SHARE, MOST_HELD = 0.1, 30_000
SHOWN_FACTORS = 12


class Sampler:
    """One chain in two legs: a trial on part of the ratings, and then all of them."""

    def __init__(self, data: Dataset, sweeps: int) -> None:
        self.data, self.few = data, data.n_ratings < FEW
        self.rank = 32 if data.n_ratings >= RICH else 16
        self.trial_sweeps = max(round(TRIAL_SHARE * sweeps), 2)
        self.final_sweeps = max(sweeps - self.trial_sweeps, 2)
        self.catalogue = catalogue_coordinates(data.features.matrix, CATALOGUE_PATTERNS)
        self.state = State.random(len(data.users), len(data.items), self.rank)

    @property
    def note(self) -> str:
        if self.few:
            return f"With under {FEW} ratings, it predicts them from one small, cautious fit."
        return f"It predicts ratings from {self.rank - 1} hidden topics."

    def trial(self, histories: Histories, progress: Progress) -> Posterior:
        chain = self._chain(histories)
        discarded = self.trial_sweeps // 3
        posterior = chain.sample(discarded, self.trial_sweeps - discarded, progress)
        self.state = chain.state()
        return posterior

    def final(self, progress: Progress) -> Posterior:
        if self.few:
            return best_fit(self.data, progress)
        chain = self._chain(self.data.histories)
        discarded = self.final_sweeps // (16 if self.state.sweeps else 4) + 1
        return chain.sample(discarded, self.final_sweeps - discarded, progress)

    def _chain(self, histories: Histories) -> Chain:
        audience = audience_coordinates(histories, PATTERNS)
        return Chain(histories, audience, self.catalogue, self.state)


def sampler_memory(data: Dataset) -> int:
    return 60 * int(data.histories.cells.nnz) + 20 * PATTERNS * sum(data.histories.cells.shape)


@dataclass(frozen=True, eq=False, kw_only=True)
class BayesianModel(Model):
    posterior: Posterior
    calibration: Calibration

    @property
    def predicts_ratings(self) -> bool:
        return True

    def score(self, histories: Histories) -> Floats:
        return self.posterior.predict_all(self.posterior.fold_in(histories), slice(None))

    def score_pairs(self, histories: Histories, rows: Ints, items: Ints) -> Floats:
        return self.posterior.predict(self.posterior.fold_in(histories), rows, items)

    def top(self, histories: Histories, n: int, allowed: Mask) -> tuple[Ints, Floats]:
        folded = self.posterior.fold_in(histories)
        return best_in_blocks(
            lambda a, b: self.posterior.predict_all(folded, slice(a, b)),
            histories.cells,
            allowed,
            n,
        )

    def rate(self, histories: Histories, rows: Ints, items: Ints) -> Ratings:
        return self.calibration.ratings(
            _facts(self.posterior, self.calibration.scale, histories, rows, items)
        )

    def explain(self, history: Histories, item: int) -> tuple[Part, ...]:
        return tuple(self.first_parts(history, np.array([item])))

    def first_parts(self, history: Histories, items: Ints) -> list[Part]:
        found = self.posterior.explain(history, self.posterior.fold_in(history), items)
        return [Part("score", float(start), terms) for start, terms in zip(*found, strict=True)]

    def item_vectors(self) -> Floats:
        return self._summary[0]

    def tastes(self, histories: Histories) -> Floats:
        tastes = [table[:, 1:] for table in self.posterior.fold_in(histories).tastes]
        return np.hstack(tastes) @ self._summary[1] / len(tastes)

    @cached_property
    def _summary(self) -> tuple[Floats, Floats]:
        """The principal axes of all stretches' vectors side by side, and the items on them."""
        vectors = np.hstack([stretch.vectors[:-1, 1:] for stretch in self.posterior.stretches])
        weighted = vectors / self.posterior.doubts[:-1].sum(axis=1, keepdims=True) ** 0.5
        axes = np.linalg.eigh(cross(weighted, weighted))[1][:, ::-1][:, :SHOWN_FACTORS]
        return vectors @ axes, axes * self.posterior.unit


def _facts(
    posterior: Posterior, scale: RatingScale, histories: Histories, rows: Ints, items: Ints
) -> Floats:
    """The estimates, and what else the calibration goes by."""
    folded = posterior.fold_in(histories)
    estimates = scale.estimates(*posterior.estimate(folded, rows, items))
    counts = 1 + folded.counts[rows]
    return np.column_stack([estimates, np.log(counts), 1 / counts, posterior.doubts[items, 0]])


@dataclass(frozen=True)
class Bayesian(Method):
    name = "bayesian"
    label = "Bayesian"
    summary = "Predicts each rating with a range and the chance of a like, with nothing to tune."
    formula = r"""
A rating is $\mu + b_u + b_i + \theta_u^\top x_i$ plus noise, whose size differs from person to
person and item to item. Before any rating is read, each $\theta_u$ and $x_i$ is expected to be what
a regression on *who has what* (and on the catalogue) says:
$$\theta_u \sim \mathcal N(B^\top c_u,\ \Lambda^{-1})$$
Gibbs sampling draws the factors, $B$, $\Lambda$ and the noise levels in turn, so no penalty has to
be chosen, and predictions are averaged along the way. The first sweeps leave out some ratings,
on which the 80% range and the chance of a like are calibrated.
"""

    sweeps: int = setting(
        120,
        "Sweeps",
        "How long to sample. More is slower and a little more accurate; it cannot overfit.",
        low=4,
        high=2000,
        sweep=(15, 30, 60, 120, 240),
    )

    def unsuited(self, data: Dataset) -> str | None:
        return lacks_ratings(data)

    def memory(self, data: Dataset) -> int:
        return sampler_memory(data)

    def fit(self, data: Dataset, progress: Progress = quiet) -> BayesianModel:
        histories, values = data.histories, data.histories.cells.data
        share = min(HELD_SHARE, MOST_HELD / data.n_ratings)
        held = (np.random.default_rng(0).random(len(values)) < share) & ~np.isnan(values)
        scale = rating_scale(data)
        calibration = Calibration(scale)
        sampler = Sampler(data, self.sweeps)
        if held.sum() >= FEWEST_RATINGS:
            kept = histories.keep(~held)
            describe = partial(_facts, sampler.trial(kept, part(progress, 0, TRIAL_SHARE)), scale)
            calibration = calibrate(scale, describe, kept, histories.keep(held), shift=False)
            del kept, describe
            progress = part(progress, TRIAL_SHARE, 1)
        posterior = sampler.final(progress)
        return BayesianModel(
            known=(histories.popularity > 0) | sampler.catalogue.any(axis=1),
            notes=(sampler.note, *calibration.notes),
            posterior=posterior,
            calibration=calibration,
        )
