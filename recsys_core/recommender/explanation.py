"""A model's additive terms, as a table and as one short reason."""

import numpy as np
import pandas as pd

from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.model import Part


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
        return f"Has {title}"
    return f"Rated {title} {ratings[best]:g}"
