"""Narrow a data set before training: merge editions, and drop rare items and unwanted users."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from recsys_core.arrays import Ints, Mask
from recsys_core.dataset import Dataset
from recsys_core.errors import DataError, SettingsError
from recsys_core.reading.matrix import Repeats, arrange

MERGES = {"title-author": "Same title and author", "title": "Same title"}


def prepare(
    data: Dataset,
    *,
    catalogued_only: bool = False,
    merge_editions: str | None = None,
    min_item_ratings: int = 0,
    min_user_ratings: int = 0,
    keep_users: Mapping[str, Any] | None = None,
) -> Dataset:
    """A smaller data set. The steps run in the order of the arguments.

    `merge_editions` is "title-author" or "title"; the most-read edition stands for the others.
    The minimums count unrated rows too, and are applied until both hold. `keep_users` maps a
    column of `data.users` to the text it must contain (any of a list), or a `(low, high)` range
    if it is numeric.
    """
    for name, least in (("item", min_item_ratings), ("user", min_user_ratings)):
        if not isinstance(least, Integral) or least < 0:
            raise SettingsError(f"min_{name}_ratings must be a whole number from 0, not {least!r}.")
    steps = []
    rows, items, values = data.histories.triples()
    n_users, n_items = len(data.users), len(data.items)
    wanted_items, wanted_users = np.ones(n_items, dtype=bool), np.ones(n_users, dtype=bool)
    kept = np.ones(len(rows), dtype=bool)
    if catalogued_only:
        wanted_items = _in_catalogue(data.items)
        kept = wanted_items[items]
        steps.append(f"left out {(~wanted_items).sum():,} items that the catalogue lacks")
    if merge_editions is not None:
        main = _main_editions(data, merge_editions)
        merged = main != np.arange(n_items)
        items, wanted_items = main[items], wanted_items & ~merged
        steps.append(f"merged {merged.sum():,} editions ({MERGES[merge_editions].lower()})")
    if min_item_ratings or min_user_ratings:
        _thin(kept, rows, items, min_user_ratings, min_item_ratings)
        minimums = {"items": min_item_ratings, "users": min_user_ratings}
        steps += [f"kept {what} with {n:,} or more rows" for what, n in minimums.items() if n]
    for column, wanted in (keep_users or {}).items():
        wanted_users &= _matching(data.users, column, wanted)
        kept &= wanted_users[rows]
        steps.append(f"kept users by {column}")
    if not steps:
        return data
    if np.isnan(values[kept]).all():
        raise DataError("No ratings are left after preparation. Lower the minimums or keep more.")
    wanted_users &= np.bincount(rows[kept], minlength=n_users) > 0
    if min_item_ratings:
        wanted_items &= np.bincount(items[kept], minlength=n_items) > 0
    shape = (int(wanted_users.sum()), int(wanted_items.sum()))
    order = arrange(
        _renumbered(wanted_users)[rows[kept]], _renumbered(wanted_items)[items[kept]], shape
    )
    source, times = np.flatnonzero(kept)[order.data], data.histories.times
    times = None if times is None else times[source]
    histories = Repeats.of(order).settle(order, values[source], times, summed=data.implicit)
    note = (
        f"Prepared: {'; '.join(steps)}. That leaves {shape[0]:,} users × {shape[1]:,} items, "
        f"with {histories.cells.nnz:,} of {len(rows):,} rows."
    )
    given = {
        "catalogued_only": catalogued_only,
        "merge_editions": merge_editions,
        "min_item_ratings": int(min_item_ratings),
        "min_user_ratings": int(min_user_ratings),
        "keep_users": dict(keep_users or {}),
    }
    prepared = {name: value for name, value in given.items() if value}
    report = replace(data.report, notes=(*data.report.notes, note), prepared=prepared)
    users, catalogue = data.users[wanted_users], data.items[wanted_items]
    return Dataset(histories, users, catalogue, data.implicit, report)


def _renumbered(wanted: Mask) -> Ints:
    return np.cumsum(wanted, dtype=np.int32) - 1


def _in_catalogue(items: pd.DataFrame) -> Mask:
    titled = (items["title"] != items.index).to_numpy()
    known: Mask = titled | items.drop(columns="title").notna().any(axis="columns").to_numpy()
    if not known.any():
        raise SettingsError("catalogued_only needs a catalogue, and this data set has none.")
    return known


def _main_editions(data: Dataset, by: str) -> Ints:
    """For each item, the most-read one that is the same book."""
    if by not in MERGES:
        raise SettingsError(f"merge_editions must be one of {', '.join(MERGES)}, not {by!r}.")
    items = data.items
    key = items["title"].str.strip()
    if by == "title-author":
        if "author" not in items:
            raise SettingsError("The catalogue has no author column. Merge by title alone.")
        # With the author to vouch for it, capitals and punctuation may differ.
        author = items["author"].fillna("").str.lower().str.replace(r"[ .]", "", regex=True)
        title = key.str.lower().str.replace(r"[ .,:;'’\"-]", "", regex=True)
        key = title.where(author != "", key) + "\n" + author
    work, _ = pd.factorize(key)
    by_readers = data.histories.best_known
    _, first = np.unique(work[by_readers], return_index=True)
    return by_readers[first][work].astype(np.int32)


def _thin(kept: Mask, rows: Ints, items: Ints, per_user: int, per_item: int) -> None:
    """Dropping an item can leave a user short, and the other way round."""
    before = -1
    while before != (before := int(kept.sum())):
        for owners, least in ((items, per_item), (rows, per_user)):
            if least > 1:
                kept &= (np.bincount(owners[kept], minlength=owners.max() + 1) >= least)[owners]


def _matching(users: pd.DataFrame, column: str, wanted: Any) -> Mask:
    names = {str(name).lower(): name for name in users.columns}
    if column.lower() not in names:
        has = f"It has {', '.join(users.columns)}." if names else "Add a users file first."
        raise SettingsError(f"The users have no column {column!r}. {has}")
    cells = users[column if column in users else names[column.lower()]]
    choices = (
        list(wanted) if isinstance(wanted, Sequence) and not isinstance(wanted, str) else [wanted]
    )
    if pd.api.types.is_numeric_dtype(cells):
        try:
            low, high = map(float, choices * 2 if len(choices) == 1 else choices)
        except (TypeError, ValueError):
            raise SettingsError(f"{column} holds numbers: give a lowest and a highest.") from None
        return cells.between(low, high).to_numpy()
    lower = cells.fillna("").str.lower()
    found = np.zeros(len(users), dtype=bool)
    for text in (str(choice).strip().lower() for choice in choices):
        # Where "male" is a whole value it must not also keep "female".
        whole = (lower == text).to_numpy()
        is_category = whole.any() and lower.nunique() <= 50
        found |= whole if is_category else lower.str.contains(text, regex=False).to_numpy()
    return found
