"""Find items by the words of their title or author, and users by part of their id."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recsys_core.dataset import Dataset


@dataclass(frozen=True, eq=False)
class ItemSearch:
    text: pd.Series  # folded title, author and id, by item id, best known first

    def find(self, query: str, most: int) -> pd.Index:
        """Items that have every word, whatever the case and accents. Whole titles come first."""
        if not query:
            return self.text.index[:most]
        folded = _folded(pd.Series([query], dtype=str)).iloc[0]
        found = self.text
        for word in folded.split():
            found = found[found.str.contains(word, regex=False)]
        whole = found.str.startswith((f"{folded}\n", f"{folded} (")).to_numpy()
        return found.index[np.argsort(~whole, kind="stable")[:most]]


def item_search(data: Dataset) -> ItemSearch:
    items = data.items.iloc[data.histories.best_known]
    authors = items["author"].astype(str).fillna("") if "author" in items else ""
    return ItemSearch(_folded(items["title"] + "\n" + authors + "\n" + items.index))


def find_ids(ids: pd.Index, query: str, most: int) -> pd.Index:
    """Ids that contain the query, shortest first, so that an exact match leads."""
    if not query:
        return ids[:most]
    found = ids[ids.str.contains(query, case=False, regex=False)]
    return found[np.argsort(found.str.len(), kind="stable")[:most]]


def _folded(text: pd.Series) -> pd.Series:
    bare = text.str.normalize("NFKD").str.replace("[\u0300-\u036f'’]", "", regex=True)
    return bare.str.lower()
