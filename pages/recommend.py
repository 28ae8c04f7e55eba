import streamlit as st

from recsys_core.words import words
from ui import cache, show, state
from ui.recommend_screen import everyone, for_item, for_reader, rules
from ui.widgets.views import pick_view

data = state.workspace().data
word = words(data)
st.title("Recommend")
st.caption(f"What do I offer this {word.user} and why? Who gets this {word.item}?")

view = pick_view(
    {"reader": f"For one {word.user}", "book": f"For one {word.item}", "all": "Export everyone"}
)
recommender = cache.recommender()
if view == "book":
    for_item.draw(recommender)
    show.how_it_works(recommender.method.formula)
else:
    picker = st.container()
    n, chosen = rules.ask(data)
    cost = st.container()
    if view == "reader":
        for_reader.draw(recommender, picker, n, chosen)
    else:
        everyone.draw(recommender, n, chosen)
    show.how_it_works(recommender.method.formula)
    with cost:
        rules.draw_cost(recommender, n, chosen)
