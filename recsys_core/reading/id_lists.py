"""Lists of items, such as what is in stock."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from recsys_core.errors import DataError
from recsys_core.reading.delimited import TextTable
from recsys_core.reading.details import text_columns
from recsys_core.reading.header import find_header, listed
from recsys_core.reading.joining import find_rows, loosely
from recsys_core.reading.names import is_code
from recsys_core.reading.options import Format
from recsys_core.reading.parts import choose
from recsys_core.reading.sources import Source, opened
from recsys_core.reading.table import as_text, to_arrow


def read_item_ids(source: Source, items: pd.DataFrame) -> list[str]:
    """The items that a list names, by id, title or a code such as an ISBN.

    The list has one a line, or is a table whose best-matching column is taken.
    """
    with opened(source, "the list") as parts:
        read = parts[choose(parts, "items", Format())]
        table = read(Format())
        # A header is just one more cell that matches nothing.
        columns, _ = text_columns(table, replace(find_header(table, 0), first_line=1))
        if isinstance(table, TextTable):  # one title a line may hold commas and spaces
            lines = read(Format(separator="\x1e"))
            columns += text_columns(lines, replace(find_header(lines, 0), first_line=1))[0]
    known = [
        items.index.to_series(),
        *(items[name] for name in items.columns if is_code(str(name))),
    ]
    matched = (
        find_rows(keys, loosely(keys), column) >= 0
        for keys in (as_text(to_arrow(values)) for values in known)
        for column in columns
    )
    best = max(matched, key=lambda found: int(found.sum()))
    if not best.any():
        raise DataError(
            f"Nothing in {table.name} matches an item. "
            f"Ids look like {listed(list(items.index[:3]))}."
        )
    return list(items.index[best])
