"""The book club's ratings. `python -m recsys_core.samples.book_club` rewrites the bundled file."""

import pandas as pd
from numpy.random import RandomState

from recsys_core.paths import DATA_FOLDER
from recsys_core.samples.simulate import Library, simulate

FOLDER = DATA_FOLDER / "book-club"


def book_club_ratings() -> pd.DataFrame:
    catalogue = pd.read_csv(FOLDER / "books.csv").merge(pd.read_csv(FOLDER / "simulation.csv"))
    random = RandomState(0)
    ratings = simulate(Library(catalogue, random), 3_000, 100_000, random)
    ratings["user"] = "reader-" + (ratings["user"] + 1).astype(str).str.zfill(4)
    return ratings.sort_values(["user", "time"], kind="stable", ignore_index=True)


if __name__ == "__main__":
    book_club_ratings().to_csv(
        FOLDER / "ratings.csv.gz", index=False, compression={"method": "gzip", "mtime": 0}
    )
