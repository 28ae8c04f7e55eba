"""Selections that live in the address, so that refresh, Back and Share keep them.

The address is the only copy. It is written when the visitor changes something and never on load,
which would trap the Back button.
"""

from __future__ import annotations

import json as json_format
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

import pandas as pd
import streamlit as st

from recsys_core.errors import RecsysError, SettingsError
from recsys_core.methods import METHODS
from recsys_core.methods.base import Method
from ui import address, workspace
from ui.address import go as go
from ui.address import link as link
from ui.text import markdown

Value = TypeVar("Value")
Number = TypeVar("Number", int, float)

LONGEST_TEXT = 200
LONGEST_VALUE = 6000  # characters; proxies commonly refuse an address past 8 kB


@dataclass(frozen=True)
class Param(Generic[Value]):
    name: str
    default: Value
    parse: Callable[[list[str]], Value]  # raises ValueError or RecsysError to refuse
    spell: Callable[[Value], list[str]]
    limits: Mapping[str, Any] = field(default_factory=dict)  # passed on to the widget
    names_readers: bool = False

    @property
    def value(self) -> Value:
        declared()[self.name] = self.names_readers
        texts = st.query_params.get_all(self.name)
        try:
            return self._checked(texts) if texts else self.default
        except SettingsError as error:
            _warn(f"This link's {error} The default is shown instead.")
            return self.default

    def set(self, value: Value | None) -> None:
        if value is None or value == self.default:
            st.query_params.pop(self.name, None)
            return
        texts = self.spell(value)
        self._checked(texts)
        st.query_params[self.name] = texts

    @property
    def widget(self) -> dict[str, Any]:
        """Keyword arguments that make a widget show and change this value."""
        st.session_state[self.name] = self.value
        return {"key": self.name, "on_change": self._follow_widget, **self.limits}

    def _follow_widget(self) -> None:
        try:
            self.set(st.session_state[self.name])
        except SettingsError as error:
            st.toast(markdown(error), icon=":material/error:")

    def _checked(self, texts: list[str]) -> Value:
        try:
            if sum(map(len, texts)) > LONGEST_VALUE:
                raise ValueError("it is too long for a link")
            return self.parse(texts)
        except (RecsysError, ValueError, TypeError, LookupError, RecursionError) as error:
            reason = (
                str(error) if type(error) is ValueError or isinstance(error, RecsysError) else ""
            )
            reason = reason[:LONGEST_TEXT].rstrip(".") or "it is incomplete or garbled"
            raise SettingsError(f"“{self.name}” cannot be used: {reason}.") from error


def number(name: str, default: Number, low: Number, high: Number) -> Param[Number]:
    kind = type(default)

    def parse(spelt: str) -> Number:
        try:
            if low <= kind(spelt) <= high:
                return kind(spelt)
        except ValueError:
            pass
        whole = "whole " if kind is int else ""
        raise ValueError(f"it must be a {whole}number from {low:g} to {high:g}")

    return _one(name, default, parse, min_value=kind(low), max_value=kind(high))


def choice(name: str, options: Iterable[Value], default: Value | None = None) -> Param[Value]:
    listed = list(options)
    return _one(name, listed[0] if default is None else default, _among(listed), options=listed)


def choices(
    name: str, options: Iterable[Value], default: Iterable[Value] = ()
) -> Param[list[Value]]:
    listed = list(options)
    return _many(name, default, _among(listed), options=listed)


def flag(name: str, default: bool = False) -> Param[bool]:
    return _one(name, default, _among([False, True]))


def text(name: str, default: str = "") -> Param[str]:
    def parse(spelt: str) -> str:
        if len(spelt) > LONGEST_TEXT:
            raise ValueError(f"it is longer than {LONGEST_TEXT} characters")
        return spelt

    return _one(name, default, parse)


def reader(name: str, default: str) -> Param[str]:
    return replace(_one(name, default, _known_reader), names_readers=True)


def readers(name: str, default: Iterable[str] = ()) -> Param[list[str]]:
    return replace(_many(name, default, _known_reader), names_readers=True)


