"""Decide what each column is for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import mode
from typing import Any

import numpy as np

from recsys_core.errors import DataError, SettingsError
from recsys_core.reading import names as usual
from recsys_core.reading.dates import is_date, is_unix_time
from recsys_core.reading.header import Header, listed
from recsys_core.reading.numbers import rating_of
from recsys_core.reading.options import NONE, Options, Question
from recsys_core.reading.table import Span
from recsys_core.reading.wide import Wide, find_wide

ROLES = ("user", "item", "rating", "time")
ITEM_DETAILS = ("title", "author", "year", "series", "genres", "image")
EXPORT_COLUMNS = {
    "Goodreads": {"myrating", "title"},
    "Letterboxd": {"letterboxduri"},
    "IMDb": {"yourrating", "const"},
}


@dataclass(frozen=True)
class Plan:
    header: Header
    columns: dict[str, int]  # by role; a wide table has at most its time here
    wide: Wide | None = None
    implicit: bool | None = None  # None: only the values can tell
    notes: list[str] = field(default_factory=list)

    @property
    def span(self) -> Span:
        header, width = self.header, len(self.header.names)
        if self.wide:
            label = [] if self.wide.label is None else [self.wide.label]
            wanted = [*self.columns.values(), *label, *self.wide.columns]
            return Span(header.first_line, width, wanted)
        least = 1 + max(self.columns.get(role, 0) for role in ROLES[:3])
        # In a longer row the cells may have shifted, which only a last column in use would show.
        checked = width - 1 in map(self.columns.get, ROLES)
        slack = checked or mode([len(row.cells) for row in header.rows] or [0]) > width
        return Span(header.first_line, width, list(self.columns.values()), least, slack)

    @property
    def found(self) -> dict[str, Any]:
        """The choices made, as the options that would repeat them."""
        found: dict[str, Any] = {"layout": self.wide.layout if self.wide else "long"}
        for role in ("time",) if self.wide else ROLES:
            at = self.columns.get(role)
            found[f"{role}_column"] = NONE if at is None else self.header.names[at]
        if self.wide and self.wide.label is not None:
            found[f"{self.wide.rows_are}_column"] = self.header.names[self.wide.label]
        return found


def make_plan(name: str, header: Header, options: Options) -> Plan:
    names = header.names
    if not header.rows:
        raise DataError(f"{name} has no rows of ratings: it is empty below the column names.")
    if len(names) < 2:
        raise DataError(
            f"{name} has one column, and ratings need at least a user and an item. "
            "If it has more, set the separator."
        )
    roles = _given(header, options)
    counts = False
    for role in ROLES:
        if role not in roles and (at := _by_name(header, role, list(roles.values()))) is not None:
            roles[role] = at
    if "rating" not in roles and (at := usual.first(names, "count", [*roles.values()])) is not None:
        roles["rating"], counts = at, True
    if wide := find_wide(header, roles, options):
        time = roles.get("time")
        return Plan(header, {} if time is None else {"time": time}, wide, None, wide.notes)
    named_rating = "rating" in roles
    assumed = _fill_in(name, header, roles)
    columns = {role: at for role in ROLES if (at := roles.get(role)) is not None}
    if header.named:
        for role in ITEM_DETAILS:
            taken = [*columns.values()]
            if (at := usual.first(names, role, taken)) is not None and names[at].lower() != "name":
                columns[role] = at
    told = ", ".join(
        f"{role}: {listed([names[columns[role]]])}" for role in ROLES if role in columns
    )
    if not header.named:
        notes = [f"There is no header, so the columns were assumed to be {told}."]
    elif assumed:
        notes = [f"Not every column has a usual name, so they were assumed to be {told}."]
    else:
        notes = [f"Columns used: {told}."]
    if unused := [
        n for at, n in enumerate(names) if at not in columns.values() and header.filled(at)
    ]:
        notes.append(f"Columns not used: {listed(unused)}.")
    implicit: bool | None = None
    if "rating" not in columns or counts or usual.has_role(names[columns["rating"]], ["count"]):
        implicit = True
    elif named_rating:
        implicit = False
    return Plan(header, columns, None, implicit, notes)


def export_service(names: list[str]) -> str:
    """The site that exports one person's ratings under these column names, if any."""
    squashed = set(map(usual.squashed, names))
    return next((site for site, marks in EXPORT_COLUMNS.items() if marks <= squashed), "")


def _given(header: Header, options: Options) -> dict[str, int | None]:
    roles: dict[str, int | None] = {}
    for role in ROLES:
        name = getattr(options, option := f"{role}_column")
        if name in (NONE, "") and name not in header.names and role in ("rating", "time"):
            roles[role] = None
        elif name is not None:
            at = header.position(name, option)
            if at in roles.values():
                raise SettingsError(f"{listed([header.names[at]])} cannot be used for two things.")
            roles[role] = at
    return roles


