"""Spark beside the local path on MovieLens 1M: seconds, held-out accuracy, and a killed executor.

python -m benchmarks.spark FOLDER
"""

import argparse
import threading
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from pyspark.sql import SparkSession

import recsys_core as rc
from benchmarks.data import load
from recsys_core.evaluation.metrics import predict_held, rmse, score_lists
from recsys_core.evaluation.splits import Split, hold_out
from recsys_core.model import Model
from recsys_core.spark.session import running

MASTER = "local-cluster[2,1,1024]"
STAGES_BEFORE_KILL = 8


def accuracy(split: Split, model: Model) -> str:
    error = f"{rmse(predict_held(split, model)):.4f}" if model.predicts_ratings else "–"
    return f"{error} | {score_lists(split, model).ndcg.mean():.4f}"


def kill_an_executor_while_training(spark: SparkSession, killed: list[int]) -> None:
    tracker, seen = spark.sparkContext.statusTracker(), set()
    while len(seen) < STAGES_BEFORE_KILL:
        stages = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
        seen |= {stage.stageId for stage in stages if "ALS.scala" in stage.name}
        time.sleep(0.05)
    ours = psutil.Process().children(recursive=True)
    executor = next(p for p in ours if "CoarseGrainedExecutorBackend" in " ".join(p.cmdline()))
    executor.kill()
    killed.append(executor.pid)


def lists_in(folder: Path) -> pd.DataFrame:
    return pd.read_parquet(folder).set_index(["user", "rank"]).sort_index()


def main(folder: Path, scratch: Path) -> None:
    split = hold_out(load(folder, "ml-1m"), "random")
    split.train.to_frame().to_parquet(ratings := scratch / "ratings.parquet")
    catalogue = split.train.items.reset_index()  # gives every run the split's item columns
    methods = (rc.ImplicitALS(), rc.MF())
    print("| Method | Where | Seconds | RMSE | nDCG@10 |\n|---|---|---|---|---|")

    def row(method: rc.Method, where: str, start: float, model: Model) -> None:
        seconds = time.perf_counter() - start
        print(
            f"| {method.label} | {where} | {seconds:.1f} | {accuracy(split, model)} |", flush=True
        )

    for method in methods:
        rc.train(rc.sample(), method).recommend()  # so that compiling is not timed
        start = time.perf_counter()
        local = rc.train(rc.load(ratings, catalogue), method)
        local.export(scratch / "local.parquet")
        row(method, "local", start, local.model)

    start = time.perf_counter()
    with running(MASTER) as spark:
        startup = time.perf_counter() - start
        for method in methods:
            start = time.perf_counter()
            done = rc.recommend_on_spark(
                ratings, scratch / method.name, spark, method, items=catalogue
            )
            assert done.data.items.index.equals(split.train.items.index)
            row(method, "Spark", start, done.model)

        killed: list[int] = []
        watch = {"target": kill_an_executor_while_training, "args": (spark, killed)}
        threading.Thread(**watch, daemon=True).start()
        start = time.perf_counter()
        done = rc.recommend_on_spark(ratings, scratch / "killed", spark, method, items=catalogue)
        row(method, "Spark, one executor killed", start, done.model)

    calm, hit = lists_in(scratch / method.name), lists_in(scratch / "killed")
    differing = int((calm["item"] != hit["item"]).sum())
    print(f"\nStarting Spark took {startup:.1f} s more.")
    print(
        f"With {len(killed)} executor killed, {differing} of {len(calm):,} list places differ, "
        f"and scores by at most {(calm['score'] - hit['score']).abs().max():.1g}."
    )
    raise SystemExit(int(bool(differing) or not killed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds ml-1m/")
    with TemporaryDirectory() as scratch:
        main(parser.parse_args().folder, Path(scratch))
