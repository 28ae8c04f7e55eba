"""Below the leaderboard: who a method fails, calibration, and tuning."""

from __future__ import annotations

import streamlit as st

import recsys_core as rc
from recsys_core.evaluation import charts
from recsys_core.evaluation.tuning import GOAL, Tuning, tunable
from recsys_core.evaluation.verdict import BASELINE
from ui import cache, jobs, text, url
from ui.compare_screen.board import use_button
from ui.compare_screen.running import Options, memory_needed
from ui.widgets.charts import captioned, side_by_side
from ui.widgets.views import pick_view
from ui.workspace import Workspace

EVERY_SETTING = "all"


def draw(result: rc.Comparison, workspace: Workspace, options: Options) -> None:
    if not result.verdict.measured:
        return
    views = {"groups": "Who it fails", "calibration": "Calibration", "tune": "Tune settings"}
    if not result.calibration:
        del views["calibration"]
    st.subheader("Look closer")
    match pick_view(views):
        case "groups":
            _groups(result)
        case "calibration":
            captioned(charts.calibration(result))
        case _:
            _tune(result, workspace.source, options)


def latest_tuning(options: Options) -> Tuning | None:
    """This visitor's last finished search under these test settings, for the report."""
    done = [job for job in jobs.mine("tune") if job.state == "done" and job.key[1] == options]
    return done[-1].result if done else None


def _groups(result: rc.Comparison) -> None:
    offered = result.leaderboard.index.drop(BASELINE)
    chosen = url.choices("methods", offered, charts.leading(result))
    names = st.multiselect("Methods beside bestsellers", **chosen.widget)
    side_by_side([charts.by_history(result, names), charts.by_popularity(result, names)])


def _tune(result: rc.Comparison, data: rc.Dataset, options: Options) -> None:
    offered = [name for name in result.leaderboard.index if tunable(result.methods[name])]
    if not offered:
        st.info("No method that suits this data has a setting to tune.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Method", **url.choice("tuned", offered).widget)
        method = result.methods[name]
        labels = {field: declared.label for field, declared in tunable(method).items()}
        labels = {EVERY_SETTING: "Search them all"} | labels if len(labels) > 1 else labels
        # Named after the method, since another has other choices.
        setting = url.choice(f"{method.name}-setting", labels)
        st.selectbox("Setting", format_func=labels.__getitem__, **setting.widget)
        goal = GOAL.default
        if "rmse" in result.trials[name][0].figures:
            aim = url.choice("goal", GOAL.choices)
            goal = st.selectbox(GOAL.label, format_func=GOAL.choices.__getitem__, **aim.widget)
        swept = None if setting.value == EVERY_SETTING else setting.value
        key = ("tune", options, method, swept, goal)
        if st.button("Try the values", icon=":material/play_arrow:"):
            jobs.start(
                key,
                lambda told: rc.tune(data, method, swept, goal=goal, progress=told, **options),
                f"Tuning {method.label}",
                cache.call(memory_needed, data, [method]),
            )
            st.rerun()  # so that the report above takes in a result that was already there

    job = jobs.find(key)
    if job is None or job.state == "cancelled":
        st.caption("Values are tried on part of the training rows, so the test stays fair.")
    elif job.state != "done":
        jobs.watch(job)
    else:
        st.markdown(text.markdown(job.result))
        use_button(job.result.best, "use.tuned")
        side_by_side(charts.validation_curves(job.result))
