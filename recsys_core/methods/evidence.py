"""Learn Auto's signals from who has what, when, and from the catalogue."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from recsys_core.arrays import Floats, Ints, Sparse, row_of_cells, row_peaks
from recsys_core.dataset import Dataset
from recsys_core.histories import Histories
from recsys_core.kernels.cooccurrence import Baskets, strongest_links
from recsys_core.kernels.lanes import LANES
from recsys_core.methods.implicit_als import ImplicitALS
from recsys_core.methods.kinship import learn_kinship
from recsys_core.methods.links import (
    cosine_links,
    link_quotas,
    most_popular,
    reporter,
    voices,
)
from recsys_core.methods.regression import ease_links
from recsys_core.model.kinship import Kinship
from recsys_core.model.signals import Calendar, Signals, time_order
from recsys_core.progress import Progress, part, quiet

MOST_REGRESSED, MOST_TIMED = 12_000, 4000  # items in EASE, and in its variant on nearness in time
FEWEST_HOLDERS = 5  # for an item to enter either
FOLLOWED_LINKS = 3e8  # cells × EASE links per item, which sets the time that all lists take
FEWEST_LINKS, MOST_LINKS = 250, 2_500_000  # from EASE: per item, and in all
NEIGHBOURS = 150
WALK_STEPS, WALK_FAINT = 4, 0.07
REACHES = (8, 60)  # cells before and after, within which two picks count as near in time
ITEMS_PER_FACTOR = 64
VAST = 150_000  # items, from which fewer factors keep the model small
PERIODS, RECENT_PERIODS = 48, 3
RECENT_WEIGHT = 0.15  # of what is popular now, in the chance that a stranger picks an item
RARE_FEATURE = 200  # items; a commoner catalogue value says little about any one pair


def regressed_items(histories: Histories) -> Ints:
    return most_popular(histories, MOST_REGRESSED, FEWEST_HOLDERS)


def learn_signals(data: Dataset, histories: Histories, progress: Progress) -> Signals:
    """`histories` is all of `data` or most of it. Signals are shares, so both give like values."""
    whole, seen, weights = data.histories, histories.seen, voices(histories, 0.25)
    head, n_regressed = regressed_items(histories), max(len(regressed_items(whole)), 1)
    quota = int(min(FOLLOWED_LINKS / whole.cells.nnz, MOST_LINKS / n_regressed))
    penalties = _penalties((seen.T @ weights)[head], 1.5, 0.25)
    ease = ease_links(
        seen, weights, head, penalties, max(quota, FEWEST_LINKS), part(progress, 0, 0.4)
    )
    audience = _audience_links(seen, weights, part(progress, 0.4, 0.5))
    one_vote_each = _audience_links(seen, voices(histories, 1.0), part(progress, 0.5, 0.6))
    kinship = learn_kinship(histories, data.implicit, part(progress, 0.6, 0.7))
    links = [ease, audience, one_vote_each, _walk_links(kinship, head), *_catalogue_links(data)]

    traits = [
        np.log1p(histories.popularity * (whole.cells.nnz / seen.nnz)),
        seen.T @ np.log1p(histories.lengths) / np.maximum(histories.popularity, 1),
        audience.sum(axis=0),
        audience.sum(axis=1),
        kinship.closeness,
    ]
    traits = [np.append(trait, 0) for trait in traits]
    calendar = _calendar(histories) if _has_dates(whole) else None
    if calendar is not None:
        links += _time_links(histories, part(progress, 0.7, 0.85))
        traits += [np.log(calendar.activity[:, -last:].mean(axis=1)) for last in (1, 6)]

    factoriser = _factoriser(whole, n_regressed)
    factors = factoriser.fit(data.with_histories(histories), part(progress, 0.85, 1))
    return Signals(tuple(links), factors, kinship, np.stack(traits, 1, dtype=np.float32), calendar)


def stranger_chances(histories: Histories, calendar: Calendar | None) -> Floats:
    """The share of people who have each item, leaning towards what is picked lately."""
    chances = (np.append(histories.popularity, 0) + 0.01) / (len(histories) + 1)
    if calendar is not None:
        trend = calendar.activity[:, -RECENT_PERIODS:].mean(axis=1)
        chances *= 1 - RECENT_WEIGHT + RECENT_WEIGHT * trend
    return np.asarray(np.minimum(chances, 1), np.float32)


def _typical(sizes: Floats) -> float:
    """The audience of the item in an average cell."""
    return float(sizes @ sizes / max(sizes.sum(), 1))


def _penalties(sizes: Floats, shared: float, own: float) -> Floats:
    return shared * _typical(sizes) + own * sizes


def _audience_links(seen: Sparse, weights: Floats, progress: Progress) -> Sparse:
    """The shrunk chance of having one item given another, with popular targets damped."""
    sizes = seen.T @ weights
    typical, baskets = _typical(sizes), Baskets.of(seen, weights)
    damping = ((sizes + typical) / typical) ** 0.3
    quotas = link_quotas(baskets, NEIGHBOURS)
    links = strongest_links(baskets, damping, 0, quotas, reporter(progress, "Finding neighbours"))
    links.data *= np.repeat(damping / (sizes + typical), np.diff(links.indptr))
    return links


def _catalogue_links(data: Dataset) -> list[Sparse]:
    """Links between items that share an author, a series or another rare catalogue value."""
    members = data.features.matrix.T.tocsr()
    sizes = np.diff(members.indptr)
    rare = np.flatnonzero((sizes > 1) & (sizes <= RARE_FEATURE))
    if not len(rare):
        return []
    return [cosine_links(members[rare], sizes[rare] ** -0.5, NEIGHBOURS, 0.5, quiet, per_row=50)]


def _walk_links(kinship: Kinship, head: Ints) -> Sparse:
    visits = kinship.walk(head, WALK_STEPS, WALK_FAINT)
    visits.data *= visits.data >= WALK_FAINT**2 * row_peaks(visits)
    visits.eliminate_zeros()
    places = head.astype(np.int32)[row_of_cells(visits)], visits.indices
    return csr_array((visits.data, places), shape=kinship.steps.shape)


def _time_links(histories: Histories, progress: Progress) -> list[Sparse]:
    """EASE again, counting two picks only as far as they were near in time."""
    seen, head = histories.seen, most_popular(histories, MOST_TIMED, FEWEST_HOLDERS)
    in_order = csr_array((seen.data, seen.indices[time_order(histories)], seen.indptr), seen.shape)
    penalties = _penalties(histories.popularity[head].astype(float), 0.5, 0.25)
    given = in_order, np.ones(len(histories)), head, penalties, FEWEST_LINKS
    return [
        ease_links(*given, part(progress, done / len(REACHES), (done + 1) / len(REACHES)), reach)
        for done, reach in enumerate(REACHES)
    ]


def _factoriser(histories: Histories, n_regressed: int) -> ImplicitALS:
    rank = LANES * max(round(n_regressed / ITEMS_PER_FACTOR / LANES), 1)
    return ImplicitALS(
        factors=min(rank, 64 if histories.n_items < VAST else 32),
        iterations=6,
        regularization=min(20.0, histories.cells.nnz**0.5 / 10),
        confidence=5,
    )


def _has_dates(histories: Histories) -> bool:
    times = histories.times
    return times is not None and bool(np.fmax.reduce(times) > np.fmin.reduce(times))


def _calendar(histories: Histories) -> Calendar:
    assert histories.times is not None
    dated = ~np.isnan(histories.times)
    times, items = histories.times[dated], histories.cells.indices[dated]
    sample = times[:: len(times) // 1_000_000 + 1] if len(times) else np.zeros(1)
    edges = np.quantile(sample, np.arange(1, PERIODS) / PERIODS)
    places = items * np.int64(PERIODS) + np.searchsorted(edges, times)
    counts = np.bincount(places, minlength=(histories.n_items + 1) * PERIODS).reshape(-1, PERIODS)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / max(len(times), 1))
    return Calendar(edges, ((counts + 0.2) / (expected + 0.2)).astype(np.float32))
