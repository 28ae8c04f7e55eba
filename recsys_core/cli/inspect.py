"""`recsys inspect`: how a ratings file is read, and what is in it."""

import argparse

from recsys_core import export
from recsys_core.cli.reading_options import add_reading_arguments, load_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_reading_arguments(parser)
    parser.add_argument("--rows", metavar="FILE", help="save the rows not kept, with the reasons")
    parser.add_argument("-o", "--output", metavar="FILE", help="save the ratings as they were read")


def run(args: argparse.Namespace) -> None:
    data = load_from(args, quiet=True)
    cells, (low, high) = "interactions" if data.implicit else "ratings", data.scale
    print(
        f"{data.n_ratings:,} {cells} from {low:g} to {high:g}, "
        f"{len(data.users):,} users, {len(data.items):,} items\n\n{data.report}\n"
    )
    print("Read with", ", ".join(f"{name}={value}" for name, value in data.report.found.items()))
    if args.rows:
        export.write_file([data.report.rows], args.rows)
    if args.output:
        export.write_file([data.to_frame()], args.output)
