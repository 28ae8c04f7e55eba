"""Item-to-item links from who has what."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.histories import Histories
from recsys_core.kernels.cooccurrence import Baskets, gram, largest_entries, strongest_links
from recsys_core.kernels.inverse import invert
from recsys_core.progress import Progress, Step, part

LINKS_PER_PERSON = 8  # an item that few people have cannot support many links
TIE_BREAK = 1e-4


def voices(histories: Histories) -> Floats:
    """Each person's weight, 1 over the average cell: a long history says less about each pair."""
    weights = np.maximum(histories.lengths, 1) ** -0.5
    return np.asarray(weights * histories.cells.nnz / (weights @ histories.lengths))


def tie_breaks(histories: Histories) -> Floats:
    """Popularity, too small to outweigh a link."""
    return (TIE_BREAK * histories.popularity / histories.popularity.max()).astype(np.float32)


def cosine_links(
    cells: Sparse,
    weights: Floats,
    neighbours: int,
    shrinkage: float,
    progress: Progress,
    reach: int = 0,
) -> Sparse:
    """Each column's nearest others by the shrunk cosine of the weighted rows that hold them."""
    baskets = Baskets.of(cells, weights, reach)
    holders = csr_array(
        (baskets.weights[baskets.rows], baskets.rows, baskets.item_indptr), shape=cells.shape[::-1]
    )
    quotas = np.minimum(min(neighbours, cells.shape[1]), LINKS_PER_PERSON * np.diff(holders.indptr))
    report = _reporter(progress, "Finding neighbours")
    return strongest_links(baskets, np.sqrt(holders.sum(axis=1)), shrinkage, quotas, report)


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
) -> Sparse:
    """Regress each item of `head` on the others, and keep each one's largest outgoing weights."""
    if not len(head):
        return csr_array((cells.shape[1],) * 2, dtype=np.float32)
    counting = _reporter(part(progress, 0, 0.3), "Counting shared items")
    table = gram(Baskets.of(cells[:, head], weights), counting)
    table[np.diag_indices(len(head))] += penalties
    invert(table, _reporter(part(progress, 0.3, 1), "Weighing links"))
    table /= -np.diagonal(table)
    np.fill_diagonal(table, 0)
    links = largest_entries(table, neighbours)
    lengths = np.zeros(cells.shape[1] + 1, np.int32)
    lengths[head + 1] = np.diff(links.indptr)
    places = head[links.indices].astype(np.int32), np.cumsum(lengths, dtype=np.int32)
    return csr_array((links.data, *places), shape=(cells.shape[1],) * 2)


def _reporter(progress: Progress, stage: str) -> Callable[[float], None]:
    return lambda fraction: progress(Step(float(fraction), stage))
