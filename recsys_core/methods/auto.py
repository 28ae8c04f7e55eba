"""The default: a blend of list models and a rating model, learned on held-out cells."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.methods.base import Method
from recsys_core.methods.bayesian import Sampler, sampler_memory
from recsys_core.methods.blending import rating_scale
from recsys_core.methods.evidence import learn_signals, regressed_items, stranger_chances
from recsys_core.methods.requirements import lacks_ratings
from recsys_core.methods.validation import fixed_picker, set_aside
from recsys_core.model.blend import BlendModel
from recsys_core.model.calibration import Calibration
from recsys_core.model.facts import Ingredients
from recsys_core.model.network import Network
from recsys_core.progress import Progress, Step, part, quiet

FEWEST_CELLS = 5000  # with fewer, a validation part is too small to learn a blend from
SWEEPS_AT_A_MILLION, SWEEPS = 120, (40, 200)


@dataclass(frozen=True)
class Auto(Method):
    name = "auto"
    label = "Auto"
    summary = "Asks whether they will pick it and whether they will like it, and tunes itself."
    formula = r"""
$$\text{score} = P(\text{picks it}) \times P(\text{likes it})$$
**Will they pick it?** EASE, shared audience, hidden topics, popularity and, where the data has
them, dates and the catalogue each give evidence. **Will they like it?** The Bayesian model
predicts the rating, and the person's ratings of closely linked items correct it.

Auto first sets aside some random ratings, the latest ones and a few whole people, and learns on
those how to weigh the evidence. Then it trains again on everything.
"""

    def memory(self, data: Dataset) -> int:
        return sampler_memory(data) + 4 * len(regressed_items(data.histories)) ** 2

    def fit(self, data: Dataset, progress: Progress = quiet) -> BlendModel:
        histories, sampler, picker, calibration = data.histories, None, None, None
        enough = histories.cells.nnz >= FEWEST_CELLS
        if not lacks_ratings(data):
            sweeps = SWEEPS_AT_A_MILLION * (1e6 / data.n_ratings) ** 0.3 if enough else 0
            sampler = Sampler(data, int(np.clip(sweeps, *SWEEPS)))
            calibration = Calibration(rating_scale(data))

        if enough:
            learned = _learn_blend(data, sampler, part(progress, 0, 0.45))
            picker, calibration = learned or (picker, calibration)
            progress = part(progress, 0.45, 1)
        ingredients = _ingredients(data, histories, sampler, progress)
        rating_notes = () if sampler is None else (sampler.note,)
        return BlendModel(
            known=histories.popularity > 0,
            notes=_notes(data, ingredients, picker is not None, calibration) + rating_notes,
            ingredients=ingredients,
            picker=picker or fixed_picker(ingredients),
            calibration=calibration,
        )


def _learn_blend(
    data: Dataset, sampler: Sampler | None, progress: Progress
) -> tuple[Network | None, Calibration | None] | None:
    kept, validation = set_aside(data.histories)
    if sampler is not None and not kept.rated.nnz:
        return None
    trial = _ingredients(data, kept, sampler, part(progress, 0, 0.8))
    progress(Step(0.8, "Learning the blend"))
    picker = validation.picker(trial, kept)
    progress(Step(0.95, "Learning the blend"))
    return picker, None if sampler is None else validation.calibration(trial)


def _ingredients(
    data: Dataset, histories: Histories, sampler: Sampler | None, progress: Progress
) -> Ingredients:
    posterior = None
    if sampler is None:
        signals = learn_signals(data, histories, progress)
    else:
        listing = part(progress, 0, 0.4)  # the sampler's curve is the one worth drawing
        signals = learn_signals(data, histories, lambda step: listing(replace(step, figures={})))
        run = sampler.final if histories is data.histories else partial(sampler.trial, histories)
        posterior = run(part(progress, 0.4, 1))
    chances = stranger_chances(histories, signals.calendar)
    return Ingredients(signals, chances, posterior, rating_scale(data))


def _notes(
    data: Dataset, ingredients: Ingredients, learned: bool, calibration: Calibration | None
) -> tuple[str, ...]:
    evidence = ["who has what"]
    evidence += ["ratings"] * (calibration is not None)
    evidence += ["dates"] * (ingredients.signals.calendar is not None)
    evidence += ["the catalogue"] * (learned and len(data.features.names) > 0)
    notes = [f"It learned how to weigh this evidence on cells set aside: {', '.join(evidence)}."]
    if not learned:
        notes = [
            "There is too little data to learn a blend, so it fell back to a fixed mix of "
            "popularity and shared audience."
        ]
    if calibration is None:
        notes.append("The data has no ratings, so the score is only the chance of a pick.")
    else:
        notes += calibration.notes
    regressed = regressed_items(data.histories)
    if learned and len(regressed) < np.count_nonzero(data.histories.popularity) / 2:
        notes.append(
            f"Most items are too rare for EASE, which covers the {len(regressed):,} most popular. "
            "The rest are linked by shared audience."
        )
    return tuple(notes)
