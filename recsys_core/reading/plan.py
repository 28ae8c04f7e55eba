"""How a table will be read: its layout, and the columns in use."""

from __future__ import annotations

from dataclasses import dataclass, field
from statistics import mode
from typing import Any

from recsys_core.errors import DataError
from recsys_core.reading import habits
from recsys_core.reading import names as usual
from recsys_core.reading.header import Header, listed
from recsys_core.reading.options import NONE, Options
from recsys_core.reading.roles import ROLES, are_codes, fill_in, named_roles, short_description
from recsys_core.reading.table import Span
from recsys_core.reading.wide import Wide, find_wide

ITEM_DETAILS = ("title", "author", "year", "series", "genres", "image")


@dataclass(frozen=True)
class Plan:
    header: Header
    columns: dict[str, int]  # by role; a wide table has at most its time here
    wide: Wide | None = None
    implicit: bool | None = None  # None: only the values can tell
    notes: list[str] = field(default_factory=list)
    list_separator: str | None = None  # between several items in one cell

    @property
    def by_title(self) -> bool:
        """Whether items go by name, and not by a code."""
        return not are_codes(self.header, self.columns["item"])

    def blanks(self, role: str) -> list[str]:
        """The texts that stand for no user, or for no item."""
        return [""] if self.wide else habits.blanks_of(self.header.columns[self.columns[role]])

    def guests(self, userless: int, total: int) -> int:
        """How many rows without a user are guest orders, and so no sign of a misreading."""
        orders = self.implicit and self.header.named and userless < total / 2
        as_usual = orders and habits.named_on_every_row(self.header.columns[self.columns["user"]])
        return userless if as_usual else 0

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
        if self.list_separator:
            found["list_separator"] = self.list_separator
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
    roles, counts = named_roles(header, options)
    if wide := find_wide(header, roles, options):
        time = roles.get("time")
        return Plan(header, {} if time is None else {"time": time}, wide, None, wide.notes)
    named_rating = "rating" in roles
    assumed = fill_in(name, header, roles)
    columns = {role: at for role in ROLES if (at := roles.get(role)) is not None}
    if header.named:
        for role in ITEM_DETAILS:
            taken = [*columns.values()]
            if (at := usual.first(names, role, taken)) is not None and names[at].lower() != "name":
                columns[role] = at
        if "title" not in columns and (at := short_description(header, columns)) is not None:
            columns["title"] = at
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
    if options.list_separator is None and "rating" not in columns:
        users, items = (header.columns[columns[role]] for role in ("user", "item"))
        habits.ask_if_lists(names[columns["item"]], users, items)
    mark = None if options.list_separator in (NONE, "") else options.list_separator
    notes += ["Each item that a cell lists was counted as a row."] * bool(mark)
    return Plan(header, columns, None, implicit, notes, mark)
