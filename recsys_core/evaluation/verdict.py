"""Say in plain words whether any method beats bestsellers, and claim no more than was shown."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from recsys_core.evaluation.intervals import FEWEST_PEOPLE, paired_intervals
from recsys_core.methods.popular import Popular
from recsys_core.words import Words, listed

BASELINE = Popular.label
FEWEST_HITS = 10

Outcome = Literal["better", "worse", "no evidence", "not personal", "picks only", "too little data"]


@dataclass(frozen=True)
class Verdict:
    """Only "better" is a win."""

    outcome: Outcome
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}".strip()

    @property
    def measured(self) -> bool:
        """Whether there was enough data for intervals to mean anything."""
        return self.outcome != "too little data"


def gains(hits: pd.DataFrame, over: str = BASELINE) -> pd.DataFrame:
    """From people × methods: each other method's extra hits per 100 people, with its interval."""
    return paired_intervals(100 * hits.drop(columns=over).sub(hits[over], axis=0))


def judge(hits: pd.DataFrame, edges: pd.DataFrame, word: Words, ratings_matter: bool) -> Verdict:
    """Both tables are people × methods. See `controls` for the edges and the flag."""
    if shortage := _shortage(hits, word):
        return Verdict("too little data", "Too little data to tell.", shortage)
    table = gains(hits)
    leader = str(table["mean"].idxmax())
    mean, low, high, sign = table.loc[leader].to_numpy()
    gain = _spelt(mean, low, high, word)
    if sign < 0:
        return Verdict("worse", "Bestsellers win.", f"The closest method, {leader}, gets {gain}.")
    if sign == 0:
        return Verdict(
            "no evidence",
            "No evidence of a difference from bestsellers.",
            f"The best method, {leader}, gets {gain}, which could be chance.",
        )
    if paired_intervals(edges[[leader]])["sign"].iloc[0] <= 0:
        return Verdict(
            "not personal",
            "No evidence that personal lists help.",
            f"{leader} gets {gain}, but another {word.user}'s list is not measurably worse. "
            "One well-chosen list for everybody may be enough.",
        )
    if not ratings_matter:
        return Verdict(
            "picks only",
            f"No evidence that {leader} knows what {word.users} like, only what they pick up.",
            f"Nothing predicts which of their {word.items} they rate higher, so the ratings act "
            f"like noise. Who has what is enough to give it {gain}.",
        )
    return Verdict("better", f"{leader} gets {gain}.", _runners_up(hits, leader))


def _shortage(hits: pd.DataFrame, word: Words) -> str | None:
    if len(hits) < FEWEST_PEOPLE:
        return (
            f"A fair test needs {FEWEST_PEOPLE} {word.users} with something they liked among the "
            f"hidden {word.ratings}, and this one has {len(hits)}."
        )
    if hits.shape[1] < 2:
        return "No method but bestsellers could run on this data."
    if hits.sum().max() < FEWEST_HITS:
        return f"No method got even {FEWEST_HITS} hits on {len(hits):,} {word.users}."
    return None


def _spelt(mean: float, low: float, high: float, word: Words) -> str:
    direction = "more"
    if mean < 0:
        direction, mean, low, high = "fewer", -mean, -high, -low
    # Enough decimals that an end near 0 keeps its sign.
    nearest = min(abs(low), abs(high)) or 1
    digits = min(2, max(int(mean < 10), -math.floor(math.log10(nearest))))
    gain, start, end = (f"{x:z.{digits}f}".replace("-", "−") for x in (mean, low, high))
    return (
        f"{gain} {direction} hits per 100 {word.users} than bestsellers "
        f"(95% interval {start} to {end})"
    )


def _runners_up(hits: pd.DataFrame, leader: str) -> str:
    others = gains(hits, leader).drop(BASELINE)
    if others.empty:
        return ""
    if close := list(others.index[others["sign"] == 0]):
        return f"{listed(close)} {'does' if len(close) == 1 else 'do'} about as well."
    return "It is clearly ahead of every other method too."
