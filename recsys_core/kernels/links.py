"""Follow sparse item-to-item links from the items of a history."""

import numpy as np

from recsys_core.arrays import Floats, Ints, Sparse
from recsys_core.kernels.lanes import LANES, aligned, load, spread, store
from recsys_core.kernels.pool import kernel


def add_links(scores: Floats, cells: Sparse, links: Sparse, weights: Floats) -> None:
    """scores += (its row's weight in every stored cell) @ links."""
    rows = cells.indptr, cells.indices, weights.astype(np.float32)
    _add(scores, *rows, links.indptr, links.indices, links.data)


def link_sums(cells: Sparse, weights: Floats, links: Sparse, rows: Ints, items: Ints) -> Floats:
    """For each (row, item) pair, every Σ weight × w and then every Σ weight × w|w| over the row's
    cells, where w links the cell's item to the pair's. `weights` is cells × at most 8 ways.

    Item −1 has no links. Fastest with `rows` grouped.
    """
    ways = weights.shape[1]
    sums = np.zeros((len(rows), LANES), np.float32)
    places = rows.astype(np.int32, copy=False), items.astype(np.int32, copy=False)
    given = cells.indptr, cells.indices, weights, links.indptr, links.indices, links.data
    _sums(*given, links.shape[1], *places, sums)
    return sums[:, : 2 * ways]


@kernel
def _add(
    scores: Floats,
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    starts: Ints,
    targets: Ints,
    strengths: Floats,
) -> None:
    for row in range(len(scores)):
        line, weight = scores[row], weights[row]
        for item in indices[indptr[row] : indptr[row + 1]]:
            for link in range(np.uintp(starts[item]), np.uintp(starts[item + 1])):
                line[np.uintp(targets[link])] += weight * strengths[link]


@kernel
def _sums(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    starts: Ints,
    targets: Ints,
    strengths: Floats,
    n_items: int,
    rows: Ints,
    items: Ints,
    sums: Floats,
) -> None:
    ways = weights.shape[1]
    pair_of = np.full(n_items + 1, -1, np.int32)
    hits = np.empty(n_items + 1, np.uint32)
    plain, sharp = aligned(LANES, sums), aligned(LANES, sums)
    first = 0
    while first < len(rows):
        last = first
        while last < len(rows) and rows[last] == rows[first]:
            pair_of[items[last]] = last
            last += 1
        for cell in range(indptr[rows[first]], indptr[rows[first] + 1]):
            # Most links lead to no pair. Collecting the rest first spares a branch on each.
            item, found = indices[cell], np.uintp(0)
            for link in range(np.uintp(starts[item]), np.uintp(starts[item + 1])):
                hits[found] = link
                found += np.uintp(pair_of[np.uintp(targets[link])] >= 0)
            for way in range(ways):
                plain[way] = sharp[ways + way] = weights[cell, way]
            once, twice = load(plain, (0,)), load(sharp, (0,))
            for hit in hits[:found]:
                pair, strength = pair_of[np.uintp(targets[hit])], strengths[hit]
                added = (once + twice * spread(abs(strength))) * spread(strength)
                store(sums, (pair, 0), load(sums, (pair, 0)) + added)
        for pair in range(first, last):  # a pair may be asked for twice
            store(sums, (pair, 0), load(sums, (pair_of[items[pair]], 0)))
        for pair in range(first, last):
            pair_of[items[pair]] = -1
        first = last
