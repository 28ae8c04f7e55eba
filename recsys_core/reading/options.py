"""What the reader detects, each of which can be overridden, and the question it may have to ask."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from recsys_core.errors import DataError, SettingsError

NONE = "none"  # as an override: the file has no such column, or no such character
LAYOUTS = {
    "long": "A row per rating",
    "column-per-item": "A column per item",
    "column-per-user": "A column per user",
}
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " ", "::": "::"}


class Question(DataError):
    """The file has more than one sensible reading. Pass one of `choices` as `option` to answer."""

    def __init__(
        self,
        prompt: str,
        option: str,
        choices: Mapping[str, Any],
        histogram: Mapping[float, int] | None = None,
    ) -> None:
        self.prompt, self.option, self.choices = prompt, option, dict(choices)
        self.histogram = dict(histogram or {})
        ways = [f"{option}={value!r}" for value in list(choices.values())[:12]]
        if not any(isinstance(value, str) for value in choices.values()):
            ways = [f"{way} ({label.lower()})" for way, label in zip(ways, choices, strict=True)]
        super().__init__(f"{prompt} Pass {' or '.join(ways)}.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Question, (self.prompt, self.option, self.choices, self.histogram)


def _option(kind: type, help: str, choices: Sequence[str] = ()) -> Any:
    return field(default=None, metadata={"kind": kind, "help": help, "choices": tuple(choices)})


@dataclass(frozen=True)
class Format:
    """How any one file is written. None means "detect it"."""

    part: str | None = _option(str, "the sheet of a workbook, or the file in a zip, to read")
    encoding: str | None = _option(str, "text encoding, such as utf-8 or cp1252")
    separator: str | None = _option(str, f"a character, or one of {', '.join(SEPARATORS)}")
    quote: str | None = _option(str, "the character around quoted text, or none")
    escape: str | None = _option(str, "the character before a quote inside quoted text, or none")
    header_line: int | None = _option(int, "the line that holds the column names; 0 if none does")

    def __post_init__(self) -> None:
        for item in fields(self):
            value, rule = getattr(self, item.name), item.metadata
            if value is None or not rule:
                continue
            if not isinstance(value, rule["kind"]) or (rule["kind"] is int and value < 0):
                raise SettingsError(f"{item.name} cannot be {value!r}; it is {rule['help']}.")
            if rule["choices"] and value not in rule["choices"]:
                raise SettingsError(f"{item.name} must be one of {', '.join(rule['choices'])}.")


@dataclass(frozen=True)
class DetailsFormat(Format):
    """How a catalogue or a users file is written."""

    key: str | None = _option(str, "the column whose values are the ids of the ratings")
    title: str | None = _option(str, "the column of titles")


@dataclass(frozen=True)
class Options(Format):
    """How the ratings are written, and the two files that go with them."""

    layout: str | None = _option(str, "a row per rating, or a wide table", list(LAYOUTS))
    user_column: str | None = _option(str, "the column of users")
    item_column: str | None = _option(str, "the column of items")
    rating_column: str | None = _option(str, "the column of ratings or counts, or none")
    time_column: str | None = _option(str, "the column of dates, or none")
    list_separator: str | None = _option(str, "the mark between several items in one cell, or none")
    implicit: bool | None = _option(bool, "the values are counts of events, not ratings")
    decimal: str | None = _option(str, "the decimal mark; the other groups thousands", ".,")
    day_first: bool | None = _option(bool, "01/02/2024 is the first of February")
    unrated: tuple[float, ...] | None = None
    items: DetailsFormat = field(default_factory=DetailsFormat)
    users: DetailsFormat = field(default_factory=DetailsFormat)

    @classmethod
    def of(cls, unrated: Any = None, **overrides: Any) -> Options:
        """From the keywords of `load`, where `items_` and `users_` mark those files' options."""
        if unknown := sorted(overrides.keys() - OVERRIDES.keys()):
            raise SettingsError(f"There is no option {unknown[0]}. Try {', '.join(OVERRIDES)}.")
        given: dict[str, dict[str, Any]] = {"items": {}, "users": {}, "": {}}
        for name, value in overrides.items():
            file, _, rest = name.partition("_")
            if file in given:
                given[file][rest] = value
            else:
                given[""][name] = value
        return replace(
            cls(**given[""]),
            unrated=_codes(unrated),
            items=DetailsFormat(**given["items"]),
            users=DetailsFormat(**given["users"]),
        )


def _codes(unrated: Any) -> tuple[float, ...] | None:
    if unrated is None:
        return None
    try:
        many = hasattr(unrated, "__iter__") and not isinstance(unrated, str)
        return tuple(float(code) for code in (unrated if many else [unrated]))
    except (TypeError, ValueError):
        raise SettingsError(f"unrated must list numbers, such as [0], not {unrated!r}.") from None


# Keyword of `load` → its kind, help and choices. This also drives the command-line flags.
OVERRIDES: dict[str, Mapping[str, Any]] = {
    prefix + item.name: item.metadata
    for prefix, group in (("", Options), ("items_", DetailsFormat), ("users_", DetailsFormat))
    for item in fields(group)
    if item.metadata and prefix + item.name != "users_title"
}
