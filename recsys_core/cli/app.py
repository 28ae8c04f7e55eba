"""Start the dashboard."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

from recsys_core import limits
from recsys_core.paths import APP_FOLDER

LOOPBACK = "127.0.0.1"
FIRST_QUERY = "RECSYS_FIRST_QUERY"  # tells the server what to open the browser on
LIMITS = {"quota": limits.QUOTA, "expire": limits.EXPIRY, "memory": limits.MEMORY}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", nargs="?", type=Path, metavar="FILE.recsys", help="a saved model to open")
    add("--host", default=LOOPBACK, help="address to listen on (default: this computer only)")
    add("--port", type=int, help="port to listen on (default: the first free one from 8501)")
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a host name that visitors use, such as a reverse proxy's; may be repeated",
    )
    add("--no-browser", action="store_true", help="do not open a browser")
    add("--quota", metavar="GB", help=f"room for uploads (default: {limits.DEFAULT_QUOTA_GB})")
    add("--expire", metavar="DAYS", help="delete new uploads after this long (default: never)")
    add("--memory", metavar="GB", help="memory that the server may use (default: all)")


def run(args: argparse.Namespace) -> None:
    for option, variable in LIMITS.items():
        if getattr(args, option) is not None:
            os.environ[variable] = getattr(args, option)
    for read in (limits.quota, limits.expiry_days, limits.memory):
        read()  # refuse a bad value now, not at a visitor's first click

    if args.model:
        from recsys_core.store import Uploads, importing  # slow to load, and seldom needed

        os.environ[FIRST_QUERY] = (
            f"?recover={importing.import_model(Uploads(), args.model).recovery}"
        )
    arguments = command(args)
    if sys.platform == "win32":  # where exec would return to the prompt with the server running
        sys.exit(subprocess.call(arguments))
    os.execv(sys.executable, arguments)


def command(args: argparse.Namespace) -> list[str]:
    options = [f"--server.address={args.host}", "--browser.gatherUsageStats=false"]
    options += [f"--server.allowedHosts={name}" for name in args.allow_host]
    if args.port is not None:
        options.append(f"--server.port={args.port}")
    if args.no_browser:
        options.append("--server.headless=true")
    if args.host != LOOPBACK:
        # Without a name to print, Streamlit asks an outside service for this computer's address.
        own_name = "localhost" if args.host in ("0.0.0.0", "::") else args.host
        options.append(f"--browser.serverAddress={next(iter(args.allow_host), own_name)}")
    # -P keeps a `ui` or `app.py` in the current folder from being imported in place of ours.
    return [sys.executable, "-P", "-m", "streamlit", "run", str(APP_FOLDER / "app.py"), *options]
