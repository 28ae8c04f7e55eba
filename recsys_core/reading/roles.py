"""Decide which columns hold the user, the item, the rating and the time."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from recsys_core.errors import DataError, SettingsError
from recsys_core.reading import names as usual
from recsys_core.reading.dates import is_date, is_unix_time
from recsys_core.reading.header import Header, listed
from recsys_core.reading.numbers import rating_of
from recsys_core.reading.options import NONE, Options, Question

Roles: TypeAlias = dict[str, int | None]  # None: the user said that there is no such column

ROLES = ("user", "item", "rating", "time")
LONGEST_NAME = 60
EXPORT_COLUMNS = {
    "Goodreads": {"myrating", "title"},
    "Letterboxd": {"letterboxduri"},
    "IMDb": {"yourrating", "const"},
}


def named_roles(header: Header, options: Options) -> tuple[Roles, bool]:
    """The roles that options and column names give, and whether the rating's name is a count's."""
    roles = _given(header, options)
    for role in ROLES:
        if role not in roles and (at := _by_name(header, role, list(roles.values()))) is not None:
            roles[role] = at
    at = None if "rating" in roles else usual.first(header.names, "count", [*roles.values()])
    return (roles, False) if at is None else ({**roles, "rating": at}, True)


def fill_in(name: str, header: Header, roles: Roles) -> bool:
    """Give the roles that no name claimed to the columns left over. Says whether any was given."""
    if (service := export_service(header.names)) and "user" not in roles:
        raise DataError(
            f"{name} is one person's {service} export: it has no user column. Load everyone's "
            "ratings first, then give this file on the Cold start screen or to read_history."
        )
    before, guessed = len(roles), _ids(name, header, roles)
    roles |= guessed
    test = is_date if header.named else _is_time
    dated = (at for at in _spare(header, roles) if _mostly(header, at, test))
    if "time" not in roles and (at := next(dated, None)) is not None:
        roles["time"] = at
    if "rating" not in roles and (at := _rating(header, roles)) is not None:
        roles["rating"] = at
    fourth = not header.named and 3 in _spare(header, roles)
    if "time" not in roles and fourth and _mostly(header, 3, str.isdigit):
        roles["time"] = 3
    if guessed and len(header.names) == 2 and _on_a_scale(header, 1) and _is_a_list(header):
        raise DataError(
            f"{name} has one column of names, and ratings need both a user and an item."
        )
    if "item" in guessed:
        _check_items(name, header, guessed["item"], rated="rating" in roles)
    return len(roles) > before


def export_service(names: list[str]) -> str:
    """The site that exports one person's ratings under these column names, if any."""
    squashed = set(map(usual.squashed, names))
    return next((site for site, marks in EXPORT_COLUMNS.items() if marks <= squashed), "")


def short_description(header: Header, columns: dict[str, int]) -> int | None:
    """Beside a stock code, a till's "Description" is the item's name."""
    at = usual.first(header.names, "description", [*columns.values()])
    short = at is not None and _mostly(header, at, lambda cell: len(cell) <= LONGEST_NAME)
    return at if short and are_codes(header, columns["item"]) else None


def are_codes(header: Header, column: int) -> bool:
    digits = _mostly(header, column, lambda cell: any(map(str.isdigit, cell)))
    return digits and not usual.has_role(header.names[column], ["title"])


def _given(header: Header, options: Options) -> Roles:
    roles: Roles = {}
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


def _spare(header: Header, roles: Roles) -> list[int]:
    names = header.names
    free = [at for at in range(len(names)) if at not in roles.values()]
    free = [at for at in free if any(header.columns[at]) or (not header.named and at < 2)]
    if header.is_nameless(0) and (header.named or _has_row_numbers(header)):
        free = [at for at in free if at]
    return [at for at in free if not usual.has_role(names[at]) or usual.is_label(names[at])]


def _ids(name: str, header: Header, roles: Roles) -> dict[str, int]:
    """Columns for the user and the item, where their names did not tell."""
    names, missing = header.names, [role for role in ("user", "item") if role not in roles]
    free = [at for at in _spare(header, roles) if not _mostly(header, at, is_date)]
    free = free if header.named or len(free) > 1 else _spare(header, roles)
    if len(missing) == 1 and len(free) > 1:
        free = [at for at in free if len(set(header.columns[at])) < len(header.rows)] or free
        if "rating" not in roles and len(free) == 2 and _on_a_scale(header, free[1]):
            free = free[:1]
    others = [at for at in range(len(names)) if at not in roles.values()]
    if missing == ["user"] and len(free) == 1 and len(others) > 1:
        # Numbers that come after the item are more likely an amount than a person.
        amount = _mostly(header, free[0], _is_rating) and not usual.is_code(names[free[0]])
        free = [] if amount and free[0] > (roles["item"] or 0) else free
    in_order = len(missing) == 2 and len(free) >= 2 and (not header.named or len(free) <= 4)
    if missing and not in_order and len(free) != len(missing):
        if not others:
            raise DataError(f"{name} has no {missing[0]} column. Its columns are {listed(names)}.")
        raise _which(header, missing[0], others)
    return dict(zip(missing, free, strict=False))


def _rating(header: Header, roles: Roles) -> int | None:
    names = header.names
    free = [
        at
        for at in _spare(header, roles)
        if not usual.is_code(names[at]) and not usual.is_label(names[at])
    ]
    free += [at for at, n in enumerate(names) if n.lower() == "note" and at not in roles.values()]
    numeric = [at for at in free if _mostly(header, at, _is_rating)]
    scaled = [at for at in numeric if _on_a_scale(header, at)]
    if not header.named and free:
        return (numeric or free)[0]
    if (
        len(numeric) == 1
        and (scaled or len(free) == 1)
        and not _mostly(header, numeric[0], _is_time)
    ):
        return numeric[0]
    if scaled:
        raise _which(header, "rating", scaled)
    return None


def _check_items(name: str, header: Header, item: int, rated: bool) -> None:
    """Refuse the layouts in which a column that was taken for the items is not them, or not all."""
    stems = [re.sub(r"\d+", "#", own) for own in header.names]
    alike = [own for own, stem in zip(header.names, stems, strict=True) if stem == stems[item]]
    if len(alike) > 1 and alike[0] == header.names[item] and not header.is_nameless(item):
        raise DataError(
            f"{name} has several items on each row, in {listed(alike)}. Give each a row of its "
            "own, or set item_column to use just one."
        )
    headings = header.skipped or any(not any(row.cells[1:]) for row in header.rows)
    if headings and not rated and _on_a_scale(header, item):
        values = [rating_of(cell) or 0 for cell in header.filled(item)]
        if values != sorted(values):  # or they are the first ids of a table in order of item
            raise DataError(
                f"{name} names each user or item on a line of its own, above their ratings. "
                "Give it a column instead, so that every row has a user, an item and a rating."
            )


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


def _has_row_numbers(header: Header) -> bool:
    """A first column that counts the rows, before a user, an item and a rating."""
    if len(header.names) < 4 or len(header.rows) < 10 or not _on_a_scale(header, 3):
        return False
    counted = [[str(start + at) for at in range(len(header.rows))] for start in (0, 1)]
    return header.columns[0] in counted and not _on_a_scale(header, 2)


def _which(header: Header, role: str, columns: list[int]) -> Question:
    choices = {header.names[at]: header.names[at] for at in columns[:50]}
    if role == "rating":
        choices["None of them"] = NONE
    return Question(f"Which column holds the {role}s?", f"{role}_column", choices)
