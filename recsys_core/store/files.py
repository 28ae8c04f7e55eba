"""Writes that happen whole or not at all, and the room that they take."""

from __future__ import annotations

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from recsys_core.errors import DataError

UNFINISHED = ".unfinished"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete and on the disk."""
    draft = path.with_name(secrets.token_hex(8) + UNFINISHED)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def saving(what: str) -> Iterator[None]:
    """Turn a full or read-only disk into a message that names no path."""
    try:
        yield
    except OSError as error:
        raise DataError(
            f"Could not save {what}: {error.strerror}. What was already stored is unchanged."
        ) from error


def copy(source: BinaryIO | Path, path: Path) -> None:
    with source.open("rb") if isinstance(source, Path) else nullcontext(source) as original:
        original.seek(0)
        with replacing(path) as file:
            shutil.copyfileobj(original, file)


def safe_name(name: str) -> str:
    """A browser's name for a file, fit for any disk, with its extension intact."""
    return re.sub(r"[^\w ().-]", "_", Path(name).name)[-60:].strip(". ") or "file"


def bytes_under(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # another thread finished or deleted it
                total += Path(parent, name).stat().st_size
    return total
