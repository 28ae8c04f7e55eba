"""Owners, strangers and viewers of one upload, on every screen."""

import io
import re
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from streamlit.testing.v1 import AppTest

import recsys_core as rc
from recsys_core.paths import APP_FOLDER
from recsys_core.report import Report
from recsys_core.store import Uploads
from recsys_core.store.importing import import_model
from tests.app import OWNER, STRANGER, settle, visit
from tests.tables import two_camps
from ui import memory, visitor, workspace

SCREENS = sorted(path.stem for path in (APP_FOLDER / "pages").glob("*.py"))
MARK = "jane"  # in every user id, so in the report and the original file too

pytestmark = pytest.mark.usefixtures("open_page")  # for its clean-up


def customers():
    frame = two_camps(40, 16).to_frame()
    frame["user"] = MARK + "." + frame["user"]
    file = io.BytesIO((frame.to_csv(index=False) + f"{MARK}.u1,i1,superb\n").encode())
    file.name = f"{MARK}.csv"
    data = rc.load(file, items=two_camps(40, 16).items.reset_index())
    return replace(data, users=data.users.assign(mail=data.users.index + "@shop")), file


@pytest.fixture
def upload():
    data, file = customers()
    return Uploads().add(data, "Customers", visitor.hashed(OWNER), {"ratings": file})


def share(upload, real_ids=False, ratings_download=False):
    return Uploads().share(upload, real_ids=real_ids, ratings_download=ratings_download).token


def sent(at):
    """All that the browser is given: text, charts, tables, options and links."""
    protos = (getattr(node, "proto", None) for root in (at.main, at.sidebar) for node in root)
    return b"".join(proto.SerializeToString() for proto in protos if proto is not None)


def each_view(at):
    yield at
    switches = [control for control in at.segmented_control if control.key == "view"]
    for label in switches[0].options[1:] if switches else ():
        yield settle(at.segmented_control(key="view").set_value(label).run())


def press(at, label):
    return settle(next(button for button in at.button if button.label == label).click().run())


def refused(at):
    return at.title[0].value == "This link does not open" and b"Book 1" not in sent(at)


@pytest.mark.parametrize("screen", SCREENS)
def test_no_screen_sends_a_viewer_a_real_id(upload, screen):
    list(each_view(visit(screen, data=upload.id, model="mf")))  # the caches now hold real ids
    for at in each_view(visit(screen, STRANGER, share=share(upload), model="mf")):
        assert not at.error
        assert MARK.encode() not in sent(at)


def test_real_ids_reach_the_owner_and_whom_they_choose(upload):
    assert MARK.encode() in sent(visit("recommend", data=upload.id, model="mf"))
    token = share(upload, real_ids=True)
    assert MARK.encode() in sent(visit("recommend", STRANGER, share=token, model="mf"))


def test_a_stranger_can_neither_open_nor_list_an_upload(upload):
    at = visit("recommend", STRANGER, data=upload.id)
    assert refused(at)
    assert at.error[0].value == visit("recommend", STRANGER, data="0" * 16).error[0].value
    assert b"Customers" not in sent(at) + sent(visit("data", STRANGER, data="five-films"))
    assert b"Customers" in sent(visit("data", data="five-films"))


@pytest.mark.parametrize(
    "query",
    [
        *({"data": bad} for bad in ("", "book-clu", "../uploads")),
        *({"share": bad} for bad in ("", "book-club", "0" * 16 + "-x")),
        *({"recover": "x"}, {"sha": ""}, {"share=x": ""}, {"amp;model": "mf"}),
    ],
    ids=str,
)
def test_a_mangled_link_shows_no_other_data(query):
    assert refused(visit("similar", **query))


