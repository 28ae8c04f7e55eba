"""U, C, W and the scores, as heatmaps."""

import numpy as np
import streamlit as st

import recsys_core as rc
from recsys_core.recommender.profiles import matrices
from recsys_core.words import words
from ui import cache, show, url
from ui.charts.heatmap import heatmap
from ui.widgets import pickers
from ui.widgets.settings import edit_settings

SHOWN_READERS, MOST_READERS, ITEMS, TOPICS = 6, 16, 10, 10


def ridge_settings(chosen: url.Param[rc.Method]) -> rc.Method:
    start = chosen.value if isinstance(chosen.value, rc.Ridge) else chosen.default
    with st.expander("Regression settings", icon=":material/tune:"):
        edited = edit_settings(start, "ridge")
    if edited != start:
        chosen.set(edited)
        st.rerun()
    return edited


def draw(recommender: rc.Recommender) -> None:
    data, word = recommender.data, words(recommender.data)
    busiest = np.sort(np.argsort(-data.histories.lengths, kind="stable")[:SHOWN_READERS])
    chosen = url.readers("readers", data.users.index[busiest])
    readers = pickers.pick_readers(word.users.capitalize(), chosen, MOST_READERS)
    if not readers:
        st.info(f"Choose at least one {word.user}.")
        return

    tables = cache.call(matrices, recommender, readers, ITEMS, TOPICS)
    rule = f"W = U·C: each {word.rating} times its topics, added up."
    if recommender.predicts_ratings:
        rule = "The weights that best reproduce their ratings."
    elif recommender.method == rc.Profile("centred"):
        rule = "Each rating, less their own average, times its topics, added up."
    panels = [
        (tables.ratings, f"U · {word.ratings.capitalize()}", f"A blank is no {word.rating}."),
        (tables.topics, "C · Topics", f"How much of each topic each {word.item} has."),
        (tables.profiles, "W · Profiles", rule),
        (tables.scores, "Scores", f"Each {word.item}'s topics times each profile."),
    ]
    for pair in (panels[:2], panels[2:]):
        for column, (table, heading, meaning) in zip(st.columns(2), pair, strict=True):
            with column:
                st.markdown(f"##### {heading}")
                st.caption(meaning)
                show.chart(heatmap(table), key=heading)
    if (data.histories.popularity > 0).sum() > ITEMS:
        st.caption(
            f"U and C show the {word.items} that these {word.users} share most. "
            f"W uses all of their {word.ratings}."
        )
    scores = tables.scores.rename_axis("title").reset_index(allow_duplicates=True)
    show.download("These scores", scores, "scores.csv")
