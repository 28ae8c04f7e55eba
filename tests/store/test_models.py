import io
import json
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.methods import METHODS
from recsys_core.store import ModelShelf
from tests.tables import two_camps


@pytest.fixture
def saved(tmp_path):
    rc.train(two_camps(), rc.SVD(factors=2)).save(tmp_path / "model.recsys")
    return tmp_path / "model.recsys"


def rewrite(path, change):
    with ZipFile(path) as old:
        members = {name: change(name, old.read(name)) for name in old.namelist()}
    with ZipFile(path, "w") as new:
        for name, contents in members.items():
            new.writestr(name, contents)


@pytest.mark.parametrize("kind", METHODS.values(), ids=METHODS)
def test_every_method_reopens_with_the_same_answers(kind, tmp_path):
    trained = rc.train(two_camps(), kind())
    trained.save(tmp_path / "model.recsys")
    opened = rc.open_model(str(tmp_path / "model.recsys"))

    assert (opened.method, opened.notes) == (trained.method, trained.notes)
    for ask in (
        lambda rec: rec.recommend(),
        lambda rec: rec.recommend(history={"i0": 5}),
        lambda rec: rec.explain("u0", "i2"),
    ):
        pd.testing.assert_frame_equal(ask(opened), ask(trained), check_exact=True)


def test_data_comes_back_whole(tmp_path):
    ratings = pd.DataFrame(
        {
            "user": ["007", "7", "Zoë", "007"],
            "item": ["=1+1", "NA", "NA", "NA"],
            "rating": [0, 2.5, -1, 4],
            "time": pd.to_datetime(["2020-01-01", None, "1999-12-31", "2021-05-06"]),
        }
    )
    items = pd.DataFrame({"item": ["NA", "x"], "title": ["M*A*S*H", "X"], "year": [1970, None]})
    data = rc.load(ratings, items=items, unrated=[])
    rc.train(data, rc.Popular()).save(tmp_path / "model")
    opened = rc.open_model(tmp_path / "model").data

    pd.testing.assert_frame_equal(opened.to_frame(), data.to_frame())
    pd.testing.assert_frame_equal(opened.items, data.items)
    assert opened.fingerprint == data.fingerprint
    assert str(opened.report) == str(data.report)


def test_the_file_holds_only_json_arrays_and_parquet(saved):
    with ZipFile(saved) as file:
        assert {name.rpartition(".")[2] for name in file.namelist()} == {"json", "npy", "parquet"}
        assert json.loads(file.read("contents.json"))["version"] == 1


@pytest.mark.parametrize(
    "name", ["subprocess.Popen", "recsys_core.store.files.Path", "recsys_core.cli.__main__.main"]
)
def test_only_our_own_dataclasses_are_rebuilt(saved, name):
    rewrite(saved, lambda _, old: old.replace(b"recsys_core.methods.svd.SVD", name.encode()))
    with pytest.raises(rc.DataError) as refusal:
        rc.open_model(saved)
    assert "not a class of this package" in str(refusal.value.__cause__)


def test_a_pickled_array_is_refused(saved):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], dtype=object))
    rewrite(saved, lambda name, old: pickled.getvalue() if name.endswith(".npy") else old)
    with pytest.raises(rc.DataError) as refusal:
        rc.open_model(saved)
    assert "allow_pickle" in str(refusal.value.__cause__)


def test_a_newer_format_says_to_upgrade(saved):
    rewrite(saved, lambda _, old: old.replace(b'{"version": 1', b'{"version": 99'))
    with pytest.raises(rc.DataError, match=r"format 99.*Upgrade"):
        rc.open_model(saved)


def test_a_damaged_file_is_refused_or_still_right(saved):
    whole, right = saved.read_bytes(), rc.open_model(saved).recommend("u0")
    refused = 0
    for place in np.random.default_rng(0).integers(len(whole), size=15):
        flipped = whole[:place] + bytes([whole[place] ^ 255]) + whole[place + 1 :]
        for damaged in (whole[:place], flipped):
            saved.write_bytes(damaged)
            try:
                pd.testing.assert_frame_equal(rc.open_model(saved).recommend("u0"), right)
            except rc.DataError:
                refused += 1
    assert refused > 20


def test_missing_places_get_a_plain_message(saved):
    with pytest.raises(rc.DataError, match="Could not open absent: No such file"):
        rc.open_model(saved.with_name("absent"))
    with pytest.raises(rc.DataError, match="Could not save model: No such file"):
        rc.open_model(saved).save(saved.with_name("absent") / "model")


def test_a_shelf_tells_settings_apart_and_keeps_to_its_limit(tmp_path):
    two, three = rc.SVD(factors=2), rc.SVD(factors=3)
    model = rc.train(two_camps(), two).model
    ModelShelf(tmp_path / "shelf", tmp_path, 10**9).put(two, model)
    full = ModelShelf(tmp_path / "shelf", tmp_path, 10)
    full.put(three, model)

    assert full.methods() == [two]
    assert full.get(three) is None
    np.testing.assert_array_equal(full.get(two).item_vectors(), model.item_vectors())
