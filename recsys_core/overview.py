"""Small summaries of a data set of any size."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from recsys_core.arrays import Ints
from recsys_core.dataset import Dataset

MOST_BARS = 21
CURVE_POINTS = 300
CANDIDATES = 2000  # the most active users, among whom the densest corner is looked for


def value_counts(data: Dataset) -> dict[float, int]:
    counts = pd.Series(data.histories.cells.data, copy=False).value_counts().sort_index()
    return dict(zip(counts.index.tolist(), counts.tolist(), strict=True))


def bars(counts: Mapping[float, int], long_tailed: bool = False) -> pd.Series[int]:
    """A bar for each value or, where there are many, for each range. Indexed by label."""
    values = np.array(sorted(counts))
    heights = [counts[value] for value in values]
    if len(values) <= MOST_BARS:
        return pd.Series(heights, [f"{value:g}" for value in values], dtype=int)
    spaced = np.geomspace if long_tailed and values[0] > 0 else np.linspace
    edges = spaced(values[0], values[-1], MOST_BARS)
    if not (values % 1).any():
        edges = np.unique(edges.round())
    totals, _ = np.histogram(values, edges, weights=heights)
    return pd.Series(totals, [f"{float(f'{edge:.3g}'):,.10g}+" for edge in edges[:-1]], dtype=int)


def long_tail(data: Dataset) -> tuple[pd.DataFrame, float]:
    """Items by rank with their count of users; and the share of items that have half of all."""
    popularity = data.histories.popularity
    order = np.argsort(-popularity, kind="stable")
    running = np.cumsum(popularity[order])
    half = (np.searchsorted(running, running[-1] / 2) + 1) / len(order)
    spread = (space(1, len(order), CURVE_POINTS // 2) for space in (np.geomspace, np.linspace))
    ranks = np.union1d(*(points.round().astype(int) for points in spread))
    shown = order[ranks - 1]
    titles = data.items["title"].iloc[shown].to_numpy()
    return pd.DataFrame({"title": titles, "users": popularity[shown]}, index=ranks), float(half)


def densest_corner(data: Dataset, n_items: int = 14, n_users: int = 16) -> pd.DataFrame:
    """Ratings of much-rated items (rows, by title) by the users who rated most of them."""

    def most(counts: Ints, n: int) -> Ints:
        return np.argsort(-counts, kind="stable")[:n]

    users = most(data.histories.lengths, CANDIDATES)
    active = data.histories.take(users)
    rows, items, values = active.triples()
    rated = ~np.isnan(values)
    rows, items, values = rows[rated], items[rated], values[rated]
    chosen: Ints = np.arange(len(users))
    for _ in range(3):
        top = most(np.bincount(items[np.isin(rows, chosen)], minlength=active.n_items), n_items)
        chosen = most(np.bincount(rows[np.isin(items, top)], minlength=len(users)), n_users)
    if len(users) <= n_users and active.n_items <= n_items:  # the whole table, in its own order
        top, chosen = np.sort(top), np.argsort(users)
    inside = np.isin(rows, chosen) & np.isin(items, top)
    cells = pd.Series(values[inside], pd.MultiIndex.from_arrays([items[inside], rows[inside]]))
    corner = cells.unstack().reindex(index=top, columns=chosen)
    corner = corner.set_axis(pd.Index(data.items["title"].iloc[top]))
    return corner.set_axis(data.users.index[users[chosen]], axis="columns")


def cells_frame(data: Dataset) -> pd.DataFrame:
    """Like `to_frame`, and with a blank rating for each unrated row."""
    rows, items, values = data.histories.triples()
    ids = {"user": data.users.index[rows], "item": data.items.index[items]}
    frame = pd.DataFrame({**ids, "rating": values})
    times = data.histories.times
    return frame if times is None else frame.assign(time=pd.to_datetime(times, unit="s"))
