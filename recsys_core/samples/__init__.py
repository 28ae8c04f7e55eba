"""Data sets to try: three that ship with the app, and two real ones that it downloads."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from recsys_core.dataset import Dataset
from recsys_core.errors import SettingsError
from recsys_core.paths import DATA_FOLDER, home
from recsys_core.progress import Progress, Step, part, quiet
from recsys_core.reading.loading import load
from recsys_core.samples import public
from recsys_core.samples.download import Download, fetch


@dataclass(frozen=True)
class Sample:
    key: str
    name: str
    description: str
    credit: str  # plain text, with the terms of use
    read: Callable[[Path], Dataset]  # from the folder that holds its files
    simulated: bool = False
    downloads: tuple[Download, ...] = ()

    @property
    def folder(self) -> Path:
        return (home() / "samples" if self.downloads else DATA_FOLDER) / self.key

    @property
    def needs_download(self) -> bool:
        return not all((self.folder / file.name).exists() for file in self.downloads)

    @property
    def megabytes(self) -> int:
        """About how much there is to download."""
        return round(sum(file.size for file in self.downloads) / 1e6)

    def load(self, progress: Progress = quiet) -> Dataset:
        """The data set, downloaded first if need be."""
        if self.downloads:
            fetch(self.downloads, self.folder, part(progress, 0, 0.8))
            progress(Step(0.8, f"Reading {self.name}"))
        return self.read(self.folder)


def _bundled(ratings: str, catalogue: str) -> Callable[[Path], Dataset]:
    return lambda folder: load(folder / ratings, items=folder / catalogue, unrated=[])


SAMPLES = {
    each.key: each
    for each in (
        Sample(
            "book-club",
            "Book club",
            "Nearly 500 well-known books, with 100,000 dated ratings by 3,000 simulated readers.",
            "The books are real and their genres are model-labelled. The readers and their "
            "ratings are simulated, and say nothing about the books. MIT licence.",
            _bundled("ratings.csv.gz", "books.csv"),
            simulated=True,
        ),
        Sample(
            "five-films",
            "Five films",
            "Four viewers and five films, each part romance and part action. Small enough to "
            "check by hand. Here 0 is a real rating.",
            "A made-up teaching table. The numbers are from Andrew Ng's machine learning course.",
            _bundled("ratings.csv", "films.csv"),
        ),
        Sample(
            "two-lectures",
            "Two lectures",
            "Two students rate one lecture each. Their profiles then score three new lectures.",
            "A made-up teaching table. MIT licence.",
            _bundled("ratings.csv", "lectures.csv"),
        ),
        Sample(
            "goodbooks",
            "goodbooks-10k",
            "Six million real ratings of 10,000 popular books, with genres from readers' tags.",
            "goodbooks-10k by Zygmunt Zając, from Goodreads readers' ratings and tags. Licence: "
            "CC BY-SA 4.0. Recsys Lab derives the genres from the tags and the series from the "
            "titles.",
            public.read_goodbooks,
            downloads=public.GOODBOOKS,
        ),
        Sample(
            "movielens",
            "MovieLens 1M",
            "One million real, dated ratings of about 3,700 films by 6,040 people.",
            "MovieLens 1M by GroupLens Research, University of Minnesota. For research use: no "
            "redistribution or commercial use without their permission, and no endorsement "
            "implied. Cite Harper and Konstan, The MovieLens Datasets: History and Context (2015).",
            public.read_movielens,
            downloads=public.MOVIELENS,
        ),
    )
}
DEFAULT_SAMPLE = "book-club"


def sample(key: str = DEFAULT_SAMPLE) -> Dataset:
    """A sample data set, downloaded first if need be."""
    if key not in SAMPLES:
        raise SettingsError(f"There is no sample {key!r}. The samples: {', '.join(SAMPLES)}.")
    return SAMPLES[key].load()
