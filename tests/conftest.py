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
