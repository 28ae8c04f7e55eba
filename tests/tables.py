"""Small data sets whose right answers are known."""

from functools import cache

import numpy as np
import pandas as pd

import recsys_core as rc


def from_rows(rows, items=None):
    frame = pd.DataFrame(rows, columns=["user", "item", "rating"])
    return rc.load(frame, items=items, unrated=[])


@cache
def two_camps(users=120, items=40, seed=0):
    """Even users mostly read, and love, even items; odd users odd ones. Item 'new' is unrated."""
    random = np.random.default_rng(seed)
    rows = [
        (f"u{user}", f"i{item}", random.choice([4, 5] if ours else [1, 2]))
        for user in range(users)
        for item in range(items)
        if random.random() < (0.55 if (ours := user % 2 == item % 2) else 0.12)
    ]
    catalogue = pd.DataFrame(
        {
            "item": [f"i{item}" for item in range(items)] + ["new"],
            "title": [f"Book {item}" for item in range(items)] + ["New book"],
            "author": [f"Author {item % 8}" for item in range(items)] + ["Author 0"],
            "year": [1950 + item for item in range(items)] + [2020],
            "genres": [("Even", "Odd")[item % 2] for item in range(items)] + ["Even"],
        }
    )
    return from_rows(rows, catalogue)


def camp(ids):
    """0 or 1 for each id of `two_camps`."""
    return np.array([0 if name == "new" else int(name[1:]) % 2 for name in ids])
