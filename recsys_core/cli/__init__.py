"""The `recsys` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from recsys_core.errors import RecsysError

COMMANDS = {
    "app": "start the dashboard",
    "inspect": "show how a ratings file is read",
    "compare": "test each method against the bestseller list",
    "recommend": "list the best items for everyone, or the best people for an item",
    "similar": "list the items most like an item",
    "stored": "list, recover or delete the dashboard's uploads",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser("recsys", description="Recommendations from a ratings file.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
    if not arguments or arguments[0] not in COMMANDS:
        parser.parse_args(arguments[:1])  # prints the help or the mistake, and exits
    # Only the command that runs pays for its imports.
    command, module = commands.choices[arguments[0]], import_module(f"{__name__}.{arguments[0]}")
    module.add_arguments(command)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console that lacks a letter must not crash
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        module.run(command.parse_intermixed_args(arguments[1:]))
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (RecsysError, OSError) as error:
        print(f"recsys: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
