"""What happens before a screen runs: a recovery link, a sample's download, or a dead link."""

from __future__ import annotations

import re

import streamlit as st

from recsys_core.errors import RecsysError
from recsys_core.progress import Progress
from recsys_core.samples import DEFAULT_SAMPLE, SAMPLES
from recsys_core.store import Uploads
from ui import address, jobs, library, memory, show, state, text, visitor, workspace


def open_address() -> workspace.Workspace:
    """The data set that the address names. If there is none, say why and stop the script."""
    try:
        if any(map(_garbled, st.query_params)):
            raise workspace.DeadLink("This link was garbled or cut short when it was copied.")
        if address.RECOVER in st.query_params:
            _recover(st.query_params[address.RECOVER])
        key = st.query_params.get(workspace.DATA, "")
        if key in SAMPLES and SAMPLES[key].needs_download:
            _download(key)
        return workspace.current()
    except RecsysError as error:
        st.title("This link does not open")
        show.problem(error)
        _way_out()
        library.my_data_sets()
        st.stop()


def _garbled(name: str) -> bool:
    """Ignoring a name such as `sha` or `amp;model` would show other data or another model."""
    cut_short = not st.query_params[name] and any(n.startswith(name) for n in address.CARRIED)
    return cut_short or bool(re.match(r"amp;|\?|(data|share|model)=", name))


def _recover(token: str) -> None:
    upload = Uploads().recover(token, visitor.current())
    if upload is None:
        raise workspace.DeadLink(
            "This recovery link does not work. The data set may have been deleted, or the link "
            "replaced or cut short."
        )
    state.open_upload(upload)  # which also takes the token out of the address bar


def _download(key: str) -> None:
    sample = SAMPLES[key]

    def download(progress: Progress) -> None:
        memory.held.drop((key, "data"))
        # A page that sees the files arrive then waits for this reading, and starts no other.
        memory.held.remember((key, "data"), lambda: sample.load(progress))

    st.title(text.markdown(sample.name))
    st.caption(text.markdown(sample.credit))
    _way_out()
    job: jobs.Job[None] = jobs.Job((key,), f"Downloading {sample.name}", visitor.current())
    jobs.run_at((key, "download"), job, download)
    if not sample.needs_download:
        st.rerun()


def _way_out() -> None:
    if st.button(f"Open {SAMPLES[DEFAULT_SAMPLE].name} instead", icon=":material/menu_book:"):
        state.open_sample(DEFAULT_SAMPLE)
