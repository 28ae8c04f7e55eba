"""Read a catalogue or a users file, and give its columns their names and types."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recsys_core.errors import DataError
from recsys_core.reading import names as usual
from recsys_core.reading.account import Account
from recsys_core.reading.coding import tidy
from recsys_core.reading.dates import is_date
from recsys_core.reading.delimited import encoding_notes
from recsys_core.reading.header import Header, find_header
from recsys_core.reading.ids import blank, matches
from recsys_core.reading.numbers import plain_numbers
from recsys_core.reading.options import DetailsFormat
from recsys_core.reading.plan import ITEM_DETAILS
from recsys_core.reading.table import Batch, Span, Table, as_text, each_batch

# The flags of a MovieLens 100K catalogue, which has no header.
MOVIELENS_GENRES = (
    *("unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime"),
    *("Documentary", "Drama", "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance"),
    *("Sci-Fi", "Thriller", "War", "Western"),
)
_MISSING = r"(?i)^(|null|na|n/a|nan|none|\\N|#[a-z/0]+[!?]?|-?inf|-|\?)$"
_NO_TEXT = r"^(|NULL|\\N|\(no genres listed\))$"


@dataclass
class Details:
    """A table about items or users, all in text."""

    name: str
    columns: dict[str, pa.Array]
    headings: dict[str, str]  # each column by the name that a preview gives it
    title: str | None = None  # the column that was chosen for it
    notes: list[str] = field(default_factory=list)
    found: dict[str, Any] = field(default_factory=dict)


def read_details(table: Table, given: DetailsFormat, role: str, flags: list[str]) -> Details:
    """`flags` names the 0/1 columns of a file that has no header."""
    header = find_header(table, given.header_line)
    if not header.rows:
        raise DataError(f"{table.name} has no rows.")
    cells, account = text_columns(table, header)
    account.check(table.name, account.count("rejected") + len(cells[0]))
    names = header.names if header.named else _guess_names(header, role, flags)
    columns: dict[str, pa.Array] = {}
    headings = {}
    for at, (name, texts) in enumerate(zip(names, cells, strict=True)):
        if not blank(texts).all():
            own = f"{name} ({at + 1})" if name in columns else name
            columns[own], headings[header.names[at]] = texts, own
    if not columns:
        raise DataError(f"{table.name} has no rows.")
    notes = [f"In {table.name}, {note}" for note in account.notes()]
    notes += encoding_notes(table, given)
    if not header.named:
        notes.append(f"{table.name} has no header, so its columns were named by what they hold.")
    found = {**table.found, "header_line": header.line}
    return Details(table.name, columns, headings, given.title, notes, found)


def text_columns(table: Table, header: Header) -> tuple[list[pa.Array], Account]:
    """Every column as text, and the rows that did not fit them."""
    width = len(header.names)
    batches = list(each_batch(table, Span(header.first_line, width, range(width)), _in_text))
    account = Account()
    account.add_faults([fault for batch in batches for fault in batch.faults])
    parts = [[pa.array([], pa.large_string())] * width, *(batch.columns for batch in batches)]
    return [pa.concat_arrays(column) for column in zip(*parts, strict=True)], account


def _in_text(batch: Batch) -> Batch:
    return Batch([tidy(as_text(column)) for column in batch.columns], batch.lines, batch.faults)


def _guess_names(header: Header, role: str, flags: list[str]) -> list[str]:
    def mostly(at: int, pattern: str, share: float = 0.8) -> bool:
        cells = header.filled(at)
        return sum(bool(re.search(pattern, cell)) for cell in cells) > share * len(cells)

    names = ["id", *header.names[1:]]
    if role == "item":
        looks = {"link": "^https?://", "title": r"[^\W\d]", "year": r"^[12]\d{3}$"}
    else:
        looks = {"gender": "^[MF]$", "age": r"^\d\d?$", "postcode": r"^\d{5}"}
    flagged = [at for at in range(1, len(names)) if mostly(at, "^[01]$", 0.999)]
    for at in range(1, len(names)):
        fitting = [name for name, pattern in looks.items() if mostly(at, pattern)]
        if "title" in names and header.filled(at) and all(map(is_date, header.filled(at)[:20])):
            fitting = ["released"]
        elif "title" in names and "title" in fitting:
            fitting.append("genres" if mostly(at, r"\|", 0) or len(names) == 3 else names[at])
        elif role == "user" and len(names) == 5 and at == 3:
            fitting = ["occupation"]
        if at not in flagged:
            names[at] = next((name for name in fitting if name not in names), names[at])
    for labels in (flags, MOVIELENS_GENRES):
        if labels and flagged[-len(labels) :] == list(range(len(names)))[-len(labels) :]:
            return [*names[: -len(labels)], *labels] if len(flagged) >= len(labels) else names
    return names


def typed_frame(columns: dict[str, pa.Array], role: str, title: str | None = None) -> pd.DataFrame:
    """Under the usual names, with floats for amounts and text for the rest."""
    names = list(columns)
    if role == "item":
        chosen = {} if title is None else {"title": names.index(title)}
        for detail in ITEM_DETAILS:
            if (
                detail not in chosen
                and (at := usual.first(names, detail, [*chosen.values()])) is not None
            ):
                chosen[detail] = at
        if "title" not in chosen and (at := usual.first(names, "item")) is not None:
            chosen |= {"title": at} if matches(columns[names[at]], r"\pL{3}").mean() > 0.5 else {}
        renamed = {at: detail for detail, at in chosen.items()}
        names = [
            renamed.get(at, f"{n} (other)" if n in chosen else n) for at, n in enumerate(names)
        ]
    names = [f"{name} (other)" if name == role else name for name in names]
    typed = zip(names, columns.values(), strict=True)
    return pd.DataFrame({name: _typed(name, texts) for name, texts in typed})


def _typed(name: str, texts: pa.Array) -> pd.Series[Any]:
    if name not in ("author", "series", "genres") and not usual.is_code(name):
        coded = texts.dictionary_encode()
        spelled = _plainly(coded.dictionary)
        numbers = plain_numbers(spelled)
        known = ~np.isnan(numbers)
        if name == "year":  # catalogues write 0, or worse, for an unknown year
            numeric = known.mean() > 0.5
            numbers[numbers == 0] = np.nan
        else:
            numeric = (known | matches(spelled, _MISSING)).all() and not matches(
                spelled, r"^0\d"
            ).any()
        if numeric and known.any():
            return pd.Series(numbers[coded.indices.to_numpy()])
    return pd.Series(pc.if_else(matches(texts, _NO_TEXT), None, texts), dtype="str")


def _plainly(texts: pa.Array) -> pa.Array:
    """Amounts such as "$1,200.50" or "1.200,5 €" as plain numbers; true and false as 1 and 0."""
    if matches(texts, "(?i)^(true|false|)$").all():
        return pc.if_else(blank(texts), texts, pc.if_else(matches(texts, "^[tT]"), "1", "0"))
    if not matches(texts, r"^[-$€£¥ ]*\d[\d., ]*[$€£¥]?$").any():
        return texts
    texts = pc.replace_substring_regex(texts, "[$€£¥] ?| [$€£¥]", "")
    texts = pc.replace_substring_regex(texts, r"(\d) (\d\d\d)\b", r"\1\2")
    if matches(texts, r"^-?[\d.]+,(\d\d?|\d{4,})$|^-?0,").any():  # a decimal comma
        texts = pc.replace_substring_regex(texts, r"\.(\d\d\d)\b", r"\1")
        return pc.replace_substring(texts, ",", ".")
    grouped = matches(texts, r"^-?\d{1,3}(,\d{3})+(\.\d+)?$")
    return pc.if_else(grouped, pc.replace_substring(texts, ",", ""), texts)
