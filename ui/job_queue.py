"""The one queue for long work. It knows nothing of Streamlit, so work outlives any page."""

from __future__ import annotations

import logging
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, TypeVar, cast

from recsys_core.errors import Cancelled, RecsysError
from recsys_core.limits import size_in_words
from recsys_core.progress import Progress, Step
from ui import memory

Result = TypeVar("Result")

RUNNING = 3
RUNNING_EACH = 2  # fewer than RUNNING, so that one visitor never holds every place
ACTIVE = 120
ACTIVE_EACH = 4
JOB_NICENESS = 7
MOST_STEPS = 4000
LESS_MEMORY = "Choose fewer factors or a lighter method, or leave out rarely rated items."

log = logging.getLogger(__name__)


class TooManyJobs(RecsysError):
    """This visitor has their full share of the queue."""


@dataclass(eq=False)
class Job(Generic[Result]):
    key: Any
    label: str
    starter: str
    memory: int = 0
    less_memory: str = LESS_MEMORY  # what to change if it does not fit
    visitors: set[str] = field(default_factory=set)  # who asked for it
    state: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
    fraction: float = 0.0
    stage: str = ""
    steps: list[Step] = field(default_factory=list)  # those with figures to draw
    partial: Any = None
    result: Result = field(default=cast(Any, None))  # once done
    error: str = ""
    asked: float = field(default_factory=time.monotonic)
    started: float | None = None
    ended: float | None = None
    cancelling: bool = False
    over: threading.Event = field(default_factory=threading.Event)

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def stopped(self) -> bool:
        return self.state in ("failed", "cancelled")

    @property
    def seconds(self) -> float:
        return 0.0 if self.started is None else (self.ended or time.monotonic()) - self.started

    def report(self, step: Step) -> None:
        """The `Progress` callback that the work is given."""
        if self.cancelling:
            raise Cancelled("Cancelled.")
        self.fraction, self.stage = min(max(step.fraction, 0.0), 1.0), step.stage
        if step.partial is not None:
            self.partial = step.partial
        if step.figures:
            # A new list each time, because pages read it from other threads.
            earlier = self.steps[::2] if len(self.steps) >= MOST_STEPS else self.steps
            self.steps = [*earlier, replace(step, predict=None, partial=None)]


class JobQueue:
    """Runs jobs in order of arrival, but visitors with nothing running go first."""

    def __init__(self, finished: memory.Cache) -> None:
        self._finished = finished
        self._active: dict[Hashable, Job[Any]] = {}
        self._work: dict[Job[Any], Callable[[Progress], Any]] = {}  # of the waiting jobs
        self._running: set[Job[Any]] = set()
        self._lock = threading.RLock()

    def find(self, slot: Hashable) -> Job[Any] | None:
        with self._lock:
            return self._active.get(slot) or self._finished.get(slot)

    def active(self) -> list[tuple[Any, Job[Any]]]:
        with self._lock:
            return list(self._active.items())

    def all(self) -> list[tuple[Any, Job[Any]]]:
        with self._lock:
            finished = [pair for pair in self._finished.items() if isinstance(pair[1], Job)]
            return sorted(finished + self.active(), key=lambda pair: pair[1].asked)

    def submit(
        self, slot: Hashable, new: Job[Result], work: Callable[[Progress], Result]
    ) -> Job[Result]:
        """Queue `new`, or join the job that is already in this slot."""
        with self._lock:
            job = self.find(slot)
            if job is None or job.stopped or job.cancelling:
                self._admit(new)
                self._finished.drop(slot)
                job = self._active[slot] = new
                self._work[job] = work
            job.visitors.add(new.starter)
            self._advance()
            return job

    def cancel(self, job: Job[Any], visitor: str) -> bool:
        """Withdraw a visitor, and stop the job unless someone else wants it."""
        with self._lock:
            if job.visitors - {visitor}:
                job.visitors.discard(visitor)
                return False
            self.stop(job)
            return True

    def stop(self, job: Job[Any]) -> None:
        with self._lock:
            job.cancelling = job.active
            if job in self._work:
                del self._work[job]
                self._finish(job, "cancelled")

    def place(self, job: Job[Any]) -> int:
        """1 for the next job to start; 0 if it is not waiting."""
        with self._lock:
            return self._line().index(job) + 1 if job in self._work else 0

    def _admit(self, job: Job[Any]) -> None:
        room = min(memory.free() + self._reserved(), memory.total())
        if job.memory > room:
            raise RecsysError(
                f"{job.label} would need about {size_in_words(job.memory)} of memory, and the "
                f"server has {size_in_words(room)} to spare. {job.less_memory}"
            )
        unfinished = [*self._work, *self._running]
        if sum(other.starter == job.starter for other in unfinished) >= ACTIVE_EACH:
            raise TooManyJobs(
                f"You already have {ACTIVE_EACH} jobs running or waiting. Let one finish, or "
                "cancel it."
            )
        if len(unfinished) >= ACTIVE:
            raise RecsysError("The server's queue is full. Try again in a few minutes.")

    def _reserved(self) -> int:
        return sum(job.memory for job in self._running)

    def _line(self) -> list[Job[Any]]:
        turns = Counter(job.starter for job in self._running)
        turn_of = {}
        for job in self._work:
            turn_of[job] = turns[job.starter]
            turns[job.starter] += 1
        return sorted(turn_of, key=turn_of.__getitem__)

    def _advance(self) -> None:
        for job in self._line():
            if sum(other.starter == job.starter for other in self._running) >= RUNNING_EACH:
                continue
            crowded = self._running and job.memory > max(0, memory.free() - self._reserved())
            if len(self._running) >= RUNNING or crowded:
                return
            self._running.add(job)
            job.state, job.started = "running", time.monotonic()
            arguments = (job, self._work.pop(job))
            threading.Thread(target=self._run, args=arguments, name="job", daemon=True).start()

    def _run(self, job: Job[Any], work: Callable[[Progress], Any]) -> None:
        if sys.platform == "linux":  # where this lowers one thread, so that clicks go first
            os.nice(JOB_NICENESS)
        try:
            job.result = work(job.report)
        except Cancelled:
            self._finish(job, "cancelled")
        except RecsysError as error:
            self._finish(job, "failed", str(error))
        except MemoryError:
            self._finish(job, "failed", f"The server ran out of memory. {job.less_memory}")
        except Exception:
            log.exception("%s failed", job.label)
            self._finish(job, "failed", f"{job.label} failed. The details are in the server's log.")
        else:
            self._finish(job, "done")

    def _finish(
        self, job: Job[Any], state: Literal["done", "failed", "cancelled"], error: str = ""
    ) -> None:
        with self._lock:
            job.error, job.ended, job.cancelling = error, time.monotonic(), False
            job.state = state
            self._running.discard(job)
            for slot, holder in self.active():
                if holder is job:  # unless it was cancelled and asked for again
                    del self._active[slot]
                    self._finished.put(slot, job)
            self._advance()
        job.over.set()


queue = JobQueue(memory.held)
