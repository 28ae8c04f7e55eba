import threading
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

import recsys_core as rc
from recsys_core.samples import SAMPLES
from recsys_core.store import Uploads
from tests.app import settle
from tests.tables import two_camps
from ui import memory, text


@pytest.mark.parametrize(
    ("raised", "shown"),
    [
        (rc.DataError("No column *x*."), r"No column \*x\*."),
        (OSError("/srv/secret"), "Something went wrong on the server. The details are in its log."),
    ],
)
def test_only_our_own_errors_are_shown_and_they_stay_literal(raised, shown):
    def script(raised):
        from ui import server

        server.on_error(raised)

    at = AppTest.from_function(script, args=(raised,), default_timeout=60).run()
    assert at.error[0].value == shown
    assert at.button[0].label == "Reload this screen"


def test_plotly_gets_no_tag_formula_or_placeholder():
    assert text.plotly("<a>$x$ %{y}") == "&lt;a&gt;&#36;x&#36; %&#123;y}"


def test_a_link_to_a_sample_downloads_it_and_can_try_again(open_page, monkeypatch):
    online = threading.Event()

    def load(progress):
        if not online.is_set():
            raise rc.DataError("The download failed.")
        far.needs_download = False
        return two_camps()

    far = SimpleNamespace(
        name="Far", credit="Its terms", simulated=False, needs_download=True, load=load
    )
    monkeypatch.setitem(SAMPLES, "far", far)
    at = open_page("similar", data="far", model="svd")
    assert (at.error[0].value, at.caption[0].value) == ("The download failed.", "Its terms")

    online.set()
    at = settle(next(button for button in at.button if button.label == "Try again").click().run())
    assert [title.value for title in at.title] == ["Similar books"]
    memory.forget("far")


def test_the_sidebar_changes_the_model_and_offers_an_uploads_trained_ones(open_page):
    at = open_page("recommend", upload=two_camps(), model="mf,factors:3")
    picker = at.sidebar.selectbox[0]
    trained = picker.value
    at = settle(picker.select(rc.SVD.label).run())
    assert at.query_params["model"] == "svd"
    assert settle(at.sidebar.selectbox[0].select(trained).run()).query_params["model"] == (
        "mf,factors:3"
    )


def test_a_model_too_big_for_memory_is_refused_before_it_starts(open_page, monkeypatch):
    monkeypatch.setenv("RECSYS_MEMORY_GB", "0.001")
    monkeypatch.setattr(rc.MF, "fit", None)
    at = open_page("recommend", upload=two_camps(), model="mf")
    assert "would need about" in at.error[0].value


def test_uploaded_bytes_are_released_once_stored():
    def script():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        import recsys_core as rc
        from ui import state

        context = get_script_run_ctx()
        if file := st.file_uploader("Ratings", key=state.uploader_key("ratings")):
            st.session_state.file_id = file.file_id
            assert context.uploaded_file_mgr.get_files(context.session_id, [file.file_id])
            state.store_upload(rc.load(file), "Shop", {"ratings": file})
        ids = [st.session_state.get("file_id", "")]
        st.session_state.held = context.uploaded_file_mgr.get_files(context.session_id, ids)

    contents = two_camps().to_frame().to_csv(index=False).encode()
    at = AppTest.from_function(script, default_timeout=60).run()
    assert not at.file_uploader[0].upload("r.csv", contents).run().exception
    [upload] = Uploads().all()
    assert Uploads().files(upload)["ratings"].read_bytes() == contents
    assert (at.session_state.held, at.file_uploader[0].value) == ([], None)


@pytest.mark.parametrize(("sample", "items"), [("book-club", "books"), ("five-films", "items")])
def test_the_sidebar_calls_items_what_the_screen_does(open_page, sample, items):
    at = open_page("similar", data=sample, model="svd")
    assert at.title[0].value == f"Similar {items}"
    assert at.title[0].value in [link.proto.label for link in at.sidebar.get("page_link")]
