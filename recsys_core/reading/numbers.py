"""Ratings as people type them: 4,5 and "4 stars" and 8/10."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recsys_core.arrays import Floats, Ints, Mask

BLANKS = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none"}
    | {"\\n", "unrated", "not rated", "no rating", "not read", "not seen", "unread", "unseen"}
    | {"haven't read", "haven't read it", "haven't seen", "haven't seen it", "didn't read"}
    | {"dnf", "did not finish", "didn't finish", "absent"}
)
_YES = ("yes", "y", "true", "like", "liked", "up", "thumbs up", "👍", "x", "✓")
_NO = ("no", "n", "false", "dislike", "disliked", "down", "thumbs down", "👎")
_STEPS = (
    "strongly disagree|disagree|neutral/neither agree nor disagree|agree|strongly agree",
    "very dissatisfied|dissatisfied|neutral|satisfied|very satisfied",
    "did not like it|it was ok|liked it|really liked it|it was amazing",
    "hated it|disliked it/didn't like it|it was ok/neutral|liked it|loved it",
    "poor|fair|good|very good|excellent",
    "terrible/very poor|poor/bad|average/fair/ok|good|excellent/very good",
)
# Scales in words: each answer with its value.
_SCALES: list[dict[str, int]] = [
    dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0),
    *(
        {word: at for at, step in enumerate(steps.split("|"), 1) for word in step.split("/")}
        for steps in _STEPS
    ),
]
_WORDS = {word: value for scale in _SCALES for word, value in scale.items()}
_COUNTED = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
PLAIN = r"^[-+]?(\d{1,19}(\.\d*)?|\.\d+)([eE][-+]?\d\d?)?$"
_NUMBER = r"[-+]?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d\d?)?"
_HALF = "\ue000"  # stands for ½, which would otherwise be normalised into "1/2"
_TYPED = re.compile(
    rf"'?(?P<value>{_NUMBER})(?P<half>{_HALF})?\s*(?:stars?)?\s*"
    rf"(?:(?:/|out of|of)\s*(?P<top>[1-9]\d{{0,2}})(?:[.,]0)?|(?P<percent>%))?\s*"
    r"(?:stars?|points?|pts|sterne?|étoiles?|estrellas?|plays?|times"
    r"|[★⭐*]|(?:(?<= )[-–]|[:=(])\s*[^\W\d]\D*)?",
    re.ASCII,
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([., ']\d{3})+")
LARGEST = 1e15


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN where blank or unreadable
    unreadable: Mask
    notes: list[str]


def plain_numbers(texts: pa.Array) -> Floats:
    """NaN for every cell that is not simply a number."""
    plain = pc.if_else(pc.match_substring_regex(texts, PLAIN), texts, None)
    return np.array(plain.cast(pa.float64()).to_numpy(zero_copy_only=False))


def is_blank(text: str) -> bool:
    return text.strip().casefold().replace("’", "'") in BLANKS


@lru_cache(maxsize=4096)
def typed_rating(text: str) -> tuple[float, int | None] | None:
    """The rating, and what it is out of where the text says."""
    text = (
        unicodedata.normalize("NFKC", re.sub(r" ?½|(?<=[\d★*]) 1/2", _HALF, text))
        .strip()
        .casefold()
    )
    text = text.replace("−", "-").replace("\ufe0f", "")
    if stars := re.fullmatch(f"([★⭐*]*)({_HALF})?☆*", text):
        return (len(stars[1]) + 0.5 * bool(stars[2]), None) if text else None
    word, space, rest = text.partition(" ")
    found = _TYPED.fullmatch(f"{_COUNTED.index(word)}{space}{rest}" if word in _COUNTED else text)
    if not found:
        return None
    value = float(found["value"].replace(",", ".")) + 0.5 * bool(found["half"])
    top = 100 if found["percent"] else int(found["top"] or 0) or None
    return None if top and value > top else (value, top)


def rating_of(text: str) -> float | None:
    """One cell's value, in numbers or in words."""
    typed = typed_rating(text)
    return typed[0] if typed else _WORDS.get(text.casefold())


def read_numbers(texts: pa.Array, rows: Ints, counts: bool, decimal: str | None) -> Numbers:
    """Read each distinct text of a column; `rows` says how often it occurs."""
    notes = []
    if decimal:
        grouping = "." if decimal == "," else ","
        texts = pc.replace_substring_regex(texts, rf"(\d)[{grouping}](\d\d\d)", r"\1\2")
        texts = pc.replace_substring_regex(texts, rf"(\d)[{grouping}](\d\d\d)", r"\1\2")
    elif counts:
        marked = texts.filter(pc.match_substring_regex(texts, r"\d[., ']\d")).to_pylist()
        if marked and all(map(_GROUPED.fullmatch, marked)):
            texts = pc.replace_substring_regex(texts, r"[., ']", "")
            notes.append(f"Counts such as {marked[0]} were read as thousands.")
    values = plain_numbers(texts)
    others = np.flatnonzero(np.isnan(values))
    unreadable = np.abs(values) > LARGEST
    tops: dict[int, int] = {}
    words: dict[int, str] = {}
    for at, text in zip(others.tolist(), texts.take(others).to_pylist(), strict=True):
        if typed := typed_rating(text):
            values[at] = typed[0]
            tops.update({at: typed[1]} if typed[1] else {})
        elif not is_blank(text):
            unreadable[at] = True
            words[at] = text.casefold()
    # A stray "good" among stars is no rating, so words count only where they make up the column.
    scale = max(_SCALES, key=lambda own: sum(word in own for word in words.values()))
    known = {at: scale[word] for at, word in words.items() if word in scale}
    numeric = ~np.isnan(values)
    fits = scale is _SCALES[0] and np.isin(values[numeric], (0, 1)).all()
    whole = not numeric.any() and not any(word in _WORDS.keys() - scale for word in words.values())
    if known and (fits or whole):
        values[list(known)], unreadable[list(known)] = list(known.values()), False
        read_as = {words[at]: value for at, value in sorted(known.items(), key=lambda k: k[1])}
        notes.append(f"Words were read as {', '.join(f'{w} = {v}' for w, v in read_as.items())}.")
    if len(set(tops.values())) > 1:
        usual: Counter[int] = Counter()
        for at, top in tops.items():
            usual[top] += int(rows[at])
        common = usual.most_common(1)[0][0]
        values[list(tops)] = values[list(tops)] * common / np.array(list(tops.values()))
        notes.append(f"Ratings were out of several totals, and were all put out of {common}.")
    unreadable |= np.abs(values) > LARGEST
    values[unreadable] = np.nan
    return Numbers(values + 0.0, unreadable, notes)  # adding 0 turns −0 into 0
