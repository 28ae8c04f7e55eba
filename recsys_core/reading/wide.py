"""Wide tables and survey exports: a column per item, or per user."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from recsys_core.errors import DataError
from recsys_core.reading import names as usual
from recsys_core.reading.header import Header, listed
from recsys_core.reading.numbers import rating_of
from recsys_core.reading.options import Options

SUMMARY_ROW = (
    r"(?i)^(\(blank\)|(grand |overall |club |group )?"
    r"(totals?|sum|average|avg|mean|median|count|votes)( ratings?| scores?)?:?)$"
)
FEWEST_ROWS, FEWEST_COLUMNS, LAST_COLUMNS = 5, 3, 6  # in looking for a column of totals


@dataclass(frozen=True)
class Wide:
    rows_are: str  # "user" or "item"
    label: int | None  # the column that names each row; without one, rows go by their line
    columns: list[int]
    ids: list[str]  # of those columns
    assumed: bool  # nothing said which way round it is
    notes: list[str]

    @property
    def layout(self) -> str:
        return "column-per-item" if self.rows_are == "user" else "column-per-user"


def find_wide(header: Header, roles: dict[str, int | None], options: Options) -> Wide | None:
    """The table's wide reading, if that is what it has."""
    forced = options.layout is not None
    if options.layout == "long" or (not forced and not _may_be_wide(header, roles, options)):
        return None
    sample = {at: _values(header, at) for at in range(len(header.names)) if at != roles.get("time")}
    label, rows_are = _label(header, roles, sample, options.layout)
    rated = {
        at: values
        for at, values in sample.items()
        if values is not None and at != label and not _is_about_the_row(header, at, values)
    }
    columns = _before_totals(header, _on_one_scale(rated))
    if not forced:
        labels = [] if label is None else [cell for cell in header.columns[label] if cell]
        enough = sum(len(rated[at]) > 0 for at in columns) >= (2 if header.named else 5)
        repeats = len(set(labels)) < (0.8 if len(columns) < 5 else 0.5) * len(labels)
        others = [at for at in sample if at != label and at not in columns and header.filled(at)]
        spare = any(not usual.has_role(header.names[at]) for at in others)  # for the other id
        could_be_long = "time" not in roles if label is None else spare and len(columns) < 3
        if not enough or repeats or (len(columns) < 4 and could_be_long):
            return None
        ragged = len({len(row.cells) for row in header.rows}) > 2
        if (
            ragged
            and not header.named
            and np.median(np.concatenate([rated[at] for at in columns])) > 10
        ):
            raise DataError(
                "The rows differ in length, as if each listed a user's items. Save it with a row "
                "for each user and item or, if it is a wide table, set the layout."
            )
    if not columns:
        raise DataError("No column of this wide table holds ratings. Check the layout.")
    assumed = rows_are is None
    rows_are = rows_are or (
        "item" if _look_like_users([header.names[c] for c in columns]) else "user"
    )
    across = "item" if rows_are == "user" else "user"
    notes = [f"This is a wide table with a row per {rows_are} and a column per {across}."]
    if assumed:
        notes.append("Nothing in it says which way round that is, so it was assumed; see layout.")
    if label is None:
        notes.append(f"No column names the {rows_are}s, so each goes by its line number.")
    used = {label, roles.get("time"), *columns}
    if unused := [n for at, n in enumerate(header.names) if at not in used and header.filled(at)]:
        notes.append(f"Columns not used, as they hold no ratings on its scale: {listed(unused)}.")
    ids = [header.names[at] if header.named else str(n + 1) for n, at in enumerate(columns)]
    return Wide(rows_are, label, columns, _without_question(ids), assumed, notes)


def _may_be_wide(header: Header, roles: dict[str, int | None], options: Options) -> bool:
    if options.rating_column or (options.user_column and options.item_column):
        return False
    both = "user" in roles and "item" in roles
    if both and roles.get("rating") is None and len(header.names) > 5:
        # A book may be called "The Reader" or "Game", but then its column holds ratings.
        values = _values(header, max(roles["user"] or 0, roles["item"] or 0))
        return values is not None and max(values, default=0) <= 10 and _are_unique(header, 0)
    if roles.get("rating") is not None:  # "Stars" may be one title among many
        return not both and len(header.names) > 6 and _are_unique(header, 0)
    return not both


def _are_unique(header: Header, column: int) -> bool:
    return len(set(header.columns[column])) == len(header.rows)


def _values(header: Header, column: int) -> list[float] | None:
    """The column's ratings, or None if it holds something else."""
    cells = header.filled(column)[:200]
    values = [value for cell in cells if (value := rating_of(cell)) is not None]
    return values if len(values) >= len(cells) / 2 else None


