"""Choose a method, start its run in the background, and find runs again."""

from __future__ import annotations

from functools import partial

import streamlit as st

import recsys_core as rc
from recsys_core.evaluation.learning import Run, learn
from recsys_core.methods import METHODS
from recsys_core.progress import Progress, Step, part
from recsys_core.words import describe
from ui import cache, jobs, state, url
from ui.train_screen import curves
from ui.widgets.settings import edit_settings, suited_methods
from ui.workspace import Workspace

QUICK = 300_000  # cells; up to here a run starts unasked, so that the screen opens on a result
MOST_EARLIER = 5


def choose_and_start(workspace: Workspace) -> tuple[rc.Method, jobs.Job[Run] | None]:
    """The method whose run the screen shows, and that run if it has been started."""
    shown = url.method("run", state.method())
    kinds = suited_methods(workspace.data) | {shown.value.name: type(shown.value)}
    with st.container(border=True):
        top = st.container(horizontal=True, vertical_alignment="bottom")
        name = top.selectbox(
            "Method",
            kinds,
            list(kinds).index(shown.value.name),
            lambda name: kinds[name].label,
            key=f"method.{shown.value!r}",
        )
        draft = shown.value if name == shown.value.name else kinds[name]()
        st.caption(draft.summary)
        if draft.settings():
            with st.expander("Settings", icon=":material/tune:"):
                draft = edit_settings(draft, "train")
        if top.button("Train", type="primary", icon=":material/play_arrow:"):
            _start(workspace, draft)
            shown.set(draft)
            st.rerun()
        if left_out := [kind.label for name, kind in METHODS.items() if name not in kinds]:
            st.caption(f"Not offered, as they need a catalogue or ratings: {', '.join(left_out)}.")

    job = jobs.find(("train", shown.value))
    if job is None and workspace.data.histories.cells.nnz <= QUICK:
        job = _start(workspace, shown.value)
    return shown.value, job


def follow(method: rc.Method, job: jobs.Job[Run] | None) -> Run | None:
    """The finished run. Until then, draw how it is going."""
    if job is None:
        st.info(f"Press Train to watch {describe(method)} learn. You can leave while it runs.")
        return None
    if job.state == "done":
        return job.result
    jobs.watch(job, curves.live)
    if job.state == "cancelled":
        st.info("Training was cancelled. Press Train to start again.", icon=":material/cancel:")
    return None


def earlier(method: rc.Method) -> list[Run]:
    """This visitor's other finished runs on this data, if they want them drawn."""
    done = [job.result for job in jobs.mine("train") if job.state == "done"]
    others = [run for run in done if run.method != method][-MOST_EARLIER:]
    if others and st.toggle("Overlay earlier runs", **url.flag("overlay", True).widget):
        return others
    return []


def _start(workspace: Workspace, method: rc.Method) -> jobs.Job[Run]:
    needed = cache.call(method.memory, workspace.data)
    work = partial(_check_then_fit, workspace, method)
    return jobs.start(("train", method), work, f"Training {method.label}", needed)


def _check_then_fit(workspace: Workspace, method: rc.Method, progress: Progress) -> Run:
    run = learn(workspace.data, method, part(progress, 0, 0.5))
    refit = part(progress, 0.5, 1)
    cache.fitted(
        workspace, method, lambda step: refit(Step(step.fraction, "Fitting on everything"))
    )
    return run
