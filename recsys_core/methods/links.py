"""Item-to-item links from who has what."""

from collections.abc import Callable

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse, with_values
from recsys_core.histories import Histories
from recsys_core.kernels.cooccurrence import Baskets, strongest_links
from recsys_core.progress import Progress, Step

LINKS_PER_ROW = 10  # an item that few people have cannot support many links
TIE_BREAK = 1e-4


def voices(histories: Histories, damping: float = 0.5) -> Floats:
    """Each person's weight, 1 over the average cell: a long history says less about each pair."""
    weights = np.maximum(histories.lengths, 1) ** -damping
    return np.asarray(weights * histories.cells.nnz / (weights @ histories.lengths))


def tie_breaks(histories: Histories) -> Floats:
    """Popularity, too small to outweigh a link."""
    return np.asarray(TIE_BREAK * histories.popularity / histories.popularity.max(), np.float32)


def link_quotas(baskets: Baskets, neighbours: int, per_row: int | Ints = LINKS_PER_ROW) -> Ints:
    counts = np.diff(baskets.item_indptr).astype(np.int64)
    return np.minimum(min(neighbours, len(counts)), per_row * counts)


def cosine_links(
    cells: Sparse,
    weights: Floats,
    neighbours: int,
    shrinkage: float,
    progress: Progress,
    per_row: int | Ints = LINKS_PER_ROW,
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
    order = histories.best_known[:most]
    return np.sort(order[histories.popularity[order] >= at_least])


def reporter(progress: Progress, stage: str) -> Callable[[float], None]:
    return lambda fraction: progress(Step(float(fraction), stage))
