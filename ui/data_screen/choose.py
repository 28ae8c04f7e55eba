"""Upload files, open a sample, or download a template."""

from __future__ import annotations

from typing import BinaryIO

import pandas as pd
import streamlit as st

from recsys_core.samples import SAMPLES
from ui import library, show, state, text
from ui.data_screen import intake
from ui.data_screen.draft import Draft
from ui.workspace import Workspace

UPLOADS = {
    "ratings": ("Ratings", "Who rated or bought what: a row per rating, or a column per item."),
    "items": ("Catalogue (optional)", "A row per item, with its title, author, genres and so on."),
    "users": ("Users (optional)", "A row per user, so that you can keep only some of them."),
}
TEMPLATES: dict[str, tuple[str, dict[str, list[object]]]] = {
    "Ratings, a row each": (
        "ratings.csv",
        {
            "user": ["ana", "ana", "ben", "ben", "cy"],
            "item": ["b1", "b2", "b1", "b3", "b2"],
            "rating": [5, 3, 4, 2, 4],
            "date": ["2024-01-15", "2024-02-20", "2024-03-02", "2024-03-18", "2024-04-25"],
        },
    ),
    "Ratings, a column per item": (
        "ratings-wide.csv",
        {
            "user": ["ana", "ben", "cy"],
            "b1": [5, 4, None],
            "b2": [3, None, 4],
            "b3": [None, 2, None],
        },
    ),
    "Catalogue": (
        "catalogue.csv",
        {
            "item": ["b1", "b2", "b3"],
            "title": ["Dune", "Emma", "Dracula"],
            "author": ["Frank Herbert", "Jane Austen", "Bram Stoker"],
            "year": [1965, 1815, 1897],
            "genres": ["Science fiction", "Classic|Romance", "Classic|Horror"],
        },
    ),
    "Users": ("users.csv", {"user": ["ana", "ben", "cy"], "country": ["Spain", "Canada", "Ghana"]}),
}


def uploader(role: str, place: str, label: str | None = None) -> BinaryIO | None:
    own_label, about = UPLOADS[role]
    key = state.uploader_key(f"{place}.{role}")
    return st.file_uploader(label or own_label, key=key, help=about, on_change=intake.give_up)


def choose_data(workspace: Workspace) -> None:
    label = "Upload your ratings, or try a sample" if workspace.is_sample else "Use other data"
    key = f"choose.{workspace.key}"  # so that it closes once other data is open
    with st.expander(label, workspace.is_sample, key=key, icon=":material/upload_file:"):
        files = {}
        for role, column in zip(UPLOADS, st.columns(len(UPLOADS)), strict=True):
            with column:
                files[role] = uploader(role, "new")
        with st.container(horizontal=True, vertical_alignment="center"):
            read = st.button("Read my files", type="primary", disabled=files["ratings"] is None)
            _templates()
            st.caption(f"CSV, Excel, Parquet or zip, just as it is. {library.storage_note()}")
        if read:
            intake.submit(Draft(files, is_new=True))
        _samples(workspace)


def _templates() -> None:
    with st.popover("Templates", icon=":material/table:"):
        for label, (name, columns) in TEMPLATES.items():
            show.download(label, pd.DataFrame(columns), name, type="tertiary")


def _samples(workspace: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Samples", width="content")
        for key, sample in SAMPLES.items():
            about, icon = sample.description, None
            if sample.needs_download:
                about += f" A download of {sample.megabytes} MB. {sample.credit}"
                icon = ":material/cloud_download:"
            if key == workspace.key:
                icon = ":material/check:"
            label = text.markdown(sample.name) + " (simulated)" * sample.simulated
            if st.button(label, f"sample.{key}", text.markdown(about), icon=icon):
                intake.give_up()
                state.open_sample(key)
