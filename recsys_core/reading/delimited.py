"""Text files, split into cells block by block, with a line number for every row."""

from __future__ import annotations

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from statistics import mode
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from recsys_core.errors import DataError
from recsys_core.reading.dialect import Dialect, find_dialect, find_encoding
from recsys_core.reading.limits import MAX_LINE, check_width
from recsys_core.reading.options import NONE, SEPARATORS, Format
from recsys_core.reading.table import TOP_ROWS, Batch, Fault, Row, Span, Table, top_rows

SMALLEST_BLOCK, LARGEST_BLOCK = 1 << 20, 1 << 22  # characters
LONGEST_CELL = 1000  # lines
MOST_UNCLOSED = 100  # in one block
UNCLOSED = "a quote is opened and not closed"


class TextTable:
    names: list[str] | None = None
    share_read = 0.0

    def __init__(self, name: str, stream: IO[bytes], given: Format) -> None:
        self.name, self._stream = name, stream
        self._size = stream.seek(0, io.SEEK_END)
        self._block = min(max(self._size // 16, SMALLEST_BLOCK), LARGEST_BLOCK)
        self._encoding = find_encoding(name, stream, given.encoding)
        with self._text() as text:
            top = ""
            for _ in range(TOP_ROWS):
                top += self._line(text) if len(top) < MAX_LINE else ""
        if re.match(r'\s*(\[?\s*\{\s*"|<[?!a-zA-Z].*>|%PDF)', top):
            raise DataError(f"{name} is JSON, a web page or a document. Save it as CSV or Excel.")
        self._dialect = dialect = find_dialect(top, stream, given)
        self.verbatim = dialect.verbatim
        self.top = self._top_rows(dialect.plain(top))
        spelled = {mark: word for word, mark in SEPARATORS.items()}
        self.found: dict[str, Any] = {
            "encoding": self._encoding.removesuffix("-sig"),
            "separator": spelled.get(dialect.separator, dialect.separator),
            "quote": dialect.quote or NONE,
            "escape": dialect.escape or NONE,
        }

    def batches(self, span: Span) -> Iterator[Callable[[], Batch]]:
        with self._text() as text:
            for _ in range(span.first_line - 1):
                if not self._line(text):
                    return
            line = span.first_line
            while block := self._next_block(text):
                count, self.share_read = block.count("\n"), self._stream.tell() / self._size
                yield partial(self._batch, block, range(line, line + count), span)
                line += count

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        self._stream.seek(0)
        text = io.TextIOWrapper(self._stream, self._encoding, errors="replace")
        try:
            yield text
        finally:
            if not self._stream.closed:
                text.detach()

    def _line(self, text: IO[str]) -> str:
        line = text.readline(MAX_LINE)
        if len(line) == MAX_LINE:
            raise DataError(f"{self.name} has a line past the limit of {MAX_LINE:,} characters.")
        return line

    def _next_block(self, text: IO[str]) -> str:
        """Whole lines that do not end inside a quoted cell."""
        parts = [text.read(self._block) + self._line(text)]
        quotes = self._quotes(parts[0])
        while quotes % 2 and parts[-1] and len(parts) < LONGEST_CELL:
            parts.append(self._line(text))
            quotes += self._quotes(parts[-1])
        block = "".join(parts)
        return block if not block or block.endswith("\n") else block + "\n"

    def _quotes(self, text: str) -> int:
        quote, escape = self._dialect.quote, self._dialect.escape
        if not quote or quote not in text:
            return 0
        count = np.count_nonzero(
            np.frombuffer(text.encode(), np.uint8) == ord(quote)
        )  # the quickest
        return int(count) - (text.count(escape + quote) if escape else 0)

    def _top_rows(self, text: str) -> list[Row]:
        lines = text.removesuffix("\n").split("\n")
        whole = [line for line in lines if line.strip() and not self._quotes(line) % 2]
        widths = [line.count(self._dialect.delimiter) + 1 for line in whole or lines if line]
        if not widths:
            return []
        check_width(self.name, max(widths[:50]))
        lines = lines[: top_rows(mode(widths))]
        numbers = range(1, len(lines) + 1)
        groups, _ = split("\n".join([*lines, ""]), numbers, mode(widths), self._dialect)
        return sorted(row for group in groups for row in group.rows())

    def _batch(self, block: str, lines: range, span: Span) -> Batch:
        (batch, *others), faults = split(
            self._dialect.plain(block), lines, span.width, self._dialect
        )
        fitting = [batch]
        for group in others:
            fitting.append(self._fit(group, span, faults))
        if others:
            numbers = np.concatenate([np.asarray(part.lines, dtype=np.int64) for part in fitting])
            columns = zip(*(part.columns for part in fitting), strict=True)
            batch = Batch([pa.concat_arrays(parts) for parts in columns], numbers)
            batch = batch.keep(np.argsort(numbers))
        batch.faults = faults
        return batch.without_blank_rows().select(span.columns)

    def _fit(self, group: Batch, span: Span, faults: list[Fault]) -> Batch:
        """Rows of another width, padded or cut where nothing is lost and faults otherwise."""
        width, count = len(group.columns), len(group.lines)
        filled = np.array([pc.utf8_trim_whitespace(c).to_numpy(False) != "" for c in group.columns])
        fits = np.full(count, width >= span.least and (span.slack or width < span.width))
        fits &= ~filled[span.width :].any(axis=0) & filled.any(axis=0)
        reason = f"it has {width} value{'s' * (width > 1)} where {span.width} were expected"
        if width > span.width:
            reason += "; a separator inside a title or number needs quotes around it"
        for row in group.keep(np.flatnonzero(~fits)).rows():
            faults.append(Fault(row.line, reason, self._dialect.separator.join(row.cells)[:200]))
        blanks = [pa.repeat("", count)] * (span.width - width)
        return Batch((group.columns + blanks)[: span.width], group.lines).keep(np.flatnonzero(fits))


def encoding_notes(table: Table, given: Format) -> list[str]:
    """Only Unicode can be known for sure; any other encoding is a guess."""
    encoding = table.found.get("encoding", "utf")
    if given.encoding or encoding.startswith("utf"):
        return []
    return [f"{table.name} was read as {encoding}. If accents look wrong, set the encoding."]


def split(text: str, lines: range, width: int, dialect: Dialect) -> tuple[list[Batch], list[Fault]]:
    """The rows of this width, then a batch for each other width; and lines with unclosed quotes."""
    faults: list[Fault] = []
    while True:
        columns, odd = _parse(text, width, dialect)
        count = len(columns[0]) + len(odd)
        if count == len(lines) and not odd:
            return [Batch(columns, lines)], faults
        regular = np.ones(count, dtype=bool)
        regular[[row.number - 1 for row in odd]] = False
        heights = np.ones(count, dtype=np.int64)
        if count != len(lines):
            heights[regular] += sum(pc.count_substring(c, "\n").to_numpy() for c in columns)
            heights[~regular] += np.array([row.text.count("\n") for row in odd], dtype=np.int64)
        starts = np.cumsum(heights) - heights
        heights[-1] = len(lines) - starts[-1]
        raw = text.split("\n") if count != len(lines) else []
        tall = zip(starts[heights > 1].tolist(), heights[heights > 1].tolist(), strict=True)
        at = next((at for at, n in tall if _swallows(raw[at : at + n], width, dialect)), None)
        if at is None:
            break
        faults.append(Fault(lines[at], UNCLOSED, raw[at][:200]))
        if len(faults) > MOST_UNCLOSED:
            raise DataError(
                f"On line {faults[0].line:,} and many more, {UNCLOSED}. "
                f"If quotes are ordinary characters in this file, set quote to {NONE}."
            )
        raw[at] = ""
        text = "\n".join(raw)
    numbers = starts + lines.start
    by_width: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for row in odd:
        by_width[row.actual_columns].append((numbers[row.number - 1], row.text + "\n"))
    groups = [Batch(columns, numbers[regular])]
    for other, rows in by_width.items():
        check_width(f"Line {rows[0][0]:,}", other)
        cells, _ = _parse("".join(text for _, text in rows), other, dialect)
        groups.append(Batch(cells, np.array([line for line, _ in rows])))
    return groups, faults


def _parse(text: str, width: int, dialect: Dialect) -> tuple[list[pa.Array], list[Any]]:
    odd: list[Any] = []

    def set_aside(row: Any) -> str:
        odd.append(row)
        return "skip"

    data, names = text.encode(), [str(column) for column in range(width)]
    table = arrow_csv.read_csv(
        pa.py_buffer(data),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        arrow_csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quote or False,
            escape_char=dialect.escape or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns], odd


def _swallows(lines: list[str], width: int, dialect: Dialect) -> bool:
    """Whether a row that runs over these lines is really several rows behind a stray quote."""
    marks: dict[str, Any] = {
        "quotechar": dialect.quote or None,
        "escapechar": dialect.escape or None,
    }
    try:
        list(csv.reader(lines, delimiter=dialect.delimiter, strict=True, **marks))
    except csv.Error:
        return True
    prose = None if dialect.padded else dialect.delimiter + " "
    rows = [
        line.count(dialect.delimiter) - (line.count(prose) if prose else 0) == width - 1
        for line in lines
    ]
    return rows[0] and np.mean(rows[1:]).item() >= 0.5