def test_a_share_link_carries_the_selection_under_its_pseudonym(upload):
    chosen = {"model": "mf,factors:2", "reader": f"{MARK}.u7", "n": "3", "stray": MARK}
    at = visit("recommend", data=upload.id, **chosen)
    owners = [table.value for table in at.dataframe]
    press(press(at, "Share"), "Create link")
    [link] = (code.value for code in at.code if "share=" in code.value)
    assert MARK not in link

    viewer = visit("recommend", STRANGER, **parse_qs(urlsplit(link).query))
    assert not viewer.warning
    assert owners
    assert [table.value.to_csv() for table in viewer.dataframe] == [t.to_csv() for t in owners]
    press(at, "Revoke")
    assert refused(settle(viewer.run()))


def test_a_link_does_not_follow_changed_data(upload):
    token = share(upload)
    Uploads().change(upload, two_camps(20, 10), {})
    at = visit("recommend", STRANGER, share=token)
    assert refused(at)
    assert "changed" in at.error[0].value


def test_pseudonyms_do_not_follow_the_order_of_the_file(upload):
    names = workspace.pseudonyms(upload, 500)
    assert names.is_unique
    assert all(re.fullmatch(r"\w+ \d{3}", name) for name in names)
    assert (names == names.sort_values()).sum() < 12
    assert (names == workspace.pseudonyms(replace(upload, salt="other"), 500)).sum() < 12


def test_a_viewer_cannot_save_changes_or_reach_the_files(upload):
    def script():
        import pytest
        import streamlit as st

        import recsys_core as rc
        from ui import state

        st.session_state.seen = state.workspace()
        with pytest.raises(rc.RecsysError, match="read-only"):
            state.save_changes(state.workspace().data)

    at = AppTest.from_function(script)
    at.query_params["share"] = share(upload)
    assert not at.run().exception
    assert Uploads().get(upload.id).data_file == upload.data_file
    seen = at.session_state.seen
    assert (seen.files, seen.options, seen.can_download_ratings) == ({}, {}, False)
    assert list(seen.data.users.columns) == []
    assert seen.readers.is_monotonic_increasing


def test_without_cookies_the_recovery_link_brings_the_owner_back(upload):
    owners = visit("data", data=upload.id)  # AppTest sends no cookies
    assert "a refresh will lock you out" in owners.sidebar.warning[0].value
    at = visit("data", STRANGER, **parse_qs(urlsplit(owners.sidebar.code[0].value).query))
    assert at.query_params == {"data": upload.id}
    assert not refused(visit("data", STRANGER, data=upload.id))


def test_a_stored_model_is_not_trained_again(upload, monkeypatch):
    before = sent(visit("recommend", data=upload.id, model="mf"))
    memory.forget(upload.id)
    monkeypatch.setattr(rc.MF, "fit", None)
    at = visit("recommend", data=upload.id, model="mf")
    assert not at.error
    assert at.subheader[0].value.encode() in before


def test_the_owner_renames_and_deletes(upload):
    at = press(visit("data", data=upload.id), "Manage")
    next(box for box in at.text_input if box.label == "Name").set_value("M*A*S*H")
    at = press(press(at, "Rename"), "Manage")
    assert Uploads().get(upload.id).name == "M*A*S*H"

    next(box for box in at.checkbox if "for good" in box.label).check().run()
    at = press(at, "Delete")
    assert list(Uploads().root.iterdir()) == []
    assert not [key for key, _ in memory.held.items() if key[0] == upload.id]
    assert not at.error


def test_a_saved_model_opens_as_it_was_saved_with_its_caveat(tmp_path, monkeypatch):
    report = Report(notes=("A sample of 40 of the 900 users.",))
    data = replace(two_camps(40, 16), report=report)
    rc.train(data, rc.MF(factors=3)).save(tmp_path / "part.recsys")
    upload = import_model(Uploads(), tmp_path / "part.recsys")
    assert import_model(Uploads(), tmp_path / "part.recsys") == upload
    assert refused(visit("recommend", data=upload.id))

    monkeypatch.setattr(rc.MF, "fit", None)
    at = visit("recommend", recover=upload.recovery)
    assert at.query_params == {"data": upload.id, "model": "mf,factors:3"}
    assert at.dataframe
    assert b"A sample of 40" in sent(at)
