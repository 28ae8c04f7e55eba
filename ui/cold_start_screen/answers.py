"""A newcomer's answers, which live in the address, and the controls that give them."""

from __future__ import annotations

import numpy as np
import streamlit as st

import recsys_core as rc
from ui import url

RATED = url.ratings("rated")
SKIPPED = url.items("skipped")
HAS_IT = 1.0  # one event, where the data has no ratings


def levels(data: rc.Dataset) -> list[float]:
    """The rating that each star stands for; two, for thumbs, if the scale has only two ends."""
    low, high = data.scale
    if high - low <= 1:
        return [low, high]
    start = high / 5 if 0 <= low <= high / 5 else low
    return [round(float(level), 2) for level in np.linspace(start, high, 5)]


def said(data: rc.Dataset, rating: float) -> str:
    return "have it" if data.implicit else f"{rating:g} of {data.scale[1]:g}"


def give(item: str, rating: float | None) -> None:
    """None takes the answer back. A changed answer becomes the latest."""
    others = {other: value for other, value in RATED.value.items() if other != item}
    RATED.set(others if rating is None else {**others, item: rating})


def skip(item: str) -> None:
    SKIPPED.set([*SKIPPED.value, item])


def start_over() -> None:
    RATED.set(None)
    SKIPPED.set(None)


def control(data: rc.Dataset, item: str, place: str) -> None:
    """Stars or, where the data has no ratings, a button."""
    rating, steps = RATED.value.get(item), levels(data)
    key = f"{place}.{item}.{rating}"
    if data.implicit:
        st.button(
            "I have it",
            key,
            on_click=give,
            args=(item, HAS_IT),
            type="primary",
            disabled=rating is not None,
        )
        return

    def clicked() -> None:
        star = st.session_state[key]
        give(item, None if star is None else steps[star])

    shown = None if rating is None else int(np.abs(np.array(steps) - rating).argmin())
    st.feedback("stars" if len(steps) == 5 else "thumbs", key=key, default=shown, on_change=clicked)
