"""The switch between the views of one screen. Unlike tabs, only the open view is computed."""

from collections.abc import Mapping

import streamlit as st

from ui import url


def pick_view(views: Mapping[str, str], name: str = "view", label: str | None = None) -> str:
    """The chosen key of `views` (key → label). The first is the default."""
    chosen = url.choice(name, views)
    st.segmented_control(
        label or "View",
        format_func=views.__getitem__,
        required=True,
        label_visibility="visible" if label else "collapsed",
        **chosen.widget,
    )
    return chosen.value
