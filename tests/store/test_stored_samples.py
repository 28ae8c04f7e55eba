"""What an earlier release stored must still open, with the same answers."""

import json
from pathlib import Path

import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.store import Uploads, archive
from tests.store.make_sample import OWNER, answers


@pytest.mark.parametrize("version", range(1, archive.VERSION + 1))
def test_stored_work_still_opens(version):
    folder = Path(__file__).with_name(f"version-{version}")
    expected = json.loads((folder / "answers.json").read_text())
    blend = rc.open_model(folder / "blend.recsys")
    assert "learned how to weigh" in blend.notes[0] and "dates" in blend.notes[0]
    assert answers(blend) == pytest.approx(expected.pop("blend"), rel=1e-3, abs=1e-4)
    store = Uploads(folder / "uploads")
    [upload] = store.all()
    data, shelf = store.data(upload), store.models(upload)

    assert (upload.name, upload.owners) == ("Two camps", (OWNER,))
    assert store.shared(upload.shares[0].token) == (upload, upload.shares[0])
    original = pd.read_csv(store.files(upload)["ratings"])
    assert data.to_frame().to_numpy().tolist() == original.to_numpy().tolist()
    assert {method.name for method in shelf.methods()} == expected.keys()
    for method in shelf.methods():
        recommender = rc.Recommender(data, method, shelf.get(method))
        assert answers(recommender) == pytest.approx(expected[method.name], rel=1e-3, abs=1e-4)
    assert answers(rc.open_model(folder / "mf.recsys")) == pytest.approx(expected["mf"], rel=1e-3)
