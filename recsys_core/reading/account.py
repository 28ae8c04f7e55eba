"""Keep count of what became of every row."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from recsys_core.arrays import Ints
from recsys_core.errors import DataError
from recsys_core.reading.table import Fault, as_text
from recsys_core.report import MOST_LISTED

UNREADABLE = "the rating is not a number"


class Account:
    def __init__(self) -> None:
        self.reasons: Counter[tuple[str, str]] = Counter()
        self._examples: dict[str, str] = {}
        self._parts: list[pa.Table] = []

    def count(self, outcome: str) -> int:
        return sum(count for (own, _), count in self.reasons.items() if own == outcome)

    def add(self, outcome: str, reason: str, count: int, lines: Ints, **cells: Any) -> None:
        """Record `count` rows, of which these are listed; `cells` are user, item and value."""
        if not count:
            return
        self.reasons[outcome, reason] += count
        size = len(lines)
        same = np.zeros(size, dtype=np.int32)
        texts = {"outcome": outcome, "reason": reason, "user": "", "item": "", "value": ""}
        columns = {
            name: as_text(cells[name]).dictionary_encode()
            if name in cells
            else pa.DictionaryArray.from_arrays(same, pa.array([text], pa.large_string()))
            for name, text in texts.items()
        }
        self._parts.append(pa.table({"line": np.asarray(lines, dtype=np.int64), **columns}))
        first = np.unique(np.partition(lines, min(4, size - 1))[:5])
        where = ", ".join(str(line) for line in first) + (" …" if count > 5 else "")
        value = columns["value"][int(np.argmin(lines))].as_py()
        shown = f": “{value[:60]}”" if value and outcome == "rejected" else ""
        self._examples.setdefault(reason, f"line{'s' * (len(first) > 1)} {where}{shown}")

    def add_faults(self, faults: list[Fault]) -> None:
        for reason in dict.fromkeys(fault.reason for fault in faults):
            own = [fault for fault in faults if fault.reason == reason]
            lines, _, texts = zip(*own[:MOST_LISTED], strict=True)
            self.add("rejected", reason, len(own), np.array(lines), value=pa.array(texts))

    def check(self, name: str, total: int, harmless: int = 0) -> None:
        """Refuse a file in which so many rows fail that the rest cannot be trusted."""
        failed = self.count("rejected") - harmless
        if failed > max(total / 10, 4) or failed > total / 3:
            (_, reason), count = self.reasons.most_common(1)[0]
            raise DataError(
                f"{failed:,} of the {total:,} rows of {name} cannot be read. In {count:,} of them "
                f"{reason} ({self._examples[reason]}). Fix those rows, or check which separator "
                "and columns are used."
            )

    def notes(self) -> list[str]:
        return [
            f"{count:,} {outcome}: {reason} ({self._examples[reason]})."
            for (outcome, reason), count in self.reasons.most_common(12)
        ]

    def rows(self) -> pd.DataFrame:
        if not self._parts:
            return pd.DataFrame(columns=["line", "outcome", "reason", "user", "item", "value"])
        frame: pd.DataFrame = pa.concat_tables(self._parts).to_pandas()
        return frame.sort_values("line", kind="stable", ignore_index=True)
