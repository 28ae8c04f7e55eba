"""Each job beside its fastest peer: one run, the same threads, and the accuracy of both.

python -m benchmarks.speed FOLDER [--jobs mf ease] [--sets ml-1m]
"""

import argparse
import time
import tracemalloc
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import coo_matrix, csr_matrix

import recsys_core as rc
from benchmarks import data, peers
from recsys_core.evaluation import metrics
from recsys_core.evaluation.splits import hold_out
from recsys_core.kernels.top import best_in_blocks

SETS = ["ml-100k", "ml-1m", "goodbooks", "generated", data.CLASSIC]
REPEATS, LONG = 5, 2.5  # repeats stop once they have taken LONG seconds
SAME_RMSE = 0.002
SWEEPS = (4, 6, 8, 10, 12, 16, 24, 32, 48, 64, 120)
COUNTING_POOLS = []  # a pool must outlive what it allocated


class Timed(NamedTuple):
    seconds: float
    result: object


class Line(NamedTuple):
    ours: float
    peer: str
    theirs: float
    accuracy: str


def timed(work):
    """The best of a few runs, which leaves compiling and importing out on both sides."""
    times = []
    while len(times) < REPEATS and sum(times) < LONG:
        time.sleep(0.2)  # lets the last library's threads stop spinning
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            start = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - start)
    return Timed(min(times), result)


def peak_mb(work):
    """The most that Python and NumPy held at once, plus the most that Arrow did."""
    usual = pa.default_memory_pool()
    COUNTING_POOLS.append(counting := pa.proxy_memory_pool(usual))
    pa.set_memory_pool(counting)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1] + counting.max_memory()
    tracemalloc.stop()
    pa.set_memory_pool(usual)
    return peak / 1e6


def fastest(**contenders):
    runs = {name.replace("_", " "): timed(work) for name, work in contenders.items()}
    return min(runs.items(), key=lambda pair: pair[1].seconds)


def timed_training(split, method):
    """On a fresh copy each time, so that nothing derived from the data is reused."""
    histories = split.train.histories
    return timed(
        lambda: rc.train(
            split.train.with_histories(type(histories)(histories.cells, histories.times)), method
        )
    )


def our_rmse(split, recommender):
    return metrics.rmse(metrics.predict_held(split, recommender.model, most=split.held.cells.nnz))


def their_rmse(split, predicted):
    predicted = np.nan_to_num(predicted, nan=split.given.rated.data.mean())
    return np.sqrt(np.mean((np.clip(predicted, *split.train.scale) - split.held.cells.data) ** 2))


def ndcgs(split, recommender, their_scores):
    ours = metrics.score_lists(split, recommender.model)
    users, seen = ours.users, split.given.take(ours.users).cells
    allowed = np.ones(seen.shape[1], bool)
    items, _ = best_in_blocks(lambda a, b: np.array(their_scores(users[a:b])), seen, allowed, 10)
    theirs = metrics.ListScores(users, items, ours.wanted)
    return f"nDCG {ours.ndcg.mean():.4f} / {theirs.ndcg.mean():.4f}"


def reading(whole, split):
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "ratings.csv")
        whole.to_frame()[["user", "item", "rating"]].to_csv(path, index=False, float_format="%g")
        ours = timed(lambda: rc.load(path))
        name, theirs = fastest(
            pandas=lambda: peers.pandas_read(path, "c"),
            pandas_with_pyarrow=lambda: peers.pandas_read(path, "pyarrow"),
        )
    rows = f"rows {ours.result.n_ratings:,} / {theirs.result[0].nnz:,}"
    return Line(ours.seconds, name, theirs.seconds, rows)


def mf(whole, split):
    method, ratings = rc.MF(factors=32, iterations=10), coo_matrix(split.given.rated, dtype="f4")
    ours = timed_training(split, method)
    name, theirs = fastest(
        cmfrec_CG=lambda: peers.cmfrec_mf(ratings, method, conjugate=True),
        cmfrec_Cholesky=lambda: peers.cmfrec_mf(ratings, method, conjugate=False),
    )
    error = their_rmse(split, theirs.result.predict(*split.held.triples()[:2]))
    return Line(
        ours.seconds, name, theirs.seconds, f"RMSE {our_rmse(split, ours.result):.4f} / {error:.4f}"
    )


