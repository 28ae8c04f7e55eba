"""What is in the data: its counts, charts and first rows."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd
import streamlit as st

from recsys_core import overview
from recsys_core.dataset import Dataset
from recsys_core.words import plain, words
from ui import cache, show, text
from ui.charts.heatmap import heatmap
from ui.data_screen import charts
from ui.workspace import Workspace

MOST_DOWNLOADED = 10_000_000  # the file is made in memory
SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_LETTERS = 200, 40, 200


def headline(workspace: Workspace) -> None:
    data, word = workspace.data, words(workspace.data)
    st.subheader(text.markdown(workspace.name) + " (simulated)" * workspace.simulated, anchor=False)
    density = data.n_ratings / (len(data.users) * len(data.items))
    low, high = data.scale
    figures = {
        word.ratings.capitalize(): f"{data.n_ratings:,}",
        word.users.capitalize(): f"{len(data.users):,}",
        word.items.capitalize(): f"{len(data.items):,}",
        "Counts" if data.implicit else "Scale": f"{low:,g} to {high:,g}"
        if high > low
        else f"{low:,g}",
        "Density": f"{100 * density:.3g}%",
    }
    about = f"The share of all {word.user}–{word.item} pairs that the data has."
    with st.container(horizontal=True):
        for label, value in figures.items():
            st.metric(label, value, help=about if label == "Density" else None, border=True)


def charts_view(workspace: Workspace) -> None:
    data, word = workspace.data, words(workspace.data)
    counts = cache.call(overview.value_counts, data)
    curve, half = cache.call(overview.long_tail, data)
    left, right = st.columns(2, gap="large")
    with left:
        usual = max(counts, key=counts.__getitem__)
        share = f"{counts[usual] / data.n_ratings:.0%}"
        value = "count" if data.implicit else "rating"
        st.markdown(f"**The commonest {value} is {usual:g}**, at {share} of all.")
        bars = overview.bars(counts, long_tailed=data.implicit)
        show.chart(charts.histogram(bars, value.capitalize(), word.ratings.capitalize()))
    with right:
        st.markdown(
            f"**The top {100 * half:.2g}% of {word.items}** draw half of all the attention."
        )
        show.chart(charts.long_tail(curve, word.items, word.users))
    if workspace.can_download_ratings:
        st.markdown(
            f"**The densest corner**: popular {word.items}, and the {word.users} with most "
            f"{word.ratings} of them. A blank is no {word.rating}."
        )
        show.chart(heatmap(cache.call(overview.densest_corner, data), value.capitalize()))


def tables_view(workspace: Workspace) -> None:
    data, word = workspace.data, words(workspace.data)
    if workspace.can_download_ratings:
        first = _first_ratings(workspace)
        first.insert(2, "title", data.items["title"].loc[first["item"]].to_numpy())
        names = {"user": word.user, "item": f"{word.item} id", "time": "date"}
        first = first.rename(columns=names | ({"rating": "count"} if data.implicit else {}))
        _table(word.ratings, first, data.histories.cells.nnz)
        if data.n_ratings <= MOST_DOWNLOADED:
            label = f"Download all {word.ratings}"
            show.download(label, lambda: _ratings(workspace), "ratings.csv")
    _table("catalogue", data.items[:SHOWN_ROWS].reset_index(), len(data.items))
    if data.users.shape[1]:
        _table(word.users, data.users[:SHOWN_ROWS].reset_index(), len(data.users))


def _first_ratings(workspace: Workspace) -> pd.DataFrame:
    data, ids = workspace.data, workspace.readers[:SHOWN_ROWS]
    histories = data.histories.take(data.users.index.get_indexer(ids))
    return overview.cells_frame(replace(data, histories=histories, users=data.users.loc[ids]))[
        :SHOWN_ROWS
    ]


def _ratings(workspace: Workspace) -> pd.DataFrame:
    frame = workspace.data.to_frame()
    # In their own order, pseudonyms would line up with the sorted real ids.
    return frame.sort_values("user", kind="stable") if workspace.pseudonymous else frame


def _table(name: str, first: pd.DataFrame, total: int) -> None:
    part = f": the first {len(first):,} of {total:,} rows" if len(first) < total else ""
    st.markdown(f"**{name.capitalize()}**{part}")
    shown = bounded(first)
    labels = {column: plain(str(column)) for column in shown.columns}
    show.table(shown, column_config=labels, height=min(36 * len(first) + 38, 290))


def bounded(frame: pd.DataFrame) -> pd.DataFrame:
    """Small enough to send to a browser, whatever the file held."""
    part = frame.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS]
    part = part.loc[:, ~part.columns.duplicated()]
    texts = part.select_dtypes(["str", "category"]).columns
    cut = part.copy()
    for column in texts:
        cut[column] = part[column].astype("str").str[:SHOWN_LETTERS]
    return cut


def has_catalogue(data: Dataset) -> bool:
    return data.items.shape[1] > 1 or "items" in data.report.matched
