"""Time and peak memory of whole processes, from a small file to 100 million ratings.

python -m benchmarks.scale [FOLDER] [--millions 1 10 25 100]
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks import data
from recsys_core.paths import DATA_FOLDER
from recsys_core.samples.scaled import write_ratings

RECSYS = [sys.executable, "-m", "recsys_core.cli"]
READ_WITH = {
    "`rc.load`": "import recsys_core as rc; rc.load(path)",
    "pandas": "from benchmarks.peers import pandas_read; pandas_read(path, 'c')",
    "pandas with pyarrow": "from benchmarks.peers import pandas_read; pandas_read(path, 'pyarrow')",
}
COMPARED_AT = 25  # million
KEPT = Path("build/generated")


def measure(label, size, command, **variables):
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([*map(str, command)], env=os.environ | variables, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(map(str, command))}")
    seconds, gigabytes = time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9
    busy = usage.ru_utime + usage.ru_stime
    print(f"| {label} | {size} | {seconds:.4g} s | {busy:.4g} s | {gigabytes:.2f} GB |", flush=True)


def shape(millions):
    """Readers grow with the ratings, and the catalogue with their square root."""
    return 6400 * millions, round(12_000 * millions**0.5)


def generated(millions):
    """Simulated ratings, which are slow to make and so are kept between runs."""
    path, (readers, books) = KEPT / f"{millions}-million.csv", shape(millions)
    if path.exists():
        return path
    KEPT.mkdir(parents=True, exist_ok=True)
    partial = path.with_stem("partial")
    # In a process of its own, since a child's peak memory starts from its parent's.
    code = f"write_ratings({str(partial)!r}, {readers}, {books}, {millions * 10**6})"
    imported = f"from {write_ratings.__module__} import write_ratings"
    subprocess.run([sys.executable, "-c", f"{imported}; {code}"], check=True)
    return partial.rename(path)


def commands(name, path, scratch):
    saved = scratch / "model.recsys"
    measure("`recsys inspect`", name, [*RECSYS, "inspect", path])
    training = [*RECSYS, "recommend", path, "-o", scratch / "lists.parquet", "--save", saved]
    measure("`recsys recommend`", name, training)
    item = pd.read_parquet(scratch / "lists.parquet", columns=["item"]).item[0]
    measure("`recsys similar`, saved model", name, [*RECSYS, "similar", saved, item])
    measure("`recsys compare`", name, [*RECSYS, "compare", path])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="the public data sets")
    parser.add_argument("--millions", type=int, nargs="*", default=[1, 10, 25, 100])
    parser.add_argument("--only-reading", action="store_true")
    args = parser.parse_args()
    print("| Process | Data | Time | Processor time | Peak memory |\n|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        if args.folder:
            sample = DATA_FOLDER / "book-club" / "ratings.csv.gz"
            measure("`recsys --help`", "", [*RECSYS, "--help"])
            first = [*RECSYS, "recommend", sample]
            measure("First run, compiling", "sample", first, NUMBA_CACHE_DIR=str(scratch / "new"))
            commands("sample", sample, scratch)
            for name in ("ml-100k", "goodbooks"):
                commands(name, data.ratings_file(args.folder, name), scratch)
        for millions in args.millions:
            path = generated(millions)
            size = "{} million ({:,} × {:,})".format(millions, *shape(millions))
            if millions == COMPARED_AT:
                for label, code in READ_WITH.items():
                    measure(label, size, [sys.executable, "-c", f"path = {str(path)!r}; {code}"])
            if not args.only_reading:
                lists = [*RECSYS, "recommend", path, "-o", scratch / "lists.parquet"]
                measure("`recsys recommend`", size, lists)


if __name__ == "__main__":
    main()
