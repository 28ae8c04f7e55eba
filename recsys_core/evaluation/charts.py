"""What each chart shows. The report draws these as SVG, and the dashboard with Plotly."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from recsys_core.evaluation.intervals import FEWEST_PEOPLE
from recsys_core.evaluation.results import Comparison
from recsys_core.evaluation.tuning import Tuning
from recsys_core.evaluation.verdict import BASELINE


@dataclass(frozen=True, eq=False)
class Chart:
    """A series' index is its x: text is spaced evenly, and numbers lie on a scale."""

    kind: Literal["intervals", "bars", "lines"]
    title: str
    caption: str
    series: Mapping[str, pd.Series]
    x: str
    y: str = ""
    muted: str = BASELINE  # the series that is only there for comparison
    bounds: pd.DataFrame | None = None  # `low` and `high` around the first series


def gains(result: Comparison) -> Chart:
    users = result.setup.word.users
    return Chart(
        "intervals",
        "Gain over bestsellers",
        "Lines are 95% intervals, widened so that they hold for all methods at once. "
        "One that crosses zero is no evidence either way.",
        {"Gain": result.gains["mean"]},
        x=f"Extra hits per 100 {users}",
        bounds=result.gains,
    )


def by_history(result: Comparison, names: Sequence[str]) -> Chart:
    word, table = result.setup.word, result.by_history
    caption = f"In brackets: how many {word.users} were tested."
    large = table["people"] >= FEWEST_PEOPLE
    if large.any() and not large.all():
        table = table[large]
        caption += f" Groups under {FEWEST_PEOPLE} are too small to draw."
    table = table.set_axis([f"{band} ({count:,})" for band, count in table["people"].items()])
    return Chart(
        "bars",
        "By length of history",
        caption,
        {name: table[name] for name in [*names, BASELINE]},
        x=f"{word.ratings.capitalize()} known before the test",
        y=f"Hits per 100 {word.users}",
    )


def by_popularity(result: Comparison, names: Sequence[str]) -> Chart:
    word = result.setup.word
    return Chart(
        "bars",
        f"By {word.item} popularity",
        f"Bestselling, middling and long-tail {word.items} each hold a third of the training rows. "
        f"New {word.items} had none.",
        {name: 100 * result.by_popularity[name] for name in [*names, BASELINE]},
        x=f"Kind of {word.item}",
        y="Likes found (%)",
    )


def calibration(result: Comparison) -> Chart:
    predicted = pd.concat(result.calibration.values()).index
    ends = [predicted.min(), predicted.max()]
    return Chart(
        "lines",
        "Calibration",
        "On the grey line, predictions mean what they say. Below it they promise too much.",
        {**result.calibration, "Perfect": pd.Series(ends, ends)},
        x="Predicted rating",
        y="Average real rating",
        muted="Perfect",
    )


def validation_curves(tuning: Tuning) -> list[Chart]:
    rmse = tuning.goal == "rmse"
    caption = (
        "Lower is better. A wide gap between the lines means that the model learns noise."
        if rmse
        else "Higher is better."
    )
    return [
        Chart(
            "lines",
            f"{tuning.start.label}: {tuning.start.settings()[name].label}",
            f"{caption} Validation rows are cut from the training part.",
            {
                f"{str(rows).capitalize()} rows": line.rename(
                    index=lambda x: str(x).removesuffix(".0")
                )
                for rows, line in curve.items()
            },
            x=tuning.start.settings()[name].label,
            y="RMSE" if rmse else "nDCG",
            muted="Training rows",
        )
        for name, curve in tuning.curves.items()
    ]


def leading(result: Comparison) -> list[str]:
    """The method that breakdowns show unless others are chosen."""
    return list(result.gains.index[:1])
