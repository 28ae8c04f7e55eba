"""Everyone's lists on Apache Spark. Nothing here imports pyspark until a job starts."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import pandas as pd

from recsys_core.errors import RecsysError, SettingsError
from recsys_core.methods.base import Method
from recsys_core.methods.implicit_als import ImplicitALS
from recsys_core.methods.mf import MF
from recsys_core.progress import Progress, Step, quiet
from recsys_core.reading.options import Options
from recsys_core.reading.sources import Source
from recsys_core.recommender import Recommender, Rules
from recsys_core.recommender.lists import LENGTH

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

DEFAULT: Method = ImplicitALS()


def recommend_on_spark(
    ratings: str | os.PathLike[str],
    output: str | os.PathLike[str],
    master: str | SparkSession,
    method: Method = DEFAULT,
    *,
    n: int = 10,
    rules: Rules | Callable[[pd.DataFrame], Rules] | None = None,
    reasons: bool = False,
    items: Source | None = None,
    unrated: Iterable[float] | None = None,
    progress: Progress = quiet,
    **overrides: Any,
) -> Recommender:
    """Train on a Parquet or CSV file or folder, and write everyone's top n to a new Parquet folder.

    `master` is a master URL or a running session. `items`, `unrated` and the overrides are those
    of `load`. `rules` may be a function of the item table. Returns the model with a sample of the
    users, which is also saved in the folder as `_sample.recsys`.
    """
    options, n = Options.of(unrated, **overrides), LENGTH.check("n", n)
    if not isinstance(method, MF | ImplicitALS) or getattr(method, "solver", "als") != "als":
        raise SettingsError("On Spark the method is implicit-als, or mf with the als solver.")
    _check_installed()
    from recsys_core.spark import als, lists, session
    from recsys_core.spark.ratings import read_ratings

    progress(Step(0.0, "Starting Spark"))
    with session.running(master) as spark, session.Folder.claim(spark, os.fspath(output)) as folder:
        progress(Step(0.1, "Reading ratings"))
        with read_ratings(spark, os.fspath(ratings), items, options) as table:
            sample = lists.sample_of(table)
            if why := method.unsuited(sample):
                raise SettingsError(f"{method.label} cannot run on this data. {why}")
            rules = rules(table.items) if callable(rules) else rules or Rules()
            rules.allowed(table.items), rules.groups(table.items)  # refuse them before training
            progress(Step(0.3, "Learning factors"))
            recommender = Recommender(sample, method, als.fit(table, method).model)
            progress(Step(0.8, "Making lists"))
            folder.write(lists.everyones(table, recommender, rules, n, reasons), recommender)
    progress(Step(1.0, "Done"))
    return recommender


def missing() -> list[str]:
    """What must be installed before Spark can run."""
    home = os.environ.get("JAVA_HOME")
    needs = {
        "pyspark (pip install 'recsys-lab[spark]', or '.[spark]' in a checkout)": find_spec(
            "pyspark"
        ),
        "Java 17 or 21 (such as OpenJDK, on the PATH or at JAVA_HOME)": shutil.which(
            "java", path=f"{home}/bin" if home else None
        ),
    }
    return [need for need, found in needs.items() if not found]


def _check_installed() -> None:
    if needs := missing():
        raise RecsysError(f"To run on Spark, install {' and '.join(needs)}.")
