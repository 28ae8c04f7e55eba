"""Draw a chart as plain SVG, so that a report needs no script and no network."""

from __future__ import annotations

from itertools import cycle
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pandas as pd

from recsys_core.arrays import Floats
from recsys_core.evaluation.charts import Chart

WIDTH, HEIGHT, ROW = 640, 300, 30
LEFT, RIGHT, TOP, BOTTOM = 60, 20, 10, 46
LABEL_ROOM = 210
MOST_LETTERS = 30
COLOURS = ("one", "two", "three", "four", "five", "six")  # classes in the report's style sheet


def colours(chart: Chart) -> dict[str, str]:
    """Each series' class, for the drawing and its legend."""
    spare = cycle(COLOURS)
    return {name: "muted" if name == chart.muted else next(spare) for name in chart.series}


def draw(chart: Chart) -> str:
    height = HEIGHT if chart.bounds is None else TOP + ROW * len(chart.bounds) + BOTTOM
    canvas = Element("svg", viewBox=f"0 0 {WIDTH} {height}", role="img")
    _add(canvas, "title", chart.title)
    if chart.bounds is None:
        _series(canvas, chart)
    else:
        _intervals(canvas, chart, chart.bounds, height - BOTTOM)
    return tostring(canvas, encoding="unicode")


def _intervals(canvas: Element, chart: Chart, table: pd.DataFrame, floor: int) -> None:
    ticks = _ticks(min(table["low"].min(), 0), max(table["high"].max(), 0))
    span = (LABEL_ROOM, WIDTH - RIGHT)
    for tick, x in zip(ticks, _place(ticks, ticks, span), strict=True):
        _add(canvas, "line", style="grid" if tick else "axis", x1=x, x2=x, y1=TOP, y2=floor)
        _add(canvas, "text", f"{tick:g}", x=x, y=floor + 16)
    _add(canvas, "text", chart.x, x=sum(span) / 2, y=floor + 38)
    for row, (name, values) in enumerate(table[["mean", "low", "high"]].iterrows()):
        y, (mean, low, high) = TOP + ROW * (row + 0.5), _place(values.to_numpy(), ticks, span)
        label = str(name) if len(str(name)) <= MOST_LETTERS else f"{name!s:.{MOST_LETTERS - 1}}…"
        style = "one" if values["low"] > 0 else "two" if values["high"] < 0 else "muted"
        _add(canvas, "text", label, "end", x=LABEL_ROOM - 10, y=y + 4)
        _add(canvas, "line", style=style, x1=low, x2=high, y1=y, y2=y)
        _add(
            _add(canvas, "circle", style=style, cx=mean, cy=y, r=4),
            "title",
            f"{values.iloc[0]:.1f}",
        )


def _series(canvas: Element, chart: Chart) -> None:
    every, floor, span = pd.concat(chart.series.values()), HEIGHT - BOTTOM, (LEFT, WIDTH - RIGHT)
    y_ticks = _ticks(0 if chart.kind == "bars" else every.min(), every.max())
    for tick, y in zip(y_ticks, _place(y_ticks, y_ticks, (floor, TOP)), strict=True):
        _add(canvas, "line", style="grid", x1=span[0], x2=span[1], y1=y, y2=y)
        _add(canvas, "text", f"{tick:g}", "end", x=LEFT - 8, y=y + 4)
    _add(canvas, "text", chart.x, x=sum(span) / 2, y=floor + 38)
    _add(canvas, "text", chart.y, x=-(TOP + floor) / 2, y=12, transform="rotate(-90)")

    numeric = pd.api.types.is_numeric_dtype(every.index)
    ticks = _ticks(every.index.min(), every.index.max()) if numeric else every.index.unique()
    half = 0 if numeric else (span[1] - span[0]) / len(ticks) / 2
    places = pd.Series(np.linspace(span[0] + half, span[1] - half, len(ticks)), ticks)
    for tick, x in places.items():
        _add(canvas, "text", f"{tick:g}" if numeric else str(tick), x=x, y=floor + 16)

    width = 1.5 * half / len(chart.series)
    for number, (name, style) in enumerate(colours(chart).items()):
        line = chart.series[name]
        xs = (
            _place(line.index.to_numpy(), np.asarray(ticks), span)
            if numeric
            else places[line.index]
        )
        ys = _place(line.to_numpy(), y_ticks, (floor, TOP))
        if chart.kind == "lines":
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
            _add(canvas, "polyline", style=style, points=points)
        for x, y, value in zip(xs, ys, line, strict=True):
            if chart.kind == "lines":
                mark = _add(canvas, "circle", style=style, cx=x, cy=y, r=2)
            else:
                left = x - 0.75 * half + number * width
                mark = _add(canvas, "rect", style=style, x=left, y=y, width=width, height=floor - y)
            _add(mark, "title", f"{name}: {value:.4g}")


def _ticks(low: float, high: float) -> Floats:
    """Round numbers that span the range."""
    if high - low < 1e-6:
        high = low + 1
    power = 10 ** np.floor(np.log10((high - low) / 6))
    step = next(size * power for size in (1, 2, 5, 10) if (high - low) / (size * power) <= 6.01)
    return np.asarray(step * np.arange(np.floor(low / step), np.ceil(high / step) + 1))


def _place(values: Floats, ticks: Floats, span: tuple[float, float]) -> Floats:
    return np.asarray(np.interp(values, ticks[[0, -1]], span))


def _add(parent: Element, tag: str, text: str = "", style: str = "", **at: float | str) -> Element:
    spelt = {name: x if isinstance(x, str) else f"{x:.1f}" for name, x in at.items()}
    element = SubElement(parent, tag, spelt | ({"class": style} if style else {}))
    element.text = text
    return element
