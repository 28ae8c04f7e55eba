"""Uploaded data sets, one folder each.

An upload exists once its `record.json` does. The record is written last and whole, and names only
complete files, so a kill or a full disk leaves the last good state.
"""

from __future__ import annotations

import logging
import re
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from recsys_core import limits
from recsys_core.dataset import Dataset
from recsys_core.errors import DataError, SettingsError
from recsys_core.paths import home
from recsys_core.store import archive
from recsys_core.store.files import UNFINISHED, bytes_under, copy, replacing, safe_name, saving
from recsys_core.store.models import ModelShelf
from recsys_core.store.record import Share, Upload

RECORD = "record.json"
ID = re.compile(r"[0-9a-f]{16}")
LONGEST_NAME = 100
DAY = 86_400
SAMPLE_MODELS_SHARE = 0.25  # of the quota, and on top of it, so that they never block an upload

Files = Mapping[str, BinaryIO | Path | None]  # by role; None drops the role

log = logging.getLogger(__name__)
_records = threading.RLock()
_contents = threading.Lock()  # one big write at a time, so that two cannot share the last room


@dataclass(frozen=True)
class Uploads:
    root: Path = field(default_factory=lambda: home() / "uploads")

    def ids(self) -> list[str]:
        return [path.parent.name for path in self.root.glob(f"*/{RECORD}")]

    def all(self) -> list[Upload]:
        """Newest first."""
        found = filter(None, map(self.get, self.ids()))
        return sorted(found, key=lambda upload: -upload.created)

    def get(self, upload_id: str) -> Upload | None:
        upload = self._record(upload_id)
        return None if upload is None or upload.expired else upload

    def data(self, upload: Upload) -> Dataset:
        data: Dataset = archive.read(self._data_path(upload), data=Dataset)[0]
        return data

    def files(self, upload: Upload) -> dict[str, Path]:
        return {role: self.root / upload.id / path for role, path in upload.files.items()}

    def models(self, upload: Upload) -> ModelShelf:
        folder = self.root / upload.id / f"models-{upload.fingerprint}"
        return ModelShelf(folder, self.root, limits.quota())

    @property
    def sample_models_root(self) -> Path:
        return self.root.with_name("sample-models")

    def sample_models(self, data: Dataset) -> ModelShelf:
        root = self.sample_models_root
        with suppress(OSError):  # the samples work on a read-only disk too
            root.mkdir(parents=True, exist_ok=True)
        return ModelShelf(root / data.fingerprint, root, int(SAMPLE_MODELS_SHARE * limits.quota()))

    def size(self, upload_id: str = "") -> int:
        """Bytes on disk of one upload, or of all."""
        return bytes_under(self.root / upload_id)

    def add(self, data: Dataset, name: str, owner: str, files: Files, **details: Any) -> Upload:
        """Store a new data set. `details` are further fields of `Upload`."""
        upload_id, now, days = secrets.token_hex(8), time.time(), limits.expiry_days()
        upload = Upload(
            id=upload_id,
            name=_tidy(name),
            owners=(owner,),
            recovery=_token(upload_id),
            salt=secrets.token_hex(16),
            created=now,
            expires=None if days is None else now + days * DAY,
            **details,
        )
        with _contents, saving("this data set"):
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.root / upload_id).mkdir()
            try:
                return self._write(replace(upload, **self._fill(upload, data, files)))
            finally:
                self._drop_unused(upload_id)

    def change(self, upload: Upload, data: Dataset, files: Files, **details: Any) -> Upload:
        """Put other contents under the same name and owners."""
        with _contents, saving("this data set"):
            try:
                contents = self._fill(upload, data, files)
                return self._update(upload, lambda now: replace(now, **contents, **details))
            finally:
                self._drop_unused(upload.id)

    def rename(self, upload: Upload, name: str) -> Upload:
        return self._update(upload, lambda now: replace(now, name=_tidy(name)))

    def delete(self, upload_id: str) -> None:
        """Remove an upload with its files, models and links."""
        if upload_id not in self.ids():
            raise DataError(f"No stored data set has the id {upload_id!r}.")
        with _records:
            (self.root / upload_id / RECORD).unlink(missing_ok=True)
        self._drop_unused(upload_id)

    def share(self, upload: Upload, *, real_ids: bool, ratings_download: bool) -> Share:
        share = Share(_token(upload.id), upload.fingerprint, real_ids, ratings_download)
        self._update(upload, lambda now: replace(now, shares=(*now.shares, share)))
        return share

    def revoke(self, upload: Upload, share: Share) -> None:
        self._update(
            upload, lambda now: replace(now, shares=tuple(s for s in now.shares if s != share))
        )

    def shared(self, token: str) -> tuple[Upload, Share] | None:
        """What a share link opens, if it still does."""
        if upload := self.get(token.partition("-")[0]):
            for share in upload.shares:
                if _same(share.token, token):
                    return upload, share
        return None

    def recover(self, token: str, owner: str) -> Upload | None:
        """Make `owner` one of the owners of the upload with this recovery token."""
        upload = self.get(token.partition("-")[0])
        if upload is None or not _same(upload.recovery, token):
            return None
        return self._update(upload, lambda now: replace(now, owners=tuple({*now.owners, owner})))

    def reset_recovery(self, upload: Upload, owner: str) -> Upload:
        """End the recovery link, and the access of every other browser that used it."""
        return self._update(
            upload, lambda now: replace(now, owners=(owner,), recovery=_token(now.id))
        )

    def sweep(self) -> None:
        """Delete what has expired, and what a killed process left half written."""
        for upload in filter(None, map(self._record, self.ids())):
            if upload.expired:
                self.delete(upload.id)
        with _contents:
            for folder in self.root.glob("*/"):
                if ID.fullmatch(folder.name) and _stale(folder):
                    self._drop_unused(folder.name)
        for models in (self.root, self.sample_models_root):
            for draft in filter(_stale, models.rglob(f"*{UNFINISHED}")):
                draft.unlink()

    def _record(self, upload_id: str) -> Upload | None:
        if not ID.fullmatch(upload_id):
            return None
        try:
            return Upload.from_json((self.root / upload_id / RECORD).read_bytes())
        except FileNotFoundError:
            return None
        except (DataError, KeyError, TypeError, ValueError) as error:
            log.warning("Cannot read the record of upload %s: %s", upload_id, error)
            return None

    def _data_path(self, upload: Upload) -> Path:
        return self.root / upload.id / upload.data_file

    def _fill(self, upload: Upload, data: Dataset, files: Files) -> dict[str, Any]:
        """Write the data and files beside the old ones, and return the record's new fields."""
        folder = self.root / upload.id
        self._check_room()

        def new_path(name: str) -> str:
            part = secrets.token_hex(4)
            (folder / part).mkdir()
            return f"{part}/{name}"

        paths = {role: path for role, path in upload.files.items() if role not in files}
        for role, source in files.items():
            if source is not None:
                paths[role] = new_path(safe_name(source.name))
                copy(source, folder / paths[role])
        data_file = new_path("data.npz")
        archive.write(folder / data_file, data=data)
        self._check_room()
        cells = "interactions" if data.implicit else "ratings"
        return {
            "files": paths,
            "data_file": data_file,
            "fingerprint": data.fingerprint,
            "imported": upload.imported if upload.fingerprint in ("", data.fingerprint) else {},
            "summary": f"{data.n_ratings:,} {cells}, {len(data.users):,} users",
        }

    def _check_room(self) -> None:
        if self.size() > limits.quota():
            raise DataError(
                f"This data set was not saved: it would take the server past its storage quota of "
                f"{limits.size_in_words(limits.quota())}. Delete a data set that you no longer "
                f"need, or ask whoever runs the server to raise {limits.QUOTA}."
            )

    def _write(self, upload: Upload) -> Upload:
        with replacing(self.root / upload.id / RECORD) as file:
            file.write(upload.to_json())
        return upload

    def _update(self, upload: Upload, change: Callable[[Upload], Upload]) -> Upload:
        with _records, saving("this change"):
            now = self.get(upload.id)
            if now is None:
                raise DataError("This data set has been deleted.")
            return self._write(change(now))

    def _drop_unused(self, upload_id: str) -> None:
        """Remove whatever in an upload's folder its record does not name."""
        folder = self.root / upload_id
        if not (folder / RECORD).exists():
            shutil.rmtree(folder, ignore_errors=True)
        elif upload := self._record(upload_id):
            used = {path.parent for path in (self._data_path(upload), *self.files(upload).values())}
            for unused in set(folder.glob("*/")) - used - {self.models(upload).folder}:
                shutil.rmtree(unused, ignore_errors=True)


def _token(upload_id: str) -> str:
    return f"{upload_id}-{secrets.token_hex(16)}"


def _same(token: str, given: str) -> bool:
    return secrets.compare_digest(token.encode(), given.encode())


def _stale(path: Path) -> bool:
    """Too old to be another process's work in progress."""
    try:
        return path.stat().st_mtime < time.time() - DAY
    except FileNotFoundError:
        return False


def _tidy(name: str) -> str:
    # Control characters would act on the terminal of the operator who lists the uploads.
    name = "".join(filter(str.isprintable, " ".join(name.split())))[:LONGEST_NAME]
    if not name:
        raise SettingsError("A data set needs a name.")
    return name
