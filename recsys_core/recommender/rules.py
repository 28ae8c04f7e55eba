"""Business rules on what a list may hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from recsys_core.arrays import Ints, Mask
from recsys_core.errors import SettingsError
from recsys_core.features import split_values
from recsys_core.ids import as_ids, positions
from recsys_core.methods.base import Setting

CAP = Setting(1, "At most", "How many items of one list may share a value.", low=1, high=1000)
NICHE = Setting(0.0, "Popular to niche", "−1 favours bestsellers, 1 the long tail.", low=-1, high=1)


@dataclass(frozen=True)
class Rules:
    """`include` and `exclude` map a catalogue column to values, or to a (low, high) range if it is
    numeric. An item must meet every `include` and no `exclude`. `only` and `never` list item ids.
    `cap` maps a column to the most items per list that may share its first value.
    """

    include: Mapping[str, Any] = field(default_factory=dict)
    exclude: Mapping[str, Any] = field(default_factory=dict)
    only: Sequence[str] | None = None
    never: Sequence[str] = ()
    cap: Mapping[str, int] = field(default_factory=dict)
    niche: float = 0.0

    def __post_init__(self) -> None:
        NICHE.check("niche", self.niche)
        for most in self.cap.values():
            CAP.check("cap", most)

    def allowed(self, items: pd.DataFrame) -> Mask:
        allowed = np.ones(len(items), dtype=bool)
        for name, wanted in self.include.items():
            allowed &= _matches(_column(items, name), wanted)
        for name, unwanted in self.exclude.items():
            allowed &= ~_matches(_column(items, name), unwanted)
        if self.only is not None:
            allowed &= _listed(items, self.only)
        if len(self.never):
            allowed &= ~_listed(items, self.never)
        return allowed

    def groups(self, items: pd.DataFrame) -> Ints:
        """Caps × items: a number shared by the items of one group, or −1 for a blank."""
        groups = np.full((len(self.cap), len(items)), -1, dtype=np.int32)
        for line, name in zip(groups, self.cap, strict=True):
            values = split_values(_column(items, name))
            first = values[~values.index.duplicated()]
            line[first.index] = pd.factorize(first.str.lower())[0]
        return groups


def _column(items: pd.DataFrame, name: str) -> pd.Series:
    if name not in items.columns:
        raise SettingsError(
            f"The catalogue has no column {name!r}. It has: {', '.join(items.columns)}."
        )
    return items[name]


def _listed(items: pd.DataFrame, ids: Sequence[str]) -> Mask:
    found = positions(items.index, ids)
    if len(found) and (found < 0).all():
        raise SettingsError(
            f"None of the listed ids is in the catalogue. They look like {as_ids(ids)[0]!r}, "
            f"and the catalogue's like {items.index[0]!r}."
        )
    return np.isin(np.arange(len(items)), found)


def _matches(column: pd.Series, wanted: Any) -> Mask:
    if pd.api.types.is_numeric_dtype(column):
        try:
            ends = np.array(wanted, dtype=np.float64).reshape(-1)
        except (TypeError, ValueError):
            ends = np.array([])
        if len(ends) not in (1, 2) or not ends[0] <= ends[-1]:
            raise SettingsError(
                f"{column.name!r} is numeric: give one number or a (low, high) range, "
                f"not {wanted!r}."
            )
        return column.between(ends[0], ends[-1]).to_numpy(dtype=bool, na_value=False)

    values, asked = split_values(column).str.lower(), as_ids(wanted).str.strip().str.lower()
    whole = column.str.strip().str.lower()
    for name in asked[~asked.isin(values) & ~asked.isin(whole)]:
        raise SettingsError(f"No item has {name!r} in its {column.name!r} column.")
    in_list = np.isin(np.arange(len(column)), values.index[values.isin(asked)])
    return in_list | whole.isin(asked).to_numpy()
