"""Recommenders for rating tables: `load` a file, `train` on it, `compare` the methods."""

import lazy_loader

# Names load on first use, so `recsys --help` does not wait for pandas and numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
