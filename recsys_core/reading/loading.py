"""Read ratings, a catalogue and a users table into a data set."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from recsys_core.dataset import Dataset
from recsys_core.errors import DataError
from recsys_core.histories import Histories

NAMES = {
    "title": "title|book-title|name",
    "author": "authors?|book-author",
    "year": "year|original_publication_year|year-of-publication",
    "genres": "genres?",
    "series": "series",
    "image": "image|image_url",
}


def load(
    ratings: Any, items: Any = None, users: Any = None, *, unrated: Sequence[float] | None = None
) -> Dataset:
    """Read a table of user, item, rating and time."""
    table = _read(ratings)
    user, item = _find(table, "user|reader|customer"), _find(table, "item|book.?id|movie|isbn")
    if user is None or item is None:
        raise DataError("The table needs a user column and an item column.")
    rating, time = _find(table, "rating"), _find(table, "time|date")
    table = table.drop_duplicates([user, item], keep="last")
    rows, user_ids = pd.factorize(table[user].astype(str))
    columns, item_ids = pd.factorize(table[item].astype(str))
    values = np.ones(len(table)) if rating is None else table[rating].to_numpy(float, copy=True)
    values[np.isin(values, unrated or [])] = np.nan
    times = None
    if time is not None:
        when = table[time]
        if not str(when.iloc[0]).isdigit():
            when = (pd.to_datetime(when) - pd.Timestamp(0)).dt.total_seconds()
        times = when.to_numpy(float)
    catalogue = _join(item_ids, items, "item")
    people = _join(user_ids, users, "user").iloc[: len(user_ids)]
    ids = catalogue.index.to_series()
    catalogue.insert(
        0, "title", catalogue.pop("title").fillna(ids) if "title" in catalogue else ids
    )
    shape = (len(people), len(catalogue))
    histories = Histories.from_triples(rows, columns, values, shape, times)
    return Dataset(histories, people, catalogue, implicit=rating is None)


def _read(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    return pd.read_csv(source, dtype=str, keep_default_na=False, na_values=[""])


def _find(table: pd.DataFrame, pattern: str) -> str | None:
    return next((name for name in table.columns if re.search(pattern, name, re.I)), None)


def _join(ids: Any, source: Any, name: str) -> pd.DataFrame:
    if source is None:
        return pd.DataFrame(index=pd.Index(ids, name=name))
    table = _read(source)
    key = max(table.columns, key=lambda column: ids.isin(table[column].astype(str)).sum())
    table = table.set_index(table[key].astype(str)).drop(columns=key)
    for wanted, pattern in NAMES.items():
        table = table.rename(columns={_find(table, f"^({pattern})$"): wanted})
    for column in table.columns:
        numbers = pd.to_numeric(table[column], errors="coerce").astype(float)
        if numbers.count() == table[column].count() and not re.search("title|isbn|id$", column):
            table[column] = numbers
    return table.reindex(ids.append(table.index.difference(ids, sort=False))).rename_axis(name)
