"""What was read, assumed and left out."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd


def _no_rows() -> pd.DataFrame:
    return pd.DataFrame({"line": pd.Series(dtype="int64")})


@dataclass(frozen=True, eq=False)
class Report:
    notes: tuple[str, ...] = ()
    rows: pd.DataFrame = field(default_factory=_no_rows)

    def __str__(self) -> str:
        return "\n".join(self.notes)

    def to_json(self) -> str:
        """Everything but `rows`, which is stored as a table."""
        return json.dumps({f.name: getattr(self, f.name) for f in fields(self) if f.name != "rows"})

    @classmethod
    def from_json(cls, text: str, rows: pd.DataFrame) -> Report:
        stored: dict[str, Any] = json.loads(text)
        return cls(
            **{k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}, rows=rows
        )
