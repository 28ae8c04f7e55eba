"""Learn Auto's signals from who has what, when, and from the catalogue."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Sparse
from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.methods.links import cosine_links, ease_links, most_popular, voices
from recsys_core.methods.patterns import unit
from recsys_core.model.signals import Calendar, Signals, time_order
from recsys_core.progress import Progress, part, quiet

MOST_REGRESSED = 12_000
FEWEST_HOLDERS = 5  # for an item to enter EASE
EASE_NEIGHBOURS = 300
NEIGHBOURS = 150
SHRINKAGE = 2.0
REACH = 10  # cells before and after, within which two picks count as close in time
PERIODS = 48
VECTOR_SIZE = 32
RARE_FEATURE = 200  # items; a commoner catalogue value says little about any one pair


def regressed_items(histories: Histories) -> int:
    return len(most_popular(histories, MOST_REGRESSED, FEWEST_HOLDERS))


def catalogue_links(data: Dataset) -> tuple[Sparse, ...]:
    """Links between items that share an author, a series or another rare catalogue value."""
    members = data.features.matrix.T.tocsr()
    sizes = np.diff(members.indptr)
    rare = np.flatnonzero((sizes > 1) & (sizes <= RARE_FEATURE))
    if not len(rare):
        return ()
    return (cosine_links(members[rare], 1 / np.sqrt(sizes[rare]), NEIGHBOURS, 0.5, quiet),)


def learn_signals(
    data: Dataset,
    histories: Histories,
    audience: Floats,
    catalogue: tuple[Sparse, ...],
    progress: Progress,
) -> Signals:
    """`histories` is all of `data`, or part. Signals are shares, so both give like values."""
    weights, seen = voices(histories), histories.seen
    sizes = seen.T @ weights
    head = most_popular(histories, MOST_REGRESSED, FEWEST_HOLDERS)
    typical = sizes @ sizes / sizes.sum()
    penalties = typical + sizes[head] / 2
    links = [
        ease_links(seen, weights, head, penalties, EASE_NEIGHBOURS, part(progress, 0, 0.7)),
        cosine_links(seen, weights, NEIGHBOURS, SHRINKAGE, part(progress, 0.7, 0.9)),
        *catalogue,
    ]
    popularity = np.append(histories.popularity, 0)
    traits = [np.log((popularity + 0.5) / popularity.sum() * data.histories.cells.nnz + 0.5)]
    calendar = None
    if _has_dates(data.histories) and _has_dates(histories):
        in_order = csr_array(
            (seen.data, seen.indices[time_order(histories)], seen.indptr), seen.shape
        )
        ones, rest = np.ones(len(histories)), part(progress, 0.9, 1)
        links.append(cosine_links(in_order, ones, NEIGHBOURS, SHRINKAGE, rest, REACH))
        calendar = _calendar(histories)
        traits += [np.log(calendar.activity[:, -last:].mean(axis=1)) for last in (1, 6)]

    values = np.log1p(histories.rated.data) if data.implicit else histories.rated.data
    vectors = np.zeros((len(popularity), VECTOR_SIZE), np.float32)
    vectors[:-1, : audience.shape[1]] = unit(audience[:, :VECTOR_SIZE])
    return Signals(
        links=tuple(links),
        vectors=vectors,
        traits=np.column_stack(traits).astype(np.float32),
        calendar=calendar,
        centre=float(values.mean()) if len(values) else 0.0,
        unit=float(values.std()) if len(values) and np.ptp(values) else 1.0,
        counts=data.implicit,
    )


def _has_dates(histories: Histories) -> bool:
    times = histories.times
    return times is not None and bool(np.fmax.reduce(times) > np.fmin.reduce(times))


def _calendar(histories: Histories) -> Calendar:
    assert histories.times is not None
    dated = ~np.isnan(histories.times)
    times, items = histories.times[dated], histories.cells.indices[dated]
    edges = np.quantile(times[:: len(times) // 10**6 + 1], np.arange(1, PERIODS) / PERIODS)
    places = items * np.int64(PERIODS) + np.searchsorted(edges, times)
    counts = np.bincount(places, minlength=(histories.n_items + 1) * PERIODS).reshape(-1, PERIODS)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / len(times))
    return Calendar(edges, ((counts + 0.2) / (expected + 0.2)).astype(np.float32))
