"""`recsys recommend`."""

import argparse

from recsys_core.cli import console, spark
from recsys_core.cli.method_options import add_method_arguments, recommender_from
from recsys_core.cli.reading_options import add_reading_arguments
from recsys_core.cli.rule_options import add_rule_arguments, rules_from
from recsys_core.errors import SettingsError
from recsys_core.recommender import Rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reading_arguments(parser)
    parser.add_argument("-n", type=int, default=10, help="how long each list is (default: 10)")
    parser.add_argument("--reasons", action="store_true", help="say why, in a further column")
    console.add_output_argument(parser)
    whom = parser.add_argument_group("for whom (default: everyone)").add_mutually_exclusive_group()
    whom.add_argument("--user", action="append", metavar="ID", help="this user; may be repeated")
    whom.add_argument(
        "--rated",
        action="append",
        type=rating,
        metavar="ITEM=RATING",
        help="a newcomer who gave this rating; may be repeated",
    )
    whom.add_argument("--audience", metavar="ITEM", help="list the people for this item instead")
    add_method_arguments(parser)
    add_rule_arguments(parser)
    spark.add_arguments(parser)


def rating(text: str) -> tuple[str, float]:
    item, value = text.rsplit("=", 1)
    return item, float(value)


def run(args: argparse.Namespace) -> None:
    if args.spark:
        spark.run(args)
        return
    console.check_output(args)
    recommender = recommender_from(args)
    data = recommender.data
    rules = rules_from(args, data.items)
    options = {"n": args.n, "rules": rules, "reasons": args.reasons}
    if args.audience:
        if rules != Rules():
            raise SettingsError("Rules choose among items, so they do not apply to --audience.")
        console.emit([recommender.audience(args.audience, args.n, reasons=args.reasons)], args)
    elif args.rated:
        console.emit([recommender.recommend(history=dict(args.rated), **options)], args)
    elif args.output and not args.user:
        recommender.export(args.output, progress=console.console_progress(), **options)
    else:
        for user in set(args.user or ()).difference(data.users.index):
            console.say(f"There is no user {user!r} in the ratings, so that list is a fallback.")
        progress = console.console_progress()
        console.emit(
            recommender.recommend_in_batches(args.user, progress=progress, **options), args
        )
