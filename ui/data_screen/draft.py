"""Files and options on their way to being a data set."""

from __future__ import annotations

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from recsys_core import export
from recsys_core.dataset import Dataset
from recsys_core.errors import RecsysError
from recsys_core.overview import cells_frame
from recsys_core.preparation import prepare
from recsys_core.progress import Progress, Step
from recsys_core.reading.loading import load, preview
from recsys_core.reading.options import Options
from ui.workspace import Workspace

PREVIEW_ROWS = 6
PACKED, PACKING = (".gz", ".zip", ".parquet", ".xlsx", ".xls", ".ods"), 5  # times smaller than text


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

    @property
    def size(self) -> int:
        """Roughly how many bytes the files would be as plain text."""
        return sum(
            (file.stat().st_size if isinstance(file, Path) else file.seek(0, io.SEEK_END))
            * (PACKING if file.name.lower().endswith(PACKED) else 1)
            for file in self.files.values()
            if file is not None
        )

    def read(self, progress: Progress) -> Dataset:
        ratings, items, users = map(self.files.get, ("ratings", "items", "users"))
        assert ratings is not None
        data = load(ratings, items, users, progress=progress, **self.reading)
        data = prepare(data, **self.preparation)
        progress(Step(1.0, "Done"))  # the last chance to cancel
        return data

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


def _as_file(table: pd.DataFrame, name: str) -> BinaryIO:
    file = io.BytesIO(export.to_bytes(table, "parquet"))
    file.name = f"{name}.parquet"
    return file
