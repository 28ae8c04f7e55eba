"""The data set and the model that every screen uses. Each setter reruns the script."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NoReturn

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from recsys_core.dataset import Dataset
from recsys_core.errors import RecsysError
from recsys_core.methods import DEFAULT
from recsys_core.methods.base import Method
from recsys_core.store import Upload, Uploads
from recsys_core.store.importing import imported_method
from recsys_core.store.uploads import Files
from ui import address, memory, url, visitor
from ui.job_queue import queue
from ui.workspace import DATA, Workspace, current

MODEL = url.method(address.MODEL, DEFAULT)


def workspace() -> Workspace:
    return current()


def method() -> Method:
    return MODEL.value


def use_method(chosen: Method) -> NoReturn:
    MODEL.set(chosen)
    st.rerun()


def open_sample(key: str) -> NoReturn:
    _open({DATA: key})


def open_upload(upload: Upload) -> NoReturn:
    saved = imported_method(upload)
    _open({DATA: upload.id} | ({MODEL.name: MODEL.spell(saved)[0]} if saved else {}))


def uploader_key(role: str) -> str:
    """A key that changes once the files are stored, which empties the uploader."""
    return f"upload.{role}.{st.session_state.get('upload.round', 0)}"


def store_upload(
    data: Dataset, name: str, files: Files | None = None, options: Mapping[str, Any] | None = None
) -> NoReturn:
    """Keep a new data set for this browser, and open it."""
    upload = Uploads().add(data, name, visitor.current(), files or {}, options=dict(options or {}))
    _release_uploaded_bytes()
    open_upload(upload)


def save_changes(
    data: Dataset, files: Files | None = None, options: Mapping[str, Any] | None = None
) -> NoReturn:
    """Replace the open data set's contents. A sample is copied first."""
    now, store = current(), Uploads()
    if not now.can_edit:
        raise RecsysError("A shared data set is read-only.")
    details: dict[str, Any] = {"options": dict(now.options if options is None else options)}
    if now.upload:
        store.change(now.upload, data, files or {}, **details)
        forget(now.upload)
    else:
        details |= {"simulated": now.simulated, "credit": now.credit}
        copy = store.add(data, f"{now.name} (edited)", visitor.current(), files or {}, **details)
        st.query_params[DATA] = copy.id
    _release_uploaded_bytes()
    st.rerun()


def forget(upload: Upload) -> None:
    """Stop the work on an upload's old contents, and free their memory."""
    for slot, job in queue.active():
        if slot[0] == upload.id:
            queue.stop(job)
    memory.forget(upload.id)


def _open(query: Mapping[str, str]) -> NoReturn:
    st.query_params.from_dict(query)
    st.rerun()


def _release_uploaded_bytes() -> None:
    st.session_state["upload.round"] = st.session_state.get("upload.round", 0) + 1
    # Streamlit would hold them until the tab closes, even with the uploader gone.
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)
