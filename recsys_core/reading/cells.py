"""Read the planned columns of a whole table into compact arrays, a rating to a row."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recsys_core.arrays import Ints
from recsys_core.progress import Progress, Step
from recsys_core.reading.coding import FLUSH_ROWS, Coded, Coder, encode
from recsys_core.reading.dates import Times, number_unit, read_times
from recsys_core.reading.numbers import BLANKS
from recsys_core.reading.plan import Plan
from recsys_core.reading.table import Batch, Fault, Lines, Rows, as_text, each_batch, side_by_side
from recsys_core.reading.wide import Wide


@dataclass
class Cells:
    columns: dict[str, Coded]  # by role
    times: Times | None
    lines: list[Lines]
    faults: list[Fault]

    def lines_of(self, rows: Ints) -> Ints:
        starts = np.cumsum([0, *map(len, self.lines)])
        parts = np.searchsorted(starts, rows, side="right") - 1
        found = np.empty(len(rows), dtype=np.int64)
        for part in np.flatnonzero(np.bincount(parts)):
            here, lines = parts == part, self.lines[part]
            within = rows[here] - starts[part]
            found[here] = within + lines.start if isinstance(lines, range) else lines[within]
        return found


@dataclass
class _Piece:
    columns: dict[str, pa.Array]
    times: Times | None
    lines: Lines
    faults: list[Fault]
    labels: dict[str, pa.Array] = field(default_factory=dict)  # of a wide table, rated or not


def read_cells(table: Rows, plan: Plan, progress: Progress) -> Cells:
    dated = "time" in plan.columns
    unit = number_unit(plan.header.columns[plan.columns["time"]]) if dated else ""
    work = partial(_melt, plan.wide, unit) if plan.wide else partial(_pick, plan, unit)
    coders: defaultdict[str, Coder] = defaultdict(Coder)
    month_first, day_first = bytearray(), None
    lines, faults, labels = [], [], defaultdict(list)
    for piece in each_batch(table, plan.span, work):
        progress(Step(table.share_read, "Splitting rows"))
        for role, part in piece.columns.items():
            coders[role].add(part)
        for role, part in piece.labels.items():
            labels[role].append(part)
        if any(coder.is_due for coder in coders.values()):
            side_by_side([coder.flush for coder in coders.values()])
        if times := piece.times:
            if day_first is None and times.day_first is not times.month_first:
                day_first = month_first.copy()
            month_first += times.month_first.data
            if day_first is not None:
                day_first += times.day_first.data
        lines.append(piece.lines)
        faults += piece.faults
    seconds = np.frombuffer(month_first)
    both = Times(seconds, seconds if day_first is None else np.frombuffer(day_first))
    verbatim = ("user", "item") if table.verbatim else ()
    finished = side_by_side(
        [partial(coders[role].finish, role in verbatim, labels[role]) for role in coders]
    )
    columns = dict(zip(coders, finished, strict=True))
    if sum(map(len, lines)) > FLUSH_ROWS:  # make room for the matrix
        pa.default_memory_pool().release_unused()
    return Cells(columns, both if dated else None, lines, faults)


def split_lists(cells: pa.Array, mark: str) -> tuple[Ints, pa.Array]:
    """Each entry of cells that list several, and the row that it came from."""
    lists = pc.split_pattern(pc.utf8_trim(as_text(cells), f"{mark} "), mark)
    return pc.list_parent_indices(lists).to_numpy(), lists.flatten()


def _pick(plan: Plan, unit: str, batch: Batch) -> _Piece:
    if plan.list_separator:
        at = list(plan.columns).index("item")
        rows, items = split_lists(batch.columns[at], plan.list_separator)
        batch = batch.keep(rows)
        batch.columns[at] = items
    columns = dict(zip(plan.columns, batch.columns, strict=True))
    times = read_times(columns.pop("time"), unit) if unit else None
    return _Piece(columns, times, batch.lines, batch.faults)


def _melt(wide: Wide, unit: str, batch: Batch) -> _Piece:
    """One row for each cell of a wide table that holds anything."""
    lines = np.asarray(batch.lines, dtype=np.int32)
    values = encode(pa.concat_arrays([as_text(c) for c in batch.columns[-len(wide.columns) :]]))
    spelled = pc.utf8_lower(pc.utf8_trim_whitespace(values.dictionary))
    blank = pc.is_in(spelled, pa.array(BLANKS, spelled.type)).to_numpy(zero_copy_only=False)
    filled = np.flatnonzero(~blank[values.indices.to_numpy()])
    columns, rows = np.divmod(filled, max(len(lines), 1))
    across = "item" if wide.rows_are == "user" else "user"
    down = pa.array(lines) if wide.label is None else batch.columns[bool(unit)]
    labels = {wide.rows_are: down, across: pa.array(wide.ids)}
    cells = {
        wide.rows_are: down.take(rows),
        across: labels[across].take(columns),
        "rating": values.take(filled),
    }
    times = read_times(batch.columns[0].take(rows), unit) if unit else None
    return _Piece(cells, times, lines[rows], batch.faults, labels)
