"""Turn a catalogue's columns into numbers: amounts, flags, and lists or categories."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from recsys_core.arrays import Floats, Ints, Sparse

MAX_TOPICS = 64
LARGEST_WEIGHT = 10  # a numeric column within ± this is a topic weight, and is used as it is
SMALL_CATALOGUE = 50  # up to here, a value counts even if only one item has it
LONGEST_VALUE = 60  # characters on average; longer values are prose, not categories
YES, NO = {"yes", "y", "true", "x", "1"}, {"no", "n", "false", "0"}

_TOPICAL = re.compile(r"genre|tag|topic|categor|subject|theme|keyword|shel[fv]", re.I)
# Names and links identify an item. Rating totals would leak the very ratings that we predict.
_NO_FEATURE = re.compile(
    r"(^|[\W_])(id|isbn\d*|asin|ean|sku|url|link|image|title|name|date|ratings?|reviews?|count"
    r"|votes|released)($|[\W_])|(?-i:[a-z]I[dD]$)",
    re.I,
)


def split_values(column: pd.Series) -> pd.Series:
    """One entry per value of a text column of lists or categories, indexed by row position."""
    text = column.reset_index(drop=True).dropna().astype(str)
    separator = next((mark for mark in "|;" if text.str.contains(mark, regex=False).any()), ",")
    surname_first = column.name == "author" and (text.str.count(",") == 1).mean() > 0.5
    if separator == "," and (surname_first or column.name in ("title", "series")):
        values = text
    else:
        values = text.str.split(separator, regex=False).explode().astype(str)
    values = values.str.strip()
    return values[values != ""]


@dataclass(frozen=True, eq=False)
class Amount:
    """A numeric column. Large numbers, such as years, become their rank from −½ to ½.

    Every item has such a number, so from 0 to 1 it would outweigh all genres in every profile.
    """

    column: str
    quantiles: Floats | None

    @property
    def names(self) -> list[str]:
        if self.quantiles is None:
            return [self.column]
        return ["Recent" if self.column == "year" else f"Higher {self.column}"]

    @property
    def priority(self) -> int:
        return 0 if self.quantiles is None else 1

    def encode(self, values: pd.Series) -> Sparse:
        numbers = _numbers(values)
        if self.quantiles is not None:
            ranks = np.linspace(-0.5, 0.5, len(self.quantiles))
            numbers = np.interp(numbers, self.quantiles, ranks)
        return sparse.csr_array(np.nan_to_num(numbers)[:, None])


@dataclass(frozen=True, eq=False)
class Category:
    """A text column: one flag per value, whatever its case, commonest first."""

    column: str
    names: list[str]

    @property
    def priority(self) -> int:
        return 0 if _TOPICAL.search(self.column) else 2 if self.column == "author" else 3

    def encode(self, values: pd.Series) -> Sparse:
        found = split_values(values)
        places = pd.Index(self.names).str.lower().get_indexer(pd.Index(found.str.lower()))
        cells = (found.index.to_numpy()[places >= 0], places[places >= 0])
        shape = (len(values), len(self.names))
        return sparse.csr_array((np.ones(len(cells[0])), cells), shape=shape).sign()


@dataclass(frozen=True, eq=False)
class Features:
    """`matrix` is items × every feature. The first few, `topics`, are what content methods use."""

    encoders: tuple[Amount | Category, ...]
    matrix: Sparse

    @classmethod
    def of(cls, items: pd.DataFrame) -> Features:
        usable = [name for name in items.columns if not _NO_FEATURE.search(name)]
        found = [encoder for name in usable if (encoder := _encoder(items[name]))]
        encoders = tuple(sorted(found, key=lambda encoder: encoder.priority))
        return cls(encoders, _encode(encoders, items))

    def encode(self, items: pd.DataFrame) -> Sparse:
        """The features of items outside the catalogue. Missing columns count as blank."""
        return _encode(self.encoders, items.reindex(columns=[e.column for e in self.encoders]))

    @cached_property
    def names(self) -> tuple[str, ...]:
        pairs = [(encoder.column, name) for encoder in self.encoders for name in encoder.names]
        repeated = pd.Index([name for _, name in pairs]).duplicated()
        return tuple(
            f"{name} ({column})" if again else name
            for (column, name), again in zip(pairs, repeated, strict=True)
        )

    @cached_property
    def topic_columns(self) -> Ints:
        """Up to MAX_TOPICS features. Flags are all kept before any list gives its rarer values."""
        order = [(e.priority, place) for e in self.encoders for place in range(len(e.names))]
        chosen = sorted(range(len(order)), key=order.__getitem__)[:MAX_TOPICS]
        return np.array(sorted(chosen), dtype=np.intp)

    @property
    def topic_names(self) -> tuple[str, ...]:
        return tuple(self.names[column] for column in self.topic_columns)

    @cached_property
    def topics(self) -> Floats:
        """Items × topics: the matrix C."""
        return np.ascontiguousarray(self.matrix[:, self.topic_columns].toarray())


def _encode(encoders: tuple[Amount | Category, ...], items: pd.DataFrame) -> Sparse:
    blocks = [encoder.encode(items[encoder.column]) for encoder in encoders]
    return sparse.hstack([sparse.csr_array((len(items), 0)), *blocks], format="csr")


def _numbers(values: pd.Series) -> Floats:
    if not pd.api.types.is_numeric_dtype(values):
        words = values.astype(str).str.strip().str.lower()
        values = pd.to_numeric(words, errors="coerce").mask(words.isin(YES), 1)
    numbers = values.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _encoder(column: pd.Series) -> Amount | Category | None:
    name = str(column.name)
    if pd.api.types.is_numeric_dtype(column):
        numbers = _numbers(column)
        numbers = numbers[~np.isnan(numbers)]
        if not numbers.any():
            return None
        if np.abs(numbers).max() <= LARGEST_WEIGHT:
            return Amount(name, None)
        quantiles = np.unique(np.quantile(numbers, np.linspace(0, 1, 101)))
        return Amount(name, quantiles) if len(quantiles) > 1 else None

    values = split_values(column)
    if values.empty or values.str.len().mean() > LONGEST_VALUE:
        return None
    groups = values.groupby(values.str.lower().to_numpy(), sort=False).agg(["first", "size"])
    if set(groups.index) <= YES | NO:
        return Amount(name, None)
    if len(column) > SMALL_CATALOGUE:
        groups = groups[groups["size"] > 1]
    names = groups.sort_values("size", ascending=False, kind="stable")["first"].tolist()
    return Category(name, names) if names else None
