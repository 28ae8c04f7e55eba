"""Horizontal bars, one row per label."""

import pandas as pd
import plotly.graph_objects as go

from ui import text
from ui.charts import style


def signed_bars(values: pd.Series, unit: str) -> go.Figure:
    """One bar per entry, coloured by its sign."""
    colours = [style.TEAL if value >= 0 else style.ORANGE for value in values]
    return _figure([_bars(values, "", colours)], values.index, unit, row_height=28)


def paired_bars(table: pd.DataFrame, unit: str) -> go.Figure:
    """The first column stands out, beside the second in grey."""
    traces = [
        _bars(table.iloc[:, place], text.plotly(table.columns[place]), colour)
        for place, colour in enumerate((style.TEAL, style.GREY))
    ]
    return _figure(traces, table.index, unit, row_height=32)


def _bars(values: pd.Series, name: str, colour: object) -> go.Bar:
    return go.Bar(
        x=values.to_numpy(dtype=float),
        orientation="h",
        name=name,
        marker={"color": colour},
        customdata=[text.plotly(label) for label in values.index],
        hovertemplate="%{customdata}: %{x:.3~g}<extra>%{fullData.name}</extra>",
    )


def _figure(traces: list[go.Bar], labels: pd.Index, unit: str, row_height: int) -> go.Figure:
    return style.figure(
        *traces,
        height=row_height * len(labels) + 90,
        x=unit,
        yaxis=style.labelled_axis(labels, 36, autorange="reversed"),
        showlegend=len(traces) > 1,
        bargap=0.3,
    )
