"""Work done at start, so that the first visitor waits for no training and no compiling."""

from contextlib import suppress
from functools import partial

import recsys_core as rc
from recsys_core.errors import RecsysError
from recsys_core.methods import DEFAULT, METHODS
from recsys_core.samples import DEFAULT_SAMPLE
from ui import cache, jobs, workspace
from ui.job_queue import Job, queue

TINY_SAMPLE = "five-films"


def warm_up() -> None:
    first_screen = workspace.of_sample(DEFAULT_SAMPLE)
    key = ("model", DEFAULT)
    job: Job[object] = Job(key, f"Training {DEFAULT.label}", starter="server")
    work = partial(cache.fitted, first_screen, DEFAULT)
    queue.submit(jobs.slot(first_screen, key), job, work).over.wait()

    tiny = workspace.of_sample(TINY_SAMPLE).data
    for method in METHODS.values():
        with suppress(RecsysError):  # a method that needs more ratings compiles on first use
            rc.train(tiny, method()).recommend()
