"""The controls for rules, and what the rules cost."""

from __future__ import annotations

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core.evaluation.metrics import RulesCost, rules_cost
from recsys_core.evaluation.splits import Split, hold_out
from recsys_core.features import split_values
from recsys_core.model import Model
from recsys_core.progress import Progress
from recsys_core.recommender.rules import NICHE
from recsys_core.words import plain, words
from ui import cache, jobs, text, url
from ui.recommend_screen import stock

LONGEST_LIST, MOST_VALUES = 100, 300
FEWEST_TESTED = 30


def ask(data: rc.Dataset) -> tuple[int, rc.Rules]:
    """The list length and the rules."""
    columns = [name for name in data.items.columns if name != "image"]
    with st.expander("Length and rules", icon=":material/rule:"):
        left, right = st.columns(2, gap="large")
        n = left.slider("List length", **url.number("n", 10, 1, LONGEST_LIST).widget)
        niche = right.slider(
            NICHE.label, step=0.1, help=NICHE.help, **url.number("niche", 0.0, -1.0, 1.0).widget
        )
        with left:
            include = _filter("Only offer, by", "with", data, columns)
        with right:
            exclude = _filter("Never offer, by", "without", data, columns)
        with st.container(horizontal=True):
            cap: dict[str, int] = {
                name: st.number_input(
                    f"Most per {name} (0 is no limit)",
                    **url.number(f"per_{name}", 0, 0, LONGEST_LIST).widget,
                )
                for name in ("author", "series")
                if name in columns
            }
        only, never = stock.ask(data)
    cap = {name: most for name, most in cap.items() if most}
    return n, rc.Rules(include, exclude, only, never, cap, round(niche, 2))


def draw_cost(recommender: rc.Recommender, n: int, rules: rc.Rules) -> None:
    """Comes last in the script, because it may wait for a model that has not seen the test."""
    if rules == rc.Rules():
        return
    data, method, label = recommender.data, recommender.method, "Measuring what the rules cost"
    needed = cache.call(method.memory, data)
    trial = jobs.run(("trial", method), partial(_trial, data, method), label, needed)
    cost = jobs.run(("cost", method, rules, n), lambda _: rules_cost(*trial, rules, n), label)
    st.info(_in_words(cost, data), icon=":material/balance:")


def _trial(data: rc.Dataset, method: rc.Method, progress: Progress) -> tuple[Split, Model]:
    split = hold_out(data)
    return split, rc.train(split.train, method, progress=progress).model


def _in_words(cost: RulesCost, data: rc.Dataset) -> str:
    word = words(data)
    if cost.users < FEWEST_TESTED:
        return "There is too little data to measure what these rules cost."
    return (
        f"With these rules, **{cost.with_rules:.1%}** of {word.users} find a hit on their list; "
        f"without them, **{cost.without_rules:.1%}** do. Measured on the hidden {word.ratings} of "
        f"{cost.users:,} {word.users}."
    )


def _filter(label: str, name: str, data: rc.Dataset, columns: list[str]) -> dict[str, Any]:
    """Which columns to filter on, and one control for each. Columns go in the address by name."""
    chosen = st.multiselect(
        label,
        format_func=plain,
        placeholder="Catalogue columns",
        **url.choices(name, columns).widget,
    )
    asked = {column: _values(f"{name}.{column}", data, column) for column in chosen}
    return {column: values for column, values in asked.items() if values}


def _values(name: str, data: rc.Dataset, column: str) -> Any:
    label, values = text.markdown(plain(column)), data.items[column]
    if not pd.api.types.is_numeric_dtype(values):
        common = cache.call(_commonest, data, column)
        chosen: url.Param[list[str]] = url.json(name, [], lambda given: [*map(str, given)])
        options = dict.fromkeys([*chosen.value, *common])
        more = len(common) == MOST_VALUES  # rarer values can be typed
        return st.multiselect(label, options, accept_new_options=more, **chosen.widget)

    low, high = float(values.min()), float(values.max())
    if not low < high:
        st.caption(f"{label} is the same for everything.")
        return None
    with st.container(horizontal=True):
        ends = [
            st.number_input(
                f"{label} {side}",
                step=1.0,
                format="%g",
                **url.number(f"{name}.{side}", end, low, high).widget,
            )
            for side, end in (("from", low), ("to", high))
        ]
    return None if ends == [low, high] else tuple(sorted(ends))


def _commonest(data: rc.Dataset, column: str) -> list[str]:
    return split_values(data.items[column]).value_counts().index[:MOST_VALUES].tolist()
