import errno
import io
import os
import shutil
import time

import pytest

import recsys_core as rc
from recsys_core.cli import main
from recsys_core.store import Uploads
from recsys_core.store.uploads import DAY
from tests.tables import two_camps

FIRST, SECOND = two_camps(20, 10), two_camps(30, 10)


def file(name, contents=b"as uploaded"):
    stream = io.BytesIO(contents)
    stream.name = name
    stream.read()  # as the reader leaves it
    return stream


def contents(store):
    return {path: path.read_bytes() for path in store.root.rglob("*") if path.is_file()}


@pytest.fixture
def store():
    return Uploads()


@pytest.fixture
def upload(store):
    return store.add(FIRST, "Shop", "ana", {"ratings": file("r.csv")}, options={"unrated": [0]})


def test_an_upload_is_found_again_with_its_original(upload):
    [found] = Uploads().all()
    assert found == upload
    assert Uploads().data(found).fingerprint == FIRST.fingerprint
    assert Uploads().files(found)["ratings"].read_bytes() == b"as uploaded"


@pytest.mark.parametrize("name", ["../../x.csv", "..\\x.csv", "é" * 300 + ".csv", "a:b\0.csv"])
def test_any_file_name_stays_in_its_folder_with_its_extension(store, name):
    upload = store.add(FIRST, name, "ana", {"ratings": file(name)})
    path = store.files(upload)["ratings"].resolve()
    assert path.parent.parent == store.root.resolve() / upload.id
    assert path.suffix == ".csv"


def test_a_change_keeps_other_files_and_drops_the_old_contents(store, upload):
    store.models(upload).put(rc.Popular(), rc.train(FIRST, rc.Popular()).model)
    changed = store.change(upload, SECOND, {"items": file("b.csv")})

    assert store.data(changed).fingerprint == SECOND.fingerprint
    assert store.models(changed).methods() == []
    names = sorted(path.name for path in contents(store))
    assert names == ["b.csv", "data.npz", "r.csv", "record.json"]
    assert store.files(store.change(changed, SECOND, {"items": None})).keys() == {"ratings"}


@pytest.mark.parametrize("failing_write", range(3))
def test_a_full_disk_damages_nothing(store, upload, monkeypatch, failing_write):
    before = contents(store)

    def fsync(_):
        if next(writes) == failing_write:
            raise OSError(errno.ENOSPC, "No space left on device", str(store.root))

    monkeypatch.setattr(os, "fsync", fsync)
    for attempt in (
        lambda: store.change(upload, SECOND, {"ratings": file("new.csv")}),
        lambda: store.add(SECOND, "Other", "ben", {"ratings": file("new.csv")}),
    ):
        writes = iter(range(3))
        with pytest.raises(rc.DataError, match="No space left") as refusal:
            attempt()
        assert str(store.root) not in str(refusal.value)
        assert contents(store) == before


def test_a_kill_at_any_write_leaves_the_old_data(store, upload, monkeypatch, tmp_path):
    """Each copy is the disk as a killed process would leave it, with no clean-up run."""
    copies = []

    def copy_disk(_):
        copies.append(Uploads(shutil.copytree(store.root, tmp_path / str(len(copies)))))

    monkeypatch.setattr(os, "fsync", copy_disk)
    store.change(upload, SECOND, {"ratings": file("new.csv")})
    store.add(SECOND, "Other", "ben", {})

    assert len(copies) == 5
    for killed in copies[:3]:
        assert killed.all() == [upload]
        assert killed.data(upload).fingerprint == FIRST.fingerprint
    later = time.time() + 2 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    for killed in copies:
        killed.sweep()
        assert killed.ids() == [upload.id]
        assert len(contents(killed)) == 3


def test_the_quota_refuses_a_new_upload_and_deletes_nothing(store, upload, monkeypatch):
    before = contents(store)
    monkeypatch.setenv("RECSYS_QUOTA_GB", str(1.5 * store.size() / 1e9))
    with pytest.raises(rc.DataError, match="storage quota"):
        store.add(SECOND, "Other", "ben", {})
    assert contents(store) == before
    store.delete(upload.id)
    assert store.add(SECOND, "Other", "ben", {}).name == "Other"


def test_expiry_touches_only_uploads_that_were_told_of_it(store, upload, monkeypatch):
    monkeypatch.setenv("RECSYS_EXPIRY_DAYS", "7")
    brief = store.add(SECOND, "Brief", "ben", {})
    link = store.share(brief, real_ids=False, ratings_download=False)
    monkeypatch.setattr(time, "time", lambda: brief.created + 6 * DAY)
    store.sweep()
    assert store.shared(link.token)

    monkeypatch.setattr(time, "time", lambda: brief.created + 8 * DAY)
    assert store.shared(link.token) is None
    store.sweep()
    assert [path.name for path in store.root.iterdir()] == [upload.id]


def test_only_the_exact_token_opens_a_link_until_it_is_revoked(store, upload):
    kept, revoked = (store.share(upload, real_ids=False, ratings_download=False) for _ in "ab")
    store.revoke(upload, revoked)

    assert store.shared(kept.token)[1] == kept
    for token in (revoked.token, kept.token[:-1], kept.token + "é", upload.id, upload.recovery, ""):
        assert store.shared(token) is None
    assert store.recover(kept.token, "ben") is None
    assert store.get(f"../uploads/{upload.id}") is None


def test_recovery_adds_an_owner_until_it_is_replaced(store, upload):
    assert set(store.recover(upload.recovery, "ben").owners) == {"ana", "ben"}
    assert store.reset_recovery(upload, "ben").owners == ("ben",)
    assert store.recover(upload.recovery, "ana") is None


def test_a_late_model_or_rename_does_not_bring_a_deleted_upload_back(store, upload):
    store.delete(upload.id)
    store.models(upload).put(rc.Popular(), rc.train(FIRST, rc.Popular()).model)
    with pytest.raises(rc.DataError, match="deleted"):
        store.rename(upload, "Again")
    assert list(store.root.iterdir()) == []


def test_an_unreadable_record_hides_one_upload_and_loses_nothing(store, upload, monkeypatch):
    other = store.add(SECOND, "Other", "ben", {})
    (store.root / other.id / "record.json").write_text('{"version": 99}')
    before = contents(store)
    monkeypatch.setattr(time, "time", lambda: other.created + 2 * DAY)
    store.sweep()
    assert store.all() == [upload]
    assert contents(store) == before


def test_the_operator_lists_recovers_and_deletes(store, upload, capsys):
    store.rename(upload, "Shop\x1b[2J")
    assert main(["stored"]) == 0
    line = capsys.readouterr().out.splitlines()[1]
    assert line.startswith(upload.id)
    assert "Shop[2J" in line

    assert main(["stored", "recover", upload.id]) == 0
    assert capsys.readouterr().out == f"/?recover={upload.recovery}\n"
    assert main(["stored", "delete", ".."]) == 1
    assert store.all()
    assert main(["stored", "delete", upload.id]) == 0
    assert list(store.root.iterdir()) == []
