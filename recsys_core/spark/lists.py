"""Run the usual top-N on each partition, and draw the sample of users that the model keeps."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from scipy.sparse import csr_array

from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.recommender import Recommender, Rules
from recsys_core.recommender.core import ROWS_PER_BATCH
from recsys_core.recommender.lists import Ranker
from recsys_core.spark.ratings import SparkRatings
from recsys_core.store.importing import A_SAMPLE

SAMPLE_USERS, SAMPLE_RATINGS = 5_000, 500_000
_TYPES = {"i": "long", "f": "double", "b": "boolean"}  # by NumPy's kind; the rest is text


def sample_of(table: SparkRatings) -> Dataset:
    """Whole histories of some users, the same ones on every run."""
    sizes = table.cells.groupBy("bucket", "user").count()
    drawn = sizes.orderBy(F.xxhash64("user", F.lit(0)), "user").take(SAMPLE_USERS)
    fits = np.cumsum([row["count"] for row in drawn]) <= SAMPLE_RATINGS
    users = {row.user for row, fit in zip(drawn, fits, strict=True) if fit}
    # Predictions are clipped to the sample's scale, so it must hold both ends of the real one.
    rating = F.struct("rating", "user")
    ends = table.cells.where("rating is not null").agg(F.min(rating), F.max(rating)).collect()[0]
    users |= {end.user for end in ends}
    chosen = _by_user(table.cells.where(F.col("user").isin(users))).toArrow().sort_by("user")
    ids, histories = _histories(chosen.combine_chunks().to_batches()[0], len(table.items))
    label = f"{A_SAMPLE} {len(ids):,} of the {sizes.count():,} users that Spark trained on."
    report = replace(table.report, notes=(label, *table.report.notes))
    return Dataset(histories, pd.DataFrame(index=ids), table.items, table.implicit, report)


def everyones(
    table: SparkRatings, recommender: Recommender, rules: Rules, n: int, reasons: bool
) -> DataFrame:
    example = recommender.recommend(recommender.data.users.index[:1], n, reasons=reasons)
    kinds = {name: _TYPES.get(example[name].dtype.kind, "string") for name in example}
    shared = table.cells.sparkSession.sparkContext.broadcast(recommender)

    def rank(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        own, size = shared.value, ROWS_PER_BATCH // n
        ranker = Ranker(own.data, own.model, rules)
        schema = pa.schema({name: kind.replace("long", "int64") for name, kind in kinds.items()})
        for batch in batches:
            for start in range(0, len(batch), size):
                users, histories = _histories(batch.slice(start, size), len(own.data.items))
                lists = own.list_table(ranker, users, histories, n, reasons)
                yield from pa.table(lists).cast(schema).to_batches()

    people = _by_user(table.cells).sortWithinPartitions("user")
    return people.mapInArrow(rank, ", ".join(f"`{name}` {kind}" for name, kind in kinds.items()))


def _by_user(cells: DataFrame) -> DataFrame:
    history = F.sort_array(F.collect_list(F.struct("column", "rating", "time")))
    return cells.groupBy("bucket", "user").agg(history.alias("history"))


def _histories(people: pa.RecordBatch, n_items: int) -> tuple[pd.Index, Histories]:
    cells = people["history"].flatten().flatten()
    columns, ratings, times = (part.to_numpy(zero_copy_only=False, writable=True) for part in cells)
    starts = people["history"].offsets.to_numpy()
    matrix = csr_array((ratings, columns, starts - starts[0]), shape=(len(people), n_items))
    ids = pd.Index(people["user"], dtype="str", name="user")
    return ids, Histories(matrix, None if np.isnan(times).all() else times)
