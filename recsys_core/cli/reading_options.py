"""The arguments with which every command reads its data."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from recsys_core.cli.console import console_progress
from recsys_core.dataset import Dataset
from recsys_core.errors import DataError, SettingsError
from recsys_core.preparation import MERGES, prepare
from recsys_core.reading.loading import load
from recsys_core.reading.options import NONE, OVERRIDES, Question


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ratings", help="the ratings file, or - for standard input")
    parser.add_argument("--items", metavar="FILE", help="a catalogue: titles, authors, genres")
    parser.add_argument("--users", metavar="FILE", help="a table about the users")
    parser.add_argument(
        "--unrated",
        metavar="VALUES",
        help=f'values that mean "not rated", such as 0 or 98,99; {NONE} if all are ratings',
    )

    group = parser.add_argument_group("preparation")
    group.add_argument(
        "--catalogued-only", action="store_true", help="drop items the catalogue lacks"
    )
    group.add_argument("--merge-editions", choices=MERGES, help="treat such items as one")
    for who in ("item", "user"):
        group.add_argument(
            f"--min-{who}-ratings", type=int, default=0, metavar="N", help=f"drop {who}s with fewer"
        )
    group.add_argument(
        "--keep-users",
        action="append",
        default=[],
        metavar="COLUMN=A,B",
        help="keep users whose column contains A or B or, for numbers, lies from A to B",
    )

    group = parser.add_argument_group(
        "overrides",
        "Each is detected unless given. The first six also take --items- or --users- before them.",
    )
    for name, rule in OVERRIDES.items():
        shown = rule["help"] if name.partition("s_")[2] not in OVERRIDES else argparse.SUPPRESS
        if rule["kind"] is bool:
            group.add_argument(_flag(name), action=argparse.BooleanOptionalAction, help=shown)
        else:
            choices = rule["choices"] or None
            metavar = None if choices else name.rpartition("_")[2].upper()
            group.add_argument(
                _flag(name), type=rule["kind"], choices=choices, metavar=metavar, help=shown
            )


def load_from(args: argparse.Namespace, quiet: bool = False) -> Dataset:
    """The data set that the arguments describe. Unless `quiet`, say if rows were rejected."""
    with questions_as_flags():
        ratings = sys.stdin.buffer if args.ratings == "-" else args.ratings
        data = load(
            ratings, args.items, args.users, progress=console_progress(), **overrides_from(args)
        )
    if (rejected := data.report.counts["rejected"]) and not quiet:
        print(f"Rows rejected: {rejected:,}. `recsys inspect` says why.", file=sys.stderr)
    return prepare(
        data,
        catalogued_only=args.catalogued_only,
        merge_editions=args.merge_editions,
        min_item_ratings=args.min_item_ratings,
        min_user_ratings=args.min_user_ratings,
        keep_users=dict(map(_condition, args.keep_users)),
    )


def overrides_from(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `load` that the flags give."""
    overrides = {name: value for name in OVERRIDES if (value := getattr(args, name)) is not None}
    if args.unrated is not None:
        overrides["unrated"] = [] if args.unrated in (NONE, "") else args.unrated.split(",")
    return overrides


@contextmanager
def questions_as_flags() -> Iterator[None]:
    """Reword the reader's question so that its answers are flags."""
    try:
        yield
    except Question as question:
        ways = [
            f"  {_spelled(question.option, v)}: {label}" for label, v in question.choices.items()
        ]
        raise DataError("\n".join([f"{question.prompt} Add one of:", *ways])) from None


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _spelled(option: str, value: Any) -> str:
    if isinstance(value, bool):
        return _flag(option if value else f"no_{option}")
    if isinstance(value, list):
        return f"{_flag(option)}={','.join(map(str, value)) or NONE}"
    return f'{_flag(option)}="{value}"'


def _condition(text: str) -> tuple[str, list[str]]:
    column, _, values = text.partition("=")
    if not values:
        raise SettingsError(
            f"--keep-users takes COLUMN=A,B, such as country=usa,canada, not {text!r}."
        )
    return column, values.split(",")
