"""EASE's links: each item regressed on the others."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, vstack

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.histories import Histories
from recsys_core.kernels.cooccurrence import Baskets, gram
from recsys_core.kernels.inverse import invert, last_rows_of_inverse
from recsys_core.kernels.pool import THREADS, in_parallel, over_range
from recsys_core.methods.links import reporter
from recsys_core.methods.patterns import audience_coordinates
from recsys_core.progress import Progress, part

MOST_EXACT = 4000  # items; the inverse takes their cube, so more are regressed in groups
GROUP, REGRESSORS = 1000, 2560
GROUPING_RANK = 32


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
    regressed = cells[:, head]
    table = gram(Baskets.of(regressed, weights, reach), counting)
    table[np.diag_indices(len(head))] += penalties
    weighing = reporter(part(progress, 0.3, 1), "Weighing links")
    if len(head) <= MOST_EXACT:
        invert(table, weighing)
    else:
        coordinates = audience_coordinates(Histories(regressed), GROUPING_RANK)
        _invert_in_groups(table, _alike_groups(coordinates, np.arange(len(head))), weighing)
    scales = -1 / np.diagonal(table)
    np.fill_diagonal(table, 0)
    links = _largest(table, scales, neighbours)
    lengths = np.zeros(cells.shape[1] + 1, np.int32)
    lengths[head + 1] = np.diff(links.indptr)
    places = head[links.indices].astype(np.int32), np.cumsum(lengths, dtype=np.int32)
    return csr_array((links.data, *places), shape=(cells.shape[1],) * 2)


def _alike_groups(places: Floats, items: Ints) -> list[Ints]:
    """Cut the items in two across their widest direction, until each group is small enough."""
    count = -(-len(items) // GROUP)
    if count == 1:
        return [items]
    centred = places[items] - places[items].mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    sides = np.split(items[np.argsort(along)], [len(items) * (count // 2) // count])
    return [group for side in sides for group in _alike_groups(places, side)]


def _invert_in_groups(table: Floats, groups: list[Ints], report: Callable[[float], None]) -> None:
    """Fill each group's columns from the inverse among only the items nearest to any member.

    Each column is then an exact regression on those items. The rest have next to no weight.
    """
    sizes, pieces = np.sqrt(np.diagonal(table)), {}

    def work(number: int, _: int) -> None:
        group, nearness = groups[number], np.zeros(len(table), np.float32)
        for member in group:
            np.maximum(nearness, table[member] / sizes[member], out=nearness)
        nearness[group] = -np.inf
        others = np.argsort(-nearness / sizes, kind="stable")[: REGRESSORS - len(group)]
        near = np.concatenate([np.sort(others), group])
        block = np.empty((len(near), len(near)), np.float32)
        for row, item in zip(block, near, strict=True):
            table[item].take(near, out=row, mode="clip")
        pieces[number] = near, last_rows_of_inverse(block, len(group))

    for first in range(0, len(groups), THREADS):
        report(first / len(groups))
        in_parallel(work, [*range(first, min(first + THREADS, len(groups)) + 1)])
    places = np.argsort(np.concatenate(groups))

    def lay_out(start: int, stop: int) -> None:
        """Group beside group and then reordered, since scattering columns is slow."""
        strip = np.zeros_like(table[start:stop])
        parts = np.split(strip, np.cumsum([len(group) for group in groups[:-1]]), axis=1)
        for number, (near, rows) in pieces.items():
            here = np.flatnonzero((start <= near) & (near < stop))
            parts[number][near[here] - start] = rows[:, here].T
        strip.take(places, axis=1, out=table[start:stop], mode="clip")

    over_range(lay_out, len(table), 128)


def _largest(table: Floats, scales: Floats, quota: int) -> Sparse:
    """Each row's entries of largest magnitude, once the columns are scaled."""
    width, pieces = len(table), {}
    dropped = max(width - quota, 0)
    apart = np.arange(width, dtype=np.float32) * 1e-30  # partitioning many equal zeros is slow

    def work(start: int, stop: int) -> None:
        block = table[start:stop] * scales
        sizes = np.abs(block)
        bars = np.partition(sizes + apart, dropped - 1)[:, dropped - 1, None] if dropped else 0
        kept = np.flatnonzero(sizes > bars).astype(np.int32)
        indptr = np.searchsorted(kept, width * np.arange(len(block) + 1)).astype(np.int32)
        pieces[start] = csr_array((block.ravel()[kept], kept % width, indptr), shape=block.shape)

    over_range(work, width, 64)
    return vstack([pieces[start] for start in sorted(pieces)], format="csr")
