"""The script behind every screen: it opens what the address names and draws the frame."""

import streamlit as st

from recsys_core.errors import RecsysError
from recsys_core.paths import APP_FOLDER
from ui import address, opening, show, sidebar, url

SCREENS = {
    "data": ("Data", "database"),
    "profiles": ("Profiles", "groups"),
    "train": ("Train", "model_training"),
    "compare": ("Compare", "leaderboard"),
    "recommend": ("Recommend", "recommend"),
    "similar": ("Similar books", "hub"),
    "cold_start": ("Cold start", "person_add"),
}
LOGO = APP_FOLDER / "ui" / "logo.svg"

pages = {
    name: st.Page(
        address.script(name), title=title, icon=f":material/{icon}:", default=name == address.HOME
    )
    for name, (title, icon) in SCREENS.items()
}
# Streamlit's own menu drops the query, and with it the data set, so the sidebar draws the links.
page = st.navigation(list(pages.values()), position="hidden")
st.set_page_config(f"{page.title} · Recsys Lab", str(LOGO), "wide", initial_sidebar_state=264)
address.arrive(page.url_path or address.HOME)
st.html(APP_FOLDER / "ui" / "style.css")
url.warn_here()

sidebar.navigation(pages, LOGO)
try:
    sidebar.whereabouts(opening.open_address())
    page.run()
except RecsysError as error:
    show.error(error)
