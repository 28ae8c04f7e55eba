"""One method's measurements on one split."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recsys_core.arrays import Floats, Ints
from recsys_core.evaluation import controls, metrics
from recsys_core.evaluation.metrics import ListScores, Predictions
from recsys_core.evaluation.splits import Split
from recsys_core.model import Model

PER_PERSON = ("hits", "hit_rate", "ndcg", "precision", "recall")
HISTORY_EDGES = (0, 1, 3, 10, 30, 100)
HISTORY_BANDS = ("None", "1–2", "3–9", "10–29", "30–99", "100+")
POPULARITY_BANDS = ("Bestselling", "Middling", "Long tail", "New")
CALIBRATION_BINS = 20


@dataclass(frozen=True, eq=False)
class Trial:
    people: pd.DataFrame  # by user position: PER_PERSON, the `history` band and the personal `edge`
    popularity: pd.DataFrame  # by band: likes `wanted`, and how many of them were `found`
    calibration: pd.DataFrame | None  # by bin: `ratings`, and sums of `predicted` and `actual`
    figures: dict[str, float]  # those that are not per person

    @classmethod
    def of(cls, split: Split, model: Model, n: int, seconds: float) -> Trial:
        scores = metrics.score_lists(split, model, n)
        people = pd.DataFrame({name: getattr(scores, name) for name in PER_PERSON}, scores.users)
        people["history"] = np.digitize(split.given.lengths[scores.users], HISTORY_EDGES) - 1
        people["edge"] = controls.personal_edge(split, scores)
        figures = {
            "coverage": metrics.coverage(scores.items, len(split.train.items)),
            "novelty": metrics.novelty(scores.items, split.train.histories),
            "overlap": metrics.overlap(scores.items),
            "seconds": seconds,
        }
        calibration = None
        if model.predicts_ratings:
            predictions = metrics.predict_held(split, model)
            figures |= {"rmse": metrics.rmse(predictions), "mae": metrics.mae(predictions)}
            calibration = _calibration(predictions, split.train.scale)
        return cls(people, _by_popularity(split, scores), calibration, figures)


def popularity_bands(counts: Ints) -> Ints:
    """Each item's band. Bestselling, middling and long-tail items hold a third of the rows each."""
    order = np.argsort(-counts, kind="stable")
    before: Floats = np.empty(len(counts))
    before[order] = (np.cumsum(counts[order]) - counts[order]) / max(counts.sum(), 1)
    return np.where(counts > 0, (3 * before).astype(int), 3)


def _by_popularity(split: Split, scores: ListScores) -> pd.DataFrame:
    bands = popularity_bands(split.train.histories.popularity)
    items = {"wanted": scores.wanted.cells.indices, "found": scores.items[scores.found]}
    counts = {name: np.bincount(bands[some], minlength=4) for name, some in items.items()}
    return pd.DataFrame(counts, index=list(POPULARITY_BANDS))


def _calibration(predictions: Predictions, scale: tuple[float, float]) -> pd.DataFrame:
    bins = np.digitize(predictions.predicted, np.linspace(*scale, CALIBRATION_BINS + 1)[1:-1])
    rows = {"ratings": 1, "predicted": predictions.predicted, "actual": predictions.actual}
    return pd.DataFrame(rows).groupby(bins).sum()
