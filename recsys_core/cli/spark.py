"""`recsys recommend --spark`."""

import argparse
from functools import partial

from recsys_core.cli import console, reading_options
from recsys_core.cli.method_options import method_from
from recsys_core.cli.rule_options import rules_from
from recsys_core.errors import SettingsError
from recsys_core.spark import DEFAULT, recommend_on_spark

LOCAL_ONLY = (
    *("user", "rated", "audience", "save", "users", "keep_users"),
    *("catalogued_only", "merge_editions", "min_item_ratings", "min_user_ratings"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("past one machine").add_argument(
        "--spark",
        metavar="MASTER",
        help="run on Apache Spark, such as yarn or 'local[*]', and write Parquet to the folder "
        f"given by -o; the method is {DEFAULT.name} (the default there) or mf",
    )


def run(args: argparse.Namespace) -> None:
    if not args.output:
        raise SettingsError("--spark writes a folder of Parquet files. Name it with -o FOLDER.")
    for name in LOCAL_ONLY:
        if getattr(args, name):
            raise SettingsError(f"--{name.replace('_', '-')} does not work with --spark.")
    args.method = args.method or DEFAULT.name
    with reading_options.questions_as_flags():
        recommender = recommend_on_spark(
            args.ratings,
            args.output,
            args.spark,
            method_from(args),
            n=args.n,
            rules=partial(rules_from, args),
            reasons=args.reasons,
            items=args.items,
            progress=console.console_progress(),
            **reading_options.overrides_from(args),
        )
    for note in (*recommender.data.report.notes[1:], *recommender.notes):
        console.say(note)
    console.say(f"The lists are in {args.output}, with a model for the dashboard.")
