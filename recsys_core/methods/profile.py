"""Content profiles: add up the topics of what a person rated."""

from dataclasses import dataclass

import numpy as np

from recsys_core.arrays import row_of_cells, with_values
from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.methods.base import Method, setting
from recsys_core.methods.requirements import lacks_ratings, lacks_topics
from recsys_core.model.factors import Evidence, FactorModel
from recsys_core.progress import Progress


@dataclass(frozen=True, eq=False, kw_only=True)
class CentredModel(FactorModel):
    def evidence(self, histories: Histories) -> Evidence:
        rated = histories.rated
        means = rated.sum(axis=1) / np.maximum(np.diff(rated.indptr), 1)
        return Evidence(with_values(rated, rated.data - means[row_of_cells(rated)]))


@dataclass(frozen=True)
class Profile(Method):
    name = "profile"
    label = "Topic profile"
    summary = "Adds up the topics of what each person rated, and offers more of those topics."
    formula = r"""
$U$ holds the ratings (people × items) and $C$ the topics (items × topics). The profiles are
$$W = U\,C$$
where an unrated cell adds nothing. Any items $C'$, even new ones, get the scores $C'\,W^\top$.
With raw ratings a poor rating still adds interest. Centred ratings subtract the person's own
average first, so a poor rating counts against its topics.
"""

    weighting: str = setting(
        "raw",
        "Ratings count",
        "Raw: every rating adds interest. Centred: ratings below a person's average subtract.",
        choices={"raw": "Raw", "centred": "Centred"},
    )

    def unsuited(self, data: Dataset) -> str | None:
        return lacks_topics(data) or (lacks_ratings(data) if self.weighting == "centred" else None)

    def fit(self, data: Dataset, progress: Progress) -> FactorModel:
        topics = data.features.topics
        return (CentredModel if self.weighting == "centred" else FactorModel)(
            known=np.count_nonzero(topics, axis=1) > 0,
            vectors=topics,
            offsets=np.zeros(len(topics)),
            topics=data.features.topic_names,
        )
