"""Short names for the array types that the core passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = csr_array


def with_values(pattern: Sparse, values: Floats) -> Sparse:
    """The same stored cells with other values. Zeros stay stored, and nothing is copied."""
    return csr_array((values, pattern.indices, pattern.indptr), shape=pattern.shape)


def row_peaks(matrix: Sparse) -> Floats:
    """Beside each stored cell, the largest in its row. SciPy's `max` would first sort the rows."""
    lengths = np.diff(matrix.indptr)
    peaks = np.maximum.reduceat(matrix.data, matrix.indptr[:-1][lengths > 0])
    return np.repeat(peaks, lengths[lengths > 0])


def row_of_cells(matrix: Sparse) -> Ints:
    """The row number of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
