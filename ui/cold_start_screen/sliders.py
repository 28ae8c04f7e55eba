"""State tastes instead of rating anything."""

from __future__ import annotations

import streamlit as st

import recsys_core as rc
from recsys_core.coldstart.no_ratings import Tastes
from recsys_core.words import words
from ui import cache, show, text, url
from ui.widgets.lists import download_list, item_table

SHOWN = 6
HOW_IT_WORKS = r"""
Each item has topics $x$ and the sliders give weights $\theta$. Its score is $\theta^\top x$, plus a
little for being well known, which settles ties.
"""


def draw(data: rc.Dataset) -> None:
    tastes, word = cache.call(Tastes.of, data), words(data)
    if tastes.learned:
        st.info(
            "Add a catalogue with a genres column on the Data screen to get named tastes. "
            f"Until then, each slider runs between two {word.items} with different audiences."
        )
    if not tastes.names:
        return
    headline = st.empty()
    left, right = st.columns([2, 3], gap="large")
    with left, st.container(border=True, gap="xsmall"):
        stated = _stated(tastes)
    top = tastes.best(data, stated)
    first = text.markdown(top["title"].iloc[0])
    moved = any(stated.values())
    headline.subheader(
        f"For these tastes we would offer “{first}”" if moved else "Move a slider to shape the list"
    )
    with right:
        columns = ["rank", "title", "author"] + ["matches"] * (moved and not tastes.learned)
        item_table(data, top, columns, matches="Has")
        download_list(top.drop(columns="matches") if tastes.learned else top, "by-taste")
    show.how_it_works(HOW_IT_WORKS)


def _stated(tastes: Tastes) -> dict[str, float]:
    if not tastes.learned:
        st.caption("Left for less of it, right for more.")
    sliders, chosen = st.container(gap="xsmall"), list(tastes.names)
    if len(chosen) > SHOWN:
        topics = url.choices("topics", tastes.names, tastes.names[:SHOWN])
        chosen = st.popover("Other topics", type="tertiary").multiselect("Topics", **topics.widget)
    return {
        name: sliders.slider(
            text.markdown(name),
            step=0.25,
            **url.number(f"taste{tastes.names.index(name) + 1}", 0.0, -1.0, 1.0).widget,
        )
        for name in chosen
    }
