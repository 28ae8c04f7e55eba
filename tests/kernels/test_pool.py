import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from recsys_core.kernels import pool


def test_every_piece_runs_once_even_when_work_starts_more_work():
    done = []
    pool.over_range(lambda a, _: pool.over_range(lambda b, _: done.append(a + b), 10, 1), 500, 10)
    assert sorted(done) == list(range(500))


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        pool.over_range(lambda start, _: 1 / (start - 7), 50, 1)


def test_a_caller_finishes_while_the_pool_is_busy():
    release, done = threading.Event(), []
    busy = [pool._pool.submit(release.wait, 60) for _ in range(pool.THREADS)]
    pool.over_range(lambda start, _: done.append(start), 5, 1)
    assert done == [0, 1, 2, 3, 4] and not any(job.done() for job in busy)
    release.set()


def test_blas_is_held_to_one_thread_whichever_thread_asks():
    def threads():
        return {blas["num_threads"] for blas in threadpool_info() if blas["user_api"] == "blas"}

    def held():
        with pool.serial_blas():
            return threads()

    usual = threads()
    threadpool_limits(max(usual), "blas")  # as another library might
    with ThreadPoolExecutor(1) as other:
        assert other.submit(held).result() == held() == other.submit(held).result() == {1}
    assert threads() == usual
