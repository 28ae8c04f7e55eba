"""One person's profile beside the crowd's."""

import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core.recommender.profiles import average_profile, typical_items
from recsys_core.words import listed, words
from ui import cache, show, text, url
from ui.charts.bars import paired_bars
from ui.charts.heatmap import heatmap
from ui.widgets import pickers

MOST_TOPICS = 12


def draw(recommender: rc.Recommender) -> None:
    data, word = recommender.data, words(recommender.data)
    chosen = url.reader("reader", pickers.typical_reader(data))
    reader = pickers.pick_reader(word.user.capitalize(), chosen)
    crowd = cache.call(average_profile, recommender)
    own = average_profile(recommender, [reader])
    learned = isinstance(recommender.method, rc.SVD)
    if learned:
        ends = cache.call(typical_items, recommender)
        own, crowd = (profile.rename(_examples(ends, word.items)) for profile in (own, crowd))
    gap = (own - crowd).sort_values(ascending=False)

    st.subheader(
        _headline(f"{word.user.capitalize()} {reader}" if reader.isdigit() else reader, gap)
    )
    topics = gap.abs().nlargest(MOST_TOPICS).index
    table = pd.DataFrame({"own": own, "crowd": crowd}).loc[gap.index[gap.index.isin(topics)]]
    table.columns = pd.Index([reader, f"The average {word.user}"])
    unit = "Effect on the rating" if recommender.predicts_ratings else f"Weight per {word.rating}"
    show.chart(paired_bars(table, unit))
    if len(gap) > MOST_TOPICS:
        st.caption(f"The {MOST_TOPICS} of {len(gap)} topics where they differ most from the crowd.")

    if learned:
        st.markdown(f"##### What the patterns mean: the {word.items} at their ends")
        show.chart(heatmap(ends))
    show.download(
        "Everyone's profile",
        lambda: recommender.profiles().reset_index(allow_duplicates=True),
        "profiles.csv",
    )


def _examples(ends: pd.DataFrame, items: str) -> dict[str, str]:
    """A name for each factor, after the item that is highest on it and names no other."""
    names = {}
    for factor in ends.columns:
        if len(ends):
            title = ends[factor].idxmax()
            names[factor], ends = f"{items} like “{title}”", ends.drop(title)
    return names


def _headline(reader: str, gap: pd.Series) -> str:
    # A topic at a third of the strongest lean is worth naming; weaker ones are noise.
    bar = max(float(gap.abs().max()) / 3, 1e-9)
    leans = {"towards": gap[gap >= bar].index[:3], "away from": gap[gap <= -bar].index[::-1][:2]}
    said = [f"{way} {listed(list(topics))}" for way, topics in leans.items() if len(topics)]
    return text.markdown(
        f"{reader} leans {', and '.join(said)}" if said else f"{reader} is typical"
    )
