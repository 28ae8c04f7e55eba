"""The public data sets that benchmarks run on, read from a folder that you fill."""

from pathlib import Path
from tempfile import TemporaryDirectory

import recsys_core as rc
from recsys_core.samples.scaled import write_ratings

# Name → ratings and catalogue, as their publishers name them.
FILES = {
    "ml-100k": ("ml-100k/u.data", "ml-100k/u.item"),
    "ml-1m": ("ml-1m/ratings.*", "ml-1m/movies.dat"),
    "goodbooks": ("goodbooks-10k/ratings.csv", "goodbooks-10k/books.csv"),
    "movietweetings": ("movietweetings-100k/ratings.dat", "movietweetings-100k/movies.dat"),
    "book-crossing": ("book-crossing/BX-Book-Ratings.csv", "book-crossing/BX-Books.csv"),
}
CLASSIC = "book-crossing-run"  # popular books and North American readers, zeros and all
GENERATED = {"readers": 30_000, "books": 6_000, "ratings": 2_000_000, "seed": 7}


def ratings_file(folder: Path, name: str) -> Path:
    found = sorted(folder.glob(FILES[name][0]))
    if not found:
        raise SystemExit(f"{folder} has no {FILES[name][0]}.")
    return found[0]


def load(folder: Path, name: str, catalogue: bool = False) -> rc.Dataset:
    """A public data set, or simulated ratings for the name "generated"."""
    if name == "generated":
        with TemporaryDirectory() as scratch:
            write_ratings(path := Path(scratch, "ratings.parquet"), **GENERATED)
            return rc.load(path)
    if name == CLASSIC:
        files = [folder / file for file in (*FILES["book-crossing"], "book-crossing/BX-Users.csv")]
        return rc.prepare(
            rc.load(*files, unrated=[]),
            catalogued_only=True,
            merge_editions="title",
            min_item_ratings=50,
            keep_users={"Location": ["usa", "canada"]},
        )
    return rc.load(
        ratings_file(folder, name),
        items=folder / FILES[name][1] if catalogue else None,
        unrated=[0] if name == "book-crossing" else None,
    )
