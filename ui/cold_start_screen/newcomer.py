"""Answer a few questions, and watch the list change."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core.coldstart.changes import Change, change
from recsys_core.coldstart.interview import Interview
from recsys_core.ids import positions
from recsys_core.words import listed, words
from ui import cache, show, text, url
from ui.cold_start_screen import answers, averages, importing
from ui.cold_start_screen.answers import RATED, SKIPPED
from ui.widgets import pickers
from ui.widgets.lists import download_list, item_table

LENGTH = 10
EXPLAINED = 8  # the latest answers
NAMED = 2  # of the items that an answer brought in
HOW_IT_WORKS = """
Nothing is retrained. Your answers are one more row of the table, and the model in use scores that
row as it would anyone's.

Each question is one of the 300 best-known items. Known people are weighted by how well they match
your answers so far, and we ask about the item that best separates their tastes.
"""


def draw(data: rc.Dataset) -> None:
    recommender, rated = cache.recommender(), RATED.value
    headline = st.empty()
    card = st.container(border=True, horizontal=True, vertical_alignment="center")
    tools = st.container(horizontal=True)
    with tools:
        _any_item(data)
    imported = importing.ask(data, tools)
    history = {**imported, **rated}
    if rated or SKIPPED.value:
        tools.button("Start over", on_click=answers.start_over, icon=":material/restart_alt:")
    with card:
        _question(recommender, history)

    top = _top(recommender, history)
    headline.subheader(_headline(top["title"].tolist(), len(history)))
    effects = _effects(recommender, imported, rated)
    fresh = next(iter(effects.values())).entered if effects else []
    marked = top.assign(new=["New" * (item in fresh) for item in top["item"]])
    columns = ["rank", *["new"] * bool(fresh), "title", "predicted"]
    mark = st.column_config.TextColumn(
        "", width=46, pinned=True, help="Your last answer brought it in."
    )
    item_table(data, marked, [*columns, "reason" if history else "author"], new=mark)
    if history and top["fallback"].any():
        st.caption("These answers tell this model nothing yet, so this is the bestseller list.")
    download_list(top, "newcomer")
    if rated:
        _changes(data, rated, effects)
    elif not history and not data.implicit:
        averages.draw(data)
    show.how_it_works(HOW_IT_WORKS)


def _top(recommender: rc.Recommender, history: Mapping[str, float | None]) -> pd.DataFrame:
    return cache.call(recommender.recommend, history=history, n=LENGTH, reasons=bool(history))


def _headline(titles: list[str], answered: int) -> str:
    if not titles:
        return "There is nothing left to offer"
    when = f"After {answered:,} answer{'s' * (answered != 1)}" if answered else "Knowing nothing"
    return text.markdown(f"{when}, we would offer “{titles[0]}”")


def _question(recommender: rc.Recommender, history: Mapping[str, float | None]) -> None:
    data, word = recommender.data, words(recommender.data)
    skipped = positions(data.items.index, SKIPPED.value)
    place = cache.call(Interview.of, data).ask(recommender.as_row(history), skipped)
    if place is None:
        st.markdown("No questions are left.")
        return
    item, fields = str(data.items.index[place]), data.items.iloc[place].dropna()
    holders = f"{data.histories.popularity[place]:,} {word.users} have it"
    about = " · ".join(filter(None, [str(fields.get("author", "")), holders]))
    ask = "Do you have" if data.implicit else "What did you think of"
    if not data.implicit and len(steps := answers.levels(data)) == 5 and steps[-1] != 5:
        about += f" · The stars stand for {listed([f'{step:g}' for step in steps])}"
    st.markdown(
        f"{ask} **{text.markdown(fields['title'])}**?  \n:small[:gray[{text.markdown(about)}]]",
        width="stretch",
    )
    unknown = "Haven't read it" if word.item == "book" else "Don't know it"
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        answers.control(data, item, "question")
        st.button(
            "I don't" if data.implicit else unknown, "skip", on_click=answers.skip, args=(item,)
        )


def _any_item(data: rc.Dataset) -> None:
    word = words(data)
    verb = "Add" if data.implicit else "Rate"
    with st.popover(f"{verb} any {word.item}", icon=":material/search:"), st.container(width=560):
        chosen = url.item("book", cache.call(pickers.best_known_item, data))
        answers.control(data, pickers.pick_item(word.item.capitalize(), chosen), "any")


def _effects(
    recommender: rc.Recommender, imported: Mapping[str, float | None], rated: dict[str, float]
) -> dict[str, Change]:
    """What the last few answers did, by item, the latest first."""
    given = list(rated.items())
    effects: dict[str, Change] = {}
    while given and len(effects) < EXPLAINED:
        item, rating = given.pop()
        before = {**imported, **dict(given)}
        after = {**before, item: rating}
        old, new = (_top(recommender, history)["item"].tolist() for history in (before, after))
        effects[item] = cache.call(change, recommender, after, item, old, new)
    return effects


def _changes(data: rc.Dataset, rated: dict[str, float], effects: dict[str, Change]) -> None:
    st.subheader("What each answer changed")
    for item, effect in effects.items():
        title, answer = text.markdown(data.items["title"][item]), answers.said(data, rated[item])
        why = f"  \n:small[:gray[{text.markdown(effect.why)}]]" if effect.why else ""
        with st.container(horizontal=True, vertical_alignment="center", border=True, wrap=False):
            what = text.markdown(_effect(data, effect))
            st.markdown(f"**{title}** ({answer}) {what}{why}", width="stretch")
            st.button("Undo", f"undo.{item}", on_click=answers.give, args=(item, None))
    if len(rated) > EXPLAINED:
        st.caption(f"The latest {EXPLAINED} of {len(rated)} answers. All of them count.")


def _effect(data: rc.Dataset, effect: Change) -> str:
    def named(items: list[str]) -> str:
        more = [f"{len(items) - NAMED} more"] * (len(items) > NAMED)
        return listed([*(f"“{title}”" for title in data.items["title"][items[:NAMED]]), *more])

    if not effect.entered:
        return f"brought nothing new into the top {LENGTH}."
    out = f" Out went {named(effect.left)}." if effect.left else ""
    return f"brought in {named(effect.entered)}.{out}"
