import streamlit as st

import recsys_core as rc
from recsys_core.words import words
from ui import cache, show, state, url
from ui.profiles_screen import new_item, one_reader, stated_tastes, tables
from ui.widgets.views import pick_view

workspace = state.workspace()
data, word = workspace.data, words(workspace.data)
st.title("Profiles")
st.caption(f"What does each {word.user} like, and how would a new {word.item} score?")

has_topics = not rc.Profile().unsuited(data)
views = {"one": f"One {word.user}", "tables": "The tables"}
if has_topics:
    views["new"] = f"A new {word.item}"
if not data.implicit:
    views["stated"] = "From stated tastes"
weights: dict[str, tuple[str, rc.Method]] = {
    "raw": ("Raw", rc.Profile("raw")),
    "centred": ("Centred", rc.Profile("centred")),
    "ridge": ("Regression", rc.Ridge()),
}

method: rc.Method = rc.Profile() if has_topics else rc.SVD(factors=8)
with st.container(horizontal=True, horizontal_alignment="distribute"):
    view = pick_view(views)
    if has_topics and not data.implicit and view != "stated":
        method = weights[pick_view({key: pair[0] for key, pair in weights.items()}, "weights")][1]

if view == "stated":
    stated_tastes.draw(data)
    st.stop()

if not has_topics:
    st.info(
        f"These are patterns learned from the {word.ratings}. To see named topics, add a catalogue "
        f"on the Data screen: one row per {word.item}, with its id and a column such as genres.",
        icon=":material/lightbulb:",
    )
if isinstance(method, rc.Ridge):
    method = tables.ridge_settings(url.method("ridge", method))

recommender = cache.recommender(method)
{"one": one_reader, "tables": tables, "new": new_item}[view].draw(recommender)
show.how_it_works(method.formula)
