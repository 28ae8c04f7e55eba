"""The Spark session, and the output folder on whichever file system Spark can reach."""

from __future__ import annotations

import os
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from recsys_core.errors import RecsysError, SettingsError
from recsys_core.recommender import Recommender

MODEL_FILE = "_sample.recsys"  # Parquet readers skip names that start with an underscore


@contextmanager
def running(master: str | SparkSession) -> Iterator[SparkSession]:
    """The caller's session, or a new one that ends with the block. Failures are RecsysErrors."""
    try:
        with ExitStack() as stack, warnings.catch_warnings():
            # Only Arrow data crosses to Spark here, so its doubts about pandas 3 do not apply.
            warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
            yield stack.enter_context(_start(master)) if isinstance(master, str) else master
    except (PySparkException, Py4JError) as error:
        raise RecsysError(f"Spark stopped: {_cause(error)}") from error


def _start(master: str) -> SparkSession:
    if SparkSession.getActiveSession():
        raise SettingsError("A Spark session is already running. Pass it in place of the master.")
    settings: dict[str, Any] = {
        "spark.ui.showConsoleProgress": False,
        "spark.executorEnv.NUMBA_NUM_THREADS": 1,  # Spark already runs one worker on each core
    }
    if master.startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        settings |= {"spark.ui.enabled": False, "spark.driver.host": "127.0.0.1"}
    return (
        SparkSession.builder.master(master).appName("Recsys Lab").config(map=settings).getOrCreate()
    )


def _cause(error: Exception) -> str:
    """The root cause, out of a Java or Python stack trace."""
    causes = re.findall(r"^(?:Caused by: |: )?[\w.]+(?:Exception|Error): (.+)", str(error), re.M)
    return str(causes[-1] if causes else error).partition("\n")[0]


class Folder:
    """Where the lists go. It holds the checkpoints, too, while the job runs."""

    def __init__(self, spark: SparkSession, name: str) -> None:
        context: Any = spark.sparkContext
        self.name, self._path = name, context._jvm.org.apache.hadoop.fs.Path
        self._files = self._path(name).getFileSystem(context._jsc.hadoopConfiguration())

    @classmethod
    @contextmanager
    def claim(cls, spark: SparkSession, name: str) -> Iterator[Folder]:
        folder, context = cls(spark, name), spark.sparkContext
        files, own = folder._files, folder._path(name)
        if files.exists(own) and len(files.listStatus(own)):
            raise SettingsError(f"{name} already holds something. Name a new or empty folder.")
        # Without checkpoints, a few dozen iterations overflow the JVM's stack.
        borrowed = context.getCheckpointDir() is not None
        checkpoints = folder._path(own, "_checkpoints")
        if not borrowed:
            context.setCheckpointDir(checkpoints.toString())
        try:
            yield folder
        finally:
            if not borrowed:
                context.setCheckpointDir(None)  # type: ignore[arg-type]
                files.delete(checkpoints, True)

    def write(self, lists: DataFrame, recommender: Recommender) -> None:
        lists.write.mode("append").parquet(self.name)
        with tempfile.TemporaryDirectory() as scratch:
            saved = Path(scratch, MODEL_FILE)
            recommender.save(saved)
            self._files.copyFromLocalFile(self._path(saved.as_uri()), self._path(self.name))
