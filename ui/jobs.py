"""Background work as a page sees it: start it, find it again, watch it, cancel it.

A key names a job within the open data set, so visitors who ask for the same thing share one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias, TypeVar

import streamlit as st

from recsys_core.progress import Progress
from ui import show, text, visitor, workspace
from ui.job_queue import Job as Job
from ui.job_queue import TooManyJobs, queue
from ui.keys import key_of

Result = TypeVar("Result")
Draw: TypeAlias = Callable[[Job[Any]], object]

PATIENCE = 0.6  # seconds; work that ends sooner shows no progress bar
REDRAW = 0.5


def slot(open_now: workspace.Workspace, key: object) -> Hashable:
    """A viewer's data has its own fingerprint, so no result with real ids reaches them."""
    return open_now.key, "job", open_now.data.fingerprint, key_of(key)


def start(
    key: object, work: Callable[[Progress], Result], label: str, memory: int = 0
) -> Job[Result]:
    """Queue the work, unless it is under way or done. `memory` is the bytes that it will need."""
    job: Job[Result] = Job(key, label, visitor.current(), memory)
    return queue.submit(slot(workspace.current(), key), job, work)


def find(key: object) -> Job[Any] | None:
    return _at(slot(workspace.current(), key))


def mine(kind: str) -> list[Job[Any]]:
    """This visitor's jobs on this data whose key starts with `kind`, oldest first."""
    open_now, me = workspace.current(), visitor.current()
    return [
        job
        for place, job in queue.all()
        if me in job.visitors and job.key[0] == kind and place == slot(open_now, job.key)
    ]


def cancel(job: Job[Any]) -> None:
    if not queue.cancel(job, visitor.current()):
        st.toast("Someone else is waiting for the same result, so it keeps running.")


def run(
    key: object,
    work: Callable[[Progress], Result],
    label: str,
    memory: int = 0,
    draw: Draw | None = None,
) -> Result:
    """The work's result. Until there is one, draw its progress and stop the script here."""
    job: Job[Result] = Job(key, label, visitor.current(), memory)
    return run_at(slot(workspace.current(), key), job, work, draw)


def run_at(
    place: Hashable, new: Job[Result], work: Callable[[Progress], Result], draw: Draw | None = None
) -> Result:
    """`run`, for work that belongs to no open data set."""
    job: Job[Result] | None = _at(place)
    if job is None or not job.stopped:
        try:
            job = queue.submit(place, new, work)
        except TooManyJobs as refusal:
            _wait_for_own_jobs(refusal)
            st.stop()
    if job.state == "running" and job.seconds < PATIENCE:
        job.over.wait(PATIENCE - job.seconds)
    if job.active:
        _live(job, draw)
        st.stop()
    if job.stopped:
        watch(job)
        if job.state == "cancelled":
            st.info(f"{text.markdown(job.label)} was cancelled.", icon=":material/cancel:")
        if st.button("Try again", icon=":material/refresh:"):
            queue.submit(place, new, work)
            st.rerun()
        st.stop()
    return job.result


def watch(job: Job[Any], draw: Draw | None = None) -> None:
    """Draw an active job until it ends, then rerun the page. Say why a failed one failed."""
    if job.active:
        _live(job, draw)
    elif job.state == "failed":
        show.problem(job.error)


@st.fragment(run_every=REDRAW)
def _live(job: Job[Any], draw: Draw | None) -> None:
    if not job.active:
        st.rerun()
    _progress(job)
    if draw:
        draw(job)


def _at(place: Hashable) -> Job[Any] | None:
    """The job there, unless it is another visitor's cancelled or failed one."""
    job = queue.find(place)
    return None if job and job.stopped and visitor.current() not in job.visitors else job


def _progress(job: Job[Any]) -> None:
    if job.cancelling:
        status = "stopping…"
    elif place := queue.place(job):
        status = f"waiting, number {place} in the queue"
    else:
        status = f"{job.stage or 'starting'} · {job.seconds:.0f} s"
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.progress(job.fraction, text.markdown(f"{job.label}: {status}"))
        if visitor.current() in job.visitors:
            key = f"cancel.{id(job)}"
            st.button("Cancel", key, on_click=cancel, args=(job,), disabled=job.cancelling)


def _wait_for_own_jobs(refusal: TooManyJobs) -> None:
    st.info(str(refusal), icon=":material/hourglass_top:")
    for _, job in queue.active():
        if job.starter == visitor.current():
            _live(job, None)
