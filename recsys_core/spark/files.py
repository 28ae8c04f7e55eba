"""Open a Parquet or CSV folder on Spark, with the columns that the usual reader would choose."""

from __future__ import annotations

import io
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from recsys_core.errors import DataError
from recsys_core.reading.header import Header, find_header
from recsys_core.reading.options import NONE, SEPARATORS, Options
from recsys_core.reading.plan import Plan, make_plan
from recsys_core.reading.roles import ROLES
from recsys_core.reading.sources import Source, opened

HEAD_ROWS = 2_000  # how many rows the driver looks at
PLACE = {  # sorts rows as the files list them; Spark itself reads the largest file first
    "file": "_metadata.file_path",
    "block": "_metadata.file_block_start",
    "line": "monotonically_increasing_id()",
}
CONVERT = "Save it as Parquet or as plain UTF-8 CSV, a row per rating, or leave out Spark."


def open_rows(spark: SparkSession, path: str, options: Options) -> tuple[DataFrame, Plan]:
    """The columns in use, named by role, and those of `PLACE`."""
    lines = [row.value for row in spark.read.text(path).take(HEAD_ROWS)]
    if not lines:
        raise DataError(f"{path} is empty.")
    if lines[0].startswith("PAR1"):
        rows = _parquet(spark, path)
        header, _ = _look(rows.limit(HEAD_ROWS).toArrow().to_pandas(ignore_metadata=True), options)
    else:
        header, dialect = _look(io.StringIO("\n".join(lines)), options)
        rows = _csv(spark, path, header, dialect)
    plan = make_plan(path, header, options)
    if plan.wide:
        raise DataError(f"{path} is a wide table, which Spark does not read. {CONVERT}")
    names = [name.replace("`", "``") for name in rows.columns]
    used = [F.col(f"`{names[plan.columns[r]]}`").alias(r) for r in ROLES if r in plan.columns]
    place = [F.expr(f"{source} as {name}") for name, source in PLACE.items()]
    return rows.select(*used, *place), plan


def _look(head: Source, options: Options) -> tuple[Header, dict[str, Any]]:
    with opened(head, "the ratings table") as parts:
        table = parts.popitem()[1](options)
        return find_header(table, options.header_line), table.found


def _parquet(spark: SparkSession, path: str) -> DataFrame:
    """Left to itself, Spark would read a folder named item=007 as the number 7."""
    guessing = "spark.sql.sources.partitionColumnTypeInference.enabled"
    before = str(spark.conf.get(guessing))
    spark.conf.set(guessing, False)
    try:
        return spark.read.parquet(path)
    finally:
        spark.conf.set(guessing, before)


def _csv(spark: SparkSession, path: str, header: Header, dialect: dict[str, Any]) -> DataFrame:
    if header.skipped or header.line > 1:
        raise DataError(f"{path} has other lines above its table. {CONVERT}")
    quote = '"' if dialect["quote"] == NONE else dialect["quote"]
    return spark.read.option("columnPruning", False).csv(
        path,
        sep=SEPARATORS.get(dialect["separator"], dialect["separator"]),
        quote=quote,
        escape=quote if dialect["escape"] == NONE else dialect["escape"],
        header=header.named,
        enforceSchema=False,  # so a file whose columns come in another order is refused
        mode="FAILFAST",
    )
