"""Auto's model: will they pick it, and will they like it?"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from recsys_core.arrays import Floats, Ints, Mask, Sparse, with_values
from recsys_core.histories import Histories
from recsys_core.kernels.links import add_links
from recsys_core.kernels.pool import over_range
from recsys_core.kernels.products import sparse_times
from recsys_core.kernels.top import best_in_blocks
from recsys_core.model.base import Model, Part, Ratings
from recsys_core.model.calibration import SHIFT, Calibration
from recsys_core.model.network import Network
from recsys_core.model.posterior import Folded, Posterior
from recsys_core.model.signals import Reading, Signals

SHORTLIST = 150  # items that the blend scores for a list, or twice its length if that is more
PAIRS_PER_TASK = 40_000
COSINE_WEIGHT = 0.05
PRIOR_WEIGHT = 0.05
SHOWN_FACTORS = 12


class Facts(NamedTuple):
    """All that is known of some (person, item) pairs, before any blending."""

    signals: Floats
    mean: Floats | None  # the sampler's rating, and its spread
    spread: Floats | None


class People(NamedTuple):
    reading: Reading
    folded: Folded | None


@dataclass(frozen=True, eq=False, kw_only=True)
class BlendModel(Model):
    """score = chance of a pick × chance of a like. With no `picker`, a fixed sum stands in for the
    first; with no `posterior`, everything picked counts as liked.
    """

    signals: Signals  # links[0] is EASE, links[1] cosine
    prior: Floats  # per item, then for an unknown one: the share of people who have it
    alike: Sparse
    posterior: Posterior | None
    calibration: Calibration | None
    picker: Network | None = None

    @property
    def predicts_ratings(self) -> bool:
        return self.posterior is not None

    def score(self, histories: Histories) -> Floats:
        shape = (len(histories), histories.n_items)
        return self.score_pairs(histories, *np.indices(shape).reshape(2, -1)).reshape(shape)

    def score_pairs(self, histories: Histories, rows: Ints, items: Ints) -> Floats:
        return self.gather(histories, rows, items, lambda facts: self._score(facts)[:, None])[:, 0]

    def rate(self, histories: Histories, rows: Ints, items: Ints) -> Ratings:
        if self.posterior is None:
            return super().rate(histories, rows, items)
        return Ratings(
            *self.gather(histories, rows, items, lambda f: np.column_stack(self.ratings(f))).T
        )

    def top(self, histories: Histories, n: int, allowed: Mask) -> tuple[Ints, Floats]:
        items = self.shortlist(histories, max(SHORTLIST, 2 * n), allowed)
        rows, ranks = np.nonzero(items >= 0)
        scores = np.full(items.shape, -np.inf)
        scores[rows, ranks] = self.score_pairs(histories, rows, items[rows, ranks])
        order = np.argsort(-scores, axis=1, kind="stable")[:, :n]
        return np.take_along_axis(items, order, 1), np.take_along_axis(scores, order, 1)

    def shortlist(self, histories: Histories, n: int, allowed: Mask) -> Ints:
        def rough(start: int, stop: int) -> Floats:
            cells, (ease, *others) = histories.cells[start:stop], self.signals.links
            scores = np.tile(PRIOR_WEIGHT * self.prior[:-1], (stop - start, 1))
            add_links(scores, cells, ease, np.ones(stop - start))
            for links in others:
                add_links(scores, cells, links, COSINE_WEIGHT / np.sqrt(np.diff(cells.indptr) + 1))
            return scores

        return best_in_blocks(rough, histories.cells, allowed, n)[0]

    def gather(
        self, histories: Histories, rows: Ints, items: Ints, answer: Callable[[Facts], Floats]
    ) -> Floats:
        """`answer`'s line for each pair, worked out for a few people at a time."""
        order = np.argsort(rows, kind="stable")
        size = int(np.clip(PAIRS_PER_TASK * len(histories) // max(len(rows), 1), 1, 1000))
        size = min(size, PAIRS_PER_TASK * 5 * len(histories) // (histories.cells.nnz + 1) + 1)
        firsts = np.searchsorted(rows[order], np.arange(0, len(histories) + size, size))
        found: dict[int, Floats] = {}

        def work(start: int, stop: int) -> None:
            pairs = order[firsts[start // size] : firsts[start // size + 1]]
            people = self._read(histories.take(np.arange(start, stop)))
            found[start] = answer(self._facts(people, rows[pairs] - start, items[pairs]))

        work(0, len(histories)) if len(histories) <= size else over_range(
            work, len(histories), size
        )
        lines = np.concatenate([found[start] for start in sorted(found)])
        lines[order] = lines.copy()
        return lines

    def ratings(self, facts: Facts) -> Ratings:
        assert self.calibration is not None and facts.mean is not None and facts.spread is not None
        return self.calibration.ratings(facts.mean, facts.spread, facts.signals)

    def inputs(self, facts: Facts) -> Floats:
        """What the networks see."""
        if self.calibration is None or facts.mean is None or facts.spread is None:
            return facts.signals
        return self.calibration.inputs(facts.mean, facts.spread, facts.signals)

    def explain(self, history: Histories, item: int) -> tuple[Part, ...]:
        people = self._read(history)
        facts = self._facts(people, np.zeros(1, int), np.array([item]))
        inputs, terms = self.inputs(facts)[0], self.signals.terms(people.reading, item)
        # Each cell's share of each input. Taking them all away leaves the baseline's inputs.
        shares = np.zeros((len(terms), len(inputs)))
        shares[:, len(inputs) - terms.shape[1] :] = terms
        if self.posterior is not None and self.calibration is not None and facts.spread is not None:
            by_sampler = self.posterior.explain(history, item)[1]
            shares[:, :2] = by_sampler[:, None] / [self.calibration.unit, facts.spread[0]]
        start = inputs - shares.sum(axis=0)

        if self.picker is None:
            pick = shares[:, len(inputs) - facts.signals.shape[1] :] @ self._plain(facts)
        else:
            pick = shares @ self.picker.slopes(start, inputs)[:, 0]
        parts = [Part("pick", float(self._pick(facts)[0] - pick.sum()), pick)]
        if self.calibration is not None:
            rating, network = shares[:, 0], self.calibration.network
            if network is not None:
                rating = rating + shares @ network.slopes(start, inputs)[:, SHIFT]
            rating = rating * self.calibration.unit
            parts += [
                Part("rating", float(self.ratings(facts).predicted[0] - rating.sum()), rating)
            ]
        return tuple(parts)

    def similarity(self, items: Ints) -> Floats:
        block = self.alike[items].toarray()
        return np.where(block > 0, block, -np.inf)

    def item_vectors(self) -> Floats:
        return self.signals.vectors[:-1, 1 : 1 + SHOWN_FACTORS]

    def tastes(self, histories: Histories) -> Floats:
        """The average of a person's item vectors, in which a liked item counts for more."""
        weights = expit(2 * self.signals.liking(histories))
        cells = with_values(histories.cells, weights)
        return np.asarray(
            sparse_times(cells, self.item_vectors()) / (cells.sum(axis=1) + 1)[:, None]
        )

    def _read(self, histories: Histories) -> People:
        if self.posterior is None:
            return People(self.signals.read(histories, None), None)
        folded = self.posterior.fold_in(histories)
        rows, items, values = histories.triples()
        surprise = (values - self.posterior.predict(folded, rows, items)) / self.posterior.unit
        return People(self.signals.read(histories, np.nan_to_num(surprise)), folded)

    def _facts(self, people: People, rows: Ints, items: Ints) -> Facts:
        reading, folded = people
        both = [self.signals.context(reading, rows, items), self.signals.sums(reading, rows, items)]
        signals = np.hstack(both, dtype=np.float32)
        if self.posterior is None or folded is None:
            return Facts(signals, None, None)
        spread = self.posterior.spread(reading.histories, folded, rows, items)
        return Facts(signals, self.posterior.predict(folded, rows, items), spread)

    def _plain(self, facts: Facts) -> Floats:
        weights = np.zeros(facts.signals.shape[1])
        first = self.signals.traits.shape[1] + 2
        ways = 3 + (self.posterior is not None) + (self.signals.calendar is not None)
        weights[[0, first, first + 2 * ways]] = 0.5, 6, 0.3
        return weights

    def _pick(self, facts: Facts) -> Floats:
        """The log-odds of a pick."""
        if self.picker is None:
            return facts.signals @ self._plain(facts) - 2
        return self.picker(self.inputs(facts))[:, 0]

    def _score(self, facts: Facts) -> Floats:
        pick = expit(self._pick(facts).astype(np.float64))
        return pick if self.posterior is None else pick * self.ratings(facts).like
