import threading

import pytest

import recsys_core as rc
from recsys_core.progress import Step
from ui import job_queue, memory
from ui.job_queue import Job, JobQueue, TooManyJobs

WAIT = 30


class Desk:
    """A queue whose jobs run until they are let go."""

    def __init__(self):
        self.queue = JobQueue(memory.Cache(10**6))
        self.gates, self.runs = {}, []

    def ask(self, visitor, key, needs=0):
        gate = self.gates.setdefault(key, threading.Event())

        def work(progress):
            self.runs.append(key)
            while not gate.wait(0.005):
                progress(Step(0.5, "Working"))
            return key.upper()

        return self.queue.submit(key, Job(key, "Training", visitor, needs), work)

    def finish(self, job):
        self.gates[job.key].set()
        assert job.over.wait(WAIT)


@pytest.fixture
def desk():
    desk = Desk()
    yield desk
    for gate in desk.gates.values():
        gate.set()


def test_identical_requests_share_one_job_and_its_result(desk):
    job = desk.ask("ana", "a")
    assert desk.ask("ben", "a") is job
    desk.finish(job)
    assert desk.ask("cy", "a").result == "A"
    assert desk.runs == ["a"]


def test_one_visitor_can_neither_fill_the_queue_nor_hold_every_place(desk):
    states = [desk.ask("ana", key).state for key in "abcd"]
    assert states == ["running", "running", "waiting", "waiting"]
    with pytest.raises(TooManyJobs):
        desk.ask("ana", "e")
    assert desk.ask("ben", "f").state == "running"


def test_a_visitor_with_nothing_running_goes_first(desk):
    first, _, anas_third = (desk.ask("ana", key) for key in "abc")
    desk.ask("ben", "d")
    newcomers = desk.ask("cy", "e")
    assert [desk.queue.place(job) for job in (newcomers, anas_third, first)] == [1, 2, 0]
    desk.finish(first)
    assert (newcomers.state, desk.queue.place(anas_third)) == ("running", 1)


def test_the_queue_is_bounded(desk):
    for number in range(job_queue.ACTIVE):
        desk.ask(f"visitor {number}", f"job {number}")
    with pytest.raises(rc.RecsysError, match="queue is full"):
        desk.ask("late", "one more")


def test_a_job_stops_only_when_its_last_visitor_cancels(desk):
    job = desk.ask("ana", "a")
    desk.ask("ben", "a")
    assert not desk.queue.cancel(job, "ana")
    assert not desk.queue.cancel(job, "stranger")
    assert desk.queue.cancel(job, "ben")
    again = desk.ask("ben", "a")
    assert job.over.wait(WAIT)
    assert job.state == "cancelled"
    desk.finish(again)
    assert desk.queue.find("a").result == "A"


def test_a_cancelled_waiting_job_never_runs(desk):
    first, _, waiting = (desk.ask("ana", key) for key in "abc")
    desk.queue.cancel(waiting, "ana")
    desk.finish(first)
    assert waiting.state == "cancelled"
    assert "c" not in desk.runs


def test_memory_refuses_what_cannot_fit_and_holds_back_what_fits_later(desk, monkeypatch):
    monkeypatch.setattr(memory, "free", lambda: 10**9)
    with pytest.raises(rc.RecsysError, match=r"need about 3\.0 GB.*1\.0 GB to spare.*fewer"):
        desk.ask("ana", "huge", needs=3 * 10**9)
    first, second = desk.ask("ana", "a", 6 * 10**8), desk.ask("ben", "b", 6 * 10**8)
    assert second.state == "waiting"
    desk.finish(first)
    assert second.state == "running"


@pytest.mark.parametrize(
    ("raised", "shown"),
    [
        (rc.SettingsError("Lower the learning rate."), "Lower the learning rate."),
        (MemoryError(), "ran out of memory"),
        (KeyError("/srv/secret"), "in the server's log"),
    ],
)
def test_a_failure_shows_only_what_is_meant_to_be_read(desk, raised, shown, caplog):
    def work(progress):
        raise raised

    job = desk.queue.submit("a", Job("a", "Training", "ana"), work)
    assert job.over.wait(WAIT)
    assert shown in job.error
    assert "secret" not in job.error
    assert ("/srv/secret" in caplog.text) == isinstance(raised, KeyError)


def test_a_long_curve_is_thinned_and_keeps_its_ends():
    job = Job("a", "Training", "ana")
    for number in range(2 * job_queue.MOST_STEPS):
        job.report(Step(0, "", {"Objective": number}, predict=print))
    assert len(job.steps) <= job_queue.MOST_STEPS
    assert [job.steps[end].figures["Objective"] for end in (0, -1)] == [0, number]
    assert job.steps[-1].predict is None
