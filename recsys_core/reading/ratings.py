"""Turn a table's cells into histories: judge each row, then settle repeats."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Ints, Mask, Sparse
from recsys_core.errors import DataError
from recsys_core.histories import Histories
from recsys_core.reading import scale
from recsys_core.reading.account import UNREADABLE, Account
from recsys_core.reading.cells import Cells
from recsys_core.reading.coding import gather, tally
from recsys_core.reading.dates import Times
from recsys_core.reading.ids import check_not_rounded, matches, positions
from recsys_core.reading.matrix import Repeats, arrange
from recsys_core.reading.namesakes import tell_titles_apart
from recsys_core.reading.numbers import read_numbers
from recsys_core.reading.options import Options, Question
from recsys_core.reading.plan import Plan
from recsys_core.reading.wide import SUMMARY_ROW
from recsys_core.report import MOST_LISTED

TOTAL = "the row is a total or an average"


@dataclass
class Ratings:
    """The rows of one table on their way to a matrix. Call `judge`, then `histories`."""

    name: str
    cells: Cells
    plan: Plan
    options: Options
    account: Account = field(default_factory=Account)
    notes: list[str] = field(default_factory=list)
    found: dict[str, Any] = field(default_factory=dict)
    implicit: bool = False

    def __post_init__(self) -> None:
        self._size = sum(map(len, self.cells.lines))
        self._dropped = np.zeros(self._size, dtype=bool)
        self._values: Floats = np.ones(1)  # for each distinct text of the rating column

    def judge(self) -> None:
        """Reject the rows that cannot be used, and decide what the values mean."""
        columns, wide = self.cells.columns, self.plan.wide
        self.account.add_faults(self.cells.faults)
        total = self._size + len(self.cells.faults)
        if not self._size:
            self.account.check(self.name, total)
            raise DataError(f"{self.name} has no ratings: it is empty below the column names.")
        harmless = 0
        if wide:
            summary = matches(columns[wide.rows_are].texts, SUMMARY_ROW)
            harmless += self._reject(wide.rows_are, summary, TOTAL)
        else:
            harmless += self._reject_headers() + self._reject_last_total()
            if self.plan.by_title:
                self.notes += tell_titles_apart(columns)
        for role in ("user", "item"):
            self.notes += check_not_rounded(role, columns[role])
            nobody = positions(columns[role].texts, pa.array(self.plan.blanks(role))) >= 0
            missing = self._reject(role, nobody, f"the {role} is missing")
            harmless += self.plan.guests(missing, total) if role == "user" else 0
        self.implicit = "rating" not in columns
        if "rating" in columns:
            harmless += self._judge_values(total, harmless)
        self.account.check(self.name, total, harmless)
        if self._dropped.all():
            raise DataError(f"{self.name} has no ratings that can be used.")
        self.found["implicit"] = self.implicit
        if self.implicit:
            why = "The values are counts" if "rating" in columns else "There is no rating column"
            self.notes.append(f"{why}, so this is implicit feedback: who had what, and how often.")

    def in_use(self, role: str) -> Mask:
        """Which of the column's texts name someone or something in the data set."""
        column = self.cells.columns[role]
        used = column.counts > tally(column.codes[self._dropped], len(column.texts))
        if self.plan.wide:  # a row or column with no ratings still names a user or an item
            used |= (column.counts == 0) & ~matches(column.texts, f"{SUMMARY_ROW}|^$")
        return used

    def _reject(self, role: str, texts: Mask, reason: str, outcome: str = "rejected") -> int:
        if not texts.any():
            return 0
        return self._drop(texts[self.cells.columns[role].codes], reason, outcome)

    def _drop(self, wanted: Mask, reason: str, outcome: str = "rejected") -> int:
        rows = np.flatnonzero(wanted & ~self._dropped)
        self._dropped[rows] = True
        listed = rows[:MOST_LISTED]
        cells = {
            name: column.texts.take(column.codes[listed])
            for name, role in (("user", "user"), ("item", "item"), ("value", "rating"))
            if (column := self.cells.columns.get(role))
        }
        self.account.add(outcome, reason, len(rows), self.cells.lines_of(listed), **cells)
        return len(rows)

    def _reject_headers(self) -> int:
        """Files that were pasted together repeat their header."""
        repeated = np.ones(1, dtype=bool)
        for role in ("user", "item"):
            column = self.cells.columns[role]
            same = pc.equal(column.texts, self.plan.header.names[self.plan.columns[role]])
            if not pc.any(same).as_py():
                return 0
            repeated = repeated & same.to_numpy(zero_copy_only=False)[column.codes]
        return self._drop(repeated, "the row repeats the column names")

    def _reject_last_total(self) -> int:
        column = self.cells.columns[min(("user", "item"), key=self.plan.columns.__getitem__)]
        last = column.codes[-1]
        if column.counts[last] == 1 and re.match(SUMMARY_ROW, column.texts[last].as_py()):
            return self._drop(column.codes == last, TOTAL)
        return 0

    def _judge_values(self, total: int, harmless: int) -> int:
        """Returns how many rows were left out that are no sign of a misread file."""
        column, options = self.cells.columns["rating"], self.options
        implicit = self.plan.implicit if options.implicit is None else options.implicit
        numbers = read_numbers(column.texts, column.counts, bool(implicit), options.decimal)
        self._values = values = numbers.values
        self.notes += numbers.notes
        self._reject("rating", numbers.unreadable, UNREADABLE)
        self.account.check(self.name, total, harmless)
        rows = column.counts - tally(column.codes[self._dropped], len(values))
        present = (rows > 0) & ~np.isnan(values)
        distinct, which = np.unique(values[present], return_inverse=True)
        totals = np.bincount(which, rows[present]).astype(int)
        counts = dict(zip(distinct.tolist(), totals.tolist(), strict=True))
        real = {v: count for v, count in counts.items() if v not in (options.unrated or ())}
        if not real:
            raise DataError(
                f"{self.name} has no ratings: every one is empty or marked as not rated. "
                "To use it as a record of who had what, set rating_column to none."
            )
        if implicit is None:
            implicit = scale.look_like_counts(real)
        if options.implicit is None and self._are_ticks(counts):
            implicit = True
        self.implicit = implicit
        if not implicit and (suspects := scale.suspect_codes(real)):
            if options.unrated is None:
                raise scale.unrated_question(suspects, counts)
            if options.unrated:
                self.notes.append(f"{suspects[0]:g} stands apart too, and was kept as a rating.")
        coded = np.isin(values, options.unrated or ())
        values[coded] = np.nan
        if self.plan.wide:  # every cell is there, so a code says nothing of who has the item
            absent = ~(values > 0) if implicit else np.isnan(values)
            self._dropped |= absent[column.codes]
            if coded.any():
                self.notes.append(f"{rows[coded].sum():,} cells marked not rated count as blank.")
        elif implicit:
            return self._reject("rating", ~(values > 0), "the count is not above zero")
        return 0

    def _are_ticks(self, counts: dict[float, int]) -> bool:
        """Nothing but 1, or a wide table of 0 and 1 with no blanks, only says who has what."""
        if not self.plan.wide:
            return list(counts) == [1] and counts[1] >= 10
        columns = self.cells.columns
        full = self._size >= len(columns["user"].texts) * len(columns["item"].texts)
        return list(counts) == [1] or (full and list(counts) == [0, 1])

    def histories(self, users: pa.Array, items: pa.Array, places: dict[str, Ints]) -> Histories:
        """`places` gives each text of the user and item columns its position among these ids."""
        columns = self.cells.columns
        order = self._order(places, (len(users), len(items)))
        times, self.cells.times = self.cells.times, None
        if times:
            first = times.month_first[order.data]
            same = times.day_first is times.month_first
            times = Times(first, first if same else times.day_first[order.data])
        if "rating" in columns:
            values = gather(self._values, gather(columns.pop("rating").codes, order.data))
        else:
            values = np.ones(order.nnz)
        repeats = Repeats.of(order)
        seconds = self._dates(times, repeats, values) if times else None
        lost = repeats.cells[repeats.cells != repeats.winners(values, seconds)]
        unrated = np.isnan(values)
        unrated[lost] = False
        why = "a later rating" if seconds is not None else "a rating further down"
        why = "added to the pair's total" if self.implicit else f"the pair has {why}"
        for outcome, reason, cells in (
            ("duplicate", why, lost),
            ("unrated", "the user has the item but gave no rating", np.flatnonzero(unrated)),
        ):
            listed = cells[:MOST_LISTED]
            self.account.add(
                *(outcome, reason, len(cells), self.cells.lines_of(order.data[listed])),
                user=users.take(np.searchsorted(order.indptr, listed, side="right") - 1),
                item=items.take(order.indices[listed]),
                value=pa.array(values[listed]),
            )
        return repeats.settle(order, values, seconds, summed=self.implicit)

    def _order(self, places: dict[str, Ints], shape: tuple[int, int]) -> Sparse:
        def placed(role: str, if_dropped: int) -> Ints:
            codes = self.cells.columns.pop(role).recode(places[role])
            codes[self._dropped] = if_dropped
            return codes

        # Dropped rows go to one more user, who is then cut off; that copies nothing.
        order = arrange(placed("user", shape[0]), placed("item", 0), (shape[0] + 1, shape[1]))
        end = order.indptr[-2]
        return csr_array((order.data[:end], order.indices[:end], order.indptr[:-1]), shape=shape)

    def _dates(self, times: Times, repeats: Repeats, values: Floats) -> Floats | None:
        seconds = times.month_first
        if times.day_first is not seconds:
            self.found["day_first"] = self._is_day_first(times, repeats, values)
            seconds = times.day_first if self.found["day_first"] else seconds
        if missing := int(np.isnan(seconds).sum()):
            self.notes.append(f"{missing:,} rows have no readable date, and were kept without one.")
        return None if missing == len(seconds) else seconds

    def _is_day_first(self, times: Times, repeats: Repeats, values: Floats) -> bool:
        if self.options.day_first is not None:
            return self.options.day_first
        if lead := int(np.isnan(times.month_first).sum() - np.isnan(times.day_first).sum()):
            return lead > 0
        one, other = (values[repeats.winners(values, t)] for t in vars(times).values())
        if not self.implicit and not np.array_equal(one, other, equal_nan=True):
            raise Question(
                "Is a date such as 01/02/2024 in February or in January? That decides which of "
                "a user's repeated ratings is the latest.",
                "day_first",
                {"Day first: 1 February": True, "Month first: 2 January": False},
            )
        day_first = any(
            "." in text[:3] for text in self.plan.header.columns[self.plan.columns["time"]]
        )
        self.notes.append(
            f"The dates could be day or month first; {'day' if day_first else 'month'} first was "
            "assumed, which changes no rating. Set day_first if that is wrong."
        )
        return day_first
