"""How the file was read: the account of its rows, and what to do when it could not be."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from recsys_core import overview
from recsys_core.reading.options import Question
from recsys_core.words import plain
from ui import cache, show, text
from ui.data_screen import charts, choose, intake, overrides
from ui.data_screen.draft import Draft
from ui.data_screen.intake import Stopped
from ui.data_screen.summary import SHOWN_ROWS, bounded, has_catalogue
from ui.workspace import Workspace

OUTCOMES = {
    "kept": "Used as it stands.",
    "duplicate": "The same user and item came again. The latest rating is kept; counts add up.",
    "unrated": "The user has the item but gave no rating, so it is not recommended back.",
    "rejected": "Could not be read, and was left out.",
}
MOST_BUTTONS = 6


def verdict(workspace: Workspace) -> None:
    """Everything that the reader has to say, where it cannot be missed."""
    report = workspace.data.report
    if workspace.is_sample or not report.notes:
        return
    first, *others = map(text.markdown, report.notes)
    doubtful = report.counts.get("rejected") or min(report.matched.values(), default=1) < 0.9
    icon = ":orange[:material/warning:]" if doubtful else ":green[:material/check_circle:]"
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"{icon} **{first}**")
        st.caption("  \n".join(others))


def offer_catalogue(workspace: Workspace) -> None:
    if workspace.can_edit and not has_catalogue(workspace.data):
        label = "Add a catalogue, for titles and for methods that use genres or authors"
        _add_file(workspace, "items", label, "offer")


def reading_view(workspace: Workspace) -> None:
    report = workspace.data.report
    if report.counts:
        with st.container(horizontal=True):
            for outcome, about in OUTCOMES.items():
                st.metric(outcome.capitalize(), f"{report.counts.get(outcome, 0):,}", help=about)
            for role, share in report.matched.items():
                st.metric(f"{role.capitalize()} matched", f"{int(1000 * share) / 10:g}%")
    if len(report.rows):
        worst_first = report.rows.sort_values("outcome", key=_severity, kind="stable")
        st.markdown("**Rows that were not simply kept**")
        show.table(bounded(worst_first[:SHOWN_ROWS]).rename(columns=plain), height=220)
        show.download("Download the account of these rows", report.rows, "rows-not-kept.csv")
    if "ratings" in workspace.files:
        current = Draft.of(workspace)
        previews = cache.call(Draft.previews, current)
        _preview(previews)
        overrides.form(current, previews, report.found, opened=True)
    else:
        st.caption("Upload a file of your own to see its first lines and correct how it is read.")
    for role, column in zip(("items", "users"), st.columns(2), strict=True):
        with column:
            what = "catalogue" if role == "items" else "users file"
            _add_file(workspace, role, f"Add or replace the {what}", "change")


def stopped_view(stop: Stopped) -> None:
    asks = isinstance(stop.error, Question)
    st.subheader("One question first" if asks else "That could not be used", anchor=False)
    if isinstance(stop.error, Question):
        _question(stop.draft, stop.error)
    else:
        show.problem(stop.error)
    _preview(stop.previews)
    overrides.form(stop.draft, stop.previews, {}, opened=False)
    st.button("Cancel and keep the current data", on_click=intake.give_up, icon=":material/undo:")


def _question(asking: Draft, question: Question) -> None:
    with st.container(border=True):
        asked, evidence = (
            st.columns(2, gap="large") if question.histogram else (st.container(), None)
        )
        if evidence:
            marked = [f"{code:g}" for codes in question.choices.values() for code in codes]
            bars = _bars_with_codes(question.histogram, marked)
            with evidence:
                show.chart(charts.histogram(bars, "Value in the file", "Rows", marked))
        with asked:
            st.markdown(f"**{text.markdown(question.prompt)}**")
            if question.histogram:
                st.caption(
                    "A row that is not rated still says that the user has the item: it is not "
                    "recommended back, and it no longer drags the averages."
                )
            chosen = _answer(list(question.choices))
    if chosen is not None:
        intake.submit(asking.answered(question.option, question.choices[chosen]))


def _bars_with_codes(counts: dict[float, int], marked: list[str]) -> pd.Series[int]:
    """Each code keeps a bar of its own, on its side of the others."""
    codes = {value: count for value, count in counts.items() if f"{value:g}" in marked}
    rest = {value: count for value, count in counts.items() if value not in codes}
    below = {value: count for value, count in codes.items() if value < min(rest)}
    above = {value: count for value, count in codes.items() if value not in below}
    return pd.concat(map(overview.bars, (below, rest, above)))


def _answer(labels: list[str]) -> str | None:
    if len(labels) > MOST_BUTTONS:
        return st.selectbox(
            "Answer", labels, None, placeholder="Choose", label_visibility="collapsed"
        )
    with st.container(horizontal=True):
        clicked = [label for label in labels if st.button(text.markdown(label), f"answer.{label}")]
    return next(iter(clicked), None)


def _preview(previews: dict[str, pd.DataFrame]) -> None:
    if "ratings" in previews:
        st.markdown("**The first lines of the ratings file**")
        show.table(bounded(previews["ratings"]).rename_axis("Line"), hide_index=False)


def _add_file(workspace: Workspace, role: str, label: str, place: str) -> None:
    # Away from the screen the uploader empties, so a file that failed is not tried again.
    if (file := choose.uploader(role, place, label)) is not None:
        intake.submit(Draft.of(workspace).with_file(role, file))


def _severity(outcomes: pd.Series[str]) -> pd.Series[int]:
    return (outcomes != "rejected").astype(int) + (outcomes == "unrated")
