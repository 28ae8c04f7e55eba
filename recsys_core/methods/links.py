"""Item-to-item links from who has what."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, vstack

from recsys_core.arrays import Floats, Ints, Sparse, with_values
from recsys_core.histories import Histories
from recsys_core.kernels.cooccurrence import Baskets, gram, strongest_links
from recsys_core.kernels.inverse import invert
from recsys_core.kernels.pool import over_range
from recsys_core.progress import Progress, Step, part

LINKS_PER_ROW = 10  # an item that few people have cannot support many links
TIE_BREAK = 1e-4


def voices(histories: Histories, damping: float = 0.5) -> Floats:
    """Each person's weight, 1 over the average cell: a long history says less about each pair."""
    weights = np.maximum(histories.lengths, 1) ** -damping
    return np.asarray(weights * histories.cells.nnz / (weights @ histories.lengths))


def tie_breaks(histories: Histories) -> Floats:
    """Popularity, too small to outweigh a link."""
    return np.asarray(TIE_BREAK * histories.popularity / histories.popularity.max(), np.float32)


def link_quotas(baskets: Baskets, neighbours: int, per_row: int = LINKS_PER_ROW) -> Ints:
    counts = np.diff(baskets.item_indptr).astype(np.int64)
    return np.minimum(min(neighbours, len(counts)), per_row * counts)


def cosine_links(
    cells: Sparse,
    weights: Floats,
    neighbours: int,
    shrinkage: float,
    progress: Progress,
    per_row: int = LINKS_PER_ROW,
) -> Sparse:
    """Each column's nearest others by the shrunk cosine of the weighted rows that hold them."""
    baskets = Baskets.of(cells, weights)
    sizes = np.sqrt(with_values(cells, np.ones(cells.nnz, np.float32)).T @ baskets.weights)
    quotas = link_quotas(baskets, neighbours, per_row)
    return strongest_links(
        baskets, sizes, shrinkage, quotas, reporter(progress, "Finding neighbours")
    )


def most_popular(histories: Histories, most: int, at_least: int) -> Ints:
    """The columns of the items that most people have."""
    order = np.argsort(-histories.popularity, kind="stable")[:most]
    return np.sort(order[histories.popularity[order] >= at_least])


def ease_links(
    cells: Sparse,
    weights: Floats,
    head: Ints,
    penalties: Floats,
    neighbours: int,
    progress: Progress,
    reach: int = 0,
) -> Sparse:
    """Regress each item of `head` on the others, and keep each one's largest outgoing weights."""
    if not len(head):
        return csr_array((cells.shape[1],) * 2, dtype=np.float32)
    counting = reporter(part(progress, 0, 0.3), "Counting shared items")
    table = gram(Baskets.of(cells[:, head], weights, reach), counting)
    table[np.diag_indices(len(head))] += penalties
    invert(table, reporter(part(progress, 0.3, 1), "Weighing links"))
    scales = -1 / np.diagonal(table)
    np.fill_diagonal(table, 0)
    links = _largest(table, scales, neighbours)
    lengths = np.zeros(cells.shape[1] + 1, np.int32)
    lengths[head + 1] = np.diff(links.indptr)
    places = head[links.indices].astype(np.int32), np.cumsum(lengths, dtype=np.int32)
    return csr_array((links.data, *places), shape=(cells.shape[1],) * 2)


def _largest(table: Floats, scales: Floats, quota: int) -> Sparse:
    """Each row's entries of largest magnitude, once the columns are scaled."""
    width, pieces = len(table), {}
    dropped = max(width - quota, 0)

    def work(start: int, stop: int) -> None:
        block = table[start:stop] * scales
        sizes = np.abs(block)
        bars = np.partition(sizes, dropped - 1)[:, dropped - 1, None] if dropped else 0
        kept = np.flatnonzero(sizes > bars).astype(np.int32)
        indptr = np.searchsorted(kept, width * np.arange(len(block) + 1)).astype(np.int32)
        pieces[start] = csr_array((block.ravel()[kept], kept % width, indptr), shape=block.shape)

    over_range(work, width, 64)
    return vstack([pieces[start] for start in sorted(pieces)], format="csr")


def reporter(progress: Progress, stage: str) -> Callable[[float], None]:
    return lambda fraction: progress(Step(float(fraction), stage))
