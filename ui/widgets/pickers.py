"""Choose an item or a user. Long lists are searched on the server, so the browser gets few."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from recsys_core import search
from recsys_core.dataset import Dataset
from recsys_core.words import words
from ui import cache, state, text, url

WHOLE_LIST = 1000  # up to here the browser gets every option, and filters as one types
MATCHES = 100
TYPICAL_HISTORY = 25


def item_labels(data: Dataset, ids: Iterable[str]) -> dict[str, str]:
    """Title and author, with the id added where two would look the same."""
    items = data.items.loc[list(dict.fromkeys(ids))]
    labels = items["title"]
    if "author" in items:
        labels = labels + (" · " + items["author"].astype(str)).fillna("")
    labels = labels.where(~labels.duplicated(keep=False), labels + " (" + items.index + ")")
    return dict(zip(items.index, labels, strict=True))


def best_known_item(data: Dataset) -> str:
    return str(data.items.index[int(data.histories.popularity.argmax())])


def pick_item(label: str, chosen: url.Param[str]) -> str:
    data = state.workspace().data
    with _row():
        query = _query(len(data.items), f"search.{chosen.name}", _item_prompt(data))
        found = cache.call(search.item_search, data).find(query, _most(len(data.items)))
        labels = item_labels(data, [*found, chosen.value] if query else [chosen.value, *found])
        _follow_search(chosen, query, found)
        st.selectbox(label, labels, format_func=labels.__getitem__, **chosen.widget)
    _say_if_nothing(query, found)
    return chosen.value


def pick_reader(label: str, chosen: url.Param[str]) -> str:
    with _row():
        query, found = _search_readers(chosen.name)
        _follow_search(chosen, query, found)
        st.selectbox(label, dict.fromkeys([chosen.value, *found]), **chosen.widget)
    _say_if_nothing(query, found)
    return chosen.value


def pick_readers(label: str, chosen: url.Param[list[str]], most: int) -> list[str]:
    with _row():
        query, found = _search_readers(chosen.name)
        options = dict.fromkeys([*chosen.value, *found])
        limit = max(most, len(chosen.value))
        st.multiselect(label, options, max_selections=limit, **chosen.widget)
    _say_if_nothing(query, found)
    return chosen.value[:most]


def typical_reader(data: Dataset) -> str:
    return cache.call(_typical_reader, data)


def _typical_reader(data: Dataset) -> str:
    """Someone with enough history to be interesting, little enough to take in, and titles on it."""
    lengths, untitled = data.histories.lengths, data.items.index == data.items["title"]
    nameless = 0 if untitled.all() else data.histories.seen @ untitled
    return str(data.users.index[int((np.abs(lengths - TYPICAL_HISTORY) + nameless).argmin())])


def _search_readers(name: str) -> tuple[str, pd.Index]:
    workspace = state.workspace()
    count = len(workspace.data.users)
    query = _query(count, f"search.{name}", f"Find a {words(workspace.data).user} by id")
    return query, search.find_ids(pd.Index(workspace.readers), query, _most(count))


def _row() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom")


def _item_prompt(data: Dataset) -> str:
    return "Search by title or author" if "author" in data.items else "Search by title"


def _most(count: int) -> int:
    return WHOLE_LIST if count <= WHOLE_LIST else MATCHES


def _query(count: int, key: str, prompt: str) -> str:
    if count <= WHOLE_LIST:
        return ""

    def searched() -> None:
        st.session_state[f"{key}.new"] = True

    typed = st.text_input(
        prompt,
        key=key,
        on_change=searched,
        icon=":material/search:",
        placeholder="Type, then Enter",
        width=240,
    )
    return typed.strip()[: url.LONGEST_TEXT]


def _follow_search(chosen: url.Param[str], query: str, found: pd.Index) -> None:
    """A new search jumps to its best match."""
    if st.session_state.pop(f"search.{chosen.name}.new", False) and query and len(found):
        chosen.set(str(found[0]))


def _say_if_nothing(query: str, found: pd.Index) -> None:
    if query and not len(found):
        st.caption(f"Nothing matches “{text.markdown(query)}”.")
