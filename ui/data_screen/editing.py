"""Edit a small table in place."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from recsys_core.dataset import Dataset
from recsys_core.overview import cells_frame
from recsys_core.words import plain, words
from ui.data_screen import intake
from ui.data_screen.draft import Draft
from ui.workspace import Workspace

MOST_ROWS = 2000
MOST_GRID_USERS, MOST_GRID_ITEMS = 30, 200
MOST_CATALOGUE_CELLS = 20_000


def is_small(data: Dataset) -> bool:
    return data.histories.cells.nnz <= MOST_ROWS and data.items.size <= MOST_CATALOGUE_CELLS


def edit_view(workspace: Workspace) -> None:
    data, word = workspace.data, words(workspace.data)
    if not is_small(data):
        st.info(
            f"A table of up to {MOST_ROWS:,} {word.ratings} can be edited here. Try it on the Five "
            "films sample, or change this one in a spreadsheet and upload it again."
        )
        return
    if workspace.options.get("preparation"):
        st.info("Undo the preparation first: saving an edit would lose the rows that it left out.")
        return
    scope = f"edit.{workspace.key}.{data.fingerprint}"
    fits = len(data.users) <= MOST_GRID_USERS and len(data.items) <= MOST_GRID_ITEMS
    as_list = not fits or st.toggle(f"As a list, to add {word.users} or {word.items}", key=scope)
    with st.form(f"{scope}.form", border=False):
        st.markdown(f"**{word.ratings.capitalize()}**: change a cell, or clear it.")
        cells = cells_frame(data)
        ratings = (_edit_list if as_list else _edit_grid)(data, cells, f"{scope}.{as_list}")
        st.markdown("**Catalogue**")
        items = data.items.reset_index()
        labels = {name: plain(name) for name in items.columns}
        items = st.data_editor(
            items, num_rows="dynamic", column_config=labels, hide_index=True, key=f"{scope}.items"
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            save = st.form_submit_button("Save changes", type="primary")
            st.caption("A sample is copied first. " * workspace.is_sample + "Every screen follows.")
    if save:
        intake.submit(Draft.of_tables(ratings, items, workspace))


def _edit_list(data: Dataset, cells: pd.DataFrame, key: str) -> pd.DataFrame:
    word = words(data)
    labels = {"user": word.user, "item": word.item, "time": "date"}
    labels["rating"] = "count" if data.implicit else "rating"
    config = {name: label.capitalize() for name, label in labels.items()}
    return st.data_editor(cells, num_rows="dynamic", column_config=config, hide_index=True, key=key)


def _edit_grid(data: Dataset, cells: pd.DataFrame, key: str) -> pd.DataFrame:
    grid = cells.pivot(index="item", columns="user", values="rating")
    grid = grid.reindex(index=data.items.index, columns=data.users.index)
    # Columns go by number, since a user may have any name.
    shown = grid.set_axis([str(at) for at in range(grid.shape[1])], axis="columns")
    shown = shown.reset_index(drop=True)
    config = {
        str(at): st.column_config.NumberColumn(user, step=0.01, format="%g")
        for at, user in enumerate(grid.columns)
    }
    shown.insert(0, "Title", data.items["title"].to_numpy())
    edited = st.data_editor(
        shown, column_config=config, disabled=["Title"], hide_index=True, placeholder="", key=key
    )
    after = pd.DataFrame(edited.iloc[:, 1:].to_numpy(float), grid.index, grid.columns)
    rated = after.melt(ignore_index=False, value_name="rating").dropna().reset_index()
    # Dates and unrated rows are not in the grid, and must outlast the edit.
    merged = rated.merge(cells, "outer", ["user", "item"], suffixes=("", "_before"))
    cleared = merged["rating"].isna() & merged["rating_before"].notna()
    return merged.loc[~cleared, list(cells.columns)]
