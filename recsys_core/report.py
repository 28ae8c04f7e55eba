"""What was read, assumed and left out."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

MOST_LISTED = 1_000_000  # rows listed for one reason; the counts are always whole


@dataclass(frozen=True, eq=False)
class Report:
    notes: tuple[str, ...] = ()
    # How many rows were kept, duplicate, unrated and rejected.
    counts: dict[str, int] = field(default_factory=dict)
    # Each row that was not simply kept: line, outcome, reason, user, item, value.
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    # What was detected, as the keywords of `load` that would override it.
    found: dict[str, Any] = field(default_factory=dict)
    # The share of "items" that the catalogue has, and of "users" that the users file has.
    matched: dict[str, float] = field(default_factory=dict)
    # The keywords that `prepare` was last given.
    prepared: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return "\n".join(self.notes)
