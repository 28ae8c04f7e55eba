"""Find where a table starts, and whether its first row names the columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import mode

from recsys_core.errors import DataError, SettingsError
from recsys_core.reading import names as usual
from recsys_core.reading.dates import is_date
from recsys_core.reading.numbers import is_blank, typed_rating
from recsys_core.reading.table import Row, Table

LOOK_DOWN = 100  # rows in which the table must start
_MAIN = ("user", "item", "rating", "count", "time", "title")


@dataclass(frozen=True)
class Header:
    names: list[str]  # "column 3" where the file gives none
    line: int  # 0 where no line names the columns
    named: bool
    first_line: int
    rows: list[Row]  # the first rows of data
    skipped: list[int] = field(default_factory=list)  # lines above the table

    @cached_property
    def columns(self) -> list[list[str]]:
        """The sample's cells, by column."""
        width = len(self.names)
        padded = [row.cells[:width] + [""] * (width - len(row.cells)) for row in self.rows]
        return [list(column) for column in zip(*padded, strict=True)] or [[]] * width

    @cached_property
    def _filled(self) -> list[list[str]]:
        return [[cell for cell in column if not is_blank(cell)] for column in self.columns]

    def filled(self, column: int) -> list[str]:
        return self._filled[column]

    def is_nameless(self, column: int) -> bool:
        return self.names[column] == _stand_in(column)

    def position(self, name: str, option: str) -> int:
        """The column that an override names, or numbers from 1."""
        for spell in (str, usual.squashed):
            if spell(name) in (spelled := [spell(own) for own in self.names]):
                return spelled.index(spell(name))
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        raise SettingsError(f"{option}: there is no column {name!r} among {listed(self.names)}.")


def listed(names: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(f"“{name[:60]}”" for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def find_header(table: Table, given_line: int | None) -> Header:
    if table.names is not None:
        return Header(_named(table.names), 0, True, 1, table.top)
    rows = [row for row in table.top if not re.match("sep=|```", row.cells[0], re.IGNORECASE)]
    if not rows:
        raise DataError(f"{table.name} is empty.")
    if given_line:
        start = next((at for at, row in enumerate(rows) if row.line == given_line), None)
        if start is None:
            raise SettingsError(f"header_line: line {given_line} is blank or too far down.")
        named = True
    else:
        start = _start(rows)
        named = given_line is None and _is_header(rows[start].cells, rows[start + 1 :])
    top, skipped = rows[start], [row.line for row in rows[:start]]
    if named:
        return Header(_named(top.cells), top.line, True, top.line + 1, rows[start + 1 :], skipped)
    width = mode(len(row.cells) for row in rows[start:])
    # With no header to go by, an unreadable first line is a row to account for.
    first_line = top.line if skipped else 1
    return Header(_named([""] * width), 0, False, first_line, rows[start:], skipped)


def _stand_in(column: int) -> str:
    return f"column {column + 1}"


def _named(cells: list[str]) -> list[str]:
    return [
        cell if cell and not re.fullmatch(r"Unnamed: \d+", cell) else _stand_in(at)
        for at, cell in enumerate(cells)
    ]


def _is_value(cell: str) -> bool:
    return typed_rating(cell) is not None or is_date(cell)


def _value_columns(rows: list[Row]) -> set[int]:
    """Columns that hold numbers or dates."""
    lead: Counter[int] = Counter()
    for row in rows[:100]:
        for at, cell in enumerate(row.cells[:200]):
            lead[at] += 0 if is_blank(cell) else 1 if _is_value(cell) else -2
    return {at for at, margin in lead.items() if margin > 0}


def _roles(cells: list[str]) -> int:
    return sum(any(usual.has_role(cell, [role]) for cell in cells[:50]) for role in _MAIN[:5])


def _start(rows: list[Row]) -> int:
    """Skip titles and export details: rows that neither fill the table nor look like its data."""
    body = [row for row in rows if sum(map(bool, row.cells)) > 1] or rows
    body = body[min(len(body) // 2, LOOK_DOWN) :][:100]
    filled = Counter(at for row in body for at, cell in enumerate(row.cells) if cell)
    width = mode(len(row.cells) for row in body)
    used = sorted(at for at in filled if at < width)
    values = _value_columns(body)
    for start, row in enumerate(rows[:LOOK_DOWN]):
        own = {at for at, cell in enumerate(row.cells) if cell}
        if len(own) < min(2, len(used)) or (row.cells[0].startswith("# ") and len(own) < width):
            continue
        is_data = own & values and all(_is_value(row.cells[at]) for at in own & values)
        is_data = is_data and own >= set(used[:2]) and (len(own) > 2 or len(row.cells) == width)
        full = own >= set(used) or (own >= set(used[1:]) and not row.cells[used[0]])
        if is_data or (full and len(row.cells) <= width + 1) or _roles(row.cells) >= 2:
            if sum(bool(re.fullmatch(r"Q\d+(_\d+)?", cell)) for cell in row.cells) > 1:
                worded = rows[start + 1 : start + 2]  # survey tools put the wording below its code
                return start + any(not any(map(_is_value, other.cells)) for other in worded)
            # Group names or export details may sit above the names that matter.
            below = [
                _roles(other.cells) * (other is row or not any(map(_is_value, other.cells)))
                for other in rows[start : start + 12]
            ]
            return start + below.index(max(below)) if max(below) >= 2 else start
    return next((at for at, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0)


def _is_header(cells: list[str], body: list[Row]) -> bool:
    if _roles(cells) >= 2:
        return True
    below = [[row.cells[at] for row in body if at < len(row.cells)] for at in range(len(cells[:3]))]
    recurs = [bool(cell) and cell in column for cell, column in zip(cells, below, strict=False)]
    if usual.has_role(cells[0], _MAIN) or usual.is_label(cells[0]):
        return not recurs[0]
    values = _value_columns(body)
    if not cells[0] and any(below[0]):
        return True  # the empty corner of a wide table
    if any(at in values and not is_blank(c) and not _is_value(c) for at, c in enumerate(cells)):
        return not all(recurs[:2])
    if any(recurs) or any(map(_is_value, cells)):
        return False
    # All text. Names stand out by occurring once, in columns whose values otherwise repeat.
    repeats = all(len(set(column)) < len(column) / 2 for column in below[:2])
    return repeats or any(usual.has_role(cell) for cell in cells)
