"""The data set that the address names, in the form that this visitor may see.

Access is checked on every call, so a revoked link stops at the viewer's next click.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from recsys_core.dataset import Dataset
from recsys_core.errors import RecsysError
from recsys_core.report import Report
from recsys_core.samples import DEFAULT_SAMPLE, SAMPLES
from recsys_core.store import ModelShelf, Share, Upload, Uploads
from ui import memory, visitor

DATA, SHARE = "data", "share"  # names in the address


class DeadLink(RecsysError):
    """The address names nothing that this visitor may open."""


@dataclass(frozen=True, eq=False)
class Workspace:
    key: str  # a sample's key or an upload's id
    name: str
    data: Dataset  # all that a page may show
    source: Dataset  # what models are trained on, so that owner and viewer get the same numbers
    simulated: bool
    credit: str
    upload: Upload | None = None
    share: Share | None = None  # the link that a viewer came by

    @property
    def is_sample(self) -> bool:
        return self.upload is None

    @property
    def can_edit(self) -> bool:
        return self.share is None

    @property
    def can_download_ratings(self) -> bool:
        return self.share is None or self.share.ratings_download

    @property
    def pseudonymous(self) -> bool:
        return self.share is not None and not self.share.real_ids

    @property
    def readers(self) -> pd.Index[str]:
        """Every user id. Pseudonyms are sorted, since the file's order may give the ids away."""
        ids = self.data.users.index
        if not self.pseudonymous:
            return ids
        return memory.held.remember((self.key, "readers", len(ids)), ids.sort_values)

    @property
    def files(self) -> dict[str, Path]:
        """The owner's files as they were uploaded, by role."""
        return Uploads().files(self.upload) if self.upload and self.can_edit else {}

    @property
    def options(self) -> dict[str, Any]:
        return self.upload.options if self.upload and self.can_edit else {}

    @property
    def models(self) -> ModelShelf:
        store = Uploads()
        return store.models(self.upload) if self.upload else store.sample_models(self.source)


def current() -> Workspace:
    if SHARE in st.query_params:
        return _shared(st.query_params[SHARE])
    key = st.query_params.get(DATA, DEFAULT_SAMPLE)
    if key in SAMPLES:
        return of_sample(key)
    upload = Uploads().get(key)
    # One message for both cases, so that an address does not reveal what exists.
    if upload is None or visitor.current() not in upload.owners:
        raise DeadLink(
            "This address names no data set that this browser can open. An upload opens only in "
            "the browser that made it: ask its owner for a link from Share, or, if it is yours, "
            "use its recovery link. It may also have been deleted, or the address cut short."
        )
    return _of_upload(upload)


def of_sample(key: str) -> Workspace:
    sample = SAMPLES[key]
    data = memory.held.remember((key, "data"), sample.load)
    return Workspace(key, sample.name, data, data, sample.simulated, sample.credit)


def pseudonyms(upload: Upload, count: int) -> pd.Index[str]:
    """A name for each row of the users, in an order that only the upload's salt decides."""
    lots = np.frombuffer(hashlib.shake_256(upload.salt.encode()).digest(8 * count), dtype="<u8")
    numbers = pd.Index(np.argsort(lots, kind="stable") + 1).astype(str)
    return "Reader " + numbers.str.zfill(len(str(count)))


def _of_upload(upload: Upload) -> Workspace:
    key = (upload.id, "data", upload.data_file)
    data = memory.held.get(key)
    if data is None:
        with st.spinner("Opening the data set…"):
            data = memory.held.remember(key, lambda: Uploads().data(upload))
    return Workspace(upload.id, upload.name, data, data, upload.simulated, upload.credit, upload)


def _shared(token: str) -> Workspace:
    found = Uploads().shared(token)
    if found is None:
        raise DeadLink(
            "This link does not work. Its owner may have revoked it or deleted the data, or the "
            "link was cut short when it was copied. Ask them for a new one."
        )
    upload, share = found
    if share.fingerprint != upload.fingerprint:
        raise DeadLink("The owner has changed this data since sharing it. Ask them for a new link.")
    whole = _of_upload(upload)

    def view() -> Dataset:
        ids = whole.source.users.index
        if not share.real_ids:
            ids = pseudonyms(upload, len(ids)).rename(ids.name)
        return replace(whole.source, users=pd.DataFrame(index=ids), report=Report())

    key = (upload.id, "view", upload.data_file, share.real_ids)
    return replace(whole, data=memory.held.remember(key, view), share=share)
