"""A model's additive terms, as a table and as one short reason."""

import numpy as np
import pandas as pd

from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.model import Part
from recsys_core.recommender.lists import SHORTLIST, Ranker


def explanation_table(data: Dataset, history: Histories, parts: tuple[Part, ...]) -> pd.DataFrame:
    """Per part: the baseline, then each term, largest first. Contributions add up to the part."""
    owned = history.cells.indices
    tables = []
    for part in parts:
        terms = (
            pd.DataFrame({"kind": "topic", "item": "", "title": part.topics, "rating": None})
            if part.topics
            else pd.DataFrame(
                {
                    "kind": "item",
                    "item": data.items.index[owned],
                    "title": data.items["title"].array[owned],
                    "rating": history.cells.data,
                }
            )
        )
        terms["contribution"] = part.terms.astype(np.float64)
        baseline = pd.DataFrame(
            [("baseline", "", "Starting point", None, part.baseline)], columns=terms.columns
        )
        terms = terms.sort_values("contribution", key=abs, ascending=False, kind="stable")
        tables += [table.assign(part=part.name) for table in (baseline, terms)]
    table = pd.concat(tables, ignore_index=True).astype({"rating": "Float64"})
    return table[["part", "kind", "item", "title", "rating", "contribution"]]


def reason(data: Dataset, history: Histories, part: Part) -> str:
    """The strongest thing in the item's favour, in words."""
    terms = part.terms
    if part.topics:
        terms = np.where(np.array(part.topics) == "Own level", 0, terms)
    if not len(terms) or terms.max() <= 0:
        return "A general favourite" if part.baseline > 0 else "Nothing speaks for it"
    if part.topics:
        return f"Likes {part.topics[int(terms.argmax())]}"

    # "Because they gave it one star" may be true of the sums, but it persuades nobody.
    ratings = history.cells.data
    approving = np.where(ratings < sum(data.scale) / 2, 0, terms)
    best = int((terms if data.implicit or approving.max() <= 0 else approving).argmax())
    title = data.items["title"].iloc[history.cells.indices[best]]
    if data.implicit or np.isnan(ratings[best]):
        return f"Has “{title}”"
    return f"Rated “{title}” {ratings[best]:g}"


def standing(ranker: Ranker, history: Histories, item: int, n: int) -> str:
    """Why an item is, or is not, in one person's top n."""
    model, cells = ranker.model, history.cells
    if item in cells.indices:
        rating = cells.data[cells.indices == item][0]
        said = "" if ranker.data.implicit or np.isnan(rating) else f", and rated it {rating:g}"
        return f"They already have it{said}, so it is not offered again."
    if not ranker.permitted[item]:
        return "The rules leave it out."
    if not model.known[item]:
        return "This model has no evidence about it, so it never lists it."
    listed = np.flatnonzero(ranker.lists(history, n).items[0] == item)
    if len(listed):
        return f"It is number {listed[0] + 1} on their list."
    depth = max(n, SHORTLIST)
    ranked = np.flatnonzero(model.top(history, depth, ranker.permitted & model.known)[0][0] == item)
    if not len(ranked):
        return f"At least {depth} others score higher for them."
    if ranked[0] < n:
        ruled = ranker.rules.cap or ranker.rules.niche
        cause = "the cap or the dial holds it back" if ruled else "it missed the model's shortlist"
        return f"It scores number {ranked[0] + 1} for them, but {cause}."
    return f"It comes number {ranked[0] + 1} for them, and the list stops at {n}."
