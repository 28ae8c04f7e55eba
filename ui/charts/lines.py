"""Lines that share one pair of axes."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ui.charts import style


def lines(
    series: Mapping[str, pd.Series], x: str, y: str, muted: Collection[str] = (), **layout: Any
) -> go.Figure:
    """Each series against its index. The `muted` ones are dotted, as things to compare with."""
    traces = [
        go.Scatter(
            x=values.index.to_numpy(),
            y=values.to_numpy(),
            name=style.short(name, 60),
            mode="lines+markers" if len(values) <= 25 and name not in muted else "lines",
            line={"dash": "dot", "width": 2} if name in muted else {"width": 2.5},
        )
        for name, values in series.items()
    ]
    layout = {"height": 320, "showlegend": True, "hovermode": "x unified", **layout}
    layout["legend"] = {"yref": "container", "y": 0}
    return style.figure(*traces, x=x, y=y, **layout)
