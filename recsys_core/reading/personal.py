"""One person's Goodreads, Letterboxd or IMDb export, matched to a data set's items."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from recsys_core.arrays import Floats, Ints
from recsys_core.dataset import Dataset
from recsys_core.errors import DataError
from recsys_core.reading import names as usual
from recsys_core.reading.details import read_details
from recsys_core.reading.header import listed
from recsys_core.reading.ids import blank, matches, positions
from recsys_core.reading.joining import loosely
from recsys_core.reading.numbers import plain_numbers, read_numbers
from recsys_core.reading.options import DetailsFormat
from recsys_core.reading.parts import choose
from recsys_core.reading.roles import export_service
from recsys_core.reading.sources import Source, opened
from recsys_core.reading.table import as_text, to_arrow

SCALES = {"Goodreads": (1.0, 5.0), "Letterboxd": (0.5, 5.0), "IMDb": (1.0, 10.0)}
_YEAR = re.compile(r"\(([12]\d{3})\)\s*$")
_ARTICLE = "the|an?|l[ae]s?|der|die|das|el|il"


@dataclass(frozen=True)
class PersonalHistory:
    history: dict[str, float | None]  # item → rating on the data's scale; None if had but unrated
    total: int  # rows of the export, without those only wished for
    unmatched: list[str]  # their titles
    service: str  # blank for a list of one's own

    @property
    def match_rate(self) -> float:
        return 1 - len(self.unmatched) / self.total

    def __str__(self) -> str:
        source = f"{self.service} export" if self.service else "list"
        matched = self.total - len(self.unmatched)
        rate = f"{self.match_rate:.0%}"
        return f"Matched {matched:,} of the {self.total:,} titles in the {source} ({rate})."


def read_history(source: Source, data: Dataset) -> PersonalHistory:
    """Match one person's export to `data` by id, ISBN or title."""
    given = DetailsFormat()
    with opened(source, "the export") as parts:
        table = parts[choose(parts, "ratings", given)](given)
        columns = read_details(table, given, "item", []).columns
    service = export_service(list(columns))
    if (users := _column(columns, "user")) is not None and len(users.unique()) > 1:
        raise DataError(f"{table.name} holds several people's ratings. Load it as a data set.")
    if "Exclusive Shelf" in columns:
        had = ~matches(columns["Exclusive Shelf"], "^to-read$")
        columns = {name: cells.filter(had) for name, cells in columns.items()}
    titles = _column(columns, "title", "item")
    titles = next(iter(columns.values())) if titles is None else titles
    if not len(titles):
        raise DataError(f"{table.name} lists nothing that was read or watched.")
    found = _by_title(titles.to_pylist(), columns, data)
    for rows in _by_codes(columns, titles.to_pylist(), data.items):
        found = np.where(rows >= 0, rows, found)
    if (found < 0).all():
        raise DataError(
            f"None of the {len(found):,} titles in {table.name}, such as "
            f"{listed(titles[:2].to_pylist())}, is in this data set. Does it have a catalogue?"
        )
    history: dict[str, float | None] = {}
    ratings = _ratings(_column(columns, "rating"), len(found), service, data)
    for item, rating in zip(data.items.index[found[found >= 0]], ratings[found >= 0], strict=True):
        history[item] = history.get(item) if np.isnan(rating) else float(rating)
    return PersonalHistory(history, len(found), titles.filter(found < 0).to_pylist(), service)


def _column(columns: dict[str, pa.Array], *roles: str) -> pa.Array | None:
    found = (usual.first(list(columns), role) for role in roles)
    return next((list(columns.values())[at] for at in found if at is not None), None)


