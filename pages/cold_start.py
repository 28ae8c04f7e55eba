import streamlit as st

from recsys_core.words import words
from ui import state
from ui.cold_start_screen import learning, new_item, newcomer, sliders
from ui.widgets.views import pick_view

data = state.workspace().data
word = words(data)
st.title("Cold start")
st.caption(f"What does a new {word.user}, or a new {word.item}, get?")

views = {
    "reader": (f"New {word.user}", newcomer.draw),
    "tastes": ("Tastes", sliders.draw),
    "curve": ("How it learns", learning.draw),
    "book": (f"New {word.item}", new_item.draw),
}
_, draw = views[pick_view({name: label for name, (label, _) in views.items()})]
draw(data)
