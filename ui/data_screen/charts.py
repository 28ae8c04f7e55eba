"""The histogram and the long tail."""

from __future__ import annotations

from collections.abc import Collection

import pandas as pd
import plotly.graph_objects as go

from ui import text
from ui.charts import style

HEIGHT = 250


def histogram(bars: pd.Series[int], x: str, y: str, marked: Collection[str] = ()) -> go.Figure:
    trace = go.Bar(
        y=bars.to_numpy(),
        customdata=list(bars.index),
        marker={"color": [style.ORANGE if label in marked else style.TEAL for label in bars.index]},
        hovertemplate=f"%{{customdata}}: %{{y:,}} {y.lower()}<extra></extra>",
    )
    axis = style.labelled_axis(bars.index)
    return style.figure(trace, height=HEIGHT, x=x, y=y, xaxis=axis, bargap=0.15)


def long_tail(curve: pd.DataFrame, items: str, users: str) -> go.Figure:
    trace = go.Scatter(
        x=curve.index.to_numpy(),
        y=curve["users"].to_numpy(),
        customdata=[text.plotly(title[:80]) for title in curve["title"]],
        mode="lines",
        fill="tozeroy",
        hovertemplate=f"No. %{{x:,}}: %{{customdata}}<br>%{{y:,}} {users}<extra></extra>",
    )
    x = f"{items.capitalize()}, most popular first"
    return style.figure(trace, height=HEIGHT, x=x, y=users.capitalize(), hovermode="x")
