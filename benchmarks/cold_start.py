"""Cold start on public data: `python -m benchmarks.cold_start FOLDER [NAME ...]`.

Exit status 1 if the default method is measurably below bestsellers at any point of the curve.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import recsys_core as rc
from benchmarks.data import load
from recsys_core.arrays import Ints
from recsys_core.coldstart.curve import ndcg_around, newcomer_curve
from recsys_core.coldstart.interview import Interview
from recsys_core.coldstart.new_items import audience_test
from recsys_core.evaluation import splits
from recsys_core.evaluation.intervals import paired_intervals
from recsys_core.histories import Histories
from recsys_core.recommender.lists import Ranker

QUESTIONS = 10
INTERVIEWED = 300


def interviews(data: rc.Dataset) -> pd.DataFrame:
    """Each unseen person's nDCG after ten questions, adaptive or simply the best-known items."""
    split = splits.hold_out(data, "users")
    ranker = Ranker(split.train, rc.train(split.train).model, rc.Rules())
    interview = Interview.of(split.train)
    users = splits.sample((split.wanted.lengths > 0) & (split.given.lengths >= 10), INTERVIEWED)

    def best_known(history: Histories, unread: Ints) -> int:
        return int(interview.candidates[history.cells.nnz + len(unread)])

    found, known, wanted = {}, split.given.take(users), split.wanted.take(users)
    for name, ask in {"adaptive": interview.ask, "best known": best_known}.items():
        found[name] = ndcg_around(ranker, answered(known, ask), known, wanted, 10)
    return pd.DataFrame(found)


def answered(known: Histories, ask: Callable[[Histories, Ints], int | None]) -> Histories:
    """The cells that the questions bring out. An item outside a history is one not read."""
    revealed = np.zeros(known.cells.nnz, dtype=bool)
    for user in range(len(known)):
        person, asked = known.take(np.array([user])), np.array([], dtype=int)
        owned = person.cells.indices
        for _ in range(QUESTIONS):
            item = ask(person.keep(np.isin(owned, asked)), np.setdiff1d(asked, owned))
            asked = asked if item is None else np.append(asked, item)
        revealed[known.cells.indptr[user] : known.cells.indptr[user + 1]] = np.isin(owned, asked)
    return known.keep(revealed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=["ml-100k", "ml-1m", "movietweetings"])
    args, behind = parser.parse_args(), False
    for name in args.names:
        data = load(args.folder, name, catalogue=True)
        curve = newcomer_curve(data)
        behind |= bool((curve["sign"] < 0).any())
        print(f"\n{name}\n{curve.round(3).to_string()}")
        ndcg = interviews(data)
        gain = paired_intervals(ndcg[["adaptive"]].sub(ndcg["best known"], axis=0)).iloc[0]
        print(f"Questions: {ndcg.mean().round(3).to_dict()}, {gain.low:+.3f} to {gain.high:+.3f}")
        test = audience_test(data)
        print(
            f"New items ({test.items}): {test.with_features:.1f}% against "
            f"{test.without_features:.1f}%, {test.low:+.1f} to {test.high:+.1f}"
        )
    return int(behind)


if __name__ == "__main__":
    raise SystemExit(main())
