"""Cache keys that cover every value. Streamlit's own hash only samples large arrays."""

from __future__ import annotations

import hashlib
import inspect
from collections.abc import Hashable, Mapping, Set
from dataclasses import fields, is_dataclass
from datetime import date, timedelta
from enum import Enum
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recsys_core.dataset import Dataset
from recsys_core.recommender import Recommender

PLAIN = str | int | float | bytes | np.generic | date | timedelta | Enum | Path | range | type


def key_of(value: object) -> Hashable:
    """Equal for equal contents, and small enough to keep."""
    if value is None or isinstance(value, PLAIN):
        return type(value), value  # so that 1, 1.0 and True differ
    if isinstance(value, Dataset):
        return Dataset, value.fingerprint
    if isinstance(value, Recommender):  # training is deterministic
        return Recommender, value.data.fingerprint, value.method
    if isinstance(value, list | tuple):
        return tuple(map(key_of, value))
    if isinstance(value, Set):
        return frozenset(map(key_of, value))
    if isinstance(value, Mapping):
        return dict, key_of(list(value.items()))
    if isinstance(value, pd.DataFrame | pd.Series | pd.Index):
        names = tuple(value.columns) if isinstance(value, pd.DataFrame) else value.name
        return type(value).__name__, names, key_of(pd.util.hash_pandas_object(value).to_numpy())
    if isinstance(value, np.ndarray):
        if value.dtype.hasobject:
            return key_of(value.tolist())
        return value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, csr_array):
        return key_of((value.shape, value.data, value.indices, value.indptr))
    if is_dataclass(value):
        return key_of([type(value), *(getattr(value, field.name) for field in fields(value))])
    if inspect.ismethod(value):
        return key_of((value.__self__, value.__name__))
    if inspect.isfunction(value) and "<" not in value.__qualname__:
        return value.__code__.co_filename, value.__qualname__
    raise TypeError(f"{value!r} cannot be part of a cache key.")
