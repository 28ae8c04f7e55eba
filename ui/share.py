"""The Share dialog: a link to this screen with its data, model and selections."""

from __future__ import annotations

import time

import pandas as pd
import streamlit as st

from recsys_core.store import Share, Upload, Uploads
from ui import address, server, url, workspace
from ui.address import Query
from ui.workspace import DATA, SHARE, Workspace

ONLY_LOCAL = (
    "This server listens only on this computer, so the link won't open anywhere else. To serve "
    "your network, start it with `recsys app --host 0.0.0.0`, then open it by this computer's "
    "name and share from there. `docs/hosting.md` covers proxies and HTTPS."
)
LOCAL_NAME = (
    "You opened the app by a name that only this computer knows. Put this computer's network name "
    "in the link before you send it."
)


@st.fragment
def button() -> None:
    if st.button("Share", icon=":material/share:", type="primary", width="stretch"):
        _dialog()


@st.dialog("Share this view", width="medium")
def _dialog() -> None:
    open_now = workspace.current()
    if server.only_local():
        st.info(ONLY_LOCAL, icon=":material/computer:")
    elif any(f"//{name}" in (st.context.url or "") for name in server.LOOPBACK_NAMES):
        st.info(LOCAL_NAME, icon=":material/computer:")
    if open_now.upload and open_now.can_edit:
        _owners_links(open_now, open_now.upload)
        return
    st.markdown("This link opens the same data, model, screen and selections.")
    data = {SHARE: [open_now.share.token]} if open_now.share else {DATA: [open_now.key]}
    _show_link(address.query() | data)


def _owners_links(open_now: Workspace, upload: Upload) -> None:
    st.markdown(
        "Your data is private, and the address in the address bar opens only in this browser. "
        "Anyone who has a link made here can explore the data, but not change it."
    )
    for share in reversed(upload.shares):
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(_terms(share))
                st.button(
                    "Revoke",
                    f"revoke.{share.token}",
                    on_click=Uploads().revoke,
                    args=(upload, share),
                )
            if share.fingerprint == upload.fingerprint:
                _show_link(_for_viewer(open_now, upload, share))
            else:
                st.caption("This link no longer opens, because the data has changed since.")
    real_ids = st.checkbox("Show real user ids instead of pseudonyms")
    ratings_download = st.checkbox("Let viewers download the ratings")
    if st.button("Create link", icon=":material/add_link:", type="primary"):
        Uploads().share(upload, real_ids=real_ids, ratings_download=ratings_download)
        st.rerun(scope="fragment")


def _for_viewer(open_now: Workspace, upload: Upload, share: Share) -> Query:
    """Only names that the screen has declared go in, since any other might hold a user id."""
    ids, declared = open_now.data.users.index, url.declared()
    query = {SHARE: [share.token]}
    for name, texts in address.query().items():
        if declared.get(name) and not share.real_ids:
            rows = ids.get_indexer(pd.Index(texts))
            query[name] = list(workspace.pseudonyms(upload, len(ids))[rows[rows >= 0]]) or [""]
        elif name in declared:
            query[name] = texts
    return query


def _terms(share: Share) -> str:
    made = time.strftime("%d %b %Y, %H:%M UTC", time.gmtime(share.created))
    ids = "real user ids" if share.real_ids else "pseudonyms"
    ratings = "ratings can be downloaded" if share.ratings_download else "no ratings download"
    return f"Made {made} · {ids} · {ratings}"


def _show_link(query: Query) -> None:
    st.code(address.absolute(address.screen(), query), language=None, wrap_lines=True)
