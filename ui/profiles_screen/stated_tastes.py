"""The regression turned round: people state their tastes, and the items' topics follow."""

from __future__ import annotations

import numpy as np
import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core.ids import positions
from recsys_core.words import words
from ui import cache, show, url
from ui.charts.heatmap import heatmap

READERS, TOPICS, ITEMS, STRONGEST = 6, 2, 12, 10.0
FORMULA = r"""
A profile is found from ratings and topics. Turned round, topics are found from ratings and
profiles. With the stated tastes $\theta$ fixed, each item's topics $x$ minimise
$$\tfrac12 \sum (\theta^\top x - y)^2 + \tfrac\lambda2 \lVert x \rVert^2$$
over the people who rated it, with $\lambda = 1$. Matrix factorisation, on the Train screen,
alternates the two steps, so that nobody has to state anything.
"""


def draw(data: rc.Dataset) -> None:
    word = words(data)
    rows = np.sort(np.argsort(-data.histories.lengths, kind="stable")[:READERS])
    names = [*data.features.topic_names, "First topic", "Second topic"][:TOPICS]
    left, right = st.columns(2)
    with left:
        st.markdown(f"##### Suppose that these {word.users} told you their tastes")
        st.caption("The numbers are examples. Double-click one to change it.")
        tastes = _edit(data.users.index[rows], names)
    learned = cache.call(rc.learn_item_features, data, tastes)
    shared = data.histories.take(positions(data.users.index, tastes.index)).popularity
    items = np.sort(np.argsort(-shared, kind="stable")[: min(ITEMS, np.count_nonzero(shared))])
    with right:
        st.markdown(f"##### Then their ratings imply these topics for each {word.item}")
        show.chart(heatmap(learned.iloc[items].set_axis(data.items["title"].iloc[items])))
    whole = learned[shared > 0].reset_index(allow_duplicates=True)
    show.download("Learned topics", whole, "topics.csv")
    show.how_it_works(FORMULA)


def _edit(readers: pd.Index, names: list[str]) -> pd.DataFrame:
    def check(given: list[list[float]]) -> list[list[float]]:
        values = np.array(given, dtype=float)
        if values.shape != (len(readers), TOPICS) or not (np.abs(values) <= STRONGEST).all():
            raise ValueError(f"it needs {TOPICS} numbers within ±{STRONGEST:g} for each person")
        return list(values.tolist())

    halves = [[5.0, 0.0] if 2 * row < len(readers) else [0.0, 5.0] for row in range(len(readers))]
    stored = url.json("tastes", halves, check)
    bounded = st.column_config.NumberColumn(min_value=-STRONGEST, max_value=STRONGEST, format="%g")
    edited = st.data_editor(
        pd.DataFrame(stored.value, readers.rename(None), names),
        column_config={"_index": st.column_config.Column(disabled=True)}
        | dict.fromkeys(names, bounded),
        key=f"tastes.{stored.value}",
    ).fillna(0)
    if (values := edited.to_numpy().tolist()) != stored.value:
        stored.set(values)
        st.rerun()
    return edited
