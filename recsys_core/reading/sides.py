"""The tables of users and items that go with the ratings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from recsys_core.arrays import Ints
from recsys_core.errors import DataError
from recsys_core.reading.details import Details, read_details, typed_frame
from recsys_core.reading.ids import blank, in_order, spelling_notes
from recsys_core.reading.joining import join
from recsys_core.reading.options import DetailsFormat, Format
from recsys_core.reading.parts import by_name, choose
from recsys_core.reading.plan import ITEM_DETAILS
from recsys_core.reading.ratings import Ratings
from recsys_core.reading.sources import Parts, Source, opened
from recsys_core.reading.table import side_by_side


@dataclass
class Sides:
    """Builds the tables of users and items, in the order of their ids."""

    rows: Ratings
    parts: Parts  # what else came with the ratings
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    ids: dict[str, pa.Array] = field(default_factory=dict)
    places: dict[str, Ints] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    found: dict[str, Any] = field(default_factory=dict)
    matched: dict[str, float] = field(default_factory=dict)

    def add(self, role: str, source: Source | None, given: DetailsFormat) -> None:
        texts, used = self.rows.cells.columns[role].texts, self.rows.in_use(role)
        named = texts.filter(used)
        jobs: list[Callable[[], Any]] = [
            partial(in_order, named),
            partial(spelling_notes, role, named),
        ]
        (ids, place), notes = side_by_side(jobs)
        self.notes += notes
        self.places[role] = places = np.zeros(len(texts), dtype=np.int32)
        places[used] = place
        frame = self._inline(np.where(used, places, -1)) if role == "item" else pd.DataFrame()
        try:
            details = self._details(role, source, given)
            id_column = self.rows.plan.found.get(f"{role}_column", "")
            joined = details and join(details, ids, role, id_column, given.key)
        except DataError as error:
            if source is not None or given.part:
                raise
            details = joined = None  # nobody asked for it, so it must not stop the ratings
            self.notes.append(f"A table of {role}s came with the ratings but was not used. {error}")
        if details and joined:
            self.notes += joined.notes
            self.matched[f"{role}s"] = len(joined.found) / len(ids)
            found = {**details.found, "key": joined.key}
            self.found |= {f"{role}s_{option}": value for option, value in found.items()}
            rated = len(ids)
            ids, moved = in_order(pa.concat_arrays([ids, joined.extra]))
            places[:] = moved[places]
            own = frame.set_axis(moved[frame.index.to_numpy(int)])
            frame = joined.frame.set_axis(np.concatenate([moved[joined.found], moved[rated:]]))
            frame = frame.reindex(range(len(ids)))
            for name in own:
                clash = name in frame and frame[name].dtype != own[name].dtype
                if not clash:
                    frame[name] = frame[name].fillna(own[name]) if name in frame else own[name]
        self.ids[role] = ids
        frame = frame.reindex(range(len(ids))).set_axis(pd.Index(ids, dtype="str", name=role))
        self.tables[role] = _titled(frame) if role == "item" else frame

    def _details(self, role: str, source: Source | None, given: DetailsFormat) -> Details | None:
        def read(parts: Parts) -> Details:
            flags = [
                row.cells[0]
                for part in by_name(parts, "flags")
                for row in parts[part](Format()).top
            ]
            return read_details(parts[choose(parts, f"{role}s", given)](given), given, role, flags)

        if source is not None:
            with opened(source, "the catalogue" if role == "item" else "the users table") as parts:
                return read(parts)
        return read(self.parts) if given.part or by_name(self.parts, f"{role}s") else None

    def _inline(self, places: Ints) -> pd.DataFrame:
        """Titles and the like from the ratings' own columns, where each item's rows agree."""
        columns, details = self.rows.cells.columns, {}
        for name in (name for name in ITEM_DETAILS if name in columns):
            column, items = columns.pop(name), places[columns["item"].codes]
            filled = ~blank(column.texts)[column.codes] & (items >= 0)
            codes = np.full(places.max() + 1, -1)
            codes[items[filled][::-1]] = column.codes[filled][::-1]
            agree = codes[items[filled]] == column.codes[filled]
            if filled.any() and agree.mean() > 0.9:
                details[name] = column.texts.take(pa.array(codes, mask=codes < 0)).fill_null("")
            if name in ("title", "author", "year") and not agree.all():
                torn = np.unique(items[filled][~agree])
                example = columns["item"].texts[int(np.argmax(places == torn[0]))].as_py()
                self.notes.append(
                    f"{len(torn):,} of the items, such as “{example}”, come with more than one "
                    f"{name}. Each was taken as one item; if they differ, give each an id."
                )
        return typed_frame(details, "item")


def _titled(items: pd.DataFrame) -> pd.DataFrame:
    ids = items.index.to_series()
    titles = items.pop("title").fillna(ids) if "title" in items else ids
    if "year" not in items and titles is not ids:
        years = titles.str.extract(r"\(([12]\d{3})\)\s*$", expand=False).astype(float)
        if years.count() > (titles != ids).sum() / 2:
            items["year"] = years
    return pd.concat([titles.rename("title"), items], axis="columns")
