import os

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own stored work."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("RECSYS_HOME", str(folder))
    return folder


@pytest.fixture
def open_page():
    """Open a screen on a sample (`data=key`) or on a Dataset that the visitor owns (`upload=`)."""
    from recsys_core.store import Uploads
    from tests.app import OWNER, visit
    from ui import memory, visitor
    from ui.job_queue import queue

    def open_page(screen, upload=None, **query):
        if upload is not None:
            query["data"] = Uploads().add(upload, "My ratings", visitor.hashed(OWNER), {}).id
        return visit(screen, **query)

    yield open_page
    for _, job in queue.active():
        queue.stop(job)
        job.over.wait()
    for slot, _ in queue.all():
        memory.held.drop(slot)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skips_in_ci((yield))


def _fail_skips_in_ci(report):
    """CI installs everything, so a skip there means that a check silently did not run."""
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr[-1]}"
    return report
