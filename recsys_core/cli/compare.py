"""`recsys compare`: the verdict and the leaderboard."""

import argparse
from pathlib import Path

from recsys_core import export
from recsys_core.cli import console
from recsys_core.cli.reading_options import add_reading_arguments, load_from, overrides_from
from recsys_core.errors import SettingsError
from recsys_core.evaluation import splits
from recsys_core.evaluation.comparison import compare
from recsys_core.evaluation.html_report import html_report, loading_call
from recsys_core.evaluation.tuning import GOAL, tune, values_to_try
from recsys_core.methods import METHODS
from recsys_core.methods.base import Method


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reading_arguments(parser)
    parser.add_argument(
        "--method",
        action="append",
        metavar="NAME[,SETTING=VALUE…]",
        help=f"such as mf,factors=16; may be repeated (default: all of {', '.join(METHODS)})",
    )
    parser.add_argument(
        "--split", choices=splits.KIND.choices, default="auto", help="auto is by date if possible"
    )
    parser.add_argument("-n", type=int, default=10, help="how long each list is (default: 10)")
    parser.add_argument("--seed", type=int, default=0, help="deals a random split anew")
    parser.add_argument(
        "--all-rows", action="store_true", help=f"use no sample past {splits.MOST_ROWS:,} rows"
    )
    parser.add_argument(
        "--tune", metavar="NAME[:SETTING]", help="search a method's settings, or sweep this one"
    )
    parser.add_argument("--goal", choices=GOAL.choices, default=GOAL.default, help="of --tune")
    parser.add_argument("--report", metavar="FILE.html", help="save a self-contained report")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="save the leaderboard as .csv, .xlsx or .parquet"
    )


def run(args: argparse.Namespace) -> None:
    console.check_output(args)
    if args.report and Path(args.report).suffix.lower() not in (".html", ".htm"):
        raise SettingsError("Give --report a name that ends in .html.")
    methods = args.method and [_method(spelt) for spelt in args.method]
    name, _, setting = (args.tune or "").partition(":")
    values = values_to_try(_method(name), setting or None) if name else None

    data = load_from(args)
    console.say(data.report)
    options = {"split": args.split, "n": args.n, "seed": args.seed}
    options["most_rows"] = None if args.all_rows else splits.MOST_ROWS
    options["progress"] = console.console_progress()
    result, tuning = compare(data, methods, **options), None
    print(result)
    if args.output:
        export.write_file([result.leaderboard.reset_index()], args.output)
    if name:
        tuning = tune(data, _method(name), values, goal=args.goal, **options)
        curves = (curve.round(4).to_string() for curve in tuning.curves.values())
        print("", tuning, *curves, sep="\n\n")
    if args.report:
        paths = {role: path for role in ("ratings", "items", "users") if (path := vars(args)[role])}
        source = loading_call(paths, overrides_from(args), data.report.prepared)
        page = html_report(result, Path(args.ratings).name, source=source, tuning=tuning)
        Path(args.report).write_text(page, encoding="utf-8")


def _method(spelt: str) -> Method:
    name, *settings = spelt.lower().split(",")
    if name not in METHODS:
        raise SettingsError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    pairs = (setting.partition("=") for setting in settings)
    return METHODS[name].from_text({key.replace("-", "_"): value for key, _, value in pairs})
