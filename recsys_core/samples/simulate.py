"""Simulated readers for a catalogue: tastes, loyalty to authors and series, a long tail, noise.

Work and memory grow with the number of ratings, never with readers × books.
"""

from __future__ import annotations

import numpy as np
import pandas as pd

# Unlike `default_rng`, NumPy keeps this generator's streams the same in every release.
from numpy.random import RandomState

from recsys_core.arrays import Floats, Ints

FIRST_DAY, LAST_DAY = np.array(["2016-01-01", "2025-12-31"], dtype="datetime64[D]").astype(int)
FAME_STEP = 1.8  # each point of fame multiplies a book's chance of being picked by this
AUTHOR_LOYALTY = 0.4  # the chance that a pick leads to another by the same author
STYLES = 3  # hidden qualities of an author, which some readers like and others dislike


class Library:
    """A catalogue arranged for drawing from. Its columns: item, author, series, year, genres,
    circle (the readership that a book belongs to), fame (0 for a new, unread book) and quality.
    """

    def __init__(self, catalogue: pd.DataFrame, random: RandomState) -> None:
        books = catalogue[catalogue["fame"] > 0]
        # A saga is a series, or a book that stands alone. Its volumes become neighbours, in order.
        books = books.assign(saga=books["series"].fillna(books["item"]))
        books = books.sort_values(["author", "saga", "year"], kind="stable")
        sagas = books.groupby(["author", "saga"])
        self.ids = books["item"].to_numpy()
        self.author = pd.factorize(books["author"])[0]
        self.volumes = sagas["item"].transform("size").to_numpy()
        self.quality = (books["quality"] - books["quality"].mean()).to_numpy()
        self.available = (books["year"].to_numpy() - 1969) * 365.25  # the New Year after it is out
        self.style = random.normal(size=(self.author[-1] + 1, STYLES))
        self.circle = pd.factorize(books["circle"])[0]

        genres = books["genres"].str.get_dummies().to_numpy(float)
        leanings = pd.DataFrame(genres).groupby(self.circle).mean().to_numpy()
        self.genres, self.leanings = _unit_rows(genres), _unit_rows(leanings)
        # Only first volumes are picked; the others are reached by reading on.
        self.weight = FAME_STEP ** books["fame"].to_numpy() * (sagas.cumcount().to_numpy() == 0)
        own = self.circle == np.arange(len(leanings))[:, None]
        self.shelves = _stacked((own + 0.15 * (self.leanings @ self.genres.T) ** 4) * self.weight)

    def same_author(self, books: Ints, random: RandomState) -> Ints:
        """For each book, one by its author, drawn by fame."""
        totals = np.bincount(self.author, self.weight)
        authors = self.author[books]
        points = np.cumsum(totals)[authors] - totals[authors] * random.uniform(size=len(books))
        return np.searchsorted(np.cumsum(self.weight), points)


def simulate(library: Library, n_readers: int, n_ratings: int, random: RandomState) -> pd.DataFrame:
    """Exactly `n_ratings` rows of user (numbered from 0), item, rating and time, by user."""
    kinship = (library.leanings @ library.leanings.T) ** 3 + 1.5 * np.eye(len(library.leanings))
    home = library.circle[random.randint(len(library.ids), size=n_readers)]
    tastes = random.gamma(0.06 + kinship[home])
    appetite = 0.12 + random.lognormal(-0.5, 0.9, n_readers)

    # Repeated picks and ratings past the last day fall away, so ask for more until enough remain.
    effort = 0.9 * n_ratings / appetite.sum()
    while True:
        readers, firsts = _pick(library, tastes, np.ceil(effort * appetite).astype(int), random)
        liking = _liking(library, tastes, readers, firsts, random)
        read = _read_on(library, readers, firsts, liking, random)
        if len(read) >= n_ratings:
            break
        effort *= 1.1 * n_ratings / max(len(read), 1)
    read = read.iloc[np.sort(np.argpartition(read["spare"], n_ratings - 1)[:n_ratings])]

    books = read["book"].to_numpy()
    generosity = random.normal(3.9, 0.35, n_readers)[read["user"]]
    stars = generosity + read["liking"] + 0.33 * library.quality[books]
    stars += random.normal(0, 0.55, n_ratings)
    return pd.DataFrame(
        {
            "user": read["user"].to_numpy(),
            "item": library.ids[books],
            "rating": stars.round().clip(1, 5).to_numpy(np.int8),
            "time": read["day"].to_numpy().astype("datetime64[D]"),
        }
    )


