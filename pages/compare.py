import streamlit as st

from ui import show, state
from ui.compare_screen import board, details, running

workspace = state.workspace()
st.title("Compare")
with st.container(horizontal=True, vertical_alignment="center"):
    st.caption("Which model should I use, and does it beat the bestseller list?")
    options = running.ask_options(workspace.data)

result = running.comparison(workspace, options)
board.verdict(result, workspace)
board.actions(result, workspace, details.latest_tuning(options))
board.standings(result)
details.draw(result, workspace, options)
show.how_it_works(running.HOW_IT_WORKS)
