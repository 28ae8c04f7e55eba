"""Merge editions, set minimums and keep some of the users."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from recsys_core.preparation import MERGES
from recsys_core.words import plain, words
from ui.data_screen import intake
from ui.data_screen.draft import Draft
from ui.data_screen.summary import has_catalogue
from ui.workspace import Workspace


def prepare_view(workspace: Workspace) -> None:
    data, word = workspace.data, words(workspace.data)
    now = workspace.options.get("preparation", {})
    scope = f"prepare.{workspace.key}.{data.fingerprint}"
    st.caption("The steps run from left to right, always on the data as it was first read.")
    editions, minimums, users = st.columns(3, border=True)
    chosen: dict[str, Any] = {}
    with editions:
        st.markdown(f"**Tidy the {word.items}**")
        chosen["catalogued_only"] = st.checkbox(
            f"Only {word.items} in the catalogue",
            now.get("catalogued_only", False),
            f"{scope}.catalogued",
            disabled=not has_catalogue(data),
        )
        merges = {"": "Keep apart", **MERGES}
        if "author" not in data.items:
            del merges["title-author"]
        chosen["merge_editions"] = st.radio(
            "Merge editions",
            list(merges),
            list(merges).index(now.get("merge_editions", "")),
            merges.__getitem__,
            f"{scope}.merge",
        )
    with minimums:
        st.markdown("**Drop the rare ones**")
        for who, name in (("item", word.item), ("user", word.user)):
            chosen[f"min_{who}_ratings"] = st.number_input(
                f"Fewest {word.ratings} per {name}",
                min_value=0,
                value=now.get(f"min_{who}_ratings", 0),
                key=f"{scope}.{who}",
                help="Rows marked as not rated count too.",
            )
    with users:
        st.markdown(f"**Keep some {word.users}**")
        chosen["keep_users"] = _condition(data.users, now.get("keep_users", {}), scope)
    chosen = {option: value for option, value in chosen.items() if value}
    with st.container(horizontal=True):
        apply = st.button("Apply", type="primary", disabled=chosen == now)
        undo = st.button("Undo all preparation", disabled=not now)
    if apply or undo:
        intake.submit(replace(Draft.of(workspace), preparation={} if undo else chosen))


def _condition(users: pd.DataFrame, now: dict[str, list[Any]], scope: str) -> dict[str, list[Any]]:
    if not users.shape[1]:
        st.caption("Add a users file under “How it was read” to choose by place, age and so on.")
        return {}
    st.session_state.setdefault(f"{scope}.column", next(iter(now), None))
    column = st.selectbox(
        "By", users.columns, None, plain, f"{scope}.column", placeholder="Keep everyone"
    )
    if column is None:
        return {}
    key = f"{scope}.{column}"
    if pd.api.types.is_numeric_dtype(users[column]):
        ends = now.get(column) or [users[column].min(), users[column].max()]
        sides = zip(st.columns(2), ("From", "To"), ends, strict=True)
        return {
            column: [
                side.number_input(label, value=float(end), format="%g", key=f"{key}.{label}")
                for side, label, end in sides
            ]
        }
    typed = st.text_input(
        "Contains any of", ", ".join(now.get(column, [])), key=key, placeholder="usa, canada"
    )
    wanted = [part.strip() for part in typed.split(",") if part.strip()]
    return {column: wanted} if wanted else {}
