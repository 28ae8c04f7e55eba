"""What the values mean: ratings, counts, or a code for "not rated"."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from recsys_core.reading.options import Question

USUAL_TOPS = (3, 4, 5, 6, 7, 10, 20, 100)
FEW = 50  # ratings; fewer than this leave gaps in any scale


def suspect_codes(counts: Mapping[float, int]) -> list[float]:
    """The values that stand apart from the scale of the rest, given how often each occurs."""
    values = sorted(counts)
    total = sum(counts.values())
    suspects: list[float] = []
    while apart := _above(values, counts, total) or _below(values):
        suspects += apart
        values = [value for value in values if value not in apart]
    if _too_many_zeros(values, counts):
        suspects.append(0.0)
    return sorted(suspects)


def _above(values: list[float], counts: Mapping[float, int], total: int) -> list[float]:
    for size in (1, 2, 3):
        rest, apart = values[:-size], values[-size:]
        if len(rest) < 2:
            break
        gap, spread = apart[0] - rest[-1], rest[-1] - max(rest[0], -rest[-1])
        nines = set(f"{apart[0]:g}") == {"9"}
        if rest[-1] <= 10 and apart[0] > 20 and (len(rest) > 2 or nines):
            return apart
        if nines and gap > 3 * spread and apart[0] > 10:
            return apart
        rare = sum(counts[value] for value in apart) < total / 100
        if len(rest) > 3 and gap >= spread and (total >= FEW or apart[0] not in USUAL_TOPS):
            return apart if rare or size == 1 else []
    return []


def _below(values: list[float]) -> list[float]:
    negative = [value for value in values if value < 0]
    rest = values[len(negative) :]
    if not negative or len(values) < 3:
        return []
    if len(rest) >= 2 and len(negative) <= 2 and all(code.is_integer() for code in negative):
        # A scale with negatives is roughly even about 0, or at least runs through it.
        runs_through = rest[0] == 0 and values[-1] <= 3 and negative[-1] >= -1
        if not runs_through and values[-1] >= 2.5 * -negative[-1]:
            return negative
        if rest[0] > 0 and -negative[-1] > 1.5 * values[-1]:
            return negative
    return values[:1] if values[1] - values[0] > 1.5 * (values[-1] - values[1]) >= 3 else []


def _too_many_zeros(values: list[float], counts: Mapping[float, int]) -> bool:
    if not values or values[0] != 0 or values[-1] <= 2:
        return False
    zeros, total = counts[0.0], sum(counts[value] for value in values)
    if zeros < 5 or (len(values) <= 3 and total < FEW):
        return False
    # A real 0 is about as common as the low ratings next to it.
    low = [counts[value] for value in values[1:] if value <= max(values[-1] / 5, 1)]
    near = max(low, default=0) if len(values) <= 21 else sum(low)
    return zeros > total / 2 or (zeros >= 3 * near + 3 and zeros >= total / 50)


def look_like_counts(counts: Mapping[float, int]) -> bool:
    """Whole numbers, mostly small, with a long tail: plays or purchases."""
    values = np.array(sorted(counts))
    if values[0] < 0 or (values % 1).any():
        return False
    if (values > 100).sum() > 2:
        return True
    if len(values) < 8 or (values > 20).sum() < 4:
        return False
    below = np.cumsum([counts[value] for value in values])
    return bool(values[np.searchsorted(below, below[-1] / 2)] < values[-1] / 8)


def unrated_question(suspects: list[float], counts: Mapping[float, int]) -> Question:
    share = sum(counts[value] for value in suspects) / sum(counts.values())
    others = [value for value in counts if value not in suspects]
    named = " or ".join(f"{value:g}" for value in suspects)
    codes = [int(value) if value.is_integer() else value for value in suspects]
    choices = {f"{named} means not rated": codes}
    if len(codes) > 1:
        choices |= {f"Only {code} means not rated": [code] for code in codes}
    choices[f"{named} is a real rating"] = []
    return Question(
        f"Does {named} mean “not rated”? It is in {f'{share:.0%}' if share >= 0.01 else 'under 1%'}"
        f" of the rows, and the other ratings run from {min(others):g} to {max(others):g}.",
        "unrated",
        choices,
        counts,
    )
