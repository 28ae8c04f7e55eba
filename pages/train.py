import streamlit as st

from ui import show, state
from ui.train_screen import curves, outcome, runs, solvers

workspace = state.workspace()
st.title("Train")
st.caption("Did it learn, and is it overfitting?")

method, job = runs.choose_and_start(workspace)
if run := runs.follow(method, job):
    outcome.verdict(run, workspace.data)
    curves.finished(run, runs.earlier(method), workspace.data)
solvers.draw(workspace.data, method)
show.how_it_works(method.formula)
outcome.served_model(method)
