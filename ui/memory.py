"""How much memory there is, and caches that stay within their share of it."""

from __future__ import annotations

import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Mapping, Set
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import psutil

from recsys_core import limits
from recsys_core.store.files import bytes_under

Value = TypeVar("Value")

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
OPENED_PACKAGES = ("recsys_core.", "ui.", "scipy.sparse.")  # whose objects may hold arrays
MOST_ENTRIES = 2000
_ABSENT = object()


def total() -> int:
    """The bytes that this server may use: the machine's, its container's or the operator's."""
    known = [psutil.virtual_memory().total, limits.memory()]
    if CONTAINER_LIMIT.exists() and (limit := CONTAINER_LIMIT.read_text().strip()).isdigit():
        known.append(int(limit))
    return int(min(filter(None, known)))


def free() -> int:
    unused = total() - psutil.Process().memory_info().rss
    return int(max(0, min(unused, psutil.virtual_memory().available)))


def blocks(value: object) -> dict[int, int]:
    """The size of each object inside `value`, by identity, so that what is shared counts once."""
    sizes: dict[int, int] = {}
    unseen: list[Any] = [value]
    while unseen:
        part = unseen.pop()
        if id(part) in sizes:
            continue
        sizes[id(part)] = sys.getsizeof(
            part
        )  # deep for pandas, and for an array that owns its data
        if isinstance(part, np.ndarray) and part.base is not None:
            if isinstance(part.base, np.ndarray):
                unseen.append(part.base)
            else:
                sizes[id(part)] += part.nbytes
        elif isinstance(part, Mapping):
            unseen += part.values()
        elif isinstance(part, list | tuple | Set):
            unseen += part
        elif type(part).__module__.startswith(OPENED_PACKAGES):
            unseen += getattr(part, "__dict__", {}).values()
        elif isinstance(part, TemporaryDirectory):  # an export, which goes when its job does
            sizes[id(part)] += bytes_under(Path(part.name))
        elif hasattr(part, "to_plotly_json"):
            sizes[id(part)] += len(part.to_json())
    return sizes


class Cache:
    """Drops the least recently used values past a number of bytes. The newest always stays."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = 0
        self._entries: OrderedDict[Hashable, tuple[Any, dict[int, int]]] = OrderedDict()
        self._holders: Counter[tuple[int, int]] = Counter()
        self._making: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self._lock = threading.RLock()

    def get(self, key: Hashable, default: Any = None) -> Any:
        with self._lock:
            if key not in self._entries:
                return default
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: object) -> None:
        sizes = blocks(value)
        limit = max(self.limit, sum(sizes.values()))
        with self._lock:
            self.drop(key)
            self._entries[key] = value, sizes
            self.size += sum(block[1] for block in sizes.items() if block not in self._holders)
            self._holders.update(sizes.items())
            while self.size > limit or len(self._entries) > MOST_ENTRIES:
                self.drop(next(iter(self._entries)))

    def remember(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """The value for `key`, made once however many visitors ask at the same time."""
        with self._lock:
            turn = self._making.setdefault(key, threading.RLock())
        with turn:
            value: Value = self.get(key, _ABSENT)
            if value is _ABSENT:
                value = make()
                self.put(key, value)
            return value

    def trim(self, prefix: tuple[Hashable, ...], keep: int) -> None:
        """Of the keys that start so, keep only the most recently used."""
        alike = [key for key, _ in self.items() if key[: len(prefix)] == prefix]
        for key in alike[:-keep]:
            self.drop(key)

    def measure_again(self) -> None:
        """Data sets and models grow as they work out and keep what they are asked for."""
        for key, _ in self.items():
            with self._lock:
                if key in self._entries:
                    self.put(key, self._entries[key][0])

    def drop(self, key: Hashable) -> None:
        with self._lock:
            for block in self._entries.pop(key, (None, {}))[1].items():
                self._holders[block] -= 1
                if not self._holders[block]:
                    del self._holders[block]
                    self.size -= block[1]

    def items(self) -> list[tuple[Any, Any]]:
        with self._lock:
            return [(key, value) for key, (value, _) in self._entries.items()]


# Data sets, models and finished jobs: slow to make again. Keys start with the data set's key.
held = Cache(total() // 4)
# The answers to single calls.
answers = Cache(min(total() // 16, 512 * 10**6))


def forget(data_set: str) -> None:
    """Drop everything that may have come from the data set with this key."""
    for key, _ in held.items():
        if key[0] == data_set:
            held.drop(key)
    for key, _ in answers.items():
        answers.drop(key)
