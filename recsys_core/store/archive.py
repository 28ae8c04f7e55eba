"""One stored file: an npz whose `contents.json` says how its arrays and tables fit together.

Values are taken apart by their dataclass fields, so a new model needs no code here.
"""

from __future__ import annotations

import importlib
import io
import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from recsys_core.errors import DataError, SettingsError
from recsys_core.store.files import replacing

VERSION = 1
CONTENTS = "contents.json"
OWN_MODULE = re.compile(r"recsys_core(\.[a-z][a-z0-9_]*)+")
SPARSE = {"csr": csr_array, "csc": csc_array}
DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, ImportError, SettingsError),
    *(AttributeError, LookupError, RuntimeError, TypeError, ValueError),
)


def write(path: Path, **values: object) -> None:
    with replacing(path) as file, ZipFile(file, "w") as archive:
        packer = _Packer(archive)
        packed = {name: packer.pack(value) for name, value in values.items()}
        archive.writestr(CONTENTS, json.dumps({"version": VERSION, "values": packed}))


def read(path: Path, **kinds: type) -> list[Any]:
    """The values of these names, each checked to be of its kind. The others are left unread."""
    try:
        with ZipFile(path) as archive:
            contents = json.loads(archive.read(CONTENTS))
            check_version(contents["version"])
            values = [_unpack(contents["values"][name], archive) for name in kinds]
        if not all(map(isinstance, values, kinds.values())):
            raise TypeError("a value is of the wrong kind")
    except OSError as error:
        raise DataError(f"Could not open {path.name}: {error.strerror}.") from error
    except DAMAGE as error:
        raise DataError(f"{path.name} is damaged, or was not saved by Recsys Lab.") from error
    return values


def check_version(version: int) -> None:
    if version > VERSION:
        raise DataError(
            f"This was saved in format {version} by a newer Recsys Lab, and this one reads up to "
            f"format {VERSION}. Upgrade to open it."
        )


class _Packer:
    """Writes arrays and tables into the archive, and returns JSON that points at them."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list):
            return [self.pack(each) for each in value]
        if isinstance(value, tuple):
            return {"tuple": self.pack(list(value))}
        if isinstance(value, Mapping):
            return {"dict": self.pack([list(pair) for pair in value.items()])}
        if isinstance(value, np.ndarray):
            name = self._next_name("npy")
            with self.archive.open(name, "w", force_zip64=True) as member:
                np.save(member, value, allow_pickle=False)
            return {"array": name}
        if isinstance(value, pd.DataFrame):
            name = self._next_name("parquet")
            self.archive.writestr(name, value.to_parquet())
            return {"table": name}
        if isinstance(value, csr_array | csc_array):
            parts = self.pack([value.data, value.indices, value.indptr, value.shape])
            return {"sparse": value.format, "parts": parts}
        if is_dataclass(value):
            kind = type(value)
            given = {f.name: self.pack(getattr(value, f.name)) for f in fields(value) if f.init}
            return {"class": f"{kind.__module__}.{kind.__name__}", "fields": given}
        raise TypeError(f"A {type(value).__name__} cannot be stored.")

    def _next_name(self, extension: str) -> str:
        return f"{len(self.archive.filelist)}.{extension}"


def _unpack(packed: Any, archive: ZipFile) -> Any:
    match packed:
        case list():
            return [_unpack(each, archive) for each in packed]
        case {"tuple": parts}:
            return tuple(_unpack(parts, archive))
        case {"dict": pairs}:
            return dict(_unpack(pairs, archive))
        case {"array": name}:
            with archive.open(name) as member:
                return np.lib.format.read_array(member, allow_pickle=False)
        case {"table": name}:
            return pd.read_parquet(io.BytesIO(archive.read(name)))
        case {"sparse": layout, "parts": parts}:
            *arrays, shape = _unpack(parts, archive)
            matrix = SPARSE[layout](tuple(arrays), shape=shape)
            matrix.check_format()  # kernels do not check positions
            return matrix
        case {"class": name, "fields": given}:
            return _own_dataclass(name)(**{k: _unpack(v, archive) for k, v in given.items()})
    return packed


def _own_dataclass(full_name: str) -> Any:
    """Only this package's dataclasses are rebuilt, so opening a file runs nobody else's code."""
    module, _, name = full_name.rpartition(".")
    if OWN_MODULE.fullmatch(module):
        kind = getattr(importlib.import_module(module), name)
        if isinstance(kind, type) and is_dataclass(kind) and OWN_MODULE.fullmatch(kind.__module__):
            return kind
    raise TypeError(f"{full_name} is not a class of this package")
