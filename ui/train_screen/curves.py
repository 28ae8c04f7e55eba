"""Learning curves, live and finished."""

from __future__ import annotations

from typing import Any

import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core.evaluation.learning import ROUND, SECONDS, TRAINING, VALIDATION, Run
from recsys_core.words import describe, words
from ui import jobs, show
from ui.charts import style
from ui.charts.lines import lines

PER_ROW = 3


def live(job: jobs.Job[Any]) -> None:
    """Drawn natively, because a Plotly chart flickers each time its data changes."""
    curve = pd.DataFrame([step.figures for step in job.steps])
    if len(curve) < 2:
        return
    groups = [[name for name in (VALIDATION, TRAINING) if name in curve], _own_figures(curve)[:1]]
    for column, names in zip(st.columns(2), filter(None, groups), strict=False):
        points = curve.melt(ROUND, names, "line", "value").dropna()
        encoding = {
            "x": {"field": ROUND, "type": "quantitative"},
            "y": {"field": "value", "type": "quantitative", "scale": {"zero": False}, "title": ""},
            "color": {
                "field": "line",
                "scale": {"domain": names, "range": style.SERIES},
                "legend": {"orient": "top", "title": None},
            },
        }
        column.vega_lite_chart(points, {"mark": "line", "encoding": encoding}, height=300)


def finished(run: Run, earlier: list[Run], data: rc.Dataset) -> None:
    panels = []
    if TRAINING in run.curve:
        series = {name: _line(run, name) for name in (VALIDATION, TRAINING) if name in run.curve}
        past = {describe(r.method): _line(r, VALIDATION) for r in earlier if VALIDATION in r.curve}
        meaning = "How far predictions are from real ratings, hidden ones and learned ones."
        panels.append(("Error", meaning, lines(series | past, ROUND, "RMSE", past)))
    for name in _own_figures(run.curve):
        meaning = "What the method itself measures as it learns."
        panels.append(
            (name, meaning, lines({name: _line(run, name)}, ROUND, name, showlegend=False))
        )
    if run.hit_rates is not None:
        word = words(data)
        past = {"Bestsellers": run.hit_rates["bestsellers"]} | {
            describe(r.method): r.hit_rates["model"] for r in earlier if r.hit_rates is not None
        }
        series = {describe(run.method): run.hit_rates["model"]} | past
        meaning = f"How many {word.users} find a hidden favourite on their list."
        axis = {"tickformat": ".0%", "rangemode": "tozero"}
        figure = lines(series, "List length", "Hit rate", past, yaxis=axis)
        panels.insert(min(len(panels), 1), ("Lists", meaning, figure))

    for place, (heading, meaning, figure) in enumerate(panels):
        if place % PER_ROW == 0:
            columns = st.columns(min(PER_ROW, len(panels) - place))
        with columns[place % PER_ROW]:
            st.markdown(f"##### {heading}", help=meaning)
            show.chart(figure, key=f"curve.{heading}")
    if len(run.curve):
        show.download("Curve", run.curve, "curve.csv")


def _own_figures(curve: pd.DataFrame) -> list[str]:
    return [name for name in curve.columns if name not in (ROUND, SECONDS, TRAINING, VALIDATION)]


def _line(run: Run, name: str) -> pd.Series:
    return run.curve.set_index(ROUND)[name].dropna()
