"""Truncated SVD of the ratings table, with zeros in the unrated cells."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

from recsys_core.arrays import Floats, Sparse
from recsys_core.dataset import Dataset
from recsys_core.kernels.pool import serial_blas
from recsys_core.kernels.products import gram_times
from recsys_core.methods.base import Method, setting
from recsys_core.model.factors import FactorModel
from recsys_core.progress import Progress, Step, quiet

SMALL_SIDE = 300  # up to here, the whole Gram matrix is quicker than iterating
NEGLIGIBLE = 1e-6  # of the largest singular value


@dataclass(frozen=True, eq=False, kw_only=True)
class SVDModel(FactorModel):
    metric = "pearson"

    singular_values: Floats

    def item_vectors(self) -> Floats:
        return self.vectors * self.singular_values


@dataclass(frozen=True)
class SVD(Method):
    name = "svd"
    label = "SVD"
    summary = "Squeezes the ratings table into a few patterns, and compares items on those."
    formula = r"""
Put zeros in the unrated cells and keep the strongest components of the table:
$$U^\top \approx V\,\Sigma\,Q^\top$$
An item is its row of $V\Sigma$. Two items are alike when Pearson's $r$ between their rows is high;
the classic recipe takes 12 components and $r > 0.9$. Because $r$ depends on each component's
arbitrary sign, the entry of largest magnitude is made positive.
"""

    factors: int = setting(
        12,
        "Components",
        "How many patterns to keep. More tell close items apart.",
        low=1,
        high=256,
        sweep=(4, 8, 12, 24, 48, 96),
    )

    def unsuited(self, data: Dataset) -> str | None:
        return None if data.histories.rated.data.any() else "It needs a rating other than zero."

    def memory(self, data: Dataset) -> int:
        return super().memory(data) + 32 * sum(data.histories.cells.shape) * self.factors

    def fit(self, data: Dataset, progress: Progress) -> SVDModel:
        vectors, singular_values = truncated_svd(data.histories.rated, self.factors, progress)
        kept = len(singular_values)
        return SVDModel(
            known=np.abs(vectors).max(axis=1) > 1e-12,
            notes=(f"This table has only {kept} components.",) if kept < self.factors else (),
            vectors=vectors,
            offsets=np.zeros(len(vectors)),
            singular_values=singular_values,
        )


def truncated_svd(matrix: Sparse, rank: int, progress: Progress = quiet) -> tuple[Floats, Floats]:
    """Up to `rank` right singular vectors, as columns, and their values, largest first."""
    tall = matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T
    side = tall.shape[1]
    if side <= max(SMALL_SIDE, 2 * rank):
        squares, vectors = np.linalg.eigh((tall.T @ tall).toarray())
    else:
        products, product = 0, gram_times(tall.tocsr())

        def watched(vector: Floats) -> Floats:
            nonlocal products
            products += 1
            progress(Step(products / (products + 2 * rank), "Finding components"))
            return product(vector)

        gram = LinearOperator((side, side), watched, dtype=np.float64)
        start = np.random.default_rng(0).standard_normal(side)
        with serial_blas():
            squares, vectors = eigsh(gram, rank, v0=start, tol=1e-7)

    order = np.argsort(-squares)[:rank]
    order = order[squares[order] > NEGLIGIBLE**2 * squares.max()]
    values, vectors = np.sqrt(squares[order]), vectors[:, order]
    if tall is not matrix:
        vectors = (tall @ vectors) / values
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))]
    return np.ascontiguousarray(vectors * np.sign(largest)), values
