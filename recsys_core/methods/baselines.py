"""What an item scores before anything is known about a person's taste."""

from typing import NamedTuple

import numpy as np

from recsys_core.arrays import Floats, Sparse, row_of_cells
from recsys_core.methods.base import setting

SHRINKAGE = 5.0  # a bias is averaged as if this many more ratings had been exactly typical
PASSES = 5


class Baseline(NamedTuple):
    offsets: Floats
    overall: float  # the offset of an item that nobody rated


def baseline_setting() -> str:
    return setting(
        "biases",
        "Starting point",
        "What is subtracted from each rating before learning, and what a newcomer is offered.",
        choices={"biases": "Shrunk averages", "item-mean": "Raw averages", "none": "None"},
    )


def item_baseline(rated: Sparse, kind: str) -> Baseline:
    n_users, n_items = rated.shape
    if kind == "none":
        return Baseline(np.zeros(n_items), 0.0)

    overall = float(rated.data.mean())
    items, extra = rated.indices, rated.data - overall
    counts = np.bincount(items, minlength=n_items)
    if kind == "item-mean":
        bias = np.bincount(items, extra, n_items) / np.maximum(counts, 1)
        return Baseline(overall + bias, overall)

    users, lengths = row_of_cells(rated), np.diff(rated.indptr)
    user_bias = np.zeros(n_users)
    for _ in range(PASSES):
        bias = np.bincount(items, extra - user_bias[users], n_items) / (counts + SHRINKAGE)
        user_bias = np.bincount(users, extra - bias[items], n_users) / (lengths + SHRINKAGE)
    return Baseline(overall + bias, overall)
