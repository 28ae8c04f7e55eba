"""The core's tables, shown with plain headings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from recsys_core.dataset import Dataset
from recsys_core.words import words
from ui import show, state

ROW_PIXELS = 35


def item_table(
    data: Dataset, frame: pd.DataFrame, columns: Sequence[str], most_rows: int = 12, **headings: Any
) -> None:
    """Show these columns, where there are such. `author` and `range` are filled in here.

    `headings` overrides or adds a column's configuration.
    """
    frame = frame.copy()
    ids = frame.get("similar", frame.get("item"))
    if "author" in columns and "author" in data.items and ids is not None:
        frame["author"] = data.items["author"].reindex(ids).array
    if "low" in frame:
        ends = zip(frame["low"], frame["high"], strict=True)
        frame["range"] = [f"{round(low, 1):g} to {round(high, 1):g}" for low, high in ends]
    present = [name for name in columns if name in frame]
    config = _headings(data) | headings
    show.table(
        frame[present],
        column_config={name: config[name] for name in present},
        height=ROW_PIXELS * (min(len(frame), most_rows) + 1) + 3,
    )


def download_list(frame: pd.DataFrame, name: str) -> None:
    """As CSV and Excel. Reasons quote ratings, so only those who may have the ratings get them."""
    if not state.workspace().can_download_ratings:
        frame = frame.drop(columns="reason", errors="ignore")
    with st.container(horizontal=True):
        show.download("CSV", frame, f"{name}.csv", key=f"download.{name}.csv")
        show.download("Excel", frame, f"{name}.xlsx", key=f"download.{name}.xlsx")


def _headings(data: Dataset) -> dict[str, Any]:
    number, word = st.column_config.NumberColumn, words(data)
    return {
        "rank": number("#", width=36, pinned=True),
        "title": word.item.capitalize(),
        "author": "Author",
        "user": word.user.capitalize(),
        "rating": number("Times" if data.implicit else "Rating", format="%g"),
        "score": number("Score", format="%.2f", help="It only puts the list in order."),
        "predicted": number("Predicted", format="%.1f", help="The rating that we expect."),
        "range": st.column_config.TextColumn(
            "Likely range", help="Four real ratings in five fall in this range."
        ),
        "like": number(
            "Will like", format="percent", step=0.01, help="The chance of a high rating."
        ),
        "reason": "Why",
        "similarity": number("Similarity", format="%.3f"),
        "distance": number("Distance", format="%.3f"),
        "shared_users": number(
            f"Shared {word.users}", format="localized", help=f"How many {word.users} have both."
        ),
    }