def _by_name(header: Header, role: str, taken: list[int | None]) -> int | None:
    if role == "time":  # "data" or "day" may hold anything
        taken = taken + [
            at
            for at in range(min(len(header.names), 200))
            if not _mostly(header, at, lambda cell: any(map(str.isdigit, cell)))
        ]
    found = usual.best(header.names, role, taken)
    found = [at for at in found if header.filled(at)] or found
    if role == "rating":
        found = [at for at in found if _mostly(header, at, _is_rating)] or found[:1]
    if len(found) > 1 and role == "rating" and usual.best(header.names, "item"):
        if len({header.names[at] for at in found}) == 1:
            raise DataError(
                f"Two columns are named {listed([header.names[found[0]]])}. Rename one."
            )
        raise _which(header, role, found)
    return found[0] if len(found) == 1 or (found and role != "rating") else None


def _mostly(header: Header, column: int, test: Callable[[str], bool]) -> bool:
    cells = header.filled(column)[:200]
    return sum(map(test, cells)) > len(cells) / 2


def _is_rating(cell: str) -> bool:
    return rating_of(cell) is not None


def _is_time(cell: str) -> bool:
    return is_date(cell) or is_unix_time(cell)


def _on_a_scale(header: Header, column: int) -> bool:
    values = [value for cell in header.filled(column) if (value := rating_of(cell)) is not None]
    return _mostly(header, column, _is_rating) and np.quantile(np.abs(values), 0.9).item() <= 10


def _is_a_list(header: Header) -> bool:
    """Names that each occur once."""
    return len(set(header.columns[0])) == len(header.rows) and not _mostly(header, 0, _is_rating)


def _fill_in(name: str, header: Header, roles: dict[str, int | None]) -> bool:
    """Give the roles that no name claimed to the columns left over. Says whether any was given."""
    names, before = header.names, len(roles)

    def spare() -> list[int]:
        free = [at for at in range(len(names)) if at not in roles.values()]
        free = [at for at in free if any(header.columns[at]) or (not header.named and at < 2)]
        if header.named:  # without a name, a column of row numbers
            free = [at for at in free if at or not header.is_nameless(at)]
        return [at for at in free if not usual.has_role(names[at]) or usual.is_label(names[at])]

    if (service := export_service(names)) and "user" not in roles:
        raise DataError(
            f"{name} is one person's {service} export: it has no user column. Load everyone's "
            "ratings first, then give this file on the Cold start screen or to read_history."
        )
    missing = [role for role in ("user", "item") if role not in roles]
    free = [at for at in spare() if not (header.named and _mostly(header, at, is_date))]
    if len(missing) == 1 and len(free) > 1:
        free = [at for at in free if len(set(header.columns[at])) < len(header.rows)] or free
        if "rating" not in roles and len(free) == 2 and _on_a_scale(header, free[1]):
            free = free[:1]
    in_order = len(missing) == 2 and len(free) >= 2 and (not header.named or len(free) <= 4)
    if missing and not in_order and len(free) != len(missing):
        others = [at for at in range(len(names)) if at not in roles.values()]
        if not others:
            raise DataError(f"{name} has no {missing[0]} column. Its columns are {listed(names)}.")
        raise _which(header, missing[0], others)
    roles.update(zip(missing, free, strict=False))
    if missing and len(names) == 2 and _on_a_scale(header, 1) and _is_a_list(header):
        raise DataError(
            f"{name} has one column of names, and ratings need both a user and an item."
        )
    free = spare()
    if "time" not in roles:
        test = is_date if header.named else _is_time
        if dated := [at for at in free if _mostly(header, at, test)]:
            roles["time"] = dated[0]
    if "rating" not in roles:
        free = [
            at for at in spare() if not usual.is_code(names[at]) and not usual.is_label(names[at])
        ]
        free += [
            at for at, n in enumerate(names) if n.lower() == "note" and at not in roles.values()
        ]
        numeric = [at for at in free if _mostly(header, at, _is_rating)]
        scaled = [at for at in numeric if _on_a_scale(header, at)]
        if not header.named and free:
            roles["rating"] = (numeric or free)[0]
        elif (
            len(numeric) == 1
            and (scaled or len(free) == 1)
            and not _mostly(header, numeric[0], _is_time)
        ):
            roles["rating"] = numeric[0]
        elif scaled:
            raise _which(header, "rating", scaled)
    if (
        not header.named
        and "time" not in roles
        and 3 in spare()
        and _mostly(header, 3, str.isdigit)
    ):
        roles["time"] = 3
    return len(roles) > before


def _which(header: Header, role: str, columns: list[int]) -> Question:
    choices = {header.names[at]: header.names[at] for at in columns[:50]}
    if role == "rating":
        choices["None of them"] = NONE
    return Question(f"Which column holds the {role}s?", f"{role}_column", choices)
