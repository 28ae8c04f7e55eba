"""Dates in the usual spellings, as Unix seconds."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recsys_core.arrays import Floats
from recsys_core.reading.numbers import PLAIN, plain_numbers
from recsys_core.reading.table import as_text

DAY = 86_400
SPREADSHEET_EPOCH = 25_569  # 1 January 1970, as a spreadsheet counts days
EARLIEST, LATEST = -2.3e9, 7.3e9  # about 1900 and 2200
_YEAR_LAST = r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b,?"
_CLOCK = (
    r"^(?P<day>.*?\d),?(?: at)?[ T]+(?P<hours>[01]?\d|2[0-3]):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:\.\d+)?))? ?(?:(?P<half>[AaPp])\.?[Mm]\.?)?$"
)
_MONTH = r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b"
_DATE = re.compile(rf"{_YEAR_LAST}|^\d{{4}}[-/.]\d\d?[-/.]\d|^(?=.*\d\d).*{_MONTH}", re.IGNORECASE)
# What a column of bare numbers counts in, by the range that they all lie in.
_UNITS = {
    "%Y": (1900, 2100),
    "days": (10_000, 80_000),
    "%Y%m%d": (1900_01_01, 2100_12_31),
    "%Y%m%d%H%M%S": (1900_01_01e6, 2100_12_31e6),
    "ms": (1e11, 1e13),
    "us": (1e14, 1e16),
    "ns": (1e17, 1e19),
}
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}


@dataclass(frozen=True)
class Times:
    """A column's dates under both readings of 01/02/2024; one array where they cannot differ."""

    month_first: Floats
    day_first: Floats


@lru_cache(maxsize=4096)
def is_date(text: str) -> bool:
    return len(text) < 50 and bool(_DATE.match(text))


def is_unix_time(text: str) -> bool:
    return bool(re.fullmatch(r"([3-9]\d{8}|[12]\d{9}(\d{3})?)(\.\d+)?", text))


def number_unit(sample: Sequence[str]) -> str:
    numbers = [float(text) for text in sample if re.match(PLAIN, text, re.ASCII)]
    if positive := [number for number in numbers if number > 0]:
        least, most = np.quantile(positive, [0.05, 0.95], method="nearest")
        for unit, (low, high) in _UNITS.items():
            if low <= least and most <= high:
                return unit
    return "s"


def read_times(column: pa.Array, unit: str) -> Times:
    if pa.types.is_temporal(column.type):
        stamps = column if pa.types.is_timestamp(column.type) else column.cast(pa.timestamp("s"))
        ticks = stamps.cast(pa.int64()).to_numpy(zero_copy_only=False)
        seconds = _in_range(ticks / _PER_SECOND[stamps.type.unit])
        return Times(seconds, seconds)
    if (numbers := _all_as(column, pa.float64())) is not None:
        seconds = _from_numbers(numbers.to_numpy(zero_copy_only=False), unit)
        return Times(seconds, seconds)
    if (stamps := _all_as(column, pa.timestamp("us"))) is not None:  # ISO 8601, with no zone
        return read_times(stamps, unit)
    coded = as_text(column).dictionary_encode()
    texts, rows = pc.utf8_trim_whitespace(coded.dictionary), coded.indices.to_numpy()
    seconds = _from_numbers(plain_numbers(texts), unit)
    spelled = np.isnan(seconds)
    days, clock = _without_clock(texts.filter(spelled))

    def read(order: str) -> Floats:
        year_first = pc.replace_substring_regex(days.dictionary, _YEAR_LAST, order)
        seconds[spelled] = _from_text(year_first)[days.indices.to_numpy()] + clock
        return np.asarray(seconds[rows])

    month_first = read(r"\3y\1-\2")
    either = pc.any(pc.match_substring_regex(days.dictionary, _YEAR_LAST)).as_py()
    return Times(month_first, read(r"\3y\2-\1") if either else month_first)


def _all_as(column: pa.Array, kind: pa.DataType) -> pa.Array | None:
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        column[:8].cast(kind, safe=False)  # failing is slow on a whole column
        return column.cast(kind, safe=False)
    return None


def _without_clock(texts: pa.Array) -> tuple[pa.DictionaryArray, Floats]:
    """Parsing a date is slow, and there are far fewer days than moments."""
    # A clock time is taken as written, whatever zone is named after it.
    texts = pc.replace_substring_regex(texts, r"( [A-Z]{2,4}T| UTC)([-+]\d[\d:]*)?$|Z$", "")
    parts = pc.extract_regex(texts, _CLOCK)
    day, *counts, half = (pc.struct_field(parts, [at]) for at in range(5))
    hours, minutes, seconds = (
        pc.utf8_lpad(c.fill_null(""), 1, "0").cast(pa.float64()).to_numpy() for c in counts
    )
    half = pc.utf8_lower(half.fill_null("")).to_numpy(zero_copy_only=False)
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "p"))
    return pc.coalesce(day, texts).dictionary_encode(), 3600 * hours + 60 * minutes + seconds


def _from_text(texts: pa.Array) -> Floats:
    """Dates whose year was moved to the front have a "y" after it, and may lack their century."""
    if pc.any(pc.match_substring(texts, "y")).as_py():
        for pattern, year in ((r"[0-6]\d", r"20\1-"), (r"\d\d", r"19\1-"), (r"\d{4}", r"\1-")):
            texts = pc.replace_substring_regex(texts, f"^({pattern})y", year)
    texts = pc.replace_substring_regex(texts, r"^\D*$", "")  # pandas would read "now" or "May"
    return _seconds(pd.to_datetime(texts.to_pandas(), format="mixed", errors="coerce", utc=True))


def _from_numbers(numbers: Floats, unit: str) -> Floats:
    if unit.startswith("%"):
        texts = as_text(pa.array(numbers)).to_pandas()
        return _seconds(pd.to_datetime(texts, format=unit, errors="coerce", utc=True))
    if unit == "days":
        return _in_range(np.round((np.clip(numbers, -1e9, 1e9) - SPREADSHEET_EPOCH) * DAY))
    return _in_range(numbers / _PER_SECOND[unit])


def _seconds(dates: pd.Series[pd.Timestamp]) -> Floats:
    since = dates.dt.tz_localize(None).to_numpy("datetime64[us]") - np.datetime64(0, "us")
    return _in_range(since / np.timedelta64(1, "s"))


def _in_range(seconds: Floats) -> Floats:
    seconds[(seconds < EARLIEST) | (seconds > LATEST)] = np.nan
    return seconds