def item(name: str, default: str) -> Param[str]:
    return _one(name, default, _known_item)


def items(name: str, default: Iterable[str] = ()) -> Param[list[str]]:
    return _many(name, default, _known_item)


def json(name: str, default: Value, check: Callable[[Any], Value]) -> Param[Value]:
    """Any JSON value that `check` accepts. It must hold no user ids."""

    def finite(spelt: str) -> float:
        if not abs(float(spelt)) < float("inf"):
            raise ValueError("it holds a number that is not finite")
        return float(spelt)

    def parse(texts: list[str]) -> Value:
        parsed = json_format.loads(texts[-1], parse_float=finite, parse_constant=finite)
        try:
            return check(parsed)
        except (AttributeError, OverflowError) as error:  # JSON of another shape or size
            raise TypeError from error

    def spell(value: Value) -> list[str]:
        return [json_format.dumps(value, separators=(",", ":"), ensure_ascii=False)]

    return Param(name, default, parse, spell)


def ratings(name: str) -> Param[dict[str, float]]:
    """A newcomer's ratings, by item id."""

    def check(given: Mapping[str, float]) -> dict[str, float]:
        data = workspace.current().data
        low, high = data.scale
        low = min(low, 1) if data.implicit else low  # one event is always possible
        if not all(low <= rating <= high for rating in given.values()):
            raise ValueError(f"ratings must be from {low:g} to {high:g}")
        return {_known_item(book): float(rating) for book, rating in given.items()}

    return json(name, {}, check)


def method(name: str, default: Method) -> Param[Method]:
    """A method with its settings, spelt like `mf,factors:32,iterations:10`."""

    def parse(texts: list[str]) -> Method:
        kind, *settings = texts[-1].split(",")
        pairs = (setting.partition(":") for setting in settings)
        if kind not in METHODS:
            raise ValueError(f"the method must be one of {', '.join(METHODS)}")
        return METHODS[kind].from_text({setting: value for setting, _, value in pairs})

    def spell(value: Method) -> list[str]:
        return [",".join([value.name, *(f"{k}:{v}" for k, v in value.changed().items())])]

    return Param(name, default, parse, spell)


def declared() -> dict[str, bool]:
    """The names that this screen has read, and whether each holds user ids."""
    by_screen = st.session_state.setdefault("url.declared", {})
    names: dict[str, bool] = by_screen.setdefault(address.screen(), {})
    return names


def warn_here() -> None:
    """Reserve the place where this run reports what is wrong with the link."""
    st.session_state["url.warnings"] = st.container(), set()


def _warn(message: str) -> None:
    place, said = st.session_state["url.warnings"]
    if message not in said:
        said.add(message)
        place.warning(markdown(message), icon=":material/link_off:")


def _one(name: str, default: Value, parse: Callable[[str], Value], **limits: Any) -> Param[Value]:
    return Param(name, default, lambda texts: parse(texts[-1]), lambda value: [str(value)], limits)


def _many(
    name: str, default: Iterable[Value], parse: Callable[[str], Value], **limits: Any
) -> Param[list[Value]]:
    """One `name=` for each value, and an empty one for an empty list."""
    return Param(
        name,
        list(default),
        lambda texts: [parse(spelt) for spelt in dict.fromkeys(texts) if spelt],
        lambda values: [str(value) for value in values] or [""],
        limits,
    )


def _among(options: Sequence[Value]) -> Callable[[str], Value]:
    def parse(spelt: str) -> Value:
        for option in options:
            if str(option) == spelt:
                return option
        raise ValueError(f"“{spelt[:40]}” is not one of the choices")

    return parse


def _known(ids: pd.Index[str], noun: str, spelt: str) -> str:
    if spelt not in ids:
        raise ValueError(f"this data set has no {noun} “{spelt[:40]}”")
    return spelt


def _known_reader(spelt: str) -> str:
    return _known(workspace.current().data.users.index, "user", spelt)


def _known_item(spelt: str) -> str:
    return _known(workspace.current().data.items.index, "item", spelt)
