"""Choose among the files of a zip or the sheets of a workbook."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import PurePosixPath

from recsys_core.errors import DataError, SettingsError
from recsys_core.reading import names as usual
from recsys_core.reading.header import find_header, listed
from recsys_core.reading.options import Format, Question
from recsys_core.reading.sources import Parts

# For each kind of table, patterns for its name without the extension; the surest first.
NAMES = {
    "ratings": (
        "ratings?|udata",
        ".*ratings?.*",
        ".*(interactions|reviews|purchases|plays|responses).*",
    ),
    "items": ("(bx)?(items?|books?|movies?|films?|products?|catalog(ue)?|titles)|uitem",),
    "users": ("(bx)?(users?|readers?|customers?|members?)|uuser",),
    "flags": ("ugenre",),
}
MOST_OPENED = 20


def by_name(parts: Parts, kind: str) -> list[str]:
    """The parts named like this kind of table, in the folder nearest the top."""
    for pattern in NAMES[kind]:
        found = [part for part in parts if re.fullmatch(pattern, _stem(part))]
        if found:
            depth = min(part.count("/") for part in found)
            return [part for part in found if part.count("/") == depth]
    return []


def _stem(part: str) -> str:
    return usual.squashed(
        re.sub(r"(?i)(\.(csv|tsv|dat|txt|xlsx|parquet|gz))+$", "", PurePosixPath(part).name)
    )


def choose(parts: Parts, kind: str, given: Format) -> str:
    option = "part" if kind == "ratings" else f"{kind}_part"
    if given.part is not None:
        for part in parts:
            if given.part in (part, PurePosixPath(part).name):
                return part
        raise SettingsError(f"{option}: there is no {given.part!r} among {listed(list(parts))}.")
    found = list(parts) if len(parts) == 1 else by_name(parts, kind) or _by_content(parts, kind)
    if not found:
        raise DataError("The file is empty: it holds no table.")
    if len(found) > 1:
        choices = {part: part for part in found[:50]}
        raise Question(f"The file holds several tables. Which has the {kind}?", option, choices)
    return found[0]


def _by_content(parts: Parts, kind: str) -> list[str]:
    """The tables, rather than notes or empty sheets; for ratings, those with users and items."""
    if len(parts) > MOST_OPENED:
        return list(parts)
    merits = {}
    for part, read in parts.items():
        with suppress(DataError):
            header = find_header(read(Format()), None)
            if header.rows and len(header.names) > 1:
                rated = all(usual.best(header.names, role) for role in ("user", "item"))
                other = kind == "ratings" and any(
                    part in by_name(parts, k) for k in ("items", "users")
                )
                merits[part] = (rated == (kind == "ratings"), not other)
    return [part for part, merit in merits.items() if merit == max(merits.values())]
