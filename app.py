"""Recsys Lab. Start it with `recsys app` or `streamlit run app.py`."""

import streamlit as st

from recsys_core.paths import APP_FOLDER
from ui import server

app = st.App(
    APP_FOLDER / "ui" / "shell.py",
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=server.on_error,
)
