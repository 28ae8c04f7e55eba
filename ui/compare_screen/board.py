"""The verdict, what to do with it, and the leaderboard."""

from __future__ import annotations

from functools import partial
from typing import Any

import streamlit as st

import recsys_core as rc
from recsys_core.evaluation import charts
from recsys_core.evaluation.html_report import html_report, loading_call
from recsys_core.evaluation.measures import liked
from recsys_core.evaluation.tuning import Tuning
from ui import show, state, text
from ui.widgets.charts import captioned
from ui.widgets.lists import download_list
from ui.workspace import Workspace

SIMULATED = "These ratings are simulated, so the figures say nothing about real people."


def verdict(result: rc.Comparison, workspace: Workspace) -> None:
    st.subheader(text.markdown(result.verdict.headline.removesuffix(".")))
    if result.verdict.detail:
        st.markdown(text.markdown(result.verdict.detail))
    word = result.setup.word
    hit = f"A hit is a listed {word.item} that the {word.user} {liked(word)} in the hidden test."
    st.caption(f"{hit} {SIMULATED * workspace.simulated}")


def actions(result: rc.Comparison, workspace: Workspace, tuning: Tuning | None) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if result.trials:
            name = st.selectbox("Model to use on every screen", result.leaderboard.index, width=280)
            use_button(result.methods[name], "use.compared")
        report = partial(
            html_report,
            result,
            workspace.name,
            source=_source(workspace),
            remarks=f"{SIMULATED * workspace.simulated} {workspace.credit}",
            tuning=tuning,
        )
        show.download("Download report", report, "comparison.html", mime="text/html")


def use_button(method: rc.Method, key: str) -> None:
    if method == state.method():
        st.button("In use", key, icon=":material/check:", disabled=True)
    elif st.button("Use this model", key, type="primary"):
        state.use_method(method)


def standings(result: rc.Comparison) -> None:
    if result.verdict.measured:
        captioned(charts.gains(result))
    if result.trials:
        leaderboard(result)
    st.caption("  \n".join(map(text.markdown, result.notes)))
    if result.trials:
        download_list(result.leaderboard.reset_index(), "leaderboard")
        meanings = (f"- **{m.label}**: {m.meaning}" for m in result.measures.values())
        st.expander("What the columns mean", icon=":material/help:").markdown("\n".join(meanings))


def leaderboard(result: rc.Comparison) -> None:
    table = result.leaderboard.astype(float)
    # Left to itself, the column keeps the width that its first rows needed.
    width = min(7 * int(table.index.str.len().max()) + 10, 260)
    headings: dict[str, Any] = {
        "method": st.column_config.TextColumn("Method", pinned=True, width=width)
    }
    for name, measure in result.measures.items():
        table[name] *= 100 if measure.percent else 1
        spelling = f"%.{measure.digits}f" + "%%" * measure.percent
        headings[name] = st.column_config.NumberColumn(
            measure.label, help=measure.meaning, format=spelling
        )
    show.table(table.reset_index(), column_config=headings, height="content")


def _source(workspace: Workspace) -> str:
    """A viewer's workspace has no files, options or report, so none of those reaches them."""
    if workspace.is_sample:
        return f"rc.sample({workspace.key!r})"
    reading = workspace.options.get("reading", {})
    return loading_call(workspace.files, reading, workspace.data.report.prepared)
