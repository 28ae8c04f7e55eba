"""What one answer did to a newcomer's list, and why."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from recsys_core.dataset import Dataset
from recsys_core.ids import item_positions
from recsys_core.kernels.pairs import pair_overlaps
from recsys_core.recommender import Recommender
from recsys_core.words import words


class Change(NamedTuple):
    entered: list[str]  # item ids, best first
    left: list[str]
    why: str  # empty if nothing entered or left


def change(
    recommender: Recommender,
    after: Mapping[str, float | None],
    item: str,
    old: list[str],
    new: list[str],
) -> Change:
    """How the answer about `item`, the latest in `after`, turned the `old` list into the `new`."""
    entered = [other for other in new if other not in old]
    left = [other for other in old if other not in new and other != item]
    if not entered:
        return Change(entered, left, "")
    if not left:
        return Change(
            entered, left, "It filled the gap that this one left. The rest of the list stayed."
        )
    return Change(entered, left, _why(recommender, after, item, entered[0]))


def _why(
    recommender: Recommender, history: Mapping[str, float | None], item: str, entrant: str
) -> str:
    """The model's own term for the entrant, backed by the counts if they show a link."""
    data = recommender.data
    title, other = data.items["title"][[item, entrant]]
    terms = recommender.explain(item=entrant, history=history)
    terms = terms[(terms["part"] == terms["part"].iloc[0]) & (terms["contribution"] > 0)]
    if len(topics := terms[terms["kind"] == "topic"].query("title != 'Own level'")):
        return f"{other} fits the taste for {topics['title'].iloc[0]} that the answers now show."
    if item not in set(terms["item"]):
        return f"This answer counted against others, which let {other} move up."
    among, overall = _shares(data, item, entrant)
    if among <= overall:
        return f"The model links {title} with {other}."
    users = words(data).users
    return (
        f"Of the {users} who have {title}, {_percent(among)} also have {other}, "
        f"against {_percent(overall)} of all {users}."
    )


def _shares(data: Dataset, item: str, other: str) -> tuple[float, float]:
    """The share who have `other`, among those who have `item` and among everyone."""
    first, second = item_positions(data.items, [item, other])
    counts = data.histories.popularity
    both = pair_overlaps(data.histories.holders, np.array([first]), np.array([second]))[0]
    return both / max(counts[first], 1), counts[second] / len(data.users)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.02 else f"{100 * share:.2g}%"