def _pick(library: Library, tastes: Floats, counts: Ints, random: RandomState) -> tuple[Ints, Ints]:
    """Distinct (reader, first volume) pairs, in order: a circle by taste, then a book by fame."""
    n_books = len(library.ids)
    readers = np.repeat(np.arange(len(tastes)), counts)
    circles = _draw(_stacked(tastes + 0.01 * tastes.sum(axis=1, keepdims=True)), readers, random)
    books = _draw(library.shelves, circles, random)
    loyal = random.uniform(size=len(books)) < AUTHOR_LOYALTY
    more = readers[loyal] * n_books + library.same_author(books[loyal], random)
    return np.divmod(np.unique(np.concatenate([readers * n_books + books, more])), n_books)


def _liking(
    library: Library, tastes: Floats, readers: Ints, books: Ints, random: RandomState
) -> Floats:
    """Stars above or below the usual, from the book's circle, its genres and its author."""
    favour = np.sqrt(tastes / tastes.max(axis=1, keepdims=True))
    genres = np.einsum(
        "ij,ij->i", _unit_rows(tastes @ library.leanings)[readers], library.genres[books]
    )
    authors = library.author[books]
    styles = random.normal(size=(len(tastes), STYLES))
    style = np.einsum("ij,ij->i", styles[readers], library.style[authors])
    pairs = pd.factorize(readers * len(library.style) + authors)[0]
    personal = random.normal(size=len(pairs))[pairs]
    fit = 0.8 * (favour[readers, library.circle[books]] - 0.7) + 0.8 * (genres - 0.55)
    return np.asarray(fit + 0.15 * style + 0.3 * personal)


def _read_on(
    library: Library, readers: Ints, firsts: Ints, liking: Floats, random: RandomState
) -> pd.DataFrame:
    """Follow each series in order for as long as the reader enjoys it, and date every book."""
    giving_up = 1 / (1 + np.exp(1.3 + 2.2 * (liking + 0.33 * library.quality[firsts])))
    lengths = np.minimum(random.geometric(giving_up), library.volumes[firsts])
    saga = np.repeat(np.arange(len(firsts)), lengths)
    volume = np.arange(len(saga)) - (np.cumsum(lengths) - lengths)[saga]
    books = firsts[saga] + volume

    joined = random.uniform(FIRST_DAY, LAST_DAY - 365, readers[-1] + 1)[readers]
    begun = random.uniform(np.maximum(joined, library.available[firsts]), LAST_DAY)
    pace = random.uniform(7, 90, len(firsts))[saga]
    days = np.maximum(begun[saga], library.available[books]) + volume * pace
    read = {
        "user": readers[saga],
        "book": books,
        "liking": liking[saga],
        "day": days.astype(int),
        # The order in which surplus rows go: whole sagas at random, each from its end.
        "spare": random.permutation(len(firsts))[saga] + volume / lengths[saga],
    }
    return pd.DataFrame(read).query(f"day <= {LAST_DAY}")


def _unit_rows(table: Floats) -> Floats:
    return np.asarray(table / np.linalg.norm(table, axis=1, keepdims=True))


def _stacked(weights: Floats) -> Floats:
    """Row r as running shares from r to r + 1, so that one search draws from any row."""
    running = np.cumsum(weights, axis=1)
    return np.asarray(running / running[:, -1:] + np.arange(len(weights))[:, None])


def _draw(stacked: Floats, rows: Ints, random: RandomState) -> Ints:
    """One column for each of these rows."""
    points = rows + random.uniform(size=len(rows))
    return np.searchsorted(stacked.ravel(), points) % int(stacked.shape[1])
