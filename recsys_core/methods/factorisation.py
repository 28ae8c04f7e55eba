"""The joint cost of matrix factorisation, and the moves that lower it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse, row_of_cells, with_values
from recsys_core.kernels.pairs import pair_dots
from recsys_core.kernels.solve import solve_rows
from recsys_core.methods.descent import Slope


@dataclass(frozen=True, eq=False)
class Factorisation:
    """½ Σ (θ·x − y)² + ½ Σₖ penaltyₖ (Σθₖ² + Σxₖ²), over the stored cells y of `signal`.

    With `biased`, column 0 of users and of items is a bias, which is added instead of multiplied.
    """

    signal: Sparse
    penalty: Floats
    biased: bool = False

    def design(self, side: Floats) -> Floats:
        """One side as the other side's regression sees it."""
        if not self.biased:
            return side
        vectors = side.copy()
        vectors[:, 0] = 1
        return vectors

    def predict(self, users: Floats, items: Floats, rows: Ints, columns: Ints) -> Floats:
        dots = pair_dots(users, self.design(items), rows, columns)
        return dots + items[columns, 0] if self.biased else dots

    def cost(self, users: Floats, items: Floats) -> float:
        return self._cost(self._errors(users, items), users, items)

    def best_users(self, items: Floats) -> Floats:
        return self._best(self.signal, items)

    def best_items(self, users: Floats) -> Floats:
        return self._best(self._by_item, users)

    def slope(self, both: Floats) -> Slope:
        """For users stacked on top of items."""
        users, items = np.split(both, [self.signal.shape[0]])
        errors = self._errors(users, items)
        by_user, pattern = with_values(self.signal, errors), self._pattern
        left, right = self.design(users), self.design(items)
        gradient = np.vstack([by_user @ right, by_user.T @ left]) + self.penalty * both
        # Both sides move at once, so each takes half a step, and less where errors are large.
        misfit = with_values(self.signal, np.abs(errors))
        curvature = np.concatenate(
            [
                2 * (pattern @ (right**2).sum(axis=1)) + misfit.sum(axis=1),
                2 * (pattern.T @ (left**2).sum(axis=1)) + misfit.sum(axis=0),
            ]
        )
        floor = max(self.penalty.max(), 1e-9)
        return Slope(self._cost(errors, users, items), gradient, curvature + floor)

    def _best(self, cells: Sparse, other: Floats) -> Floats:
        offsets = other[:, 0] if self.biased else None
        return solve_rows(cells, self.design(other), np.diag(self.penalty), offsets=offsets)

    def _errors(self, users: Floats, items: Floats) -> Floats:
        predicted = self.predict(users, items, self._rows, self.signal.indices)
        return np.asarray(predicted - self.signal.data)

    def _cost(self, errors: Floats, users: Floats, items: Floats) -> float:
        sizes = sum(np.square(side).sum(axis=0, dtype=np.float64) for side in (users, items))
        return float(np.square(errors).sum(dtype=np.float64) + self.penalty @ sizes) / 2

    @cached_property
    def _rows(self) -> Ints:
        return row_of_cells(self.signal)

    @cached_property
    def _by_item(self) -> Sparse:
        return self.signal.T.tocsr()

    @cached_property
    def _pattern(self) -> Sparse:
        return with_values(self.signal, np.ones(self.signal.nnz))
