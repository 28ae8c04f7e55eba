"""The `recsys` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from recsys_core.errors import RecsysError

COMMANDS = {
    "app": "start the dashboard",
    "inspect": "show how a ratings file is read",
    "recommend": "list the best items for everyone, or the best people for an item",
    "similar": "list the items most like an item",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser("recsys", description="Recommendations from a ratings file.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        if name in arguments[:1]:  # only the command that runs pays for its imports
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(arguments)
    try:
        args.run(args)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (RecsysError, OSError) as error:
        print(f"recsys: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
