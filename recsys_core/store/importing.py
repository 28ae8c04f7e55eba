"""Bring a saved model into the dashboard's store, as an upload with that model on its shelf."""

from __future__ import annotations

import hashlib
from pathlib import Path

from recsys_core.errors import DataError
from recsys_core.methods import METHODS
from recsys_core.methods.base import Method
from recsys_core.store.models import open_model
from recsys_core.store.record import Upload
from recsys_core.store.uploads import Uploads

A_SAMPLE = "A sample of"  # how a report's note starts when the data holds only some of the users
NOBODY = ""  # the owner until a browser opens the recovery link


def import_model(store: Uploads, path: Path) -> Upload:
    """The same file gives the same upload again."""
    saved = open_model(path)
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    for upload in store.all():
        if upload.imported.get("file") == digest:
            return upload

    imported = {"file": digest, "method": saved.method.name, "settings": saved.method.changed()}
    caveat = next((note for note in saved.data.report.notes if note.startswith(A_SAMPLE)), "")
    upload = store.add(saved.data, path.stem, NOBODY, {}, imported=imported, caveat=caveat)
    store.models(upload).put(saved.method, saved.model)
    if not store.models(upload).has(saved.method):
        store.delete(upload.id)
        raise DataError(f"There is no room to store the model in {path.name}.")
    return upload


def imported_method(upload: Upload) -> Method | None:
    if not upload.imported:
        return None
    return METHODS[upload.imported["method"]](**upload.imported["settings"])
