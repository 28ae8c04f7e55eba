"""The settings of a search for neighbours."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf

import streamlit as st

import recsys_core as rc
from recsys_core.recommender.similar import METRIC, VECTOR_METRICS
from recsys_core.words import words
from ui import state, url
from ui.widgets.settings import suited_methods

ENOUGH_TO_BE_CHOOSY = 10_000  # ratings; in a smaller table every item counts


@dataclass(frozen=True)
class Recipe:
    name: str
    method: rc.Method
    n: int
    min_ratings: int
    metric: str = "best"
    threshold: float = -inf


def ask_recipes(data: rc.Dataset, view: str) -> list[Recipe]:
    """The model's own recipe, the classic one, or both."""
    fewest = 5 if data.n_ratings >= ENOUGH_TO_BE_CHOOSY else 0
    with st.expander("Settings", icon=":material/tune:"):
        with st.container(horizontal=True):
            n = st.number_input("How many", **url.number("n", 10, 1, 30).widget)
            min_ratings = st.number_input(
                f"Fewest {words(data).ratings}",
                help="With very few, two items can look alike by chance.",
                **url.number("min", fewest, 0, 100_000).widget,
            )
        shared = Recipe("best", state.method(), n, min_ratings)
        asks = {"best": [_own], "classic": [_classic], "both": [_own, _classic]}[view]
        return [ask(data, shared) for ask in asks]


def _own(data: rc.Dataset, recipe: Recipe) -> Recipe:
    kinds = suited_methods(data) | {recipe.method.name: type(recipe.method)}
    with st.container(horizontal=True):
        name = st.selectbox(
            "Method",
            format_func=lambda name: kinds[name].label,
            **url.choice("method", kinds, recipe.method.name).widget,
        )
        metric = _metric(METRIC.label, url.choice("metric", METRIC.choices))
    method = recipe.method if name == recipe.method.name else kinds[name]()
    return replace(recipe, method=method, metric=metric)


def _classic(data: rc.Dataset, recipe: Recipe) -> Recipe:
    declared = rc.SVD.settings()["factors"]
    components = url.number("components", declared.default, 2, int(declared.high))
    with st.container(horizontal=True):
        factors = st.number_input("SVD components", help=declared.help, **components.widget)
        metric = _metric("Compared by", url.choice("by", VECTOR_METRICS))
        threshold = st.number_input(
            "Only above",
            step=0.05,
            disabled=metric == "euclidean",
            help="The classic recipe keeps r above 0.9.",
            **url.number("above", 0.9, -1.0, 1.0).widget,
        )
    threshold = -inf if metric == "euclidean" else threshold
    return replace(
        recipe, name="classic", method=rc.SVD(factors), metric=metric, threshold=threshold
    )


def _metric(label: str, chosen: url.Param[str]) -> str:
    st.selectbox(label, format_func=METRIC.choices.__getitem__, help=METRIC.help, **chosen.widget)
    return chosen.value
