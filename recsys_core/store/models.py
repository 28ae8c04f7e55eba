"""Trained models on disk: one at a path of the user's choosing, or a data set's shelf of them."""

from __future__ import annotations

import hashlib
import logging
import shutil
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from recsys_core.dataset import Dataset
from recsys_core.errors import DataError
from recsys_core.methods.base import Method
from recsys_core.model import Model
from recsys_core.recommender import Recommender
from recsys_core.store import archive
from recsys_core.store.files import bytes_under, saving

log = logging.getLogger(__name__)


def save_model(recommender: Recommender, path: str | PathLike[str]) -> None:
    """Write the model to one file, with the ratings and catalogue that it answers from."""
    with saving(Path(path).name):
        archive.write(
            Path(path), data=recommender.data, method=recommender.method, model=recommender.model
        )


def open_model(path: str | PathLike[str]) -> Recommender:
    """The recommender that `Recommender.save` wrote."""
    return Recommender(*archive.read(Path(path), data=Dataset, method=Method, model=Model))


@dataclass(frozen=True)
class ModelShelf:
    """The models trained on one data set. Any of them can be trained again, so a model that
    cannot be kept or read is logged and treated as absent.
    """

    folder: Path
    counted_in: Path  # the folder whose size is limited
    limit: int

    def has(self, method: Method) -> bool:
        return self._path(method).exists()

    def get(self, method: Method) -> Model | None:
        if not self.has(method):
            return None
        try:
            model: Model = archive.read(self._path(method), model=Model)[0]
        except DataError:
            log.warning("Could not read the stored model %s", self._path(method), exc_info=True)
            return None
        return model

    def put(self, method: Method, model: Model) -> None:
        try:
            self.folder.mkdir(exist_ok=True)  # no parents: a deleted upload stays deleted
            archive.write(self._path(method), method=method, model=model)
        except OSError as error:
            log.warning("Could not store a model: %s", error)
            return
        if bytes_under(self.counted_in) > self.limit:
            self._path(method).unlink(missing_ok=True)
            log.warning("Did not store a model, because the storage quota is reached.")

    def methods(self) -> list[Method]:
        """The settings of each model here."""
        found: list[Method] = []
        for path in sorted(self.folder.glob("*.npz")):
            with suppress(DataError):
                found += archive.read(path, method=Method)
        return found

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, method: Method) -> Path:
        settings = repr([(name, getattr(method, name)) for name in method.settings()])
        digest = hashlib.sha256(settings.encode()).hexdigest()[:16]
        return self.folder / f"{method.name}-{digest}.npz"
