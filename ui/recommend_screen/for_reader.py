"""One person's history beside their list, and why any item is or is not on it."""

from __future__ import annotations

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import recsys_core as rc
from recsys_core.ids import positions
from recsys_core.words import words
from ui import cache, show, text, url
from ui.charts.bars import signed_bars
from ui.widgets import pickers
from ui.widgets.lists import download_list, item_table

MOST_HISTORY, MOST_TERMS = 300, 7
PARTS = {
    "score": ("What adds to its score", "Contribution"),
    "pick": ("Will they pick it?", "Pull towards it"),
    "rating": ("Will they like it?", "Effect on the predicted rating"),
}


def draw(recommender: rc.Recommender, picker: DeltaGenerator, n: int, rules: rc.Rules) -> None:
    data, word = recommender.data, words(recommender.data)
    with picker:
        chosen = url.reader("reader", pickers.typical_reader(data))
        reader = pickers.pick_reader(word.user.capitalize(), chosen)
    top = cache.call(recommender.recommend, [reader], n, rules=rules, reasons=True)

    if top.empty:
        st.subheader("There is nothing left to offer")
        st.info(text.markdown(recommender.shortfall(reader, n, rules=rules)))
    else:
        st.subheader(text.markdown(f"Offer “{top['title'].iloc[0]}” first"))
        if top["fallback"].iloc[0]:
            st.info(f"This list is not personal: the model can tell nothing from this {word.user}.")
        if note := top["note"].iloc[0]:
            st.info(text.markdown(note))
    left, right = st.columns([2, 5])
    with left:
        _history(data, reader)
    if not top.empty:
        with right:
            st.markdown(f"##### Their top {len(top)}")
            item_table(data, top, ["rank", "title", "predicted", "range", "reason"])
            download_list(top, "list")

    st.subheader(f"Why, or why not, this {word.item}?")
    first = pickers.best_known_item(data) if top.empty else top["item"].iloc[0]
    item = pickers.pick_item(f"Any {word.item}", url.item("why", first))
    st.markdown(text.markdown(cache.call(recommender.standing, reader, item, n, rules=rules)))
    _contributions(cache.call(recommender.explain, reader, item), data)


def _history(data: rc.Dataset, reader: str) -> None:
    cells = data.histories.take(positions(data.users.index, reader)).cells
    order = np.argsort(-cells.data, kind="stable")[:MOST_HISTORY]
    cut = f", top {MOST_HISTORY}" if cells.nnz > MOST_HISTORY else ""
    st.markdown(f"##### What they have ({cells.nnz:,}{cut})")
    titles = data.items["title"].array[cells.indices[order]]
    history = pd.DataFrame({"rating": cells.data[order], "title": titles})
    item_table(data, history, ["rating", "title"], most_rows=10)


def _contributions(explanation: pd.DataFrame, data: rc.Dataset) -> None:
    parts = explanation.groupby("part", sort=False)
    for column, (name, part) in zip(st.columns(parts.ngroups), parts, strict=True):
        (heading, unit), terms = PARTS[str(name)], part.iloc[1:]
        labels = [
            title if data.implicit or pd.isna(rating) else f"({rating:g}) {title}"
            for title, rating in zip(terms["title"], terms["rating"], strict=True)
        ]
        bars = terms["contribution"].set_axis(labels)
        if len(bars) > MOST_TERMS + 1:
            rest = pd.Series({f"The other {len(bars) - MOST_TERMS}": bars.iloc[MOST_TERMS:].sum()})
            bars = pd.concat([bars.iloc[:MOST_TERMS], rest])
        with column:
            st.markdown(f"##### {heading}")
            start, total = part["contribution"].iloc[0], part["contribution"].sum()
            st.caption(
                f"Their history multiplies the odds by {_rough(np.exp(total - start))}."
                if name == "pick"
                else f"It starts at {start:.2f}, and their history takes it to {total:.2f}."
            )
            if bars.any():
                show.chart(signed_bars(bars, unit), key=f"why.{name}")


def _rough(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"
