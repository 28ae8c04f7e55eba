import streamlit as st

from recsys_core.words import words
from ui import show, state, url
from ui.similar_screen import evidence, neighbours
from ui.similar_screen.recipes import ask_recipes
from ui.widgets import pickers
from ui.widgets.views import pick_view

data = state.workspace().data
word = words(data)
st.title(f"Similar {word.items}")
st.caption(f"What is like this {word.item}, and on what evidence?")

item = pickers.pick_item(word.item.capitalize(), url.item("book", pickers.best_known_item(data)))
view = pick_view({"best": "Best evidence", "classic": "Classic recipe", "both": "Side by side"})
recipes = ask_recipes(data, view)
results = [neighbours.find(recipe, item) for recipe in recipes]

st.subheader(neighbours.headline(results[0]))
for column, result in zip(st.columns(len(results)), results, strict=True):
    with column:
        neighbours.draw(result, narrow=len(results) > 1)
evidence.draw(results[-1])
show.how_it_works(recipes[-1].method.formula)
