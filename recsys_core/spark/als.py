"""Train MLlib's ALS with our settings, and bring the item side back as an ordinary model."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.ml.recommendation import ALS
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from recsys_core.arrays import Floats
from recsys_core.methods.baselines import SHRINKAGE
from recsys_core.methods.implicit_als import ImplicitALS
from recsys_core.methods.mf import MF
from recsys_core.spark.models import HELD_AT_ZERO, CountScaled, SparkImplicitModel, SparkRatingModel
from recsys_core.spark.ratings import BUCKETS, SparkRatings

# Most ratings lie in longer rows than the average, so λ is spread over a little more than that.
TYPICAL_LENGTH = 4 / 3


class Fitted(NamedTuple):
    model: CountScaled
    user_factors: DataFrame  # MLlib's own, by user; fold-in reproduces them


def fit(table: SparkRatings, method: MF | ImplicitALS) -> Fitted:
    # MLlib wants whole numbers for users, and the same ones if a lost partition is made again.
    rank = F.dense_rank().over(Window.partitionBy("bucket").orderBy("user"))
    cells = table.cells.withColumn("id", (rank * BUCKETS + F.col("bucket")).cast("int"))
    if isinstance(method, MF):
        return _explicit(table, cells.where("rating is not null"), method)
    return _implicit(table, cells, method)


def _implicit(table: SparkRatings, cells: DataFrame, method: ImplicitALS) -> Fitted:
    totals = _item_totals(table, cells)
    # From 1 + α up, the penalty would outweigh every cell and all factors would shrink to nothing.
    penalty = min(_penalty(cells, totals, method), (1 + method.confidence) / 4)
    amount = F.log2(1 + F.col("rating")) if table.implicit else F.lit(1.0)
    vectors, users = _train(
        table, cells.withColumn("rating", amount), method, penalty,
        implicitPrefs=True, alpha=method.confidence,
    )  # fmt: skip
    model = SparkImplicitModel(
        known=totals["count"].to_numpy() > 0,
        notes=_notes(penalty),
        vectors=vectors,
        offsets=np.zeros(len(vectors), np.float32),
        precision=vectors.T.astype(np.float64) @ vectors,
        penalty=penalty,
        confidence=method.confidence,
        counts=table.implicit,
    )
    return Fitted(model, users)


def _explicit(table: SparkRatings, cells: DataFrame, method: MF) -> Fitted:
    totals, biased = _item_totals(table, cells), method.baseline == "biases"
    counts, sums = totals["count"].to_numpy(), totals["sum"].to_numpy()
    overall, offsets = 0.0, np.zeros(len(totals))
    if method.baseline != "none":
        overall = float(sums.sum() / counts.sum())
        offsets = overall + (sums - overall * counts) / np.maximum(counts + biased * SHRINKAGE, 1)
    by_column = pa.table({"column": np.arange(len(offsets), dtype=np.int32), "offset": offsets})
    cells = cells.join(F.broadcast(cells.sparkSession.createDataFrame(by_column)), "column")
    extra, person = F.col("rating") - F.col("offset"), Window.partitionBy("bucket", "user")
    if biased:
        extra -= F.sum(extra).over(person) / (F.count("*").over(person) + SHRINKAGE)
    penalty = _penalty(cells, totals, method)
    vectors, users = _train(table, cells.withColumn("rating", extra), method, penalty)
    model = SparkRatingModel(
        known=counts > 0,
        notes=_notes(penalty),
        vectors=np.hstack([np.ones((len(vectors), int(biased)), np.float32), vectors]),
        offsets=offsets,
        precision=np.diag([HELD_AT_ZERO] * biased + [0.0] * method.factors),
        penalty=penalty,
        fallback=overall,
        intercept=biased,
    )
    return Fitted(model, users)


def _item_totals(table: SparkRatings, cells: DataFrame) -> pd.DataFrame:
    totals = cells.groupBy("column").agg(F.count("*").alias("count"), F.sum("rating").alias("sum"))
    found: pd.DataFrame = totals.toArrow().to_pandas().set_index("column")
    return found.reindex(range(len(table.items))).fillna(0)


def _penalty(cells: DataFrame, totals: pd.DataFrame, method: MF | ImplicitALS) -> float:
    """MLlib's `regParam`. It counts once for each cell of a row, and our λ once for the row."""
    rows = math.sqrt(
        cells.select("bucket", "user").distinct().count() * (totals["count"] > 0).sum()
    )
    return float(method.regularization / (TYPICAL_LENGTH * totals["count"].sum() / rows))


def _train(
    table: SparkRatings, cells: DataFrame, method: MF | ImplicitALS, penalty: float, **more: Any
) -> tuple[Floats, DataFrame]:
    als = ALS(
        userCol="id",
        itemCol="column",
        rank=method.factors,
        maxIter=method.iterations,
        regParam=penalty,
        numUserBlocks=table.parts,
        numItemBlocks=table.parts,
        seed=0,
        **more,
    ).fit(cells)
    learned = als.itemFactors.toArrow()
    vectors = np.zeros((len(table.items), method.factors), np.float32)
    vectors[learned["id"].to_numpy()] = np.stack(learned["features"].to_numpy())
    return vectors, als.userFactors.join(cells.select("id", "user").distinct(), "id")


def _notes(penalty: float) -> tuple[str, ...]:
    return (f"Trained on everyone's ratings by Spark's MLlib, with regParam {penalty:.3g}.",)
