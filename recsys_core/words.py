"""What to call things: a bookshop has readers and books, any other shop users and items."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from recsys_core.dataset import Dataset

if TYPE_CHECKING:
    from recsys_core.methods.base import Method


@dataclass(frozen=True)
class Words:
    item: str
    user: str
    rating: str

    @property
    def items(self) -> str:
        return self.item + "s"

    @property
    def users(self) -> str:
        return self.user + "s"

    @property
    def ratings(self) -> str:
        return self.rating + "s"


def words(data: Dataset) -> Words:
    books = any(name == "author" or "isbn" in name.lower() for name in data.items.columns)
    return Words(
        item="book" if books else "item",
        user="reader" if books else "user",
        rating="interaction" if data.implicit else "rating",
    )


def listed(names: list[str]) -> str:
    """A, B and C."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def plain(column: str) -> str:
    """A column's name as a label."""
    spaced = column.replace("_", " ").replace("-", " ")
    return spaced[:1].upper() + spaced[1:]


def describe(method: Method) -> str:
    """Its name, with the settings that differ from the defaults."""
    declared = method.settings()
    changes = [
        declared[name].choices.get(value) or f"{declared[name].label.lower()} {value:g}"
        for name, value in method.changed().items()
    ]
    return method.label + (f" ({', '.join(changes)})" if changes else "")
