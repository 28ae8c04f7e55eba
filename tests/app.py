"""Drive the dashboard through Streamlit's AppTest."""

from streamlit.testing.v1 import AppTest

from ui import address, server, visitor
from ui.job_queue import queue

OWNER = "a" * 32  # browsers' secrets
STRANGER = "b" * 32
TIMEOUT = 180


def visit(screen, secret=OWNER, **query):
    at = AppTest.from_file(str(server.SCRIPT), default_timeout=TIMEOUT)
    at.session_state[visitor.COOKIE] = secret
    at.query_params.update(query)
    if screen != address.HOME:
        at.switch_page(f"../pages/{screen}.py")
    return settle(at.run())


def settle(at):
    """Wait for background work and rerun, as the page does by itself in a browser."""
    for _ in range(20):
        assert not at.exception, at.exception[0].value + "\n".join(at.exception[0].stack_trace)
        active = queue.active()
        if not active and not any(str(button.key).startswith("cancel.") for button in at.button):
            return at
        for _, job in active:
            assert job.over.wait(TIMEOUT)
        at.run()
    raise AssertionError("The page keeps starting jobs.")
