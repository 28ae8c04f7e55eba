"""One colour-blind-safe palette that reads on light and dark backgrounds."""

from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from ui import text

TEAL, ORANGE, GREY = "#14978a", "#e07b22", "#8d9795"
SERIES = (TEAL, ORANGE, "#3b82d6", "#cc79a7", "#c9a800", "#8b6fd1", "#56b4e9", "#a8603c")
# Zero is nearly clear, so it takes the page's own colour in either theme.
CLEAR = "rgba(141,151,149,0.10)"
SEQUENTIAL = [(0, CLEAR), (1, "rgba(20,151,138,0.75)")]
DIVERGING = [(0, "rgba(224,123,34,0.75)"), (0.5, CLEAR), SEQUENTIAL[1]]


def figure(*traces: Any, height: int = 340, x: str = "", y: str = "", **layout: Any) -> go.Figure:
    """A figure with the house margins, legend and axis titles."""
    base: dict[str, Any] = {
        "height": height,
        "margin": {"l": 0, "r": 8, "t": 8, "b": 0},
        "colorway": SERIES,
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0},
        "xaxis": {"title": {"text": x}, "automargin": True},
        "yaxis": {"title": {"text": y}, "automargin": True},
        "dragmode": False,  # a finger on a chart should scroll the page
    }
    for name, value in layout.items():
        base[name] = base.get(name, {}) | value if isinstance(value, dict) else value
    return go.Figure(traces, base)


def short(label: object, most: int = 28) -> str:
    """Users' text, cut to fit an axis, and escaped."""
    spelt = str(label)
    return text.plotly(spelt if len(spelt) <= most else spelt[: most - 1].rstrip() + "…")


def labelled_axis(labels: Iterable[object], most: int = 28, **more: Any) -> dict[str, Any]:
    """Ticks by position: Plotly would merge equal labels, and read "1984" as a number."""
    ticks = [short(label, most) for label in labels]
    axis = {"tickvals": list(range(len(ticks))), "ticktext": ticks, "ticklabeloverflow": "allow"}
    return axis | {"showgrid": False, "zeroline": False, "fixedrange": True} | more
