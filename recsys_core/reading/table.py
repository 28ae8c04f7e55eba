"""What every kind of file is turned into: a look at its top, and its rows in batches."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recsys_core.arrays import Ints
from recsys_core.reading.limits import check_width

TOP_ROWS = 300  # how much of a table is looked at to decide what it is
BATCH_CELLS = 1 << 20
THREADS = min(os.cpu_count() or 1, 4)

Result = TypeVar("Result")
Lines: TypeAlias = "range | Ints"  # a range saves memory where no line was skipped


def top_rows(width: int) -> int:
    return TOP_ROWS if width < 100 else 50


class Row(NamedTuple):
    line: int
    cells: list[str]


class Fault(NamedTuple):
    """A row that could not be split into the table's columns."""

    line: int
    reason: str
    text: str


@dataclass(frozen=True)
class Span:
    """The part of a table to read."""

    first_line: int
    width: int
    columns: Sequence[int]
    least: int = 1  # a shorter row is a fault; any other is filled with blanks
    slack: bool = True  # whether blank cells past the last column are harmless


@dataclass
class Batch:
    columns: list[pa.Array]
    lines: Lines
    faults: list[Fault] = field(default_factory=list)

    def keep(self, rows: Ints) -> Batch:
        kept = [column.take(rows) for column in self.columns]
        return Batch(kept, np.asarray(self.lines)[rows], self.faults)

    def without_blank_rows(self) -> Batch:
        blank = np.ones(len(self.lines), dtype=bool)
        for column in self.columns:
            is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
            empty = pc.equal(column, "").fill_null(True) if is_text else column.is_null()
            blank &= empty.to_numpy(zero_copy_only=False)
            if not blank.any():
                return self
        return self.keep(np.flatnonzero(~blank))

    def select(self, columns: Sequence[int]) -> Batch:
        return Batch([self.columns[column] for column in columns], self.lines, self.faults)

    def rows(self) -> list[Row]:
        texts = [pc.utf8_trim_whitespace(as_text(column)).to_pylist() for column in self.columns]
        rows = zip(self.lines, zip(*texts, strict=True), strict=False)
        return [Row(int(line), list(cells)) for line, cells in rows if any(cells)]


class Rows(Protocol):
    verbatim: bool  # whether spaces around an id are part of it

    @property
    def share_read(self) -> float:
        """How far `batches` has come."""

    def batches(self, span: Span) -> Iterator[Callable[[], Batch]]:
        """Jobs that each give the next rows. They may run on other threads."""


class Table(Rows, Protocol):
    name: str
    top: list[Row]  # the first rows that hold anything
    names: list[str] | None  # where the format itself names the columns
    found: dict[str, Any]  # the options that were detected


class TypedTable:
    """A data frame, Parquet file or sheet: its cells need no splitting. Lines count its rows."""

    verbatim, share_read = False, 0.0

    def __init__(
        self,
        name: str,
        names: list[str] | None,
        shape: tuple[int, int],
        read: Callable[[Sequence[int], int], Iterable[list[pa.Array]]],
    ) -> None:
        """`read(columns, size)` gives those columns, `size` rows at a time."""
        self._height, width = shape
        check_width(name, width)
        self.name, self.names, self._read = name, names, read
        self.found: dict[str, Any] = {}
        first = next(iter(read(range(width), top_rows(width))), [])
        self.top = Batch(first, range(1, len(first[0]) + 1)).rows() if first else []

    @classmethod
    def of_frame(cls, name: str, frame: pd.DataFrame, named: bool = True) -> TypedTable:
        def read(columns: Sequence[int], size: int) -> Iterator[list[pa.Array]]:
            for start in range(0, len(frame), size):
                yield [to_arrow(frame.iloc[start : start + size, at]) for at in columns]

        names = [str(column).strip() for column in frame.columns] if named else None
        return cls(name, names, frame.shape, read)

    def batches(self, span: Span) -> Iterator[Callable[[], Batch]]:
        line = 1
        for columns in self._read(span.columns, BATCH_CELLS // len(span.columns)):
            skip, count = max(span.first_line - line, 0), len(columns[0])
            batch = Batch([column[skip:] for column in columns], range(line + skip, line + count))
            line += count
            self.share_read = (line - 1) / max(self._height, 1)
            yield partial(Batch.without_blank_rows, batch)


def to_arrow(column: pd.Series[Any]) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype == object:
        column = column.astype(object)
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(column.to_numpy())
    if column.dtype == object or isinstance(column.dtype, pd.PeriodDtype):
        column = column.map(_cell_text, na_action="ignore").astype("str")
    array = pa.array(column)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _cell_text(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    if isinstance(cell, list | tuple | np.ndarray):
        return "|".join(map(str, cell))
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


def is_composite(kind: pa.DataType) -> bool:
    """Lists, UUIDs and the like, which Arrow can neither hash nor spell."""
    return pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType)


def as_text(column: pa.Array) -> pa.Array:
    """Cells of any type as they would be written, with blanks for missing ones."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if is_composite(column.type) or "binary" in str(column.type):
        column = to_arrow(pd.Series(column.to_pylist(), dtype=object))
    text = column.cast(pa.large_string())
    if pa.types.is_floating(column.type):
        numbers = column.to_numpy(zero_copy_only=False)
        # Past this size a float has lost digits, so it keeps its telltale exponent.
        exact = np.abs(numbers) <= 2.0 ** (np.finfo(numbers.dtype).nmant + 1)
        whole = exact & (numbers == np.round(numbers))
        digits = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(text.type)
        text = pc.if_else(np.isnan(numbers), None, pc.if_else(whole, digits, text))
    return text.fill_null("")


def side_by_side(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """A thread each, since three jobs would leave one of two cores idle."""
    with ThreadPoolExecutor(max(len(jobs), 1), thread_name_prefix="recsys-reader") as pool:
        return [running.result() for running in [pool.submit(job) for job in jobs]]


def each_batch(table: Rows, span: Span, work: Callable[[Batch], Result]) -> Iterator[Result]:
    """`work` on every batch, in order, with only a few batches in memory at once."""

    def run(job: Callable[[], Batch]) -> Result:
        return work(job())

    with ThreadPoolExecutor(THREADS, thread_name_prefix="recsys-reader") as pool:
        running: deque[Future[Result]] = deque()
        for job in table.batches(span):
            running.append(pool.submit(run, job))
            if len(running) > THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
