import threading

import pytest
from streamlit.testing.v1 import AppTest

from recsys_core.progress import Step
from tests.app import OWNER, STRANGER, settle
from ui import jobs, visitor
from ui.job_queue import queue

pytestmark = pytest.mark.usefixtures("open_page")  # for its clean-up


def screen(work, key):
    import streamlit as st

    from ui import jobs

    st.text(jobs.run(("slow", key), work, "Counting"))
    st.metric("Runs", len(jobs.mine("slow")))


@pytest.fixture
def gate(monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", 0)
    gate = threading.Event()
    yield gate
    gate.set()


def opened(gate, secret=OWNER, key=0):
    def work(progress):
        while not gate.wait(0.005):
            progress(Step(0.5, "Half way"))
        return "the answer"

    at = AppTest.from_function(screen, args=(work, key), default_timeout=60)
    at.session_state[visitor.COOKIE] = secret
    at.query_params["data"] = "five-films"
    return at.run()


def test_work_outlives_the_page_that_started_it(gate):
    assert not opened(gate).text
    [(_, job)] = queue.active()
    gate.set()
    job.over.wait()
    later = opened(gate)
    assert (later.text[0].value, later.metric[0].value) == ("the answer", "1")


def test_a_waiting_visitor_sees_their_place(gate):
    pages = [opened(gate, secret=str(number), key=number) for number in range(5)]
    assert "number 2 in the queue" in pages[-1].get("progress")[0].proto.text


def test_a_visitor_at_their_limit_can_cancel_their_own_jobs(gate):
    at = [opened(gate, key=number) for number in range(5)][-1]
    assert "already have 4 jobs" in at.info[0].value
    assert [button.label for button in at.button] == ["Cancel"] * 4


def test_cancelled_work_stays_cancelled_only_for_whoever_cancelled_it(gate):
    at = settle(opened(gate).button[0].click().run())
    assert at.info[0].value == "Counting was cancelled."
    assert at.button[0].label == "Try again"
    gate.set()
    assert settle(opened(gate, STRANGER)).text[0].value == "the answer"
