"""A described chart with its title above and its caption below."""

import streamlit as st

from recsys_core.evaluation.charts import Chart
from ui import show, text
from ui.charts.evaluation import figure


def captioned(chart: Chart) -> None:
    with st.container(gap="xsmall"):
        st.markdown(f"**{text.markdown(chart.title)}**")
        show.chart(figure(chart))
        st.caption(text.markdown(chart.caption))


def side_by_side(charts: list[Chart]) -> None:
    for start in range(0, len(charts), 2):
        pair = charts[start : start + 2]
        for column, chart in zip(st.columns(len(pair), gap="large"), pair, strict=True):
            with column:
                captioned(chart)
