"""`train`, and the `Recommender` that it returns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from recsys_core import export
from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.dataset import Dataset
from recsys_core.errors import DataError, SettingsError
from recsys_core.histories import Histories
from recsys_core.ids import as_ids, item_positions, positions
from recsys_core.kernels.pool import serial_blas
from recsys_core.methods import DEFAULT
from recsys_core.methods.base import Method, Setting
from recsys_core.model import Model
from recsys_core.progress import Progress, Step, part, quiet
from recsys_core.recommender.audience import Interest
from recsys_core.recommender.explanation import explanation_table, reason, standing
from recsys_core.recommender.lists import LENGTH, Ranker
from recsys_core.recommender.lookalikes import Lookalikes
from recsys_core.recommender.newcomers import History, feature_row, history_row
from recsys_core.recommender.rules import Rules
from recsys_core.recommender.similar import Likeness

Ids: TypeAlias = str | int | Iterable[Any]

NEWCOMER = "new"  # the user column of a list for a `history`
ROWS_PER_BATCH = 100_000
AUDIENCE_SIZE = Setting(10, "Audience size", "How many people to list.", low=1, high=10**8)


def train(data: Dataset, method: Method = DEFAULT, *, progress: Progress = quiet) -> Recommender:
    """Fit a method on all of `data`."""
    if not isinstance(data, Dataset):
        raise DataError("train() takes a Dataset: call load() on the file or table first.")
    if not isinstance(method, Method):
        raise SettingsError(f"The method must be one such as MF() or EASE(), not {method!r}.")
    if why := method.unsuited(data):
        raise SettingsError(f"{method.label} cannot run on this data. {why}")
    progress(Step(0.0, "Starting"))
    with serial_blas():  # between calls, its idle threads would spin on the pool's cores
        model = method.fit(data, progress)
    progress(Step(1.0, "Done"))
    return Recommender(data, method, model)


@dataclass(frozen=True, eq=False, repr=False)
class Recommender:
    """A fitted model with its data. Items may be named by id or by a unique title."""

    data: Dataset
    method: Method
    model: Model
    _likenesses: dict[str, Likeness] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"Recommender({self.method!r}, {self.data!r})"

    @property
    def predicts_ratings(self) -> bool:
        """If not, `score` and `predicted` only put items in order."""
        return self.model.predicts_ratings

    @property
    def notes(self) -> tuple[str, ...]:
        """What the fit chose, or fell back to."""
        return self.model.notes

    def recommend(
        self,
        users: Ids | None = None,
        n: int = 10,
        *,
        history: History | None = None,
        rules: Rules | None = None,
        reasons: bool = False,
    ) -> pd.DataFrame:
        """The best n items that each user lacks: everyone's by default, or a new `history`'s.

        `fallback` marks a list that is not personal, and `note` says why a list is short.
        """
        if history is None:
            batches = self.recommend_in_batches(users, n, rules=rules, reasons=reasons)
            return pd.concat(batches, ignore_index=True)
        ranker = Ranker(self.data, self.model, rules or Rules())
        return self.list_table(ranker, as_ids(NEWCOMER), self._one(users, history), n, reasons)

    def recommend_in_batches(
        self,
        users: Ids | None = None,
        n: int = 10,
        *,
        rules: Rules | None = None,
        reasons: bool = False,
        progress: Progress = quiet,
    ) -> Iterator[pd.DataFrame]:
        """`recommend`, a bounded number of rows at a time."""
        ids = self.data.users.index if users is None else as_ids(users).unique()
        rows = np.arange(len(ids)) if users is None else positions(self.data.users.index, ids)
        ranker = Ranker(self.data, self.model, rules or Rules())
        size = ROWS_PER_BATCH // LENGTH.check("n", n)
        for start in range(0, max(len(ids), 1), size):
            progress(Step(start / max(len(ids), 1), "Making lists"))
            histories = self.data.histories.take(rows[start : start + size])
            yield self.list_table(ranker, ids[start : start + size], histories, n, reasons)
        progress(Step(1.0, "Done"))

    def export(
        self,
        path: str | Path,
        n: int = 10,
        *,
        rules: Rules | None = None,
        reasons: bool = False,
        progress: Progress = quiet,
    ) -> None:
        """Write everyone's list to a .csv, .xlsx or .parquet file, in bounded memory."""
        longest = min(LENGTH.check("n", n), len(self.data.items))
        export.check_size(export.kind_of(path), len(self.data.users) * longest)
        batches = self.recommend_in_batches(n=n, rules=rules, reasons=reasons, progress=progress)
        export.write_file(batches, path)

    def save(self, path: str | Path) -> None:
        """Keep the model and its data in one file, for `open_model`."""
        from recsys_core.store import save_model  # the store rebuilds Recommenders

        save_model(self, path)

    def predict(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """The same rows plus `predicted`; `fallback` marks an unknown user or item."""
        if not isinstance(pairs, pd.DataFrame) or not {"user", "item"} <= set(pairs.columns):
            raise DataError("predict() takes a table with the columns user and item.")
        items = positions(self.data.items.index, pairs["item"])
        users = positions(self.data.users.index, pairs["user"])
        users, rows = np.unique(users, return_inverse=True)
        histories = self.data.histories.take(users)
        fallback = (histories.lengths[rows] == 0) | (items < 0) | ~self.model.known[items]
        return pairs.assign(**self._ratings(histories, rows, items), fallback=fallback)

    def similar(
        self,
        items: Ids,
        n: int = 10,
        metric: str = "best",
        *,
        min_ratings: int = 0,
        threshold: float = -np.inf,
    ) -> pd.DataFrame:
        """Each item's n nearest others, among those with `min_ratings` and above `threshold`."""
        asked = pd.unique(item_positions(self.data.items, items))
        return self.likeness(metric).neighbours(asked, LENGTH.check("n", n), min_ratings, threshold)

    def likeness(self, metric: str = "best") -> Likeness:
        if metric not in self._likenesses:
            self._likenesses[metric] = Likeness.of(self.data, self.model, metric)
        return self._likenesses[metric]

    def profiles(self, users: Ids | None = None) -> pd.DataFrame:
        """Users × topics or learned factors."""
        ids = self.data.users.index if users is None else as_ids(users).rename("user")
        tastes = self.model.tastes(self.data.histories if users is None else self._known(ids))
        if tastes is None:
            raise SettingsError(
                f"{self.method.label} links items directly and has no profiles. "
                "Train Profile, Ridge, MF or SVD for those."
            )
        return pd.DataFrame(tastes, index=ids, columns=list(self.model.taste_names))

    def explain(
        self, user: Any = None, item: Any = None, *, history: History | None = None
    ) -> pd.DataFrame:
        """The baseline and one term per item or topic. Each part's contributions add up to it."""
        one = self._one(user, history)
        place = int(item_positions(self.data.items, [item])[0])
        return explanation_table(self.data, one, self.model.explain(one, place))

    def standing(self, user: Any, item: Any, n: int = 10, *, rules: Rules | None = None) -> str:
        """Where an item stands for a user, in words: why it is, or is not, in their top n."""
        ranker = Ranker(self.data, self.model, rules or Rules())
        place = int(item_positions(self.data.items, [item])[0])
        return standing(ranker, self._one(user, None), place, n)

    def shortfall(self, user: Any, n: int = 10, *, rules: Rules | None = None) -> str:
        """Why a user's list is shorter than n, even if it is empty and so has no `note`."""
        ranker, one = Ranker(self.data, self.model, rules or Rules()), self._one(user, None)
        return str(ranker.notes(one, ranker.lists(one, n)).iloc[0])

    def audience(
        self, item: Any, n: int = 10, *, reasons: bool = True, progress: Progress = quiet
    ) -> pd.DataFrame:
        """The n users most likely to want an item that they lack.

        For an item outside the catalogue, pass its fields, {"author": …, "genres": …}, or a Series
        of topic amounts.
        """
        data, n = self.data, AUDIENCE_SIZE.check("n", n)
        if isinstance(item, Mapping | pd.Series):
            interest = Interest.by_features(self.model, self.lookalikes, self.describe(item))
            return interest.best(data, n, np.array([], dtype=int), reasons, progress)
        place = int(item_positions(data.items, [item])[0])
        if self.model.known[place] and data.histories.popularity[place]:
            interest = Interest.by_model(data, self.model, place, part(progress, 0, 0.8))
        else:
            features = data.features.matrix[[place]]
            interest = Interest.by_features(self.model, self.lookalikes, features)
        owners = data.histories.holders[[place]].indices
        found = interest.best(data, n, owners, reasons, part(progress, 0.8, 1))
        if not self.predicts_ratings:
            return found
        rows = np.arange(len(found))
        listed = self._known(as_ids(found["user"]))
        return found.assign(**self._ratings(listed, rows, np.full(len(rows), place)))

    def describe(self, fields: Mapping[str, Any] | pd.Series) -> Sparse:
        """The feature row of an item outside the catalogue."""
        return feature_row(self.data, fields)

    @cached_property
    def lookalikes(self) -> Lookalikes:
        return Lookalikes(self.data)

    def as_row(self, history: History) -> Histories:
        """A newcomer's ratings as a model sees them."""
        return history_row(self.data, history)

    def _one(self, user: Any, history: History | None) -> Histories:
        if (user is None) == (history is None):
            raise SettingsError("Give either a user or a history.")
        return self._known(as_ids([user])) if history is None else self.as_row(history)

    def _known(self, users: pd.Index) -> Histories:
        rows = positions(self.data.users.index, users)
        if (rows < 0).any():
            raise DataError(f"There is no user {users[rows < 0][0]!r} in the ratings.")
        return self.data.histories.take(rows)

    def _ratings(self, histories: Histories, rows: Ints, items: Ints) -> dict[str, Floats]:
        found = self.model.rate(histories, rows, items)._asdict()
        columns: dict[str, Floats] = {
            name: values.astype(np.float64) for name, values in found.items() if values is not None
        }
        if self.predicts_ratings:
            for name in columns.keys() - {"like"}:
                columns[name] = np.clip(columns[name], *self.data.scale)
        return columns

    def list_table(
        self, ranker: Ranker, users: pd.Index, histories: Histories, n: int, reasons: bool
    ) -> pd.DataFrame:
        lists = ranker.lists(histories, n)
        rows, ranks = np.nonzero(lists.items >= 0)
        items = lists.items[rows, ranks]
        columns: dict[str, Any] = {
            "user": users[rows],
            "item": self.data.items.index[items],
            "title": self.data.items["title"].array[items],
            "rank": ranks + 1,
            "score": lists.scores[rows, ranks],
        }
        if self.predicts_ratings:
            columns |= self._ratings(histories, rows, items)
        columns["fallback"] = lists.fallback[rows]
        if reasons:
            said = []
            for row in np.unique(rows)[:, None]:
                one, listed = histories.take(row), lists.items[row[0]]
                parts = self.model.first_parts(one, listed[listed >= 0])
                said += [reason(self.data, one, part) for part in parts]
            columns["reason"] = np.where(columns["fallback"], "A general favourite", said)
        columns["note"] = ranker.notes(histories, lists).array[rows]
        return pd.DataFrame(columns, copy=False)
