"""Three ways to start someone who has rated nothing, side by side."""

import streamlit as st

import recsys_core as rc
from recsys_core.coldstart.no_ratings import by_average
from ui import cache
from ui.widgets.lists import item_table

STARTS = {
    "item-mean": ("Raw averages", "A single top rating can lead."),
    "biases": ("Shrunk averages", "A few ratings count for less."),
    "none": ("No normalisation", "All score 0, so the order is arbitrary."),
}


def draw(data: rc.Dataset) -> None:
    st.subheader("With no ratings, where should a rating model start?")
    people = st.column_config.NumberColumn("Ratings", format="localized", width=66)
    predicted = st.column_config.NumberColumn("Score", format="%.2f", width=56)
    for column, (baseline, (name, meaning)) in zip(st.columns(3), STARTS.items(), strict=True):
        with column:
            st.markdown(f"**{name}**  \n:small[:gray[{meaning}]]")
            top = cache.call(by_average, data, baseline)
            title = st.column_config.TextColumn("Title", width=150)
            columns = ["title", "predicted", "people"]
            item_table(data, top, columns, title=title, predicted=predicted, people=people)
