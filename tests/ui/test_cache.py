from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from tests.tables import two_camps
from ui import cache
from ui.keys import key_of
from ui.memory import Cache

MB = 10**6


def total(values):
    return values.sum()


def megabytes(count):
    return np.zeros(count * MB, dtype=np.uint8)


def test_one_changed_value_in_a_million_changes_the_answer():
    values = pd.Series(np.zeros(10**6))
    assert cache.call(total, values.to_numpy()) == 0
    before = key_of(values.to_frame())
    values[765_432] = 1
    assert cache.call(total, values.to_numpy()) == 1
    assert key_of(values.to_frame()) != before


def test_keys_tell_apart_whatever_could_change_a_result():
    data = two_camps()
    renamed = replace(data, users=data.users.rename(index={"u0": "someone"}))
    popular = rc.train(data, rc.Popular())
    values = [
        *(
            1,
            1.0,
            True,
            "1",
            None,
            [1],
            [[1]],
            {1},
            {"a": 1},
            {"a": 2},
            np.ones(2),
            np.ones((2, 1)),
        ),
        *(pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]}), pd.DataFrame({"a": [1]}, index=[5])),
        *(data, renamed, rc.SVD(2), rc.SVD(3), rc.MF(2), popular.recommend, popular.similar),
        *(popular, replace(popular, data=renamed), rc.train(data, rc.SVD(2))),
    ]
    assert len({key_of(value) for value in values}) == len(values)
    assert key_of(replace(data)) == key_of(data)


def test_a_closure_is_refused_since_its_key_would_miss_what_it_holds():
    with pytest.raises(TypeError, match="cache key"):
        cache.call(lambda: 1)


def test_the_least_recently_used_goes_when_the_bytes_run_out():
    store = Cache(int(3.5 * MB))
    store.put("view", megabytes(1)[:10])
    store.put("frame", pd.DataFrame({"a": megabytes(1)}))
    store.put("nested", {"a": [megabytes(1)]})
    store.get("view")
    store.put("new", megabytes(1))
    assert [key for key, _ in store.items()] == ["nested", "view", "new"]
    assert 3 * MB < store.size < 3.1 * MB


def test_shared_arrays_count_once_and_the_newest_value_always_stays():
    store, big = Cache(MB), megabytes(5)
    store.put("small", megabytes(1))
    store.put("data", big)
    store.put("model", (big, megabytes(1)))
    assert [key for key, _ in store.items()] == ["data", "model"]
    store.drop("data")
    store.drop("model")
    assert store.size == 0


def test_what_a_value_works_out_later_is_counted():
    store, histories = Cache(MB), replace(two_camps().histories)
    store.put("histories", histories)
    before, added = store.size, histories.seen.data.nbytes
    store.measure_again()
    assert store.size >= before + added


def test_visitors_who_ask_together_share_one_computation():
    store, together, made = Cache(MB), Barrier(8), []

    def make():
        made.append(np.sort(np.random.default_rng(0).random(200_000)))

    def ask(_):
        together.wait()
        store.remember("key", make)

    with ThreadPoolExecutor(8) as visitors:
        list(visitors.map(ask, range(8)))
    assert len(made) == 1


def test_trimming_keeps_the_latest_of_one_kind_and_all_others():
    store = Cache(MB)
    for key in [("shop", 1), ("other", 1), ("shop", 2), ("shop", 3)]:
        store.put(key, None)
    store.get(("shop", 1))
    store.trim(("shop",), keep=2)
    assert [key for key, _ in store.items()] == [("other", 1), ("shop", 3), ("shop", 1)]
