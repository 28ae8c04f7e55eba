"""The ranked table of one recipe."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core.recommender.similar import METRIC
from recsys_core.words import describe, words
from ui import cache, text, url
from ui.similar_screen.recipes import Recipe
from ui.widgets.lists import download_list, item_table


@dataclass(frozen=True)
class Neighbours:
    recipe: Recipe
    recommender: rc.Recommender
    item: str
    nearest: pd.DataFrame  # before the threshold

    @property
    def kept(self) -> pd.DataFrame:
        return self.nearest[self.nearest["similarity"] > self.recipe.threshold]

    @property
    def measure(self) -> str:
        metric = self.recommender.likeness(self.recipe.metric).metric
        return "Similarity" if metric == "best" else METRIC.choices[metric]


def find(recipe: Recipe, item: str) -> Neighbours:
    recommender = cache.recommender(recipe.method)
    nearest = cache.call(
        recommender.similar, [item], recipe.n, recipe.metric, min_ratings=recipe.min_ratings
    )
    return Neighbours(recipe, recommender, item, nearest)


def headline(found: Neighbours) -> str:
    title = found.recommender.data.items["title"][found.item]
    if found.kept.empty:
        return text.markdown(f"Nothing is close enough to “{title}”")
    return text.markdown(f"Closest: “{found.kept['title'].iloc[0]}”")


def draw(found: Neighbours, narrow: bool) -> None:
    data, recipe, table = found.recommender.data, found.recipe, found.kept
    word = words(data)
    if found.nearest.empty:
        st.info(
            f"{describe(recipe.method)} has nothing to compare this {word.item} on: it has no "
            f"{word.ratings}, or no other has enough. Try another method under Settings."
        )
        url.link("cold_start", f"Place a new {word.item} by its catalogue entry", view="book")
        return

    rule = f", above {recipe.threshold:g}" if recipe.threshold > -1 else ""
    measure = "" if found.measure == "Similarity" else f" · {found.measure}{rule}"
    st.caption(describe(recipe.method) + measure)
    if table.empty:
        st.info(f"None is above {recipe.threshold:g}. These come nearest.")
        table = found.nearest
    strength = "distance" if "distance" in table else "similarity"
    bar = st.column_config.ProgressColumn(
        found.measure, format="%.3f", min_value=0, max_value=1, width=130
    )
    columns = ["rank", "title", *([] if narrow else ["author"]), strength, "shared_users"]
    item_table(data, table, columns, similarity=bar)
    download_list(table, f"similar-{recipe.name}")
