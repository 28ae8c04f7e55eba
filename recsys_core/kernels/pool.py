"""Compile kernels, and run them over a shared pool of threads.

numba's own `parallel=True` can abort the process when two threads enter it, as a server's do.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise, starmap
from typing import Any, TypeVar, cast

import numba
import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import OpenBLASController, ThreadpoolController

from recsys_core.arrays import Ints

Function = TypeVar("Function", bound=Callable[..., object])

THREADS: int = numba.config.NUMBA_NUM_THREADS
SMALL_JOB = 4096  # cells; below this, handing over to a thread costs more than it saves
LONG_RUN = 150_000  # cells; a longer job is cut finer, so that the threads end together
# Reordering sums lets loops vectorise. NaN and infinity keep their meaning.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}

_pool = ThreadPoolExecutor(max(THREADS - 1, 1), thread_name_prefix="recsys-kernel")
_blas = ThreadpoolController().select(user_api="blas")
_inside = threading.local()
_lock = threading.Lock()
_running = 0
_limit: Any = None


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and run without the GIL."""
    options = {"nogil": True, "cache": True, "fastmath": FAST_MATH, "error_model": "numpy"}
    return cast(Function, numba.njit(**options)(function))


def over_rows(work: Callable[[int, int], object], indptr: Ints) -> None:
    """Call `work(start, stop)` on runs of rows that hold about equally many cells."""
    n_rows = len(indptr) - 1
    load = indptr + 8 * np.arange(n_rows + 1)  # even an empty row costs something
    if load[-1] < SMALL_JOB:
        work(0, n_rows)
        return
    runs = THREADS * min(int(load[-1]) // LONG_RUN + 1, 8)
    cuts = np.searchsorted(load, np.arange(runs + 1) * int(load[-1]) // runs)
    in_parallel(work, sorted(set(cuts.tolist())))


def over_range(work: Callable[[int, int], object], count: int, size: int) -> None:
    """Call `work(start, stop)` on runs of `size` numbers below `count`."""
    in_parallel(work, [*range(0, count, max(size, 1)), count])


def in_parallel(work: Callable[[int, int], object], cuts: list[int]) -> None:
    """Call `work` between each two cuts. The caller works too, and never waits for a busy pool.

    Work that starts more work keeps it on its own thread.
    """
    pieces = iter(list(pairwise(cuts)))
    helpers = 0 if getattr(_inside, "shared", False) else min(THREADS, len(cuts) - 1) - 1
    if helpers < 1:
        list(starmap(work, pieces))
        return

    def take_turns() -> None:
        _inside.shared = True
        try:
            for start, stop in pieces:
                work(start, stop)
        finally:
            _inside.shared = False
            list(pieces)  # after an error, the others stop too

    with serial_blas():
        helping = [_pool.submit(take_turns) for _ in range(helpers)]
        try:
            take_turns()
        finally:
            for helper in helping:
                if not helper.cancel():
                    helper.result()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread while any caller has work on the pool; its setting is global."""
    global _running, _limit
    with _lock:
        if not _running:
            with _control():
                _limit = _blas.limit(limits=1)
        _running += 1
    try:
        yield
    finally:
        with _lock:
            _running -= 1
            if not _running:
                with _control():
                    _limit.restore_original_limits()


@contextmanager
def _control() -> Iterator[None]:
    """threadpoolctl ignores all but the first thread that sets OpenBLAS's limit, until cleared."""
    OpenBLASController.clear_controlling_thread(force=True)
    yield
    OpenBLASController.clear_controlling_thread()
