"""Controls for any method's settings, made from their declarations."""

from __future__ import annotations

from typing import Any

import streamlit as st

from recsys_core.dataset import Dataset
from recsys_core.methods import METHODS
from recsys_core.methods.base import Method, Setting
from ui import cache

PER_ROW = 3


def suited_methods(data: Dataset) -> dict[str, type[Method]]:
    return {name: kind for name, kind in METHODS.items() if not cache.call(kind().unsuited, data)}


def edit_settings(start: Method, key: str) -> Method:
    """One control per setting, and the method that they describe."""
    values = {}
    for place, (name, declared) in enumerate(start.settings().items()):
        if place % PER_ROW == 0:
            columns = st.columns(PER_ROW)
        with columns[place % PER_ROW]:
            values[name] = _control(declared, getattr(start, name), f"{key}.{start!r}.{name}")
    return type(start)(**values)


def _control(declared: Setting, value: Any, key: str) -> Any:
    shared: dict[str, Any] = {"help": declared.help, "key": key}
    if choices := declared.choices:
        place = list(choices).index(value)
        return st.selectbox(declared.label, choices, place, choices.__getitem__, **shared)
    kind = type(declared.default)
    if kind is float:
        shared |= {"format": "%g", "step": 1.0 if declared.default >= 5 else 0.1}
    return st.number_input(declared.label, kind(declared.low), kind(declared.high), value, **shared)
