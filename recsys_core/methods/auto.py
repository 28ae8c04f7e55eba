"""The default: a blend of list models and a rating model, learned on held-out cells."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from recsys_core.arrays import Floats, Ints
from recsys_core.dataset import Dataset
from recsys_core.kernels.pool import _serial_blas as serial_blas
from recsys_core.methods.base import Method
from recsys_core.methods.bayesian import PATTERNS, Sampler, sampler_memory
from recsys_core.methods.blending import calibrate, fit_network, normal_calibration
from recsys_core.methods.evidence import catalogue_links, learn_signals, regressed_items
from recsys_core.methods.patterns import audience_coordinates
from recsys_core.methods.requirements import lacks_ratings
from recsys_core.methods.validation import Quiz, set_aside
from recsys_core.model.blend import SHORTLIST, BlendModel
from recsys_core.model.network import Network
from recsys_core.progress import Progress, Step, part, quiet

FEWEST_CELLS = 5000  # with fewer, a validation part is too small to learn a blend from
SWEEPS = 120
SWEPT_RATINGS = 2e9  # larger data gets fewer sweeps


@dataclass(frozen=True)
class Auto(Method):
    name = "auto"
    label = "Auto"
    summary = "Asks whether they will pick it and whether they will like it, and tunes itself."
    formula = r"""
$$\text{score} = P(\text{picks it}) \times P(\text{likes it})$$
**Will they pick it?** EASE, shared audience, popularity and, where the data has them, dates and
the catalogue each give evidence. **Will they like it?** The Bayesian model predicts the rating,
and the person's ratings of closely linked items correct it.

Auto first sets aside some random ratings, the latest ones and a few whole people, and learns on
those how to weigh the evidence. Then it trains again on everything.
"""

    def memory(self, data: Dataset) -> int:
        return sampler_memory(data) + 4 * regressed_items(data.histories) ** 2

    def fit(self, data: Dataset, progress: Progress = quiet) -> BlendModel:
        with serial_blas():
            sweeps = int(np.clip(SWEPT_RATINGS / max(data.n_ratings, 1), 40, SWEEPS))
            sampler = None if lacks_ratings(data) else Sampler(data, sweeps)
            catalogue = catalogue_links(data)
            if data.histories.cells.nnz < FEWEST_CELLS:
                model = _ingredients(data, data.histories, sampler, catalogue, progress)
                return replace(
                    model,
                    notes=("There is too little data to learn a blend, so a fixed one is used.",),
                )
            kept, quizzes = set_aside(data.histories)
            trial = _ingredients(data, kept, sampler, catalogue, part(progress, 0, 0.35))
            del kept
            progress(Step(0.35, "Learning the blend"))
            calibration = _calibration(trial, quizzes)
            picker = _picker(trial, quizzes)
            del trial
            model = _ingredients(data, data.histories, sampler, catalogue, part(progress, 0.45, 1))
            return replace(model, picker=picker, calibration=calibration)


def _ingredients(data, histories, sampler, catalogue, progress) -> BlendModel:
    audience = audience_coordinates(histories, PATTERNS)
    signals = learn_signals(data, histories, audience, catalogue, part(progress, 0, 0.3))
    posterior = calibration = None
    if sampler is not None:
        run = sampler.final if histories is data.histories else sampler.trial
        posterior, calibration = (
            run(histories, audience, part(progress, 0.3, 1)),
            normal_calibration(data),
        )
    return BlendModel(
        known=histories.popularity > 0,
        signals=signals,
        prior=(np.append(histories.popularity, 0) / len(histories)).astype(np.float32),
        alike=signals.links[1],
        posterior=posterior,
        calibration=calibration,
    )


def _calibration(trial, quizzes):
    if trial.calibration is None:
        return None
    lines = []
    for number, (given, hidden) in enumerate(quizzes):
        rows, items, truth = hidden.triples()
        most = 100_000 if number == 0 else quizzes[0].hidden.cells.nnz // 20
        use = np.sort(
            np.random.default_rng(number).permutation(np.flatnonzero(~np.isnan(truth)))[:most]
        )
        facts = trial.gather(
            given, rows[use], items[use], lambda f: np.column_stack([f.mean, f.spread, f.signals])
        )
        lines.append(np.column_stack([truth[use], facts]))
    t = np.vstack(lines)
    return calibrate(trial.calibration, t[:, 1], t[:, 2], t[:, 3:], t[:, 0], shift=True)


def _picker(trial: BlendModel, quizzes: list[Quiz]) -> Network:
    random = np.random.default_rng(0)
    inputs, labels, offsets, weights = [], [], [], []
    for given, hidden in quizzes:
        items = trial.shortlist(given, SHORTLIST, trial.known)
        rows, ranks = np.nonzero(items >= 0)
        items = items[rows, ranks]
        picked = hidden.seen[rows, items] > 0
        chance = np.clip(15 / (ranks + 1), 0.15, 1)
        use = (picked | (random.random(len(rows)) < chance)) & (hidden.lengths[rows] > 0)
        rows = rows[use]
        inputs.append(trial.gather(given, rows, items[use], trial.inputs))
        labels.append(picked[use])
        offsets.append(np.log(hidden.lengths[rows] / (1 + 0.1 * given.lengths[rows]) / chance[use]))
        weights.append(hidden.lengths[rows] ** -0.5)
    label, offset, weight = (np.concatenate(parts) for parts in (labels, offsets, weights))
    weight /= weight.mean()
    level = np.log((label.sum() + 1) / np.exp(offset).sum())

    def slope(outputs: Floats, batch: Ints) -> Floats:
        return ((expit(outputs[:, 0] + offset[batch] + level) - label[batch]) * weight[batch])[
            :, None
        ]

    network = fit_network(np.vstack(inputs), 1, slope)
    return replace(network, bias=network.bias + np.float32(level))
