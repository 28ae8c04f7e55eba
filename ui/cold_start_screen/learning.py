"""The measured curve: list quality after each number of answers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core.coldstart.curve import STEPS, newcomer_curve
from recsys_core.evaluation.charts import Chart
from recsys_core.evaluation.verdict import BASELINE
from recsys_core.methods import DEFAULT
from recsys_core.progress import Progress
from recsys_core.words import Words, describe, listed, words
from ui import cache, jobs, show, state, text
from ui.compare_screen.board import SIMULATED
from ui.compare_screen.running import memory_needed
from ui.widgets.charts import captioned
from ui.widgets.lists import download_list

Result = TypeVar("Result")

VERDICTS = {1: "Better", 0: "No clear difference", -1: "Worse"}
HOW_IT_WORKS = """
A fifth of the people are left out of training. For each, twenty random rows are set aside and
revealed step by step. At each step their top ten, from the whole catalogue, is scored against
their other likes. **nDCG** is 1 for a perfect list, and hits near the top count more.
"""


def draw(data: rc.Dataset) -> None:
    method, word, source = state.method(), words(data), state.workspace().source
    method = DEFAULT if method == rc.Popular() else method  # the yardstick is drawn anyway
    curve = measured(
        ("curve", method),
        partial(newcomer_curve, source, method),
        f"Testing on unseen {word.users}",
        cache.call(memory_needed, source, [method]),
    )
    if curve is None:
        return
    name = describe(method)
    st.subheader(text.markdown(_headline(curve, name, word)))
    if state.workspace().simulated:
        st.caption(SIMULATED)
    captioned(_chart(curve, name, word))
    table = pd.DataFrame(
        {
            f"{word.ratings.capitalize()} given": curve.index,
            f"nDCG of {name}": curve["method"].round(3),
            "nDCG of bestsellers": curve["bestsellers"].round(3),
            "Against bestsellers": curve["sign"].map(VERDICTS),
        }
    )
    show.table(table)
    download_list(table, "newcomer-curve")
    show.how_it_works(HOW_IT_WORKS)


def measured(
    key: object, measure: Callable[..., Result], label: str, memory: int = 0
) -> Result | None:
    """Run a measurement as a job. Too little data is an answer, not a failure to try again."""

    def work(progress: Progress) -> Result | rc.DataError:
        try:
            return measure(progress=progress)
        except rc.DataError as shortage:
            return rc.DataError(str(shortage))  # without the traceback, which holds the data

    result = jobs.run(key, work, label, memory)
    if isinstance(result, rc.DataError):
        st.info(text.markdown(result))
        return None
    return result


def _headline(curve: pd.DataFrame, name: str, word: Words) -> str:
    def after(steps: list[int]) -> str:
        return f"{listed([str(step) for step in steps])} {word.rating}{'s' * (steps != [1])}"

    if len(worse := curve.index[curve["sign"] < 0]):
        return f"{name} does worse than bestsellers after {after(list(worse))}"
    if len(better := curve.index[curve["sign"] > 0]):
        when = f"after {after([better[0]])}" if better[0] else "from the start"
        return f"{name} beats bestsellers {when}, and is never measurably behind"
    return f"No evidence that {name} differs from bestsellers for a new {word.user}"


def _chart(curve: pd.DataFrame, name: str, word: Words) -> Chart:
    caption = (
        f"The same {curve['people'].iloc[0]:,} {word.users}, whom the model never saw, at every "
        "step. The band is the 95% interval of the gap between the lines."
    )
    if len(curve) < len(STEPS):
        caption += f" Too few {word.users} have the history for more steps."
    curve = curve.rename(index=str)
    return Chart(
        "lines",
        f"List quality for a new {word.user}",
        caption,
        {name: curve["method"], BASELINE: curve["bestsellers"]},
        x=f"{word.ratings.capitalize()} given",
        y="nDCG of the top ten",
        bounds=curve[["low", "high"]].add(curve["bestsellers"], axis=0),
    )
