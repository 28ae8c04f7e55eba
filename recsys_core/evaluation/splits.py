"""Ways to hide some ratings from training, so that they can test what was learned."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recsys_core.arrays import Ints, Mask, row_of_cells
from recsys_core.dataset import Dataset
from recsys_core.errors import SettingsError
from recsys_core.histories import Histories
from recsys_core.methods.base import Setting

SHARE = 0.2  # of the rows, or of the users, to hide
FOLDS = 5
MOST_ROWS = 2_000_000  # past this, measuring runs on a sample of the people
USABLE_SHARES = (0.05, 0.5)  # tied dates can move the cut, but no further than this
MOSTLY_DATED = 0.8  # with fewer dates than this, the default is a random split
KIND = Setting(
    "auto",
    "Test on",
    "Which ratings are hidden from training and used as the test.",
    choices={
        "auto": "By date if there are dates, else at random",
        "date": "The latest ratings",
        "random": "A random fifth of the ratings",
        "k-fold": "Each fifth of the ratings in turn",
        "users": "People the model never saw",
    },
)


@dataclass(frozen=True, eq=False)
class Split:
    """All three parts keep the whole data's rows and columns, so positions mean the same."""

    kind: str
    train: Dataset
    given: Histories  # what a model is shown of each person when it is tested
    held: Histories
    liked: float  # from the whole data's scale, so that every fold means the same by a like
    description: str

    @cached_property
    def wanted(self) -> Histories:
        """The held-out likes: what a good list would have offered."""
        return self.held.keep(self.held.cells.data >= self.liked)

    def cold_rows(self) -> tuple[Mask, Mask]:
        """Per held-out cell: whether its user, and whether its item, is new to the model."""
        rows, items, _ = self.held.triples()
        return self.given.lengths[rows] == 0, self.train.histories.popularity[items] == 0


def hold_out(data: Dataset, kind: str = "auto", seed: int = 0) -> Split:
    """One split. For k-fold, that is the first fold."""
    return next(splits(data, kind, seed))


def splits(data: Dataset, kind: str = "auto", seed: int = 0) -> Iterator[Split]:
    """Each split of this kind, made only when it is asked for."""
    kind = resolve(data, kind)
    if kind == "date":
        yield _by_date(data)
    elif kind == "users":
        yield _by_user(data, seed)
    else:
        folds = _dealt(data.histories.cells.nnz, seed)
        words = {
            "random": "A random fifth of the rows was hidden from training.",
            "k-fold": f"The rows were dealt into {FOLDS} parts, and each was hidden in turn.",
        }
        for fold in range(count(kind)):
            yield by_mask(data, folds == fold, kind, words[kind])


def count(kind: str) -> int:
    """How many splits `splits` gives."""
    return FOLDS if kind == "k-fold" else 1


def resolve(data: Dataset, kind: str) -> str:
    """The kind that "auto" stands for on this data."""
    if KIND.check("split", kind) != "auto":
        return kind
    times = data.histories.times
    dated = times is not None and np.isfinite(times).sum() >= MOSTLY_DATED * len(times)
    return "date" if dated and cut_date(data) is not None else "random"


def cut_date(data: Dataset) -> float | None:
    """The first moment of the test period. Rows with one timestamp stay on one side of it."""
    times = data.histories.times
    if times is None or not len(known := times[np.isfinite(times)]):
        return None
    middle = np.quantile(known, 1 - SHARE, method="higher")
    cuts = (middle, known.min(initial=np.inf, where=known > middle))
    shares = {float(cut): float(np.mean(known >= cut)) for cut in cuts}
    usable = [cut for cut, share in shares.items() if USABLE_SHARES[0] <= share <= USABLE_SHARES[1]]
    return min(usable, key=lambda cut: abs(shares[cut] - SHARE), default=None)


def by_mask(data: Dataset, hidden: Mask, kind: str, description: str) -> Split:
    """Hide these cells, and train on the rest."""
    train = data.with_histories(data.histories.keep(~hidden))
    return Split(kind, train, train.histories, data.histories.keep(hidden), data.liked, description)


def without_users(data: Dataset, seed: int) -> Split:
    """Hide every row of a fifth of the people."""
    hidden = (_dealt(len(data.users), seed) == 0)[row_of_cells(data.histories.cells)]
    return by_mask(data, hidden, "users", "A fifth of the people were left out of training.")


def without_items(data: Dataset, seed: int) -> Split:
    """Hide every row of a fifth of the items."""
    hidden = (_dealt(len(data.items), seed) == 0)[data.histories.cells.indices]
    return by_mask(data, hidden, "items", "A fifth of the items were left out of training.")


def sample(candidates: Mask, most: int, seed: int = 0) -> Ints:
    """Up to `most` of these positions, at random, in rising order."""
    return np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(candidates))[:most])


def at_most(data: Dataset, rows: int = MOST_ROWS) -> Dataset:
    """The data itself if it is small enough, or else the whole histories of some of its people."""
    if data.histories.cells.nnz <= rows:
        return data
    order = np.random.default_rng(0).permutation(len(data.users))
    people = np.sort(order[np.cumsum(data.histories.lengths[order]) <= rows])
    return replace(data, histories=data.histories.take(people), users=data.users.iloc[people])


def _dealt(size: int, seed: int) -> Ints:
    """A fold number for each of `size` things; the folds are equal to within one."""
    folds = np.resize(np.arange(FOLDS, dtype=np.int8), size)
    return np.random.default_rng(seed).permutation(folds)


def _by_date(data: Dataset) -> Split:
    times, cut = data.histories.times, cut_date(data)
    if times is None or cut is None:
        why = "it has no dates" if times is None else "nearly all its rows share one date"
        raise SettingsError(f"This data cannot be split by date: {why}. Use a random split.")
    hidden, undated = times >= cut, int(np.isnan(times).sum())
    words = (
        f"Training stopped on {np.datetime64(int(cut), 's').astype('datetime64[D]')}, "
        f"and the {hidden.mean():.0%} of rows from then on were the test."
    )
    if undated:
        words += f" Rows with no date ({undated:,}) were used for training."
    return by_mask(data, hidden, "date", words)


def _by_user(data: Dataset, seed: int) -> Split:
    split = without_users(data, seed)
    hidden = _dealt(split.held.cells.nnz, seed + 1) == 0
    then = "The model was then shown four fifths of their rows, and tested on the rest."
    return replace(
        split,
        given=split.held.keep(~hidden),
        held=split.held.keep(hidden),
        description=f"{split.description} {then}",
    )
