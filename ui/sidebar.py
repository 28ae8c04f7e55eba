"""The sidebar: the screens, the open data set, the model in use, and Share."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import streamlit as st

from recsys_core.methods import DEFAULT
from recsys_core.words import describe, words
from ui import address, library, share, state, text, visitor
from ui.widgets.settings import suited_methods
from ui.workspace import Workspace

ITEMS = "sidebar.items"


def navigation(pages: Mapping[str, st.Page], logo: Path) -> None:
    """Drawn before the data set is opened, so its word for items is the last one seen."""
    st.logo(str(logo.with_name("brand.svg")), icon_image=str(logo), size="large")
    items = st.session_state.setdefault(ITEMS, "books")
    with st.sidebar, st.container(gap="xsmall"):
        for name, page in pages.items():
            address.link(name, page.title.replace("books", items), page.icon, width="stretch")


def whereabouts(workspace: Workspace) -> None:
    if (items := words(workspace.data).items) != st.session_state[ITEMS]:
        st.session_state[ITEMS] = items
        st.rerun()
    with st.sidebar:
        with st.container(border=True, gap="xsmall"):
            _data_set(workspace)
        _model(workspace)
        share.button()
    if workspace.upload and workspace.can_edit and not visitor.has_cookie():
        st.sidebar.warning("No cookie reached the server, so a refresh will lock you out.")
        with st.sidebar.popover("Keep your access", icon=":material/key:", width="stretch"):
            library.recovery_link(workspace.upload)


def _data_set(workspace: Workspace) -> None:
    data, word = workspace.data, words(workspace.data)
    st.markdown(f"**{text.markdown(workspace.name)}**")
    st.caption(
        f"{data.n_ratings:,} {word.ratings}  \n"
        f"{len(data.users):,} {word.users} · {len(data.items):,} {word.items}"
    )
    badges = {
        ":orange-badge[:material/science: Simulated]": workspace.simulated,
        ":green-badge[:material/lock: Private]": not workspace.is_sample and workspace.can_edit,
        ":blue-badge[:material/visibility: Shared with you]": not workspace.can_edit,
        f":gray-badge[{word.users.capitalize()} have pseudonyms]": workspace.pseudonymous,
    }
    if any(badges.values()):
        st.markdown(" ".join(badge for badge, due in badges.items() if due))
    if workspace.upload and workspace.upload.caveat:
        st.caption(f":orange[{text.markdown(workspace.upload.caveat)}]")
    if workspace.credit:
        with st.popover("Source and terms", type="tertiary"):
            st.text(workspace.credit)


def _model(workspace: Workspace) -> None:
    # A sample's shelf holds every visitor's experiments, so only an upload's is listed.
    stored = [] if workspace.is_sample else workspace.models.methods()
    suited = [kind() for kind in suited_methods(workspace.source).values()]
    offered = [DEFAULT, *suited, *stored, state.method()]
    by_name = {describe(method): method for method in offered}
    st.session_state["sidebar.model"] = describe(state.method())
    st.selectbox(
        "Model",
        by_name,
        key="sidebar.model",
        on_change=lambda: state.MODEL.set(by_name[st.session_state["sidebar.model"]]),
        help="Every screen uses this model. Change its settings on the Train screen.",
    )
