"""What a run amounts to, and the model that it leaves."""

from __future__ import annotations

import streamlit as st

import recsys_core as rc
from recsys_core.evaluation.learning import FEWEST_TO_HOLD_OUT, VALIDATION, Run
from recsys_core.recommender.profiles import typical_items
from recsys_core.words import describe, words
from ui import cache, show, state, text, url
from ui.charts.heatmap import heatmap
from ui.widgets import pickers
from ui.widgets.lists import download_list, item_table

NOTICEABLE = 1.01  # errors within 1% of each other are as good as equal


def verdict(run: Run, data: rc.Dataset) -> None:
    st.subheader(_headline(run))
    with st.container(horizontal=True):
        if errors := run.errors:
            st.metric(
                "Error on hidden ratings",
                f"{errors.validation:.3f}",
                f"{errors.validation - errors.averages:+.3f} against averages",
                "inverse",
                help="Root mean squared error: about how far off a prediction is. Lower is better.",
                border=True,
            )
            st.metric(
                "Error on learned ratings",
                f"{errors.training:.3f}",
                help="Always lower. Only a rising error on hidden ratings means overfitting.",
                border=True,
                height="stretch",
            )
        if run.hit_rates is not None:
            ours, theirs = run.hit_rates.loc[10].to_numpy()
            st.metric(
                "A hit in the top ten",
                f"{ours:.0%}",
                f"{100 * (ours - theirs):+.0f} points against bestsellers",
                help=f"The share of {words(data).users} whose list holds a hidden favourite.",
                border=True,
            )
    if data.n_ratings < FEWEST_TO_HOLD_OUT:
        st.caption(f"With under {FEWEST_TO_HOLD_OUT} {words(data).ratings}, none were hidden.")
    else:
        st.caption("A random fifth was hidden for these checks. Compare gives the full verdict.")


def served_model(method: rc.Method) -> None:
    """The model fitted on all ratings, once there is one."""
    if not cache.ready(method):
        return
    recommender = cache.recommender(method)
    data, word = recommender.data, words(recommender.data)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{describe(method)}, fitted on all {word.ratings}")
        if method != state.method() and st.button("Use this model", type="primary"):
            state.use_method(method)
    for note in recommender.notes:
        st.caption(text.markdown(note))

    has_factors = recommender.model.item_vectors() is not None
    columns = st.columns(1 + has_factors)
    with columns[0]:
        chosen = url.reader("reader", pickers.typical_reader(data))
        reader = pickers.pick_reader(f"Top ten for this {word.user}", chosen)
        top = cache.call(recommender.recommend, [reader])
        item_table(data, top, ["rank", "title", "predicted" if "predicted" in top else "score"])
        download_list(top, "top-ten")
    if has_factors:
        with columns[1]:
            st.caption(f"The strongest factors, and the well-known {word.items} at their ends.")
            show.chart(heatmap(cache.call(typical_items, recommender)))


def _headline(run: Run) -> str:
    if errors := run.errors:
        hidden = run.curve[VALIDATION].dropna() if VALIDATION in run.curve else None
        best = errors.validation if hidden is None else hidden.iloc[-1]
        got_worse = hidden is not None and best > NOTICEABLE * hidden.min()
        behind = errors.validation > NOTICEABLE * errors.averages
        if got_worse or (behind and errors.training < errors.averages):
            return "It is overfitting: it learned noise, and does worse on hidden ratings for it"
        if errors.validation * NOTICEABLE < errors.averages:
            return "It learned: it predicts hidden ratings better than averages do"
        return "It predicts hidden ratings no better than averages do"
    if run.hit_rates is not None:
        ours, theirs = run.hit_rates.loc[10].to_numpy()
        return f"Its top ten has a hit for {ours:.0%} of people; bestsellers, for {theirs:.0%}"
    return "It is fitted, but this table is too small to check it on"