def _ratings(cells: pa.Array | None, count: int, service: str, data: Dataset) -> Floats:
    if data.implicit or cells is None:
        return np.full(count, 1.0 if data.implicit else np.nan)
    values = read_numbers(cells, np.ones(count, dtype=int), False, None).values
    low, high = data.scale
    if not service:
        if ((values < min(low, 0)) | (values > high)).any():
            raise DataError(f"Give the ratings on this data set's scale, {low:g} to {high:g}.")
        return np.where((values == 0) & (low > 0), np.nan, np.clip(values, low, high))
    own_low, own_high = SCALES[service]
    values[values < own_low] = np.nan  # Goodreads writes 0 for no rating
    if low < 0:
        return np.interp(values, (own_low, own_high), (low, high))
    return np.clip(values * high / own_high, low, high)  # four stars of five is 8 of 10


def _title_key(title: str) -> str:
    """Without a series or year in brackets, an article, punctuation or accents."""
    bare = re.sub(r"(?<=\S)\s*[(\[].*[)\]]\s*$", "", title)
    return usual.squashed(
        re.sub(rf"(?i)^({_ARTICLE}) |, ({_ARTICLE})$", "", bare.replace("&", "and"))
    )


def _by_codes(columns: dict[str, pa.Array], titles: list[str], items: pd.DataFrame) -> list[Ints]:
    """For each pair of id columns that name the same things, each row's item or −1."""

    def are_codes(name: str) -> bool:
        return (usual.is_code(name) or usual.has_role(name, ["item"])) and not usual.has_role(
            name, ["title"]
        )

    theirs = [items.index.to_series(), *(items[n] for n in items.columns if are_codes(str(n)))]
    keys = [loosely(as_text(to_arrow(column))) for column in theirs]
    known, found = items["title"].to_numpy(), []
    for own in (loosely(cells) for name, cells in columns.items() if are_codes(name)):
        for key in keys:
            rows = np.where(blank(own), -1, positions(own, key))
            hits = np.flatnonzero(rows >= 0)
            titled = [at for at in hits if known[rows[at]] != items.index[rows[at]]]
            agree = [_title_key(titles[at])[:6] == _title_key(known[rows[at]])[:6] for at in titled]
            # Two numberings share small ids by chance, so the titles must bear a match out.
            is_isbn = matches(own.take(hits), r"^\d{8,}x?$").all()
            if is_isbn or (np.mean(agree) >= 0.5 if agree else len(hits) >= len(rows) / 4):
                found.append(rows)
    return found


def _by_title(titles: list[str], columns: dict[str, pa.Array], data: Dataset) -> Ints:
    """The most-read item of that title whose author, or else year, does not say otherwise."""
    items = data.items
    wanted = {_title_key(spelt) for title in titles for spelt in (title, title.partition(":")[0])}
    candidates: defaultdict[str, list[int]] = defaultdict(list)
    known = items["title"].tolist()
    for at in data.histories.best_known.tolist():
        if (key := _title_key(known[at])) and key in wanted:
            candidates[key].append(at)
    authors, years = _column(columns, "author"), _column(columns, "year")
    own_years = np.full(len(titles), np.nan) if years is None else plain_numbers(years)
    their_years = np.full(len(items), np.nan)
    if "year" in items:
        their_years = pd.to_numeric(items["year"], errors="coerce").to_numpy(float)

    def match(row: int, title: str) -> int:
        same = candidates[_title_key(title)]
        if authors is not None and "author" in items and (author := authors[row].as_py()):
            surname = usual.squashed(max(author.split(",")[0].split()[-2:] or [""], key=len))
            names = {
                at: items["author"].iloc[at]
                for at in same + candidates[_title_key(title.partition(":")[0])]
            }
            by_them = [
                at
                for at, name in names.items()
                if pd.notna(name) and surname in usual.squashed(name)
            ]
            return next(iter(by_them + [at for at in same if pd.isna(names[at])]), -1)
        in_title = _YEAR.search(title)
        year = float(in_title[1]) if in_title else own_years[row]
        gaps = {at: np.nan_to_num(abs(their_years[at] - year), nan=0.5) for at in same}
        return min((at for at in same if gaps[at] <= 1), key=gaps.__getitem__, default=-1)

    return np.array([match(row, title) for row, title in enumerate(titles)])
