"""A list of item ids, such as what is in stock, packed small enough to travel in a link."""

from __future__ import annotations

import base64
import zlib

import numpy as np
import streamlit as st

import recsys_core as rc
from recsys_core.reading.id_lists import read_item_ids
from recsys_core.words import words
from ui import url

LONGEST_PACKED = 4000  # characters; a longer list stays in this tab
USES = {"only": "Offer only these", "never": "Never offer these"}
IN_THIS_TAB = "stock.long"


def ask(data: rc.Dataset) -> tuple[tuple[str, ...] | None, tuple[str, ...]]:
    """The ids to keep to, and the ids to leave out."""
    word = words(data)
    stored: url.Param[tuple[str, ...]] = url.Param(
        "list", (), lambda texts: _unpack(data, texts[-1]), lambda ids: [_pack(data, ids)]
    )
    ids = stored.value
    if not ids:
        file = st.file_uploader(f"A list of {word.item} ids, such as what is in stock")
        if file is not None:
            listed = data.items.index.intersection(read_item_ids(file, data.items))
            stored.set(tuple(listed))
            st.rerun()
        return None, ()

    with st.container(horizontal=True, vertical_alignment="bottom"):
        use = st.selectbox(
            f"Your list matches {len(ids):,} of {len(data.items):,} {word.items}",
            format_func=USES.__getitem__,
            **url.choice("use", USES).widget,
        )
        st.button("Remove the list", on_click=stored.set, args=(None,))
    return (ids, ()) if use == "only" else (None, ids)


def _pack(data: rc.Dataset, ids: tuple[str, ...]) -> str:
    """One bit per catalogue row, compressed, after a mark of the data that it was made for."""
    bits = np.packbits(data.items.index.isin(ids)).tobytes()
    packed = base64.urlsafe_b64encode(zlib.compress(bits, 9)).decode()
    if len(packed) > LONGEST_PACKED:
        name = f"~{zlib.crc32(bits)}"
        st.session_state[IN_THIS_TAB], packed = {name: packed}, name
    return f"{_mark(data)}.{packed}"


def _unpack(data: rc.Dataset, spelt: str) -> tuple[str, ...]:
    mark, _, packed = spelt.partition(".")
    if mark != _mark(data):
        raise ValueError("it was made for another catalogue")
    packed = st.session_state.get(IN_THIS_TAB, {}).get(packed, packed)
    if packed.startswith("~"):
        raise ValueError("the list of ids was too long for a link, so upload it again")
    size = (len(data.items) + 7) // 8
    try:
        unpacker = zlib.decompressobj()
        bits = unpacker.decompress(base64.urlsafe_b64decode(packed), size + 1)
    except zlib.error as error:
        raise ValueError("it is garbled") from error
    if len(bits) != size or not unpacker.eof:
        raise ValueError("it is cut short")
    listed = np.unpackbits(np.frombuffer(bits, np.uint8), count=len(data.items))
    return tuple(data.items.index[listed.astype(bool)].tolist())


def _mark(data: rc.Dataset) -> str:
    return f"{zlib.crc32(data.items.index.str.cat(sep=chr(0)).encode()):x}"
