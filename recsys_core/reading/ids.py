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


def in_order(texts: pa.Array) -> tuple[pa.Array, Ints]:
    """The distinct ids, numbers first and 2 before 10; and where each of `texts` is among them."""
    coded = texts.dictionary_encode()
    ids = coded.dictionary
    length = pc.if_else(pc.ascii_is_decimal(ids), pc.binary_length(ids), 1 << 30)
    keys = pa.record_batch({"length": length, "id": ids})
    order = pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")]).to_numpy()
    place = np.empty(len(ids), dtype=np.int32)
    place[order] = np.arange(len(ids))
    return ids.take(order), place[coded.indices.to_numpy()]


def check_not_rounded(role: str, column: Coded) -> list[str]:
    """Refuse a column in which rounding has merged ids. A few odd ids only get a note."""
    marked = np.flatnonzero(matches(column.texts, _SCIENTIFIC))
    texts = column.texts.take(marked).to_pylist()
    lost = {at: text for at, text in zip(marked, texts, strict=True) if _lost_digits(text)}
    if not lost:
        return []
    rows = column.counts[list(lost)]
    example = list(lost.values())[int(rows.argmax())]
    common = rows.sum() > max(len(column.codes) / 20, 2) or rows.sum() > len(column.codes) / 2
    if common or rows.max() > max(20, 5 * np.median(column.counts)):
        raise DataError(
            f"The {role} ids were rounded by a spreadsheet: {rows.sum():,} rows have one in "
            f"scientific notation, such as {example}, so different {role}s can no longer be told "
            "apart. Export the file again with that column formatted as text."
        )
    return [f"{len(lost):,} of the {role} ids look rounded, such as {example}; kept as written."]


def _lost_digits(text: str) -> bool:
    digits, _, power = text.lower().partition("e")
    return int(power) >= 7 and (sum(map(str.isdigit, digits)) <= int(power) or int(power) >= 15)


def spelling_notes(role: str, ids: pa.Array) -> list[str]:
    notes = []
    if pc.all(pc.ascii_is_decimal(ids)).as_py():
        return []
    plain = ids if pc.all(pc.string_is_ascii(ids)).as_py() else pc.utf8_normalize(ids, "NFKC")
    folded = pc.utf8_lower(pc.utf8_trim(plain, " .,;")).dictionary_encode()
    if twins := len(ids) - len(folded.dictionary):
        codes = folded.indices.to_numpy()
        one, other = ids.filter(codes == np.bincount(codes).argmax()).to_pylist()[:2]
        notes.append(
            f"{twins:,} of the {role} ids differ from another only in capitals, spaces or a "
            f"stop, such as “{one}” and “{other}”. They were kept apart."
        )
    if garbled := pc.sum(pc.match_substring(ids, "\ufffd")).as_py():
        notes.append(f"{garbled:,} of the {role} ids have unreadable letters. Check the encoding.")
    return notes
