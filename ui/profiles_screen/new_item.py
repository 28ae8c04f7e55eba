"""Type in an item's topics and see who would like it."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core.words import listed, words
from ui import cache, show, text, url
from ui.charts.bars import signed_bars
from ui.widgets.lists import download_list, item_table

SHOWN, MOST_TOPICS, STRONGEST = 10, 8, 10.0


def draw(recommender: rc.Recommender) -> None:
    data, word = recommender.data, words(recommender.data)
    amounts = _ask(data.features.topic_names, word.item)
    if not any(amounts.values()):
        st.info(f"Give the {word.item} at least one topic.")
        return

    audience = cache.call(recommender.audience, pd.Series(amounts), 1000, reasons=False)
    top = audience.head(SHOWN)
    st.subheader(text.markdown(f"{listed(top['user'].tolist()[:3])} would like it most"))
    unit = "Predicted rating" if recommender.predicts_ratings else "Score"
    scores = top.set_index("user")["score"]
    show.chart(
        signed_bars(scores.clip(*data.scale) if recommender.predicts_ratings else scores, unit)
    )
    if not recommender.predicts_ratings:
        st.caption(f"These scores add {word.ratings} up, so long histories lead.")
    item_table(data, audience, ["rank", "user", "score"])
    download_list(audience, "audience")


def _ask(names: tuple[str, ...], noun: str) -> dict[str, float]:
    def check(given: Mapping[str, float]) -> dict[str, float]:
        if len(given) > MOST_TOPICS or not given.keys() <= set(names):
            raise ValueError("it names topics that this catalogue lacks, or too many")
        if not all(0 <= amount <= STRONGEST for amount in given.values()):
            raise ValueError(f"amounts must be from 0 to {STRONGEST:g}")
        return {name: float(amount) for name, amount in given.items()}

    stored = url.json("topics", {names[0]: 1.0}, check)
    before, key = stored.value, f"topics.{stored.value}"
    chosen = st.multiselect(
        f"The new {noun}'s topics", names, list(before), key=key, max_selections=MOST_TOPICS
    )
    with st.container(horizontal=True):
        amounts = {
            name: st.number_input(
                text.markdown(f"How much {name}"),
                0.0,
                STRONGEST,
                before.get(name, 1.0),
                0.1,
                "%g",
                key=f"{key}.{name}",
                width=180,
            )
            for name in chosen
        }
    if amounts != before:
        stored.set(amounts)
        st.rerun()
    return amounts
