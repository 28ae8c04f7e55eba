"""The query part of the page's address, and moving between screens without losing it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias
from urllib.parse import urlencode

import streamlit as st

from recsys_core.paths import APP_FOLDER
from ui.workspace import DATA, SHARE

Query: TypeAlias = dict[str, list[str]]
Width: TypeAlias = Literal["content", "stretch"]

MODEL, RECOVER = "model", "recover"
CARRIED = (DATA, SHARE, MODEL)  # from screen to screen; other names belong to one screen
HOME = "data"


def query() -> Query:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def carried() -> Query:
    return {name: texts for name, texts in query().items() if name in CARRIED}


def selections() -> Query:
    return {name: texts for name, texts in query().items() if name not in CARRIED}


def screen() -> str:
    return str(st.session_state.get("address.screen", HOME))


def arrive(name: str) -> None:
    """Note the screen that this run draws, and its selections for when the visitor returns."""
    st.session_state["address.screen"] = name
    _left()[name] = selections()


def link(
    to: str, label: str, icon: str | None = None, width: Width = "content", **chosen: Any
) -> None:
    """A link to another screen, with the same data and model and these selections."""
    query_params = _query_for(to, chosen)
    st.page_link(script(to), label=label, icon=icon, width=width, query_params=query_params)


def go(to: str, **chosen: Any) -> None:
    st.switch_page(script(to), query_params=_query_for(to, chosen))


def absolute(to: str, params: Mapping[str, str | list[str]]) -> str:
    """A whole address to hand to someone, on the host name that this visitor used."""
    root = (st.context.url or "").rstrip("/")
    if screen() != HOME:
        root = root.removesuffix(f"/{screen()}")
    path = "" if to == HOME else to  # the first screen exists only at the root
    return f"{root}/{path}?{urlencode(params, doseq=True)}"


def script(name: str) -> str:
    return str(APP_FOLDER / "pages" / f"{name}.py")


def _query_for(to: str, chosen: Mapping[str, Any]) -> dict[str, Any]:
    return {**carried(), **(chosen or _left().get(to, {}))}


def _left() -> dict[str, Query]:
    """Each screen's selections as the visitor left them, for the open data set."""
    data_set = (st.query_params.get(DATA), st.query_params.get(SHARE))
    by_data_set = st.session_state.setdefault("address.left", {})
    left: dict[str, Query] = by_data_set.setdefault(data_set, {})
    return left
