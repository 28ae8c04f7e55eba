"""The people most likely to want one item: a campaign list."""

from __future__ import annotations

from functools import partial

import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core.progress import Progress
from recsys_core.words import listed, words
from ui import jobs, show, text, url
from ui.charts.lines import lines
from ui.widgets import pickers
from ui.widgets.lists import download_list, item_table

LARGEST, SHOWN = 10_000, 200


def draw(recommender: rc.Recommender) -> None:
    data, word = recommender.data, words(recommender.data)
    left, right = st.columns([4, 1], vertical_alignment="bottom")
    with left:
        chosen = url.item("book", pickers.best_known_item(data))
        item = pickers.pick_item(word.item.capitalize(), chosen)
    size = right.number_input(
        f"How many {word.users}", step=50, **url.number("size", 50, 1, LARGEST).widget
    )
    key = ("audience", recommender.method, item, size)
    audience = jobs.run(key, partial(_find, recommender, item, size), "Finding the audience")
    if audience.empty:
        st.info(f"Every {word.user} has this {word.item} already.")
        return

    st.subheader(text.markdown(f"Tell {listed(audience['user'].tolist()[:3])} first"))
    if not data.histories.popularity[data.items.index.get_loc(item)]:
        st.info(f"Nobody has this {word.item} yet, so this list rests on its catalogue entry.")
    if len(audience) > 10:
        st.caption(
            f"Interest falls along the list. {word.users.capitalize()} who have it are left out."
        )
        interest = {"Score": audience.set_index("rank")["score"].iloc[:: len(audience) // 500 + 1]}
        show.chart(lines(interest, "Place on the list", "Score", height=200, showlegend=False))
    item_table(
        data, audience.head(SHOWN), ["rank", "user", "score", "predicted", "range", "reason"]
    )
    if len(audience) > SHOWN:
        st.caption(f"The first {SHOWN}. The downloads hold all {len(audience):,}.")
    download_list(audience, "campaign")


def _find(recommender: rc.Recommender, item: str, size: int, progress: Progress) -> pd.DataFrame:
    return recommender.audience(item, size, progress=progress)
