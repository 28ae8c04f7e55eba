"""Ids are text. Put them in order, and notice when a spreadsheet has damaged them."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recsys_core.arrays import Ints, Mask
from recsys_core.errors import DataError
from recsys_core.reading.coding import Coded

_SCIENTIFIC = r"^[1-9]([.,]\d+)?[eE]\+\d\d$|^[1-9][.,]\d+[eE]\d\d$"


def matches(texts: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False))


def positions(texts: pa.Array, among: pa.Array) -> Ints:
    """Where each text first occurs in `among`, or −1."""
    return np.array(pc.index_in(texts, among).fill_null(-1).to_numpy())


def blank(texts: pa.Array) -> Mask:
    return np.asarray(pc.binary_length(texts).to_numpy() == 0)


def _are_digits(texts: pa.Array) -> Mask:
    return np.asarray(pc.ascii_is_decimal(texts).to_numpy(zero_copy_only=False))


def in_order(texts: pa.Array) -> tuple[pa.Array, Ints]:
    """The distinct ids, numbers first and 2 before 10; and where each of `texts` is among them."""
    lengths = pc.binary_length(texts).to_numpy()
    is_number = _are_digits(texts) & (lengths <= 17)
    numbers, others = np.flatnonzero(is_number), np.flatnonzero(~is_number)
    # A leading 1 keeps 007 apart from 7.
    keys = texts.take(numbers).cast(pa.int64()).to_numpy() + 10 ** lengths[numbers]
    order = np.concatenate([numbers[keys.argsort()], others[pc.sort_indices(texts.take(others))]])
    ordered = texts.take(order)
    is_new = np.ones(len(texts), dtype=bool)
    is_new[1:] = pc.not_equal(ordered[1:], ordered[:-1]).to_numpy(zero_copy_only=False)
    place = np.empty(len(texts), dtype=np.int32)
    place[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return ordered.filter(is_new), place


def check_not_rounded(role: str, column: Coded) -> list[str]:
    """Refuse a column in which rounding has merged ids. A few odd ids only get a note."""
    marked = np.flatnonzero(~_are_digits(column.texts))
    marked = marked[matches(column.texts.take(marked), _SCIENTIFIC)]
    texts = column.texts.take(marked).to_pylist()
    lost = {at: text for at, text in zip(marked, texts, strict=True) if _lost_digits(text)}
    if not lost:
        return []
    rows = column.counts[list(lost)]
    example = list(lost.values())[int(rows.argmax())]
    common = rows.sum() > max(len(column.codes) / 20, 2) or rows.sum() > len(column.codes) / 2
    if common or rows.max() > 1:  # rows that share such an id may be about different things
        raise DataError(
            f"The {role} ids were rounded by a spreadsheet: {rows.sum():,} rows have one in "
            f"scientific notation, such as {example}, so different {role}s can no longer be told "
            "apart. Export the file again with that column formatted as text."
        )
    return [f"{len(lost):,} of the {role} ids look rounded, such as {example}; kept as written."]


def _lost_digits(text: str) -> bool:
    digits, _, power = text.lower().partition("e")
    return int(power) >= 7 and (sum(map(str.isdigit, digits)) <= int(power) or int(power) >= 15)


def _folded(ids: pa.Array) -> pa.Array:
    plain = ids if pc.all(pc.string_is_ascii(ids)).as_py() else pc.utf8_normalize(ids, "NFKC")
    return pc.utf8_lower(pc.replace_substring_regex(plain, r"^[ ']+|\.0$|[ .,;]+$", ""))


def spelling_notes(role: str, ids: pa.Array) -> list[str]:
    notes = []
    wordy = ~_are_digits(ids)
    if not wordy.any():
        return []
    near = _folded(ids.filter(wordy))
    ids = ids.filter(wordy | (positions(ids, near.filter(_are_digits(near))) >= 0)).unique()
    folded = _folded(ids).dictionary_encode()
    if twins := len(ids) - len(folded.dictionary):
        codes = folded.indices.to_numpy()
        one, other = ids.filter(codes == np.bincount(codes).argmax()).to_pylist()[:2]
        notes.append(
            f"{twins:,} of the {role} ids differ from another only in capitals, spaces or "
            f"punctuation, such as “{one}” and “{other}”. They were kept apart."
        )
    if garbled := pc.sum(pc.match_substring(ids, "\ufffd")).as_py():
        notes.append(f"{garbled:,} of the {role} ids have unreadable letters. Check the encoding.")
    return notes
