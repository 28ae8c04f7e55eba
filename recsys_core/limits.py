"""The operator's limits, read from the environment."""

from __future__ import annotations

import math
import os

from recsys_core.errors import SettingsError

QUOTA = "RECSYS_QUOTA_GB"
EXPIRY = "RECSYS_EXPIRY_DAYS"
MEMORY = "RECSYS_MEMORY_GB"
DEFAULT_QUOTA_GB = 20
GB = 10**9


def quota() -> int:
    """How many bytes of uploads and their models may be stored."""
    return int((_positive(QUOTA) or DEFAULT_QUOTA_GB) * GB)


def expiry_days() -> float | None:
    """How long a new upload is kept, if not for good."""
    return _positive(EXPIRY)


def memory() -> int | None:
    """How many bytes of memory the server may use, if less than the machine has."""
    gigabytes = _positive(MEMORY)
    return None if gigabytes is None else int(gigabytes * GB)


def size_in_words(size: float) -> str:
    if size >= GB:
        return f"{size / GB:,.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{math.ceil(size / 1e3)} kB"


def _positive(name: str) -> float | None:
    text = os.environ.get(name)
    if not text:
        return None
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number <= 100_000:
        raise SettingsError(f"{name} must be a number above 0 and up to 100000, not {text!r}.")
    return number
