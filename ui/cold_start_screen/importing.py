"""One person's export from Goodreads, Letterboxd or IMDb, as the newcomer's history."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import recsys_core as rc
from ui import show, text

LARGEST_MB = 20
KEPT = "cold_start.export"


def ask(data: rc.Dataset, button: DeltaGenerator) -> Mapping[str, float | None]:
    """The matched history, if there is a file. It stays out of the address and the store."""
    file = button.popover("Upload your history", icon=":material/upload:").file_uploader(
        "A Goodreads, Letterboxd or IMDb export",
        max_upload_size=LARGEST_MB,
        help="It is not stored, and is no part of a link that you share.",
    )
    if file is None:
        st.session_state.pop(KEPT, None)
        return {}
    key = file.file_id, data.fingerprint
    if st.session_state.get(KEPT, [None])[0] != key:
        try:
            st.session_state[KEPT] = key, rc.read_history(file, data)
        except rc.RecsysError as refusal:
            show.problem(refusal)
            return {}
    found = st.session_state[KEPT][1]
    st.success(text.markdown(found))
    if found.unmatched:
        with st.expander(f"Not in this catalogue ({len(found.unmatched):,})"):
            show.table(pd.DataFrame({"Title": found.unmatched}))
    return dict(found.history)
