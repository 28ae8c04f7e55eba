"""Who is visiting: a browser, known by a secret in a cookie."""

from __future__ import annotations

import hashlib
import re
import secrets

import streamlit as st

COOKIE = "recsys_visitor"
SECRET = re.compile(r"[0-9a-f]{32}")


def new_secret() -> str:
    return secrets.token_hex(16)


def has_cookie() -> bool:
    return bool(SECRET.fullmatch(str(st.context.cookies.get(COOKIE))))


def current() -> str:
    """A hash of the secret, so that stored records give nobody a way in.

    Where no cookie arrives, the visitor lasts as long as the tab's session.
    """
    if COOKIE not in st.session_state:
        st.session_state[COOKIE] = st.context.cookies[COOKIE] if has_cookie() else new_secret()
    return hashed(st.session_state[COOKIE])


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()[:32]
