"""List, recover or delete the data sets that visitors have uploaded."""

from __future__ import annotations

import argparse
import shutil
import sys
import time

from recsys_core import limits
from recsys_core.errors import DataError
from recsys_core.store import Uploads


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        default="list",
        choices=["list", "delete", "recover", "clear-sample-models"],
        help="list every upload (the default); delete uploads with their models and links; print "
        "an upload's recovery link, for its owner; or delete the models trained on the samples",
    )
    parser.add_argument("ids", nargs="*", metavar="ID", help="the uploads to delete or recover")


def run(args: argparse.Namespace) -> None:
    store = Uploads()
    if bool(args.ids) != (args.action in ("delete", "recover")):
        raise DataError(f"{args.action} takes {'no' if args.ids else 'the'} id of an upload.")
    if args.action == "delete":
        for upload_id in args.ids:
            store.delete(upload_id)
            print(f"Deleted {upload_id}.")
    elif args.action == "recover":
        for upload_id in args.ids:
            upload = store.get(upload_id)
            if upload is None:
                raise DataError(f"No stored data set has the id {upload_id!r}.")
            print("Add this to the server's address:", file=sys.stderr)
            print(f"/?recover={upload.recovery}")
    elif args.action == "clear-sample-models":
        shutil.rmtree(store.sample_models_root, ignore_errors=True)
    else:
        print(f"{'id':18}{'added':12}{'expires':12}{'size':>9}{'links':>7}  name")
        uploads = store.all()
        for upload in uploads:
            size = limits.size_in_words(store.size(upload.id))
            print(
                f"{upload.id:18}{_day(upload.created):12}{_day(upload.expires):12}{size:>9}"
                f"{len(upload.shares):7}  {upload.name} ({upload.summary})"
            )
        for upload_id in sorted(set(store.ids()) - {upload.id for upload in uploads}):
            print(f"{upload_id:18}expired or unreadable")
        used, quota = map(limits.size_in_words, (store.size(), limits.quota()))
        print(f"{used} of {quota} used in {store.root}", file=sys.stderr)


def _day(seconds: float | None) -> str:
    return "never" if seconds is None else time.strftime("%Y-%m-%d", time.gmtime(seconds))
