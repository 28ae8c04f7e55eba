"""Tables go to standard output or a file; everything else goes to standard error."""

import argparse
import sys
import time
from pathlib import Path

from recsys_core import export
from recsys_core.errors import SettingsError
from recsys_core.progress import Progress, Step

SECONDS_BETWEEN_LINES = 1.0


def say(message: object) -> None:
    print(message, file=sys.stderr, flush=True)


def console_progress() -> Progress:
    """At most a line a second, so quick work says nothing."""
    last = time.monotonic()

    def report(step: Step) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(f"{step.fraction:4.0%} {step.stage}")

    return report


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="a .csv, .xlsx or .parquet file (default: print CSV)"
    )


def check_output(args: argparse.Namespace) -> None:
    """Refuse a bad name before the work, not after it."""
    if not args.output:
        return
    export.kind_of(args.output)
    output = Path(args.output).resolve()
    if not output.parent.is_dir():
        raise SettingsError(f"There is no folder {Path(args.output).parent} to write in.")
    inputs = (getattr(args, name, None) for name in ("ratings", "items", "users", "only", "never"))
    if any(given and Path(given).resolve() == output for given in inputs):
        raise SettingsError(f"{args.output} is an input. Choose another name for the output.")


def emit(batches: export.Batches, args: argparse.Namespace) -> None:
    if args.output:
        export.write_file(batches, args.output)
    else:
        export.write_csv(batches, sys.stdout.buffer, mark=False)
        sys.stdout.flush()
