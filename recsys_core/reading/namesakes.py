"""Keep apart people who share a first name, and works that share a title."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recsys_core.reading import names as usual
from recsys_core.reading.coding import Coded, tally
from recsys_core.reading.header import Header
from recsys_core.reading.table import Batch, Row, Rows, Span, as_text

FULL_NAME = "Full name"
MOST_PER_TITLE = 3  # authors or years, on average; with more, the column is not about the work
REMAKE_YEARS = 3  # sources differ by a year or two on the same film


@dataclass
class FullNames:
    """A table whose column of first names also holds the surnames."""

    table: Rows
    first: int
    last: int
    verbatim: bool = False

    @classmethod
    def of(cls, table: Rows, header: Header, user_column: str | None) -> FullNames | None:
        first, last = (usual.first(header.names, role) for role in ("first name", "surname"))
        if first is None or last is None:
            return None
        others = [name for at, name in enumerate(header.names) if at not in (first, last)]
        surer = user_column or usual.best(others, "user") or any(map(usual.is_label, others))
        return cls(table, first, last) if user_column == FULL_NAME or not surer else None

    def header(self, header: Header) -> Header:
        def joined(row: Row) -> Row:
            cells = row.cells + [""] * (len(header.names) - len(row.cells))
            cells[self.first] = f"{cells[self.first]} {cells[self.last]}".strip()
            cells[self.last] = ""
            return Row(row.line, cells)

        names = [FULL_NAME if at == self.first else name for at, name in enumerate(header.names)]
        return replace(header, names=names, rows=list(map(joined, header.rows)))

    def batches(self, span: Span) -> Iterator[Callable[[], Batch]]:
        def join(job: Callable[[], Batch]) -> Batch:
            batch, at = job(), span.columns.index(self.first)
            parts = (pc.utf8_trim_whitespace(as_text(batch.columns[k])) for k in (at, -1))
            batch.columns[at] = pc.binary_join_element_wise(
                *parts, pa.scalar(" ", pa.large_string())
            )
            return batch.select(range(len(span.columns)))

        if self.first not in span.columns:
            return self.table.batches(span)
        wider = replace(span, columns=[*span.columns, self.last])
        return (partial(join, job) for job in self.table.batches(wider))

    @property
    def share_read(self) -> float:
        return self.table.share_read


def tell_titles_apart(columns: dict[str, Coded]) -> list[str]:
    """Where items go by title, add the author, or else the year, to titles that several share."""
    role = next((role for role in ("author", "year") if role in columns), None)
    if role is None:
        return []
    items, marks = columns["item"], columns[role]
    pairs, which = np.unique(
        items.codes * np.int64(len(marks.texts)) + marks.codes, return_inverse=True
    )
    if len(pairs) > MOST_PER_TITLE * len(items.texts):
        return []
    titles = items.texts.take(pairs // len(marks.texts)).to_pylist()
    spelled, rows = marks.texts.take(pairs % len(marks.texts)).to_pylist(), np.bincount(which)
    works: defaultdict[str, list[str]] = defaultdict(list)  # of each title, the commonest first
    alike = _same_author if role == "author" else _same_year
    for at in np.argsort(-rows, kind="stable"):
        if spelled[at] and not any(alike(spelled[at], known) for known in works[titles[at]]):
            works[titles[at]].append(spelled[at])
    shared = {title for title, found in works.items() if title and len(found) > 1}
    # If most titles vary, the column is about the rating: its writer, or when it was given.
    varied = len(shared) if role == "author" else len(pairs) - len(items.texts)
    if not shared or varied > max(np.count_nonzero(items.counts > 1) / 2, 1):
        return []
    for at, title in enumerate(titles):
        if title in shared:
            own = (known for known in works[title] if alike(spelled[at], known))
            titles[at] = f"{title} ({next(own, works[title][0])})"
    codes = which.astype(np.int32)
    columns["item"] = Coded(codes, pa.array(titles, items.texts.type), tally(codes, len(titles)))
    return [
        f"{len(shared):,} of the titles, such as “{min(shared)}”, belong to several works, which "
        f"were told apart by {role}."
    ]


def _same_author(one: str, other: str) -> bool:
    """Whether they share a surname, so that "Rowling, J. K." is "JK Rowling"."""

    def has_surname_of(name: str, text: str) -> bool:
        words = re.findall(r"\w{2,}", name.partition(",")[0])
        return bool(words) and usual.squashed(words[-1]) in usual.squashed(text)

    return one == other or has_surname_of(one, other) or has_surname_of(other, one)


def _same_year(one: str, other: str) -> bool:
    years = [int(found[0]) for text in (one, other) if (found := re.search(r"\d{4}", text))]
    return len(years) < 2 or abs(years[0] - years[1]) <= REMAKE_YEARS
