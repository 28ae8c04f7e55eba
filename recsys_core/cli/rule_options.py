"""Command-line options for the rules on a list."""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from recsys_core.errors import SettingsError
from recsys_core.reading.id_lists import read_item_ids
from recsys_core.recommender.rules import CAP, NICHE, Rules


def add_rule_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rules")
    repeated: dict[str, Any] = {"action": "append", "default": [], "type": pair}
    group.add_argument(
        "--include",
        metavar="COLUMN=VALUE",
        help="such as genres=Fantasy or year=1990..2000",
        **repeated,
    )
    group.add_argument("--exclude", metavar="COLUMN=VALUE", help="the opposite", **repeated)
    group.add_argument("--only", metavar="FILE", type=Path, help="a list of the ids in stock")
    group.add_argument("--never", metavar="FILE", type=Path, help="a list of ids to leave out")
    group.add_argument("--cap", metavar="COLUMN=N", help="such as author=2", **repeated)
    group.add_argument("--niche", metavar="NUMBER", type=float, default=0.0, help=NICHE.help)


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} needs the form NAME=VALUE")
    return name, value


def rules_from(args: argparse.Namespace, items: pd.DataFrame) -> Rules:
    return Rules(
        include=_by_column(args.include, items),
        exclude=_by_column(args.exclude, items),
        only=read_item_ids(args.only, items) if args.only else None,
        never=read_item_ids(args.never, items) if args.never else (),
        cap={column: CAP.parse(most) for column, most in args.cap},
        niche=args.niche,
    )


def _by_column(pairs: list[tuple[str, str]], items: pd.DataFrame) -> dict[str, list[str]]:
    wanted = defaultdict(list)
    for column, value in pairs:
        if column not in items.select_dtypes("number"):
            wanted[column].append(value)
        elif column in wanted:
            raise SettingsError(f"Give the numeric column {column!r} once, as LOW..HIGH.")
        else:
            wanted[column] = value.split("..")
    return dict(wanted)
