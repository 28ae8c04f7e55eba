"""Ratings on Spark, under the usual reader's rules for ids, values, dates and repeats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from recsys_core.errors import DataError
from recsys_core.reading import scale
from recsys_core.reading.account import UNREADABLE
from recsys_core.reading.cells import split_lists
from recsys_core.reading.coding import encode, tidy
from recsys_core.reading.dates import number_unit, read_times
from recsys_core.reading.loading import load
from recsys_core.reading.numbers import read_numbers
from recsys_core.reading.options import Options
from recsys_core.reading.plan import Plan
from recsys_core.reading.sources import Source
from recsys_core.report import Report
from recsys_core.spark.files import CONVERT, PLACE, open_rows

BUCKETS = 4096  # of users; one partition holds all of a bucket's rows
ROWS_PER_PART, MOST_PARTS = 2_000_000, 500
MOST_VALUES = 1_000_000  # distinct ratings; the driver reads each once
_TEXTS = ("user", "item", "rating")
_DATES = ("month_first", "day_first")


@dataclass(frozen=True)
class SparkRatings:
    cells: DataFrame  # bucket, user, column (of `items`), rating (null if unrated), time
    items: pd.DataFrame
    implicit: bool
    report: Report
    parts: int  # set by the data alone, so that every cluster gives the same lists


@contextmanager
def read_ratings(
    spark: SparkSession, path: str, catalogue: Source | None, options: Options
) -> Iterator[SparkRatings]:
    """The ratings, cached on the executors until the block ends."""
    raw, plan = open_rows(spark, path, options)
    with ExitStack() as cache:
        rows = _tidied(raw, plan).persist()
        cache.callback(rows.unpersist)
        tally = _tally(rows)
        values, implicit, faults = _judge(tally, plan, options)
        rows = rows.where("user != '' and item != ''")
        rows = rows.join(F.broadcast(spark.createDataFrame(values)), "rating")
        items, notes = _items(rows, catalogue, options)
        columns = pa.table({"item": items.index.array, "column": np.arange(len(items), dtype="i4")})
        rows = rows.join(F.broadcast(spark.createDataFrame(columns)), "item")

        total, rejected = int(tally["rows"].sum()), sum(faults.values())
        parts = min(2 + total // ROWS_PER_PART, MOST_PARTS)
        day_first = _day_first(tally, options)
        cells = _settled(rows, _DATES[bool(day_first)], implicit, parts).persist()
        cache.callback(cells.unpersist)
        pairs, kept = cells.agg(F.count("*"), F.count("rating")).collect()[0]
        counts = {
            "kept": kept,
            "duplicate": total - rejected - pairs,
            "unrated": pairs - kept,
            "rejected": rejected,
        }
        if day_first is None and counts["duplicate"] and not implicit:
            raise DataError(
                "The dates could be day or month first, which decides the latest of a user's "
                "repeated ratings. Set day_first."
            )
        told = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        why = [f"{count:,} rejected: {reason}." for reason, count in faults.items() if count]
        said = (f"Read {total:,} rows on Spark: {told}.", *why, *plan.notes, *notes)
        yield SparkRatings(cells, items, implicit, Report(said, counts), parts)


def _tidied(raw: DataFrame, plan: Plan) -> DataFrame:
    dated = "time" in plan.columns
    unit = number_unit(plan.header.columns[plan.columns["time"]]) if dated else ""
    if "rating" not in plan.columns:
        raw = raw.withColumn("rating", F.lit("1"))
    kinds = [f"{name} string" for name in _TEXTS] + [f"{name} double" for name in _DATES]
    kinds += [f"{name} {dict(raw.dtypes)[name]}" for name in PLACE]
    return raw.mapInArrow(partial(_tidy_batches, plan, unit), ", ".join(kinds))


def _tidy_batches(
    plan: Plan, unit: str, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        if plan.list_separator:
            rows, items = split_lists(batch["item"], plan.list_separator)
            batch = batch.take(rows).drop_columns("item").append_column("item", items)
        coded = {name: encode(batch[name]) for name in _TEXTS}
        texts = {n: tidy(c.dictionary).cast(pa.string()).take(c.indices) for n, c in coded.items()}
        for role in ("user", "item"):
            nobody = pc.is_in(texts[role], pa.array(plan.blanks(role)))
            texts[role] = pc.if_else(nobody, "", texts[role])
        blank = dict.fromkeys(_DATES, np.full(len(batch), np.nan))
        seconds = vars(read_times(batch["time"], unit)) if unit else blank
        dates = {name: pa.array(seconds[name], from_pandas=True) for name in _DATES}
        yield pa.record_batch({**texts, **dates, **{name: batch[name] for name in PLACE}})


def _tally(rows: DataFrame) -> pd.DataFrame:
    """For each distinct text of the rating column, counts of its rows."""
    tally = rows.groupBy("rating", F.expr("user != '' and item != '' as named")).agg(
        F.expr("count(*) as rows"),
        F.expr("count_if(user = '') as userless"),
        F.expr("count(day_first) - count(month_first) as day_lead"),
        F.expr("count_if(day_first != month_first) as either_way"),
        F.expr("count_if(contains(user || item, '\ufffd')) as garbled"),
    )
    found: pd.DataFrame = tally.limit(MOST_VALUES).toArrow().to_pandas()
    if len(found) == MOST_VALUES:
        raise DataError(f"The ratings take {MOST_VALUES:,} or more different values. Round them.")
    if found["garbled"].any():
        raise DataError(f"Some ids have letters that are not UTF-8. {CONVERT}")
    return found


def _judge(
    tally: pd.DataFrame, plan: Plan, options: Options
) -> tuple[pa.Table, bool, dict[str, int]]:
    """The value of each usable text, whether values are counts, and rows rejected by reason."""
    named = tally[tally["named"]]
    texts, rows = pa.array(named["rating"], pa.string()), named["rows"].to_numpy()
    implicit = plan.implicit if options.implicit is None else options.implicit
    numbers = read_numbers(texts, rows, bool(implicit), options.decimal)
    rejected = {
        "the user or item is missing": int(tally["rows"].sum() - rows.sum()),
        UNREADABLE: int(rows[numbers.unreadable].sum()),
    }
    total = int(tally["rows"].sum())
    if sum(rejected.values()) - plan.guests(tally["userless"].sum(), total) > max(total / 10, 4):
        reason, count = Counter(rejected).most_common(1)[0]
        raise DataError(f"In {count:,} of {total:,} rows {reason}. Fix those rows.")

    values = np.where(np.isin(numbers.values, options.unrated or ()), np.nan, numbers.values)
    counts: dict[Any, Any] = pd.Series(rows).groupby(values).sum().to_dict()
    if not counts:
        raise DataError("There are no ratings: every one is empty or marked as not rated.")
    if implicit is None:
        implicit = scale.look_like_counts(counts) or list(counts) == [1]
    if not implicit and options.unrated is None and (suspects := scale.suspect_codes(counts)):
        raise scale.unrated_question(suspects, counts)
    usable = values > 0 if implicit else ~numbers.unreadable
    rejected["the count is not above zero"] = int(rows[~usable & ~numbers.unreadable].sum())
    lookup = pa.table({"rating": texts, "value": pa.array(values, from_pandas=True)})
    return lookup.filter(usable), implicit, rejected


def _items(
    rows: DataFrame, catalogue: Source | None, options: Options
) -> tuple[pd.DataFrame, list[str]]:
    """The item table, joined to the catalogue by the usual reader, and its notes on the join."""
    ids = rows.select("item").distinct().toArrow().to_pandas()
    given = {f"items_{name}": value for name, value in asdict(options.items).items()}
    data = load(ids.assign(user="everyone"), catalogue, **given)
    return data.items, [note for note in data.report.notes if "joined on" in note]


def _day_first(tally: pd.DataFrame, options: Options) -> bool | None:
    """None if it matters and the dates cannot tell."""
    if options.day_first is not None:
        return options.day_first
    lead = tally["day_lead"].sum()
    return None if not lead and tally["either_way"].any() else bool(lead > 0)


def _settled(rows: DataFrame, time: str, implicit: bool, parts: int) -> DataFrame:
    """One cell for each pair: events add up, and of ratings the latest, then the last, wins."""
    rows = rows.withColumn("bucket", F.pmod(F.xxhash64("user"), F.lit(BUCKETS)))
    merit = F.struct(F.col("value").isNotNull(), time, *PLACE)
    rating = F.sum("value") if implicit else F.max_by("value", merit)
    pairs = rows.repartition(parts, "bucket").groupBy("bucket", "user", "column")
    return pairs.agg(rating.alias("rating"), F.max_by(time, merit).alias("time"))
