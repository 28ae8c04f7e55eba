"""The bestseller list."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recsys_core.dataset import Dataset
from recsys_core.methods.base import Method
from recsys_core.model.neighbours import NeighbourModel
from recsys_core.progress import Progress, quiet


@dataclass(frozen=True)
class Popular(Method):
    name = "popular"
    label = "Bestsellers"
    summary = "Offers everyone what most people have. The list to beat."
    formula = "An item's score is the number of people who have it, whatever they thought of it."

    def fit(self, data: Dataset, progress: Progress = quiet) -> NeighbourModel:
        counts = data.histories.popularity
        no_links = csr_array((len(counts), len(counts)), dtype=np.float32)
        return NeighbourModel(known=counts > 0, offsets=counts.astype(np.float32), links=no_links)
