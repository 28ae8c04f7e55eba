"""Join a catalogue or a users file to the ids of the ratings."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recsys_core.arrays import Ints
from recsys_core.errors import DataError, SettingsError
from recsys_core.reading import names as usual
from recsys_core.reading.details import Details, typed_frame
from recsys_core.reading.header import listed
from recsys_core.reading.ids import blank, matches, positions
from recsys_core.reading.options import Question
from recsys_core.reading.wide import SUMMARY_ROW


class Unmatched(DataError):
    """No column has any of the ids."""


@dataclass(frozen=True)
class Joined:
    frame: pd.DataFrame  # a row for each id that was found, then for each of `extra`
    found: Ints  # which ids those are
    extra: pa.Array  # ids that only this table has
    key: str
    notes: list[str]


def loosely(texts: pa.Array) -> pa.Array:
    """Ids without what spreadsheets and typists change: capitals, hyphens, leading zeros, ".0"."""
    texts = pc.replace_substring_regex(pc.utf8_lower(texts), r"\.0$|[- ']", "")
    return pc.replace_substring_regex(texts, r"^(?:tt)?0*(\d+x?)$", r"\1")


def join(details: Details, ids: pa.Array, role: str, id_column: str, key: str | None) -> Joined:
    """Join on `key`, or on the column whose values match most ids; `id_column` is their name."""
    columns = details.columns
    names = list(columns) if key is None else [_column(details, key, f"{role}s_key")]
    loose_ids = loosely(ids)
    rows_by = {
        name: find_rows(ids, loose_ids, columns[name]) for name in _could_be_keys(columns, names)
    }

    def merit(name: str) -> tuple[float, ...]:
        share = float(np.mean(rows_by[name] >= 0))
        same = usual.squashed(name) == usual.squashed(id_column)
        like_an_id = usual.has_role(name, [role]) or usual.is_label(name)
        # Row numbers match any small ids by chance, so the ratings' own name may match fewer.
        return share * (1.25 if same else 1), like_an_id

    key = max(rows_by, key=merit)
    rows, keys = rows_by[key], columns[key]
    found = np.flatnonzero(rows >= 0)
    if not len(found):
        raise Unmatched(
            f"No column of {details.name} matches the {role}s of the ratings, which look like "
            f"{listed(ids[:3].to_pylist())}. Its columns are {listed(list(columns))}."
        )
    rivals = [name for name in rows_by if merit(name) == merit(key)]
    if any((rows_by[name] != rows).any() for name in rivals):
        raise Question(
            f"Several columns of {details.name} match the {role}s equally. Which has their ids?",
            f"{role}s_key",
            {name: name for name in rivals},
        )
    first = positions(keys, keys) == np.arange(len(keys))
    empty = blank(keys)
    unused = first & ~empty & (role == "item")  # a user without ratings adds nothing
    unused[rows[found]] = False
    unused[-1] &= not matches(keys[-1:], f"{SUMMARY_ROW}|^```")[0]
    extra = np.flatnonzero(unused)
    title = details.title and _column(details, details.title, "items_title")
    titled = usual.first(list(columns), "title")
    is_title = key == (title or (None if titled is None else list(columns)[titled]))
    wanted = np.concatenate([rows[found], extra])
    kept = {name: cells.take(wanted) for name, cells in columns.items() if name != key or is_title}
    frame = typed_frame(kept, role, title).reindex(range(len(wanted)))
    notes = [
        f"{details.name} was joined on “{key}” and matches {len(found):,} of {len(ids):,} {role}s "
        f"({np.floor(1000 * len(found) / len(ids)) / 1000:.1%})."
        + (f" It adds {len(extra):,} that nobody has." if len(extra) else ""),
        *details.notes,
    ]
    if repeats := int((~first & ~empty).sum()):
        notes.append(f"{repeats:,} rows of {details.name} repeat an id; the first was used.")
    return Joined(frame, found, keys.take(extra), key, notes)


def _column(details: Details, name: str, option: str) -> str:
    for heading, own in (details.headings | {own: own for own in details.columns}).items():
        if usual.squashed(heading) == usual.squashed(name):
            return own
    raise SettingsError(
        f"{option}: there is no column {name!r} among {listed([*details.columns])}."
    )


def _could_be_keys(columns: dict[str, pa.Array], names: list[str]) -> list[str]:
    def varies(texts: pa.Array) -> bool:
        texts = texts[:2000].filter(~blank(texts[:2000]))
        return len(texts.unique()) > len(texts) / 2

    return [n for n in names if n == names[0] or usual.is_code(n) or varies(columns[n])]


def find_rows(ids: pa.Array, loose_ids: pa.Array, keys: pa.Array) -> Ints:
    """The row of each id: where it is spelled the same or, failing that, nearly so."""
    rows = np.where(blank(ids), -1, positions(ids, keys))
    if (missing := np.flatnonzero(rows < 0)).size:
        free = np.flatnonzero((positions(keys, ids) < 0) & ~matches(keys, r"^[- ]*$"))
        near = positions(loose_ids.take(missing), loosely(keys.take(free)))
        rows[missing[near >= 0]] = free[near[near >= 0]]
    return rows
