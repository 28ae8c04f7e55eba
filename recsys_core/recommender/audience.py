"""The people most likely to want one item."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.dataset import Dataset
from recsys_core.errors import DataError
from recsys_core.histories import Histories
from recsys_core.model import Model, Part
from recsys_core.model.factors import FactorModel
from recsys_core.progress import Progress, Step
from recsys_core.recommender.explanation import reason
from recsys_core.recommender.lookalikes import Lookalikes

PEOPLE_PER_STEP = 10_000


@dataclass(frozen=True, eq=False)
class Interest:
    """Everyone's score for one item, and a way to explain any one of them."""

    scores: Floats
    explain: Callable[[Histories], Part]

    @classmethod
    def by_model(cls, data: Dataset, model: Model, item: int, progress: Progress) -> Interest:
        scores = np.empty(len(data.users))
        for start in range(0, len(scores), PEOPLE_PER_STEP):
            progress(Step(start / len(scores), "Scoring everyone"))
            rows = np.arange(start, min(start + PEOPLE_PER_STEP, len(scores)))
            histories = data.histories.take(rows)
            scores[rows] = model.score_pairs(histories, rows - start, np.full(len(rows), item))
        return cls(scores, lambda history: model.explain(history, item)[0])

    @classmethod
    def by_features(cls, model: Model, lookalikes: Lookalikes, features: Sparse) -> Interest:
        """For an item that the model has no ratings of."""
        data = lookalikes.data
        if not features.count_nonzero():
            raise DataError(
                "Nobody has rated this item, and it shares no catalogue value (such as an author "
                "or a genre) with any other, so there is nothing to go on."
            )
        if isinstance(model, FactorModel) and model.topics:
            topics = features.toarray()[0, data.features.topic_columns]
            vector = np.concatenate([np.ones(int(model.intercept)), topics])
            return cls(
                model.fallback + model.fold_in(data.histories) @ vector,
                lambda history: Part(
                    "score", model.fallback, model.fold_in(history)[0] * vector, model.taste_names
                ),
            )
        resemblance = lookalikes.resemblance(features)
        return cls(
            lookalikes.interest(resemblance),
            lambda history: Part("score", 0.0, lookalikes.terms(history, resemblance).data),
        )

    def best(
        self, data: Dataset, n: int, owners: Ints, reasons: bool, progress: Progress
    ) -> pd.DataFrame:
        order = np.argsort(-self.scores, kind="stable")
        rows = order[~np.isin(order, owners)][:n]
        frame = pd.DataFrame(
            {
                "user": data.users.index[rows],
                "rank": np.arange(1, len(rows) + 1),
                "score": self.scores[rows],
            }
        )
        if reasons:
            said = []
            for done, row in enumerate(rows[:, None]):
                progress(Step(done / len(rows), "Finding reasons"))
                history = data.histories.take(row)
                said.append(reason(data, history, self.explain(history)))
            frame["reason"] = said
        return frame
