"""Read ratings, a catalogue and a users file into a data set."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from recsys_core.dataset import Dataset
from recsys_core.progress import Progress, Step, part, quiet
from recsys_core.reading.cells import read_cells
from recsys_core.reading.delimited import encoding_notes
from recsys_core.reading.header import Header, find_header
from recsys_core.reading.joining import Unmatched
from recsys_core.reading.namesakes import FullNames
from recsys_core.reading.options import LAYOUTS, Format, Options, Question
from recsys_core.reading.parts import choose
from recsys_core.reading.plan import Plan, make_plan
from recsys_core.reading.ratings import Ratings
from recsys_core.reading.sides import Sides
from recsys_core.reading.sources import Source, opened
from recsys_core.report import Report


def load(
    ratings: Source,
    items: Source | None = None,
    users: Source | None = None,
    *,
    unrated: Iterable[float] | None = None,
    progress: Progress = quiet,
    **overrides: Any,
) -> Dataset:
    """Read ratings as they are, with a catalogue and a users file if there are any.

    Each is a path, an open file or a DataFrame. `unrated` lists the values that mean "not rated";
    `[]` says that all are ratings. Whatever is detected can be given instead, as in
    `separator=";"`, `item_column="ISBN"` or `items_key="id"`; `report.found` shows what was.
    A file with two sensible readings raises a `Question`, which is a `DataError`.
    """
    options = Options.of(unrated, **overrides)
    with opened(ratings, "the ratings table") as parts:
        chosen = choose(parts, "ratings", options)
        table = parts.pop(chosen)(options)
        header = find_header(table, options.header_line)
        if people := FullNames.of(table, header, options.user_column):
            header = people.header(header)

        def read(plan: Plan) -> tuple[Ratings, Sides]:
            cells = read_cells(people or table, plan, part(progress, 0, 0.8))
            rows = Ratings(table.name, cells, plan, options)
            rows.judge()
            sides = Sides(rows, parts)
            sides.add("user", users, options.users)
            sides.add("item", items, options.items)
            return rows, sides

        plan = make_plan(table.name, header, options)
        try:
            rows, sides = read(plan)
        except Unmatched:
            if not (plan.wide and plan.wide.assumed):
                raise
            # The catalogue may know which way round a wide table is.
            other = "column-per-user" if plan.wide.rows_are == "user" else "column-per-item"
            plan = make_plan(table.name, header, replace(options, layout=other))
            rows, sides = read(plan)
    progress(Step(0.85, "Sorting ratings"))
    histories = rows.histories(sides.ids["user"], sides.ids["item"], sides.places)
    counts = {"kept": histories.cells.nnz - rows.account.count("unrated")}
    counts |= {name: rows.account.count(name) for name in ("duplicate", "unrated", "rejected")}
    # Two columns of values could also be an item and its rating, so there any repeat raises doubt.
    usual = counts["kept"] if plan.wide and len(plan.wide.columns) > 2 else 0
    if plan.wide and options.layout is None and counts["duplicate"] > usual:
        raise Question(
            f"{table.name} looks like a wide table, but its rows repeat. How is it laid out?",
            "layout",
            {label: layout for layout, label in LAYOUTS.items()},
        )
    found = {**table.found, **plan.found, **rows.found, **sides.found}
    found |= {"header_line": header.line} if table.names is None else {}
    found |= {} if options.unrated is None else {"unrated": list(options.unrated)}
    found |= {"part": chosen} if parts else {}
    unit = "cells" if plan.wide else "rows"
    told = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    notes = (
        f"Read {sum(counts.values()):,} {unit} of {table.name}: {told}.",
        *rows.account.notes(),
        *_skipped(header),
        *encoding_notes(table, options),
        *plan.notes,
        *rows.notes,
        *sides.notes,
    )
    notes = tuple(re.sub("^the ", "The ", note) for note in notes)
    report = Report(notes, counts, rows.account.rows(), found, sides.matched)
    return Dataset(histories, sides.tables["user"], sides.tables["item"], rows.implicit, report)


def preview(source: Source, kind: str = "ratings", given: Format | None = None) -> pd.DataFrame:
    """The first rows of a file as they split into columns, indexed by line."""
    given = given or Format()
    with opened(source, "the table") as parts:
        header = find_header(parts[choose(parts, kind, given)](given), given.header_line)
    lines = pd.Index([row.line for row in header.rows], name="line")
    frame = pd.DataFrame(dict(enumerate(header.columns)), index=lines, dtype="str")
    return frame.set_axis(header.names, axis="columns")


def _skipped(header: Header) -> list[str]:
    lines = sorted({*header.skipped[:1], *header.skipped[-1:]})
    told = f"line{'s' * (len(lines) > 1)} {' to '.join(map(str, lines))}"
    return [f"Skipped above the table: {told}."] if lines else []
