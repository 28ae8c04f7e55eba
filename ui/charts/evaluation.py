"""The evaluation's charts, which the core describes, drawn with Plotly."""

from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from recsys_core.evaluation.charts import Chart
from ui import text
from ui.charts import style

BAND = "rgba(20,151,138,0.16)"


def figure(chart: Chart) -> go.Figure:
    if chart.kind == "intervals" and chart.bounds is not None:
        return _intervals(chart.bounds, chart.x)
    spare, traces = cycle(style.SERIES), []
    for name, values in chart.series.items():
        colour = style.GREY if name == chart.muted else next(spare)
        shared = {"x": list(values.index), "y": values.to_numpy(), "name": style.short(name, 40)}
        shared |= {"marker": {"color": colour}, "yhoverformat": ".3~g"}
        line = {"width": 2, "dash": "dot"} if name == chart.muted else {"width": 2.5}
        traces.append(go.Bar(**shared) if chart.kind == "bars" else go.Scatter(**shared, line=line))
    if chart.bounds is not None:
        traces += _band(chart.bounds)
    numeric = pd.api.types.is_numeric_dtype(values.index)
    return style.figure(
        *traces,
        x=chart.x,
        y=chart.y,
        xaxis={"type": "linear" if numeric else "category", "hoverformat": ".3~g"},
        hovermode="closest" if numeric else "x unified",
        showlegend=len(chart.series) > 1,
        legend={"traceorder": "normal"},
    )


def _band(bounds: pd.DataFrame) -> list[go.Scatter]:
    shared = {"mode": "lines", "line": {"width": 0}, "showlegend": False, "hoverinfo": "skip"}
    return [
        go.Scatter(x=list(bounds.index), y=bounds[end], fill=fill, fillcolor=BAND, **shared)
        for end, fill in (("low", "none"), ("high", "tonexty"))
    ]


def _intervals(table: pd.DataFrame, unit: str) -> go.Figure:
    clear = [table["low"] > 0, table["high"] < 0]
    bars = go.Bar(
        x=table["mean"].to_numpy(),
        orientation="h",
        marker={
            "color": np.select(clear, [style.TEAL, style.ORANGE], style.GREY).tolist(),
            "opacity": 0.6,
        },
        error_x={"array": (table["high"] - table["mean"]).to_numpy(), "color": style.GREY},
        hovertext=[
            f"{text.plotly(name)}: {mean:+.1f} ({low:+.1f} to {high:+.1f})"
            for name, mean, low, high in table.itertuples()
        ],
        hoverinfo="text",
    )
    return style.figure(
        bars,
        height=30 * len(table) + 70,
        x=unit,
        xaxis={"showgrid": True, "zeroline": True, "zerolinecolor": style.GREY},
        yaxis=style.labelled_axis(table.index, autorange="reversed"),
        bargap=0.35,
    )
