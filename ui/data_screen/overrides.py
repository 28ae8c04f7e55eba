"""The form that corrects anything that the reader detected."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import streamlit as st

from recsys_core.reading.dialect import ENCODINGS
from recsys_core.reading.options import LAYOUTS, NONE, OVERRIDES, SEPARATORS
from ui.data_screen import intake
from ui.data_screen.draft import Draft

FILES = {"": "Ratings", "items_": "Catalogue", "users_": "Users file"}
MOST_COLUMNS = 2000
ACROSS = 4


@dataclass
class _Fields:
    """Draws each option empty, with what was detected as its hint, unless it was given."""

    given: Mapping[str, Any]
    found: Mapping[str, Any]
    scope: str
    chosen: dict[str, Any] = field(default_factory=dict)

    def pick(self, option: str, label: str, choices: Mapping[Any, str], free: bool = False) -> None:
        now, detected = self.given.get(option), self.found.get(option)
        shown = {**({} if now is None else {now: str(now)}), **choices}
        self.chosen[option] = st.selectbox(
            label,
            list(shown),
            None,
            format_func=lambda value: shown.get(value, str(value)),
            accept_new_options=free,
            **self._shared(option, now, shown.get(detected, detected)),
        )

    def type_in(self, option: str, label: str) -> None:
        ask: Any = st.number_input if OVERRIDES[option]["kind"] is int else st.text_input
        limits = {"min_value": 0} if OVERRIDES[option]["kind"] is int else {}
        shared = self._shared(option, self.given.get(option), self.found.get(option))
        typed = ask(label, value=None, **limits, **shared)
        self.chosen[option] = None if typed == "" else typed

    def _shared(self, option: str, now: Any, detected: Any) -> dict[str, Any]:
        # Set through the state and not as a default, so that the field can be cleared again.
        key = f"override.{self.scope}.{option}"
        st.session_state.setdefault(key, now)
        about = OVERRIDES[option]["help"]
        return {
            "key": key,
            "placeholder": "Detect" if detected is None else f"Detected: {detected}",
            "help": f"{about[0].upper()}{about[1:]}.",
        }


def form(
    current: Draft, previews: Mapping[str, pd.DataFrame], found: Mapping[str, Any], opened: bool
) -> None:
    scope = str(hash(repr((current.files, current.reading))))
    fields = _Fields(current.reading, found, scope)
    names = {
        role: {name: name for name in frame.columns[:MOST_COLUMNS]}
        for role, frame in previews.items()
    }
    with (
        st.expander("Correct how it is read", opened, icon=":material/tune:"),
        st.form(f"overrides.{scope}", border=False),
    ):
        _meaning(fields, names.get("ratings", {}))
        with st.expander("Catalogue columns, separator, encoding and other details"):
            for prefix, label in FILES.items():
                role = prefix.rstrip("_") or "ratings"
                if current.files.get(role) or f"{prefix}key" in found:
                    st.markdown(f"**{label}**")
                    _format(fields, prefix, names.get(role, {}))
        again = st.form_submit_button("Read again", type="primary")
    if again:
        chosen = {**current.reading, **fields.chosen}
        reading = {option: value for option, value in chosen.items() if value is not None}
        intake.submit(replace(current, reading=reading))


def _meaning(fields: _Fields, names: Mapping[str, str]) -> None:
    optional = {**names, NONE: "There is none"}
    roles = {"user": "Users", "item": "Items", "rating": "Ratings or counts", "time": "Dates"}
    for (role, label), column in zip(roles.items(), st.columns(ACROSS), strict=True):
        with column:
            fields.pick(f"{role}_column", label, names if role in ("user", "item") else optional)
    layout, values, unrated, dates = st.columns(ACROSS)
    with layout:
        fields.pick("layout", "Layout", LAYOUTS)
    with values:
        fields.pick("implicit", "The values are", {False: "Ratings", True: "Counts of events"})
    with dates:
        fields.pick("day_first", "01/02/2024 is", {True: "1 February", False: "2 January"})
    codes = fields.given.get("unrated")
    typed = unrated.text_input(
        "Values that mean “not rated”",
        "" if codes is None else ", ".join(map(str, codes)) or NONE,
        key=f"override.{fields.scope}.unrated",
        placeholder="Ask if one stands out",
        help=f"Such as 0, or 98, 99. Type {NONE} if every value is a rating.",
    )
    listed = typed.lower().replace(",", " ").split()
    fields.chosen["unrated"] = [] if listed == [NONE] else listed or None


def _format(fields: _Fields, prefix: str, names: Mapping[str, str]) -> None:
    marks = {NONE: "None"}
    picks: dict[str, tuple[str, Mapping[Any, str]]] = {
        "key": ("Column of ids", names),
        "title": ("Column of titles", names),
        "separator": ("Separator", {word: word.capitalize() for word in SEPARATORS}),
        "encoding": ("Encoding", {name: name for name in ENCODINGS}),
        "quote": ("Quote mark", {'"': 'Double "', "'": "Single '"} | marks),
        "escape": ("Mark before an inner quote", {"\\": "Backslash"} | marks),
        "decimal": ("Decimal mark", {".": "Point: 4.5", ",": "Comma: 4,5"}),
    }
    typed = {
        "header_line": "Line of column names",
        "part": "Sheet, or file in the zip",
        "list_separator": "Mark between items in one cell",
    }
    options = [name for name in (*picks, *typed) if prefix + name in OVERRIDES]
    for at, name in enumerate(options):
        if at % ACROSS == 0:
            columns = st.columns(ACROSS)
        with columns[at % ACROSS]:
            if name in typed:
                fields.type_in(prefix + name, typed[name])
            else:
                label, choices = picks[name]
                free = name in ("separator", "encoding") or not choices
                fields.pick(prefix + name, label, choices, free)
