"""The charts behind a list of neighbours."""

from __future__ import annotations

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

import recsys_core as rc
from recsys_core.features import split_values
from recsys_core.ids import positions
from recsys_core.methods.svd import SVDModel
from recsys_core.recommender.item_map import item_map
from recsys_core.words import words
from ui import cache, show, text
from ui.charts import style
from ui.charts.heatmap import heatmap
from ui.similar_screen.neighbours import Neighbours

MOST_IN_HEATMAP = 9
COLOURED_GENRES = 5


def draw(found: Neighbours) -> None:
    if found.nearest.empty:
        return
    recommender, word = found.recommender, words(found.recommender.data)
    ids = [found.item, *found.nearest["similar"]]
    left, right = st.columns(2)
    with left:
        st.markdown("##### How alike they are to each other")
        table = cache.call(_among, recommender, found.recipe.metric, ids[:MOST_IN_HEATMAP])
        show.chart(heatmap(table, found.measure, from_zero=False))
    with right:
        st.markdown(f"##### A map of the best-known {word.items}")
        has_vectors = recommender.model.item_vectors() is not None
        mapped = recommender if has_vectors else cache.recommender(rc.SVD())
        show.chart(_map(cache.call(_places, mapped, ids), ids))
    if isinstance(recommender.model, SVDModel):
        st.markdown("##### How strong each component is")
        st.caption("Where the bars level off, further components add mostly noise.")
        values = recommender.model.singular_values
        bars = go.Bar(x=np.arange(len(values)) + 1, y=values, name="", hovertemplate="%{y:.4~g}")
        show.chart(style.figure(bars, height=220, x="Component", y="Singular value"))


def _among(recommender: rc.Recommender, metric: str, ids: list[str]) -> pd.DataFrame:
    items = positions(recommender.data.items.index, ids)
    block = recommender.likeness(metric).block(items)[:, items]
    np.fill_diagonal(block, np.nan)
    titles = recommender.data.items["title"].iloc[items]
    numbers = ["★", *map(str, range(1, len(ids)))]
    rows = [f"{number} {title}" for number, title in zip(numbers, titles, strict=True)]
    return pd.DataFrame(block, rows, numbers)


def _places(recommender: rc.Recommender, ids: list[str]) -> pd.DataFrame:
    places = item_map(recommender, positions(recommender.data.items.index, ids))
    items = recommender.data.items.loc[places.index]
    genres = split_values(items["genres"]) if "genres" in items else pd.Series([], dtype=str)
    first = genres[~genres.index.duplicated()].reindex(range(len(items)))
    common = first.where(first.isin(first.value_counts().index[:COLOURED_GENRES]), "")
    return places.assign(label=items["title"].map(text.plotly), genre=common.array)


def _map(places: pd.DataFrame, ids: list[str]) -> go.Figure:
    def dots(some: pd.DataFrame, name: str, **marker: object) -> go.Scatter:
        return go.Scatter(
            x=some["x"].to_numpy(np.float32),
            y=some["y"].to_numpy(np.float32),
            text=some["label"].tolist(),
            name=name,
            mode="markers",
            marker=marker,
            hoverinfo="text",
            showlegend=bool(name),
        )

    colours = iter(style.SERIES[2:])
    traces = [
        dots(
            some,
            style.short(genre),
            size=5,
            opacity=0.55,
            color=next(colours) if genre else style.GREY,
        )
        for genre, some in places.groupby("genre")
    ]
    traces += [
        dots(places[places.index.isin(ids[1:])], "Neighbours", size=11, color=style.TEAL),
        dots(places[places.index == ids[0]], "Chosen", size=17, color=style.ORANGE, symbol="star"),
    ]
    hidden = {"visible": False}
    legend = {"y": 0, "yanchor": "top"}
    return style.figure(*traces, height=380, xaxis=hidden, yaxis=hidden, legend=legend)
