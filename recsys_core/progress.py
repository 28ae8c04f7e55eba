"""The one callback through which long work reports and can be cancelled."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from recsys_core.arrays import Floats, Ints


@dataclass(frozen=True)
class Step:
    """One report. The callback may raise `Cancelled` to stop the work."""

    fraction: float
    stage: str
    # Points for a curve, by plain name, such as {"Objective": 31.3}.
    figures: Mapping[str, float] = field(default_factory=dict)
    # Ratings as predicted so far, for (training row, item) positions. Valid during the call only.
    predict: Callable[[Ints, Ints], Floats] | None = None
    # A result so far that is worth showing, such as a leaderboard that is filling up.
    partial: Any = None


Progress: TypeAlias = Callable[[Step], None]


def quiet(step: Step) -> None:
    """The callback that ignores every report."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """A callback for the piece of a job that runs from `start` to `end` of the whole."""
    if progress is quiet:
        return quiet
    return lambda step: progress(replace(step, fraction=start + step.fraction * (end - start)))
