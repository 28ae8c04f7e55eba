"""Every cached core call. Keys are fingerprints and settings, and the caches are bounded."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import ParamSpec, TypeVar

import streamlit as st

import recsys_core as rc
from recsys_core.errors import SettingsError
from recsys_core.methods.base import Method
from recsys_core.model import Model
from recsys_core.progress import Progress
from recsys_core.recommender import Recommender
from ui import jobs, state
from ui.keys import key_of
from ui.memory import answers, held
from ui.workspace import Workspace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MODELS_IN_MEMORY = 12  # for each data set; the others are a moment away, on disk


def call(
    function: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """`function(*args, **kwargs)`, shared by all visitors: do not change what it returns."""
    key = key_of((function, args, kwargs))
    return answers.remember(key, lambda: function(*args, **kwargs))


def recommender(method: Method | None = None) -> Recommender:
    """The open data set's recommender. While it trains, draw progress and stop the script."""
    open_now, method = state.workspace(), method or state.method()
    key = (open_now.key, "recommender", open_now.data.fingerprint, method)
    found: Recommender | None = held.get(key)
    if found is None:
        model = held.get(_model_key(open_now, method)) or open_now.models.get(method)
        found = Recommender(open_now.data, method, model or _train(open_now, method))
        if open_now.upload and not open_now.models.has(method):
            st.toast("The server's storage is full, so this model will not outlast a restart.")
        held.put(_model_key(open_now, method), found.model)
        held.put(key, found)
        held.drop(jobs.slot(open_now, ("model", method)))  # a finished job would pin its model
        held.trim(key[:2], MODELS_IN_MEMORY)
        held.trim(_model_key(open_now, method)[:2], MODELS_IN_MEMORY)
    return found


def ready(method: Method) -> bool:
    """Whether `recommender` would answer without training."""
    open_now = state.workspace()
    return held.get(_model_key(open_now, method)) is not None or open_now.models.has(method)


def fitted(workspace: Workspace, method: Method, progress: Progress) -> Model:
    """For use inside a job: the model on all of a workspace's ratings, trained once and kept."""

    def load_or_train() -> Model:
        model = workspace.models.get(method)
        if model is None:
            model = rc.train(workspace.source, method, progress=progress).model
            workspace.models.put(method, model)
        return model

    return held.remember(_model_key(workspace, method), load_or_train)


def _train(workspace: Workspace, method: Method) -> Model:
    if reason := call(method.unsuited, workspace.source):
        raise SettingsError(
            f"{method.label} cannot run on this data. {reason} Or choose another model."
        )
    work = partial(fitted, workspace, method)
    needed = call(method.memory, workspace.source)
    return jobs.run(("model", method), work, f"Training {method.label}", needed)


def _model_key(workspace: Workspace, method: Method) -> tuple[Hashable, ...]:
    return workspace.key, "model", workspace.source.fingerprint, method
