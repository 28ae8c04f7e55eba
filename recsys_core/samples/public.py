"""Where goodbooks-10k and MovieLens are published, and how their files become data sets."""

from __future__ import annotations

import zipfile
from pathlib import Path

import pandas as pd

from recsys_core.dataset import Dataset
from recsys_core.reading.loading import load
from recsys_core.samples.download import Download

_COMMIT = (
    "https://raw.githubusercontent.com/zygmuntz/goodbooks-10k/"
    "6dd165b555a7b47b2dd36743a425776e641ff50c"
)
GOODBOOKS = (
    Download(
        f"{_COMMIT}/books.csv",
        "sha256:4d21d0e0433128657c752e3a3d0405ac0ec11675d6c70c64cb0abf4ab1acb76a",
        3_286_659,
    ),
    Download(
        f"{_COMMIT}/tags.csv",
        "sha256:87f316957564fa21c316a4f50afc87f07906f478f990eec027aaca00c536c449",
        722_480,
    ),
    Download(
        f"{_COMMIT}/book_tags.csv",
        "sha256:8ff2f0659be9ddbe10bf47ba33b5b69024f893f017ac665236f15bc97d862950",
        16_665_883,
    ),
    Download(f"{_COMMIT}/ratings.csv", "git:0d245a10acfe3c89b2e4004cdbc805b99771ac5d", 72_000_000),
)
MOVIELENS = (
    Download(
        "https://files.grouplens.org/datasets/movielens/ml-1m.zip",
        "sha256:a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
        5_917_549,
    ),
)

# Most tags are shelves such as "to-read". These are the common ones that name a genre.
GENRE_TAGS = {
    "Adventure": "adventure",
    "Biography and memoir": "biography memoir memoirs autobiography",
    "Business": "business economics",
    "Children's": "childrens children children-s children-s-books kids picture-books middle-grade",
    "Classics": "classics classic",
    "Comics": "graphic-novels graphic-novel comics manga",
    "Contemporary": "contemporary contemporary-fiction realistic-fiction",
    "Dystopian": "dystopian dystopia",
    "Fantasy": "fantasy urban-fantasy epic-fantasy",
    "Historical fiction": "historical-fiction historical-romance",
    "History": "history",
    "Horror": "horror",
    "Humour": "humor humour",
    "Literary fiction": "literary-fiction",
    "Mystery": "mystery mysteries crime",
    "Non-fiction": "non-fiction nonfiction",
    "Paranormal": "paranormal paranormal-romance vampires supernatural",
    "Philosophy and religion": "philosophy religion spirituality christian",
    "Poetry and plays": "poetry plays",
    "Psychology": "psychology self-help",
    "Romance": "romance contemporary-romance chick-lit",
    "Science": "science",
    "Science fiction": "science-fiction sci-fi scifi",
    "Thriller": "thriller suspense",
    "Young adult": "young-adult ya teen",
}
GENRE_SHARE = 0.25  # of the votes for the book's leading genre
MOST_GENRES = 4


def read_goodbooks(folder: Path) -> Dataset:
    books = pd.read_csv(folder / "books.csv")
    genres = _genres(pd.read_csv(folder / "book_tags.csv"), pd.read_csv(folder / "tags.csv"))
    catalogue = pd.DataFrame(
        {
            "book_id": books["book_id"],
            "title": books["title"],
            "author": books["authors"].str.split(",").str[0],  # then translators, illustrators…
            "year": books["original_publication_year"],
            "series": books["title"].str.extract(r"\(([^()#]+?),? #\d", expand=False),
            "genres": books["goodreads_book_id"].map(genres),
        }
    )
    return load(folder / "ratings.csv", items=catalogue)


def _genres(book_tags: pd.DataFrame, tags: pd.DataFrame) -> pd.Series[str]:
    """Each book's genres as "a|b", most voted first, by Goodreads id."""
    genre_of = {tag: genre for genre, names in GENRE_TAGS.items() for tag in names.split()}
    named = tags.assign(genre=tags["tag_name"].map(genre_of)).dropna()
    votes = book_tags.merge(named).groupby(["goodreads_book_id", "genre"])["count"].sum()
    votes = votes[votes >= GENRE_SHARE * votes.groupby(level=0).transform("max")]
    leading = votes.sort_values(ascending=False, kind="stable").groupby(level=0).head(MOST_GENRES)
    return leading.reset_index().groupby("goodreads_book_id")["genre"].agg("|".join)


def read_movielens(folder: Path) -> Dataset:
    with zipfile.ZipFile(folder / "ml-1m.zip") as archive:
        # Splitting "::" at each colon lets pandas use its fast parser.
        ratings = pd.read_csv(
            archive.open("ml-1m/ratings.dat"), sep=":", header=None, usecols=[0, 2, 4, 6]
        ).set_axis(["user", "item", "rating", "timestamp"], axis="columns")
        lines = archive.read("ml-1m/movies.dat").decode("latin-1").splitlines()
    films = pd.DataFrame([line.split("::") for line in lines], columns=["item", "title", "genres"])
    films["year"] = films["title"].str.extract(r"\((\d{4})\)\s*$", expand=False).astype(float)
    return load(ratings, items=films)
