"""Choose how to test, and run the comparison in the background."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypedDict

import streamlit as st

import recsys_core as rc
from recsys_core.evaluation import splits
from recsys_core.evaluation.comparison import SEED, every_method, memory_allowed
from ui import cache, jobs, state, url
from ui.compare_screen import board
from ui.workspace import Workspace

STARTS_BY_ITSELF = 1_500_000  # rows; more takes minutes, so it waits for a click
HOW_IT_WORKS = r"""
Some rows are hidden. Every method learns from the rest, then ranks the whole catalogue for each
person, less what they already have. A **hit** is a listed item that is among their hidden likes.

For each person we take a method's hits less the bestseller list's. Resampling the people 2,000
times shows how far the average of those differences could be off. The intervals hold for all
methods together, so picking the best of many does not fake a win.

The leader must then pass two checks, which shuffled data fails: people must do better with their
own list than with a stranger's, and their ratings must be predictable beyond who has what.

$$\text{nDCG} = \sum_{\text{hits}} \frac{1}{\log_2(\text{rank} + 1)} \Big/ \text{best possible}$$

Past behaviour cannot show what people would have done with another list. A live trial can.
"""


class Options(TypedDict):
    split: str
    n: int
    seed: int


def ask_options(data: rc.Dataset) -> Options:
    kinds = {kind: label for kind, label in splits.KIND.choices.items() if kind != "auto"}
    if cache.call(splits.cut_date, data) is None:
        del kinds["date"]
    split = url.choice("split", kinds, cache.call(splits.resolve, data, "auto"))
    n, seed = url.number("n", 10, 1, 100), url.number("seed", 0, 0, int(SEED.high))
    with st.popover("Test settings", icon=":material/tune:"):
        st.radio(splits.KIND.label, format_func=kinds.__getitem__, **split.widget)
        st.number_input("List length", **n.widget)
        st.number_input(SEED.label, help=SEED.help, disabled=split.value == "date", **seed.widget)
    return {"split": split.value, "n": n.value, "seed": seed.value}


def comparison(workspace: Workspace, options: Options) -> rc.Comparison:
    """Every method, and the one in use if it has settings of its own. Stops until it is done."""
    data, methods = workspace.source, list(dict.fromkeys([*every_method(), state.method()]))
    key = ("compare", methods, options)
    if data.histories.cells.nnz > STARTS_BY_ITSELF and not jobs.find(key):
        offer = st.empty()
        with offer.container():
            st.subheader("Test every method against bestsellers")
            st.markdown(
                "On this much data it takes a few minutes. You can leave the page meanwhile."
            )
            if not st.button("Compare all methods", type="primary", icon=":material/play_arrow:"):
                st.stop()
        offer.empty()
    return jobs.run(
        key,
        lambda progress: rc.compare(data, methods, progress=progress, **options),
        "Comparing methods",
        cache.call(memory_needed, data, methods),
        _so_far,
    )


def memory_needed(data: rc.Dataset, methods: Iterable[rc.Method]) -> int:
    """For the hungriest of these that will run."""
    used = splits.at_most(data)
    needs = (method.memory(used) for method in methods if not method.unsuited(used))
    return max((need for need in needs if need <= memory_allowed()), default=0)


def _so_far(job: jobs.Job[Any]) -> None:
    if job.partial is not None and job.partial.trials:
        board.leaderboard(job.partial)
