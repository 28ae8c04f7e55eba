"""`recsys similar`."""

import argparse
import math

from recsys_core.cli import console
from recsys_core.cli.method_options import add_method_arguments, recommender_from
from recsys_core.cli.reading_options import add_reading_arguments
from recsys_core.recommender.similar import METRIC


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reading_arguments(parser)
    parser.add_argument("asked", nargs="*", metavar="ITEM", help="ids or titles (default: all)")
    parser.add_argument("-n", type=int, default=10, help="how many neighbours (default: 10)")
    parser.add_argument("--metric", choices=METRIC.choices, default="best", help=METRIC.help)
    parser.add_argument(
        "--min-ratings", type=int, default=0, metavar="N", help="skip neighbours with fewer"
    )
    parser.add_argument(
        "--threshold", type=float, default=-math.inf, help="list only similarities above this"
    )
    console.add_output_argument(parser)
    add_method_arguments(parser)


def run(args: argparse.Namespace) -> None:
    console.check_output(args)
    recommender = recommender_from(args)
    found = recommender.similar(
        args.asked or recommender.data.items.index,
        args.n,
        args.metric,
        min_ratings=args.min_ratings,
        threshold=args.threshold,
    )
    if found.empty:
        console.say("No item is similar enough to list.")
    console.emit([found], args)
