"""Recsys Lab. Start it with `recsys app` or `streamlit run app.py`."""

import streamlit as st

from ui import server

app = st.App(
    server.SCRIPT,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=server.on_error,
)
