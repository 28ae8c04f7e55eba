"""Turn a person or an item from outside the data set into the row that a model sees."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recsys_core.arrays import Sparse
from recsys_core.dataset import Dataset
from recsys_core.errors import DataError
from recsys_core.histories import Histories
from recsys_core.ids import item_positions

History: TypeAlias = Mapping[Any, float | None]  # item → rating, or None for "has it, no rating"


def history_row(data: Dataset, history: History) -> Histories:
    items = item_positions(data.items, list(history))
    if len(set(items)) < len(items):
        raise DataError("The history names one item twice.")
    for item, value in history.items():
        number = isinstance(value, int | float | np.number) and np.isfinite(value)
        if value is not None and (not number or (data.implicit and value <= 0)):
            wanted = "a count above 0" if data.implicit else "a number"
            raise DataError(f"The value for {item!r} must be {wanted}, not {value!r}.")
    blank = 1.0 if data.implicit else np.nan
    values = np.array([blank if value is None else value for value in history.values()], float)
    return Histories.from_triples(np.zeros_like(items), items, values, (1, len(data.items)))


def feature_row(data: Dataset, fields: Mapping[str, Any] | pd.Series) -> Sparse:
    features, by_topic = data.features, isinstance(fields, pd.Series)
    known = features.topic_names if by_topic else tuple(data.items.columns)
    for name in set(fields.keys()).difference(known):
        kind = "topic" if by_topic else "column"
        raise DataError(f"The catalogue has no {kind} {name!r}. It has: {', '.join(known)}.")
    if isinstance(fields, pd.Series):
        return csr_array(fields.reindex(features.names, fill_value=0).to_numpy(float)[None])
    flat = {k: "|".join(v) if isinstance(v, list | tuple) else v for k, v in fields.items()}
    return features.encode(pd.DataFrame([flat]))
