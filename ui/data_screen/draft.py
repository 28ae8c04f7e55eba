"""Files and options on their way to being a data set, and what stopped them if anything did."""

from __future__ import annotations

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import pandas as pd
import streamlit as st

from recsys_core import export
from recsys_core.errors import RecsysError
from recsys_core.overview import cells_frame
from recsys_core.preparation import prepare
from recsys_core.reading.loading import load, preview
from recsys_core.reading.options import Options
from ui import state
from ui.workspace import Workspace

PENDING = "data.pending"
PREVIEW_ROWS = 6


@dataclass(frozen=True)
class Draft:
    """`files` are by role: ratings, items, users. Stored ones are paths, and new ones are open."""

    files: Mapping[str, Path | BinaryIO | None]
    reading: Mapping[str, Any] = field(default_factory=dict)
    preparation: Mapping[str, Any] = field(default_factory=dict)
    is_new: bool = False

    @classmethod
    def of(cls, workspace: Workspace) -> Draft:
        """What makes the open data set. One that came without files is written out as it stands."""
        if "ratings" in workspace.files:
            options = workspace.options
            return cls(workspace.files, options.get("reading", {}), options.get("preparation", {}))
        data = workspace.data
        return cls.of_tables(cells_frame(data), data.items.reset_index(), workspace)

    @classmethod
    def of_tables(cls, ratings: pd.DataFrame, items: pd.DataFrame, workspace: Workspace) -> Draft:
        data = workspace.data
        titled = items.shape[1] > 2 or (items["title"].fillna(items["item"]) != items["item"]).any()
        files = {
            "ratings": _as_file(ratings, "ratings"),
            "items": _as_file(items, "catalogue") if titled else None,
            "users": _as_file(data.users.reset_index(), "users") if data.users.shape[1] else None,
        }
        reading = {
            "unrated": [],
            "implicit": data.implicit,
            "items_key": "item",
            "users_key": "user",
        }
        return cls(files, reading)

    def with_file(self, role: str, file: BinaryIO) -> Draft:
        """Options for the file that this one replaces would not fit it."""
        reading = {k: v for k, v in self.reading.items() if not k.startswith(f"{role}_")}
        return replace(self, files={**self.files, role: file}, reading=reading)

    def answered(self, option: str, value: Any) -> Draft:
        return replace(self, reading={**self.reading, option: value})

    def previews(self) -> dict[str, pd.DataFrame]:
        """The top of each file that can at least be split into columns."""
        found = {}
        for role, file in self.files.items():
            try:
                options = Options.of(**self.reading)
                if file is not None:
                    found[role] = preview(file, role, getattr(options, role, options))[
                        :PREVIEW_ROWS
                    ]
            except RecsysError:
                continue
        return found


@dataclass(frozen=True)
class Stopped:
    draft: Draft
    error: RecsysError
    previews: dict[str, pd.DataFrame]
    where: str  # the data set that was open


def submit(draft: Draft) -> NoReturn:
    """Read, prepare and store. If that fails nothing changes, and the screen shows why."""
    st.session_state.pop(PENDING, None)
    files, options = draft.files, {"reading": draft.reading, "preparation": draft.preparation}
    ratings = files["ratings"]
    assert ratings is not None
    try:
        with st.spinner("Reading…", show_time=True):
            data = load(ratings, files.get("items"), files.get("users"), **draft.reading)
            data = prepare(data, **draft.preparation)
            fresh = {role: file for role, file in files.items() if not isinstance(file, Path)}
            if draft.is_new:
                state.store_upload(data, Path(ratings.name).name, fresh, options)
            state.save_changes(data, fresh, options)
    except RecsysError as error:
        error.__cause__ = error.__context__ = None  # tracebacks would keep the whole table alive
        stop = Stopped(draft, error.with_traceback(None), draft.previews(), state.workspace().key)
        st.session_state[PENDING] = stop
    st.rerun()


def stopped(workspace: Workspace) -> Stopped | None:
    pending: Stopped | None = st.session_state.get(PENDING)
    if pending and pending.where != workspace.key:
        give_up()
        return None
    return pending


def give_up() -> None:
    st.session_state.pop(PENDING, None)


def _as_file(table: pd.DataFrame, name: str) -> BinaryIO:
    file = io.BytesIO(export.to_bytes(table, "parquet"))
    file.name = f"{name}.parquet"
    return file
