"""What the server does with nobody asking: warm up at start, then tidy now and then."""

import gc
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import recsys_core as rc
from recsys_core.errors import RecsysError
from recsys_core.methods import DEFAULT, METHODS
from recsys_core.samples import DEFAULT_SAMPLE
from recsys_core.store import Uploads
from ui import cache, jobs, memory, workspace
from ui.job_queue import Job, queue

TINY_SAMPLE = "five-films"
TIDY_SECONDS = 60
FIRST_PAGE_SECONDS = 3  # loading the other kernels would hold up the first page

log = logging.getLogger(__name__)


def run() -> None:
    _attempt(warm_up)
    while True:
        _attempt(tidy)
        time.sleep(TIDY_SECONDS)


def warm_up() -> None:
    """Train the first screen's model and compile the kernels before anyone waits for them."""
    first_screen = workspace.of_sample(DEFAULT_SAMPLE)
    key = ("model", DEFAULT)
    job: Job[object] = Job(key, f"Training {DEFAULT.label}", starter="server")
    work = partial(cache.fitted, first_screen, DEFAULT)
    queue.submit(jobs.slot(first_screen, key), job, work).over.wait()

    time.sleep(FIRST_PAGE_SECONDS)
    tiny = workspace.of_sample(TINY_SAMPLE).data
    for method in METHODS.values():
        with suppress(RecsysError):  # a method that needs more ratings compiles on first use
            rc.train(tiny, method()).recommend()


def tidy() -> None:
    Uploads().sweep()
    memory.held.measure_again()
    gc.collect()  # in place of Streamlit's collection after every click


def _attempt(chore: Callable[[], None]) -> None:
    try:
        chore()
    except Exception:
        log.exception("%s failed", chore.__name__)