def _label(
    header: Header,
    roles: dict[str, int | None],
    sample: dict[int, list[float] | None],
    layout: str | None,
) -> tuple[int | None, str | None]:
    rows_are = {"column-per-item": "user", "column-per-user": "item"}.get(layout or "")
    named = sorted((at, role) for role in ("user", "item") if (at := roles.get(role)) is not None)
    if named:
        at, role = next((pair for pair in named if pair[1] == rows_are), named[0])
        return at, rows_are or role
    labels = [at for at in sample if usual.is_label(header.names[at]) and header.filled(at)]
    texts = [at for at, values in sample.items() if values is None]
    texts = [at for at in texts if not usual.has_role(header.names[at], ["other", "time"])]
    label = next(iter(labels + texts), None)
    if label is None:
        first = min(sample)
        corner = header.named and header.is_nameless(first)
        if not corner and not (_are_unique(header, first) and len(header.rows) > 10):
            return None, rows_are or "user"
        label = first
    corner_word = re.split(r"\s*[/\\]\s*", header.names[label])[0]  # as in "Film / Viewer"
    said = next((role for role in ("user", "item") if usual.has_role(corner_word, [role])), None)
    surveyed = "time" in roles or _look_like_users(header.columns[label])
    return label, rows_are or said or ("user" if surveyed else None)


def _look_like_users(ids: list[str]) -> bool:
    stems = [re.sub(r"[\W_]*\d+$", "", name) for name in ids[:20]]
    return all(stem.lower() == "u" or usual.has_role(stem, ["user"]) for stem in stems)


def _is_about_the_row(header: Header, column: int, values: list[float]) -> bool:
    name = header.names[column]
    if header.is_nameless(column):
        return header.named or not values
    summary = bool(re.match(SUMMARY_ROW, name))
    return summary or usual.has_role(name, ["other", "year"]) or usual.is_label(name)


def _before_totals(header: Header, columns: list[int]) -> list[int]:
    """Stop at a column that adds up, averages or counts those before it, whatever it is called."""
    if len(header.rows) < FEWEST_ROWS or not header.named:
        return columns
    cells = [[rating_of(cell) for cell in header.columns[at][:30]] for at in columns]
    table = np.array(cells, dtype=float)
    for place in range(max(len(columns) - LAST_COLUMNS, FEWEST_COLUMNS), len(columns)):
        counts, own = np.isfinite(table[:place]).sum(axis=0), table[place]
        sums, shown = np.nansum(table[:place], axis=0), np.isfinite(own) & (counts > 0)
        # Where a row has one rating, or all agree, any copy of them would look like their mean.
        shown &= np.fmax.reduce(table[:place]) > np.fmin.reduce(table[:place])
        totals = np.array([sums, sums / np.maximum(counts, 1), counts])
        matching = (abs(totals - own)[:, shown] <= 0.051).all(axis=1).any()
        if matching and shown.sum() >= FEWEST_ROWS and np.ptp(own[shown]):
            return columns[:place]
    return columns


def _on_one_scale(rated: dict[int, list[float]]) -> list[int]:
    """Leave out columns such as an age or an average, whose values are unlike the others'."""
    filled = {at: np.abs(values) for at, values in rated.items()}
    filled = {at: real for at, v in filled.items() if len(real := v[~np.isin(v, (99, 999))])}
    if not filled:
        return []
    usual_top = np.quantile([values.max() for values in filled.values()], 0.5, method="lower")
    stepped = {at: np.mean(values * 2 % 1 == 0) for at, values in filled.items()}
    mostly_stepped = np.mean([share == 1 for share in stepped.values()]) > 0.5
    odd = {
        at
        for at, values in filled.items()
        if (usual_top <= 10 and np.median(values) > max(2 * usual_top, 10))
        or (np.median(values) > 100 * max(usual_top, 1))
        or (mostly_stepped and stepped[at] <= 0.5 and len(values) > 2)
    }
    return [at for at in rated if at not in odd]


def _without_question(names: list[str]) -> list[str]:
    """Survey tools repeat the question in each column: "Rate these books [Dune]"."""
    for pattern in (r"(.*?)\s*\[(.+)\]", r"(.*?[?:.]|.*?\b(?i:rate|rating)\b.*?) - (.+)"):
        found = [re.fullmatch(pattern, name, re.DOTALL) for name in names]
        asked = Counter(match[1] for match in found if match)
        short = [m[2] if m and asked[m[1]] > 1 else n for m, n in zip(found, names, strict=True)]
        if len(set(short)) == len(set(names)):
            names = short
    return names
