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


def row_of_cells(matrix: Sparse) -> Ints:
    """The row number of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
