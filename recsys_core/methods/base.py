"""What a method is: frozen settings, each declared once, and a `fit`."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from recsys_core.errors import SettingsError

if TYPE_CHECKING:
    from recsys_core.dataset import Dataset
    from recsys_core.model import Model
    from recsys_core.progress import Progress

Value = TypeVar("Value", int, float, str)


@dataclass(frozen=True)
class Setting:
    """Drives validation, widgets, command-line options and links."""

    default: Any
    label: str
    help: str
    low: float = 0
    high: float = math.inf
    choices: Mapping[str, str] = field(default_factory=dict)  # value → plain words
    sweep: tuple[float, ...] = ()  # values worth trying in a search

    def check(self, name: str, value: object) -> Any:
        """The value in this setting's own type."""
        if self.choices:
            if isinstance(value, str) and value in self.choices:
                return value
            raise SettingsError(f"{name} must be one of {', '.join(self.choices)}, not {value!r}.")
        whole = isinstance(self.default, int)
        if isinstance(value, Integral if whole else Real) and not isinstance(value, bool):
            number = type(self.default)(value)
            if self.low <= number <= self.high:
                return number
        kind = "a whole number" if whole else "a number"
        raise SettingsError(
            f"{name} must be {kind} from {self.low:g} to {self.high:g}, not {value!r}."
        )

    def parse(self, text: str) -> Any:
        """The value that this text spells, or the text itself for `check` to refuse."""
        try:
            return type(self.default)(text)
        except ValueError:
            return text


def setting(default: Value, label: str, help: str, **limits: Any) -> Value:
    """Declare a field of a method."""
    declared = Setting(default, label, help, **limits)
    return field(default=default, metadata={"setting": declared})


@dataclass(frozen=True)
class Method(ABC):
    name: ClassVar[str]  # in links, files and on the command line
    label: ClassVar[str]
    summary: ClassVar[str]  # one plain sentence
    formula: ClassVar[str]  # Markdown, for "How it works"

    def __post_init__(self) -> None:
        for name, declared in self.settings().items():
            object.__setattr__(self, name, declared.check(name, getattr(self, name)))

    @abstractmethod
    def fit(self, data: Dataset, progress: Progress) -> Model:
        """Learn from `data`, which suits this method."""

    def unsuited(self, data: Dataset) -> str | None:
        """Why this method cannot run on this data, if it cannot."""
        return None

    def memory(self, data: Dataset) -> int:
        """About how many bytes `fit` needs at its peak."""
        return 40 * int(data.histories.cells.nnz)

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        return {item.name: item.metadata["setting"] for item in fields(cls)}

    @classmethod
    def from_text(cls, texts: Mapping[str, str]) -> Self:
        """Build from settings as a link or a command line spells them."""
        declared = cls.settings()
        for name in texts.keys() - declared.keys():
            known = ", ".join(declared) or "none"
            raise SettingsError(f"{cls.name} has no setting {name!r}. Its settings: {known}.")
        return cls(**{name: declared[name].parse(text) for name, text in texts.items()})

    def with_settings(self, **values: Any) -> Self:
        return replace(self, **values)

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        values = {name: getattr(self, name) for name in self.settings()}
        return {name: v for name, v in values.items() if v != self.settings()[name].default}
