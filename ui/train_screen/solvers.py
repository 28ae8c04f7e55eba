"""Race a method's solvers on one chart."""

from __future__ import annotations

from functools import partial

import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core.evaluation.learning import ROUND, SECONDS, learn
from recsys_core.progress import Progress, part
from ui import jobs, show
from ui.charts.lines import lines


def draw(data: rc.Dataset, method: rc.Method) -> None:
    if "solver" not in method.settings():
        return
    variants = {
        label: method.with_settings(solver=solver)
        for solver, label in method.settings()["solver"].choices.items()
    }
    key = ("solvers", *variants.values())
    job = jobs.find(key)
    st.subheader("Solvers")
    st.caption("Three ways to lower the same objective. They differ in how fast they get there.")
    if job is None or job.stopped:
        if job:
            jobs.watch(job)
        if st.button("Compare solvers", icon=":material/sprint:"):
            needed = max(variant.memory(data) for variant in variants.values())
            jobs.start(key, partial(_race, data, variants), "Comparing solvers", needed)
            st.rerun()
    elif job.active:
        jobs.watch(job)
    else:
        _chart(job.result)


def _race(
    data: rc.Dataset, variants: dict[str, rc.Method], progress: Progress
) -> dict[str, pd.DataFrame]:
    share = 1 / len(variants)
    return {
        label: learn(data, method, part(progress, place * share, (place + 1) * share)).curve
        for place, (label, method) in enumerate(variants.items())
    }


def _chart(curves: dict[str, pd.DataFrame]) -> None:
    # All start from the same high cost, which would flatten the differences after it.
    curves = {label: curve.iloc[1:] for label, curve in curves.items()}
    for column, axis in zip(st.columns(2), (ROUND, SECONDS), strict=True):
        series = {label: curve.set_index(axis)["Objective"] for label, curve in curves.items()}
        with column:
            show.chart(
                lines(
                    series,
                    axis,
                    "Objective",
                    xaxis={"type": "log" if axis == SECONDS else "linear"},
                ),
                key=f"solvers.{axis}",
            )
