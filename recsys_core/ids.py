"""From the ids that callers use to the positions that models use."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from recsys_core.arrays import Ints
from recsys_core.errors import DataError


def as_ids(given: object) -> pd.Index:
    """One id or many, as text. The numbers 7 and 7.0 both mean the id "7"."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        given = [given]
    values = pd.Index(given if isinstance(given, pd.Series | pd.Index) else list(given))
    if pd.api.types.is_float_dtype(values) and (values.dropna().to_numpy() % 1 == 0).all():
        values = values.astype("Int64")
    return values.astype(str)


def positions(index: pd.Index, given: object) -> Ints:
    """Where each id is in `index`, or −1."""
    return index.get_indexer(as_ids(given))


def item_positions(items: pd.DataFrame, given: object) -> Ints:
    """Where each item is, named by id or by a title that only one item has."""
    asked = as_ids(given)
    found = positions(items.index, asked)
    for place in np.flatnonzero(found < 0).tolist():
        name = asked[place]
        matches = np.flatnonzero(items["title"].str.lower() == str(name).strip().lower())
        if not len(matches):
            raise DataError(f"No item has the id or title {name!r}.")
        if len(matches) > 1:
            some = ", ".join(items.index[matches[:5]])
            raise DataError(f"{len(matches)} items are titled {name!r}. Use an id: {some}.")
        found[place] = matches[0]
    return found
