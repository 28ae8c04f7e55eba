"""Columns held as one small number per row, so that each distinct text is handled once."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recsys_core.arrays import Ints
from recsys_core.reading.table import as_text

_PADDING = " \t\n\r\0\u00a0\u200b\u202f\u3000\ufeff"
STEP = 1 << 20  # rows at a time, where NumPy would otherwise make a wide copy of them all


@dataclass
class Coded:
    codes: Ints
    texts: pa.Array  # tidied, so two of them may be equal

    @cached_property
    def counts(self) -> Ints:
        return tally(self.codes, len(self.texts))

    def recode(self, new: Ints) -> Ints:
        """Turn each row's code into `new[code]`, in place."""
        for start in range(0, len(self.codes), STEP):
            part = self.codes[start : start + STEP]
            part[:] = new.take(part)
        return self.codes


def tally(codes: Ints, size: int) -> Ints:
    counts = np.zeros(size, dtype=np.int64)
    for start in range(0, len(codes), STEP):
        counts += np.bincount(codes[start : start + STEP], minlength=size)
    return counts


def encode(column: pa.Array) -> pa.DictionaryArray:
    """One batch of a column, ready for a `Coder`."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_nested(column.type):
        column = as_text(column)
    coded = column.dictionary_encode(null_encoding="encode")
    return pa.DictionaryArray.from_arrays(coded.indices, as_text(coded.dictionary), safe=False)


def tidy(texts: pa.Array, verbatim: bool = False) -> pa.Array:
    """Without padding, and with accents in one spelling, so that what looks equal is equal."""
    trimmed = pc.utf8_trim(texts, _PADDING)
    texts = pc.if_else(pc.equal(trimmed, ""), trimmed, texts) if verbatim else trimmed
    accented = pc.invert(pc.string_is_ascii(texts))
    if not pc.any(accented).as_py():
        return texts
    composed = [unicodedata.normalize("NFC", text) for text in texts.filter(accented).to_pylist()]
    composed = [text.replace("\u00a0", " ") for text in composed]
    return pc.replace_with_mask(texts, accented, pa.array(composed, texts.type))


class Coder:
    """Joins batches that were each coded on their own."""

    def __init__(self) -> None:
        self._codes = bytearray()  # grows without a second copy
        self._texts = pa.array([], pa.large_string())
        self._waiting: list[pa.DictionaryArray] = []

    def add(self, part: pa.DictionaryArray) -> None:
        self._waiting.append(part)
        # A merge goes over every text so far, so it waits until that is worth while.
        if sum(map(len, self._waiting)) > max(STEP, 8 * len(self._texts)):
            self._merge()

    def finish(self, verbatim: bool) -> Coded:
        self._merge()
        codes, self._codes = self._codes, bytearray()
        return Coded(np.frombuffer(codes, dtype=np.int32), tidy(self._texts, verbatim))

    def _merge(self) -> None:
        known = [self._texts, *(part.dictionary for part in self._waiting)]
        merged = pa.concat_arrays(known).dictionary_encode()
        codes, start = merged.indices.to_numpy(), len(self._texts)
        for part in self._waiting:
            stop = start + len(part.dictionary)
            self._codes += codes[start:stop].take(part.indices.to_numpy()).data
            start = stop
        self._texts, self._waiting = merged.dictionary, []
