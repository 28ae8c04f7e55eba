"""Charts, tables, downloads and problems, drawn the same way on every screen."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

import pandas as pd
import streamlit as st

from recsys_core import export
from recsys_core.errors import RecsysError
from ui import text

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Contents: TypeAlias = pd.DataFrame | bytes | str | BinaryIO

UNEXPECTED = "Something went wrong on the server. The details are in its log."
CHART_TOOLS = {"displaylogo": False, "modeBarButtonsToRemove": ["lasso2d", "select2d"]}


def chart(figure: Figure, key: str | None = None, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config=CHART_TOOLS, **options)


def table(frame: pd.DataFrame, **options: Any) -> Any:
    return st.dataframe(frame, **{"hide_index": True, "placeholder": "–", **options})


def download(
    label: str, contents: Contents | Callable[[], Contents], file_name: str, **options: Any
) -> None:
    """A button whose file is made only when it is clicked. Tables are safe in a spreadsheet."""

    def make() -> bytes | str | BinaryIO:
        made = contents() if callable(contents) else contents
        if not isinstance(made, pd.DataFrame):
            return made
        return export.to_bytes(made, export.kind_of(file_name))

    options = {"icon": ":material/download:", "on_click": "ignore", **options}
    st.download_button(label, make, file_name, **options)


def how_it_works(markdown: str) -> None:
    st.expander("How it works", icon=":material/function:").markdown(markdown)


def problem(message: object) -> None:
    lines = str(message).splitlines()
    st.error("  \n".join(map(text.markdown, lines)), icon=":material/error:")


def error(raised: Exception) -> None:
    """The error boundary: our own errors are meant to be read, and any other stays in the log."""
    problem(raised if isinstance(raised, RecsysError) else UNEXPECTED)
