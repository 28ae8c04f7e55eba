"""What the top of a table shows about how its users and items were filled in."""

from __future__ import annotations

from collections import Counter

from recsys_core.reading.header import listed
from recsys_core.reading.options import NONE, Question

# As databases, spreadsheets and scripts write an empty cell. "NA" is too often a real code.
NOBODY = ("NULL", "null", "\\N", "#N/A", "NaN", "nan", "None", "undefined")
FEWEST_NUMBERS = 20
LIST_MARKS = {"|": "bars", ";": "semicolons", ",": "commas", "\n": "line breaks"}


def blanks_of(ids: list[str]) -> list[str]:
    """The texts that name nobody: in a column of numbers, NULL is a blank and not one more id."""
    named = [cell.removesuffix(".0") for cell in ids if cell and cell not in NOBODY]
    numbered = len(named) >= FEWEST_NUMBERS and all(map(str.isdecimal, named))
    return ["", *NOBODY] if numbered else [""]


def named_on_every_row(users: list[str]) -> bool:
    """Rather than only on the first of each user's rows, as a pivot table does."""
    named = [user for user in users if user not in ("", *NOBODY)]
    return len(set(named)) < len(named)


def ask_if_lists(name: str, users: list[str], items: list[str]) -> None:
    """A row per user with "milk, eggs" may be a basket; "Shirt, Blue" looks just the same."""
    if len(set(users)) < 0.5 * len(users):
        return
    for mark, called in LIST_MARKS.items():
        lists = [{part.strip() for part in cell.split(mark)} - {""} for cell in set(items)]
        counts = Counter(part for parts in lists for part in parts)
        if sum(sum(counts[part] > 1 for part in parts) > 1 for parts in lists) > len(lists) / 3:
            example = next(cell for cell in items if mark in cell)
            raise Question(
                f"Does a cell of {listed([name])} such as {listed([example])} list several items?",
                "list_separator",
                {f"Yes, split at the {called}": mark, "No, each cell is one item": NONE},
            )
