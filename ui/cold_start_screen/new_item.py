"""Describe an item that nobody has yet, and see its neighbours and its audience."""

from __future__ import annotations

from functools import partial
from itertools import cycle
from typing import Any

import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core.coldstart.new_items import AudienceTest, audience_test
from recsys_core.features import Amount, Category, split_values
from recsys_core.words import plain, words
from ui import cache, show, state, text, url
from ui.cold_start_screen.learning import measured
from ui.widgets.lists import download_list, item_table

LENGTH = 10
CAMPAIGN = 1000
MOST_FIELDS = 6  # lists and categories, and as many numbers
MOST_OPTIONS = 1000  # the commonest values; others can be typed
HOW_IT_WORKS = """
The description is compared with every catalogue entry, and a rare match, such as an author, counts
for more than a common one. A person's interest adds up the look-alikes in their history, the
closest and best liked weighing most. No trained model knows this item, so none is used.
"""

Fields = dict[str, Any]  # by catalogue column: a list of values, or a number


def draw(data: rc.Dataset) -> None:
    word = words(data)
    if not data.features.names:
        st.info(
            f"A new {word.item} can only be judged by its description. On the Data screen, add a "
            "catalogue with columns such as author and genres."
        )
        return
    recommender, headline = cache.recommender(rc.Popular()), st.empty()
    with st.container(border=True):
        st.caption(f"Describe the new {word.item}. It starts as a twin of the best-known one.")
        fields = _described(data)
    features = recommender.describe(fields)
    neighbours = recommender.lookalikes.nearest(features, LENGTH)
    if not fields or neighbours.empty:
        headline.subheader(f"Nothing in the catalogue is like this {word.item}")
        return
    audience = cache.call(recommender.audience, fields, LENGTH)
    closest = text.markdown(neighbours["title"][0])
    headline.subheader(f"Shelve it beside “{closest}”, and tell these {word.users} first")

    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown("**Its neighbours**")
        item_table(data, neighbours, ["rank", "similarity", "title"])
        download_list(neighbours, "neighbours")
    with right:
        st.markdown("**Its audience**")
        item_table(data, audience, ["rank", "user", "reason"])
        reasons = state.workspace().can_download_ratings  # they quote ratings
        show.download(
            f"The top {min(CAMPAIGN, len(data.users)):,} as CSV",
            partial(recommender.audience, fields, CAMPAIGN, reasons=reasons),
            "audience.csv",
        )
    measure = partial(audience_test, state.workspace().source, LENGTH)
    if test := measured(("audience test",), measure, f"Testing on hidden {word.items}"):
        _evidence(data, test)
    show.how_it_works(HOW_IT_WORKS)


def _described(data: rc.Dataset) -> Fields:
    """One control per list or number, and one for all the yes/no columns together."""
    encoders, flags = data.features.encoders, cache.call(flag_columns, data)
    lists = [e for e in encoders if isinstance(e, Category)][:MOST_FIELDS]
    numbers = [e.column for e in encoders if isinstance(e, Amount) and e.column not in flags]
    example, fields = cache.call(best_known_entry, data), Fields()
    places = cycle(st.columns(2))
    if flags:
        ticked = url.choices("has", flags, [flag for flag in flags if example.get(flag)])
        fields |= dict.fromkeys(next(places).multiselect("Topics", wrap=True, **ticked.widget), 1)
    for category in lists:
        name = category.column
        values = url.json(f"new-{name}", example[name], _texts)
        fields[name] = next(places).multiselect(
            text.markdown(plain(name)),
            dict.fromkeys([*values.value, *category.names[:MOST_OPTIONS]]),
            accept_new_options=True,
            wrap=True,
            **values.widget,
        )
    for name in numbers[:MOST_FIELDS]:
        number = url.number(f"new-{name}", example[name], -1e15, 1e15)
        label = text.markdown(plain(name))
        fields[name] = next(places).number_input(label, step=1.0, format="%g", **number.widget)
    return {name: value for name, value in fields.items() if value != []}


def flag_columns(data: rc.Dataset) -> list[str]:
    """The catalogue's columns that only say yes or no."""
    amounts = [e for e in data.features.encoders if isinstance(e, Amount) and e.quantiles is None]
    return [e.column for e in amounts if (e.encode(data.items[e.column]).data == 1).all()]


def best_known_entry(data: rc.Dataset) -> Fields:
    place, entry = int(data.histories.popularity.argmax()), Fields()
    for encoder in data.features.encoders:
        column = data.items[encoder.column]
        if isinstance(encoder, Category):
            values = split_values(column)
            entry[encoder.column] = list(dict.fromkeys(values[values.index == place]))
        elif encoder.quantiles is None:
            entry[encoder.column] = float(encoder.encode(column.iloc[[place]]).sum())
        else:
            number = column.iloc[place]
            entry[encoder.column] = float(column.median() if pd.isna(number) else number)
    return entry


def _texts(parsed: object) -> list[str]:
    if not isinstance(parsed, list) or not all(isinstance(value, str) for value in parsed):
        raise ValueError("it must be a list of names")
    return list(dict.fromkeys(parsed))


def _evidence(data: rc.Dataset, test: AudienceTest) -> None:
    word = words(data)
    verdicts = {1: "helps", 0: "makes no clear difference", -1: "does harm"}
    st.subheader(f"On hidden {word.items}, the description {verdicts[test.sign]}")
    outcome = "picked it up" if data.implicit else "liked it"
    with st.container(horizontal=True):
        st.metric(f"Chosen by description: {outcome}", f"{test.with_features:.1f}%", border=True)
        st.metric(f"Chosen without one: {outcome}", f"{test.without_features:.1f}%", border=True)
    st.caption(
        f"We hid every {word.rating} of a fifth of the {word.items}, and chose {test.n} "
        f"{word.users} for each of {test.items:,}. Without a description, the best guess is the "
        f"{word.users} who like the most things. The difference has a 95% interval of "
        f"{test.low:.1f} to {test.high:.1f} points."
    )