def bayesian(whole, split):
    """The time to reach the peer's error; and Auto's whole fit beside the same peer."""
    (rows, items, ratings), shape = split.given.triples(), split.given.cells.shape
    design = peers.one_hot(shape, rows, items)
    theirs = timed(lambda: peers.myfm_gibbs(design, ratings, shape))
    error = their_rmse(
        split, theirs.result.predict(peers.one_hot(shape, *split.held.triples()[:2]))
    )
    for sweeps in SWEEPS:
        reached = our_rmse(split, rc.train(split.train, rc.Bayesian(sweeps=sweeps)))
        if reached <= error + SAME_RMSE:
            break
    ours, auto = timed_training(split, rc.Bayesian(sweeps=sweeps)), timed_training(split, rc.Auto())
    accuracy = (
        f"RMSE {reached:.4f} / {error:.4f} at {sweeps} sweeps; "
        f"Auto {our_rmse(split, auto.result):.4f} in {auto.seconds:.1f} s"
    )
    return Line(ours.seconds, "myFM", theirs.seconds, accuracy)


def implicit_als(whole, split):
    method, seen = rc.ImplicitALS(factors=64, iterations=10), csr_matrix(split.given.seen)
    ours = timed_training(split, method)
    name, theirs = fastest(
        implicit=lambda: peers.implicit_als(seen, method),
        irspack=lambda: peers.irspack_als(seen, method),
    )
    model = theirs.result
    scores = getattr(model, "get_score", lambda u: model.user_factors[u] @ model.item_factors.T)
    return Line(ours.seconds, name, theirs.seconds, ndcgs(split, ours.result, scores))


def ease(whole, split):
    method, seen = rc.EASE(), csr_matrix(split.given.seen)
    ours, theirs = timed_training(split, method), timed(lambda: peers.irspack_ease(seen, method))
    accuracy = ndcgs(split, ours.result, theirs.result.get_score)
    return Line(ours.seconds, "irspack", theirs.seconds, accuracy)


def top_ten(whole, split):
    method, seen = rc.ImplicitALS(factors=64, iterations=10), csr_matrix(split.given.seen)
    recommender, model = rc.train(split.train, method), peers.implicit_als(seen, method)
    ours = timed(recommender.recommend)
    theirs = timed(lambda: model.recommend(np.arange(seen.shape[0]), seen, N=10))
    accuracy = ndcgs(split, recommender, lambda u: model.user_factors[u] @ model.item_factors.T)
    return Line(ours.seconds, "implicit", theirs.seconds, accuracy)


def svd(whole, split):
    """From a table of ids on both sides."""
    table = whole.to_frame()[["user", "item", "rating"]]
    item = table.item.mode()[0]
    both = (
        lambda: rc.train(rc.load(table, unrated=[]), rc.SVD(12)).similar([item]),
        lambda: peers.dense_neighbours(table, item),
    )
    ours, theirs = map(timed, both)
    shared = ours.result.similar.isin(theirs.result.index).sum()
    found = "{} of 10 neighbours shared; {:,.0f} / {:,.0f} MB".format(shared, *map(peak_mb, both))
    return Line(ours.seconds, "pivot, scikit-learn", theirs.seconds, found)


JOBS = {job.__name__: job for job in (reading, mf, bayesian, implicit_als, ease, top_ten, svd)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="without it, only generated data")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--sets", nargs="+", choices={*data.FILES, *SETS})
    args = parser.parse_args()
    print("| Job | Data | Ours | Fastest peer | Peer | Ratio | Ours / peer |\n" + "|---" * 7 + "|")
    for name in args.sets or (SETS if args.folder else ["generated"]):
        whole = data.load(args.folder, name)
        whole = whole.with_histories(whole.histories.keep(~np.isnan(whole.histories.cells.data)))
        split = hold_out(whole, "random")
        for job in [job for job in args.jobs if name != data.CLASSIC or job == "svd"]:
            line = JOBS[job](whole, split)
            print(
                f"| {job} | {name} | {line.ours:.3g} s | {line.peer} | {line.theirs:.3g} s "
                f"| {line.theirs / line.ours:.1f}× | {line.accuracy} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
