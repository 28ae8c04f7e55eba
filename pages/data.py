import streamlit as st

from ui import library, state
from ui.data_screen import choose, editing, intake, preparing, reading, summary
from ui.widgets.views import pick_view

VIEWS = {
    "overview": ("Overview", summary.charts_view),
    "tables": ("Tables", summary.tables_view),
    "reading": ("How it was read", reading.reading_view),
    "prepare": ("Prepare", preparing.prepare_view),
    "edit": ("Edit", editing.edit_view),
}
FOR_VIEWERS = ("overview", "tables")

workspace = state.workspace()
st.title("Data")
st.caption("Was my file read right, and what is in it?")

choose.choose_data(workspace)
if stop := intake.follow(workspace):
    reading.stopped_view(stop)
else:
    summary.headline(workspace)
    reading.verdict(workspace)
    reading.offer_catalogue(workspace)
    offered = VIEWS if workspace.can_edit else FOR_VIEWERS
    VIEWS[pick_view({key: VIEWS[key][0] for key in offered})][1](workspace)
    library.my_data_sets()
