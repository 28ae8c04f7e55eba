"""The book club's generator at any size, for benchmarks.

python -m recsys_core.samples.scaled big.parquet --readers 160000 --books 60000 --ratings 25000000
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from numpy.random import RandomState

from recsys_core.errors import SettingsError
from recsys_core.samples.simulate import Library, simulate

CHUNK_RATINGS = 500_000
MOST_DENSE = 0.1  # of all reader and book pairs; past this, picks are nearly all repeats
CIRCLES, GENRES = 40, 20
SCHEMA = pa.schema(
    {"user": pa.int32(), "item": pa.int32(), "rating": pa.int8(), "time": pa.date32()}
)


def write_ratings(path: str | Path, readers: int, books: int, ratings: int, seed: int = 0) -> None:
    """Write simulated ratings chunk by chunk, as Parquet if the name ends so, or else as CSV."""
    if not 0 < readers <= ratings <= MOST_DENSE * readers * books:
        raise SettingsError(
            f"Ask for at least one rating a reader, and up to {MOST_DENSE:.0%} of readers × books."
        )
    parquet = Path(path).suffix == ".parquet"
    writer = pyarrow.parquet.ParquetWriter if parquet else pyarrow.csv.CSVWriter
    with writer(str(path), SCHEMA) as output:
        for chunk in _chunks(readers, books, ratings, RandomState(seed)):
            output.write_table(pa.Table.from_pandas(chunk, preserve_index=False).cast(SCHEMA))


def _chunks(readers: int, books: int, ratings: int, random: RandomState) -> Iterator[pd.DataFrame]:
    library = Library(_made_up_catalogue(books, random), random)
    step = max(1, CHUNK_RATINGS * readers // ratings)
    for first in range(0, readers, step):
        last = min(first + step, readers)
        share = ratings * last // readers - ratings * first // readers
        chunk = simulate(library, last - first, share, random)
        yield chunk.assign(user=chunk["user"] + first + 1)


def _made_up_catalogue(books: int, random: RandomState) -> pd.DataFrame:
    """Numbered books: about five to an author, a third of authors writing a series."""
    author = random.randint(books // 5 + 1, size=books)
    circle = author % CIRCLES
    genres = pd.Series(circle % GENRES).astype(str)
    second = pd.Series((circle + random.randint(1, 4, books)) % GENRES).astype(str)
    return pd.DataFrame(
        {
            "item": np.arange(1, books + 1),
            "author": author,
            "series": np.where(author % 3 == 0, -author, np.nan),
            "year": random.randint(1950, 2023, books),
            "genres": genres + "|" + second,
            "circle": circle,
            "fame": 1
            + 2.1 * np.log(books / (random.permutation(books) + 1 + books / 1000)).clip(0),
            "quality": random.normal(4, 0.9, books),
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write simulated ratings for a benchmark.")
    parser.add_argument("path", help="a .parquet or .csv file")
    for name, default in {"readers": 160_000, "books": 60_000, "ratings": 25_000_000}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    write_ratings(**vars(parser.parse_args()))
