"""A small table drawn as a labelled heatmap."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ui import text
from ui.charts import style

ROW_HEIGHT = 26
MOST_NUMBERED_COLUMNS = 16


def heatmap(
    table: pd.DataFrame, unit: str = "", digits: int = 2, from_zero: bool = True
) -> go.Figure:
    """Blank cells stay blank. The colours diverge if any value is negative; otherwise they run up
    from zero or, to tell close values apart, from the smallest.
    """
    values = table.to_numpy(dtype=float)
    present = values[np.isfinite(values)]
    reach = float(np.abs(present).max(initial=0)) or 1.0
    signed = bool((present < 0).any())
    numbers = [[_spelt(value, digits) for value in row] for row in values]
    columns = [text.plotly(name) for name in table.columns]
    numbered = len(columns) <= MOST_NUMBERED_COLUMNS
    trace = go.Heatmap(
        z=np.where(np.isfinite(values), values, np.nan),
        text=numbers,
        texttemplate="%{text}" if numbered else None,
        textfont={"size": 11},
        customdata=[[f"{text.plotly(row)}<br>{name}" for name in columns] for row in table.index],
        hovertemplate=f"%{{customdata}}<br>{unit} %{{text}}<extra></extra>",
        hoverongaps=False,
        colorscale=style.DIVERGING if signed else style.SEQUENTIAL,
        zmin=-reach if signed else 0 if from_zero else 0.98 * present.min(initial=reach),
        zmax=reach,
        showscale=not numbered,
        colorbar={"thickness": 10, "outlinewidth": 0},
        xgap=2,
        ygap=2,
    )
    longest = max((len(str(name)) for name in table.columns), default=0)
    slanted = min(longest, 22) * len(columns) > 45
    return style.figure(
        trace,
        height=ROW_HEIGHT * len(table) + 50 + slanted * 4 * min(longest, 22),
        margin={"r": 50 if slanted else 8},
        xaxis=style.labelled_axis(table.columns, 22, side="top", tickangle=-40 if slanted else 0),
        yaxis=style.labelled_axis(table.index, autorange="reversed"),
    )


def _spelt(value: float, digits: int) -> str:
    if not np.isfinite(value):
        return ""
    places = 0 if abs(value) >= 100 else min(digits, 1) if abs(value) >= 10 else digits
    return f"{round(value, places) + 0.0:g}"
