"""Columns held as one small number per row, so that each distinct text is handled once."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recsys_core.arrays import Ints
from recsys_core.reading.table import as_text, is_composite

_PADDING = " \t\n\r\0\u00a0\u200b\u202f\u3000\ufeff"
FLUSH_ROWS = 1 << 21
STEP = 1 << 15  # rows at a time, where NumPy would otherwise make a wide copy of them all


@dataclass
class Coded:
    codes: Ints
    texts: pa.Array  # tidied, so two of them may be equal
    counts: Ints  # of rows, for each text

    def recode(self, new: Ints) -> Ints:
        """Turn each row's code into `new[code]`, in place."""
        return gather(new, self.codes, out=self.codes)


def gather(values: np.ndarray, places: Ints, out: np.ndarray | None = None) -> np.ndarray:
    """`values[places]`, which NumPy does slowly for 32-bit places."""
    out = np.empty(len(places), values.dtype) if out is None else out
    for start in range(0, len(places), STEP):
        run = slice(start, start + STEP)
        values.take(places[run].astype(np.intp), out=out[run], mode="wrap")  # "raise" would copy
    return out


def tally(codes: Ints, size: int) -> Ints:
    counts = np.zeros(size, dtype=np.int64)
    np.add.at(counts, codes, 1)
    return counts


def _hashable(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    return as_text(column) if is_composite(column.type) else column


def encode(column: pa.Array) -> pa.DictionaryArray:
    """A column of any type as codes into its distinct texts."""
    coded = _hashable(column).dictionary_encode(null_encoding="encode")
    return pa.DictionaryArray.from_arrays(coded.indices, as_text(coded.dictionary), safe=False)


def tidy(texts: pa.Array, verbatim: bool = False) -> pa.Array:
    """Without padding, and with accents in one spelling, so that what looks equal is equal."""
    trimmed = pc.utf8_trim(texts, _PADDING)
    texts = pc.if_else(pc.equal(trimmed, ""), trimmed, texts) if verbatim else trimmed
    if pc.any(pc.starts_with(texts, '="')).as_py():  # how exports keep a spreadsheet off an id
        texts = pc.replace_substring_regex(texts, '^="([^"]*)"$', r"\1")
    accented = pc.invert(pc.string_is_ascii(texts))
    if not pc.any(accented).as_py():
        return texts
    composed = [unicodedata.normalize("NFC", text) for text in texts.filter(accented).to_pylist()]
    composed = [text.replace("\u00a0", " ") for text in composed]
    return pc.replace_with_mask(texts, accented, pa.array(composed, texts.type))


class Coder:
    """Codes a column that arrives in batches."""

    def __init__(self) -> None:
        self._codes = bytearray()  # grows without a second copy
        self._known: list[pa.Array] = []  # the distinct values so far, once there are any
        self._waiting: list[pa.Array] = []

    def add(self, part: pa.Array) -> None:
        self._waiting.append(_hashable(part))

    @property
    def is_due(self) -> bool:
        """A flush hashes every known value again, so it waits until that is worth while."""
        return sum(map(len, self._waiting)) > max(FLUSH_ROWS, 6 * sum(map(len, self._known)))

    def flush(self) -> None:
        waiting, self._waiting = [part for part in self._waiting if len(part)], []
        if waiting:
            coded = pa.chunked_array(self._known + waiting).dictionary_encode("encode")
            for part in coded.chunks[len(self._known) :]:
                self._codes += part.indices.to_numpy().data
            self._known = [coded.chunk(0).dictionary]

    def finish(self, verbatim: bool, also: Sequence[pa.Array] = ()) -> Coded:
        """The values in `also` join the texts even if no row has them."""
        count = len(self._codes) // 4 + sum(map(len, self._waiting))
        self._waiting += map(_hashable, also)
        self.flush()
        codes, self._codes = np.frombuffer(self._codes, np.int32, count), bytearray()
        texts = as_text(self._known[0] if self._known else pa.array([], pa.string()))
        return Coded(codes, tidy(texts, verbatim), tally(codes, len(texts)))
