"""Read a draft and store it. If that fails nothing changes, and the screen shows why."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn

import pandas as pd
import streamlit as st

from recsys_core.dataset import Dataset
from recsys_core.errors import Cancelled, RecsysError
from recsys_core.progress import Progress, quiet
from ui import jobs, memory, state, visitor
from ui.data_screen.draft import Draft
from ui.job_queue import queue
from ui.workspace import Workspace

PENDING = "data.pending"
QUICK = 50 * 10**6  # bytes of text; less is read at once, and never waits behind others' training
MEMORY_PER_BYTE = 2
LESS_MEMORY = "Remove the columns or rows that you don't need."


@dataclass(frozen=True)
class Reading:
    draft: Draft
    job: jobs.Job[Dataset | RecsysError]
    where: str  # the data set that was open


@dataclass(frozen=True)
class Stopped:
    draft: Draft
    error: RecsysError
    previews: dict[str, pd.DataFrame]
    where: str


def submit(draft: Draft) -> NoReturn:
    give_up()
    if draft.size < QUICK:
        _store(draft, partial(_read, draft, quiet))
    now, needed = state.workspace(), MEMORY_PER_BYTE * draft.size
    job: jobs.Job[Dataset | RecsysError]
    job = jobs.Job(("read", secrets.token_hex()), "Reading", visitor.current(), needed, LESS_MEMORY)
    try:
        queue.submit(jobs.slot(now, job.key), job, partial(_read, draft))
    except RecsysError as refusal:
        _stop(draft, refusal)
    st.session_state[PENDING] = Reading(draft, job, now.key)
    st.rerun()


def follow(workspace: Workspace) -> Stopped | None:
    """What stopped the last draft, if anything. While one is being read, draw only its progress."""
    pending: Reading | Stopped | None = st.session_state.get(PENDING)
    if pending and pending.where != workspace.key:
        give_up()
        return None
    if not isinstance(pending, Reading):
        return pending
    job = pending.job
    if job.active:
        jobs.watch(job)
        st.stop()
    give_up()
    if job.state != "cancelled":
        _store(pending.draft, lambda: job.result or RecsysError(job.error))
    return None


def give_up() -> None:
    pending = st.session_state.pop(PENDING, None)
    if isinstance(pending, Reading):
        queue.stop(pending.job)
        for slot, job in queue.all():
            if job is pending.job:
                memory.held.drop(slot)


def _read(draft: Draft, progress: Progress) -> Dataset | RecsysError:
    """An error is a result too, since it may be a question with its choices."""
    try:
        return draft.read(progress)
    except Cancelled:
        raise
    except RecsysError as error:
        error.__cause__ = error.__context__ = None  # tracebacks would keep the whole table alive
        return error.with_traceback(None)


def _store(draft: Draft, outcome: Callable[[], Dataset | RecsysError]) -> NoReturn:
    fresh = {role: file for role, file in draft.files.items() if not isinstance(file, Path)}
    options = {"reading": draft.reading, "preparation": draft.preparation}
    with st.spinner("Reading…", show_time=True):
        if isinstance(data := outcome(), RecsysError):
            _stop(draft, data)
        try:
            if draft.is_new and (ratings := fresh["ratings"]):
                state.store_upload(data, Path(ratings.name).name, fresh, options)
            state.save_changes(data, fresh, options)
        except RecsysError as error:
            _stop(draft, RecsysError(str(error)))


def _stop(draft: Draft, error: RecsysError) -> NoReturn:
    st.session_state[PENDING] = Stopped(draft, error, draft.previews(), state.workspace().key)
    st.rerun()
