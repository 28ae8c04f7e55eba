"""Write the stored sample of the current format: `python -m tests.store.make_sample`.

Run it once for each new format version. A sample, once released, is never made again: it stands
for what users have on their disks.
"""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

import recsys_core as rc
from recsys_core.methods import METHODS
from recsys_core.store import Uploads, archive
from tests.tables import two_camps

OWNER = "owner"
NEWCOMER = {"i0": 5, "i1": 1}


def answers(recommender):
    known = recommender.recommend(["u0", "u1"], n=3)
    new = recommender.recommend(history=NEWCOMER, n=3)
    return [*known["score"], *new["score"]]


def dated_and_large_enough_for_a_blend():
    data = two_camps(users=700, items=30)
    ratings = data.to_frame()
    days = pd.to_timedelta(np.random.default_rng(0).integers(365, size=len(ratings)), "D")
    return rc.load(ratings.assign(time=pd.Timestamp("2025") + days), data.items.reset_index())


def main():
    folder = Path(__file__).with_name(f"version-{archive.VERSION}")
    shutil.rmtree(folder, ignore_errors=True)
    data, store = two_camps(users=30, items=12), Uploads(folder / "uploads")
    original = io.BytesIO(data.to_frame().to_csv(index=False).encode())
    original.name = "ratings.csv"
    upload = store.add(data, "Two camps", OWNER, {"ratings": original})
    store.share(upload, real_ids=False, ratings_download=False)

    expected = {}
    for name, kind in METHODS.items():
        if not kind().unsuited(data):
            recommender = rc.train(data, kind())
            store.models(upload).put(recommender.method, recommender.model)
            expected[name] = answers(recommender)
    rc.train(data, rc.MF()).save(folder / "mf.recsys")
    blend = rc.train(dated_and_large_enough_for_a_blend())
    blend.save(folder / "blend.recsys")
    expected["blend"] = answers(blend)
    (folder / "answers.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
