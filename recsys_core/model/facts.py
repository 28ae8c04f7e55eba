"""Gather all that Auto's ingredients know of (person, item) pairs, before any blending."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from recsys_core.arrays import Floats, Ints, Mask
from recsys_core.histories import Histories
from recsys_core.kernels.links import add_links
from recsys_core.kernels.pool import in_parallel
from recsys_core.kernels.top import best_in_blocks
from recsys_core.model.calibration import ESTIMATES, RatingScale
from recsys_core.model.posterior import Folded, Posterior
from recsys_core.model.signals import PLAIN_WAYS, Reading, Signals

SHORTLIST = 150  # items that the blend scores for a short list
AUDIENCE_WEIGHT, PRIOR_WEIGHT = 0.1, 0.05  # beside EASE, in drawing up a shortlist
WORK_PER_TASK = 40_000  # pairs and cells
WORK_PER_PERSON = 10


@dataclass(frozen=True, eq=False)
class Ingredients:
    """A pair's facts are one line of numbers: the rating estimates, if there is a `posterior`, then
    the signals' sums, then their context.
    """

    signals: Signals
    prior: Floats  # per item, then for an unknown one: the chance that a stranger has it
    posterior: Posterior | None
    scale: RatingScale

    @property
    def first_sum(self) -> int:
        return 0 if self.posterior is None else ESTIMATES

    def main_columns(self, width: int) -> list[int]:
        """Where facts this wide hold EASE's score, the shared-audience score and popularity."""
        per_link = 2 * (PLAIN_WAYS + (self.signals.calendar is not None))
        return [self.first_sum, self.first_sum + per_link, width - self.signals.traits.shape[1]]

    def shortlist(self, histories: Histories, n: int, allowed: Mask) -> Ints:
        """Each row's n likeliest picks by a quick, rough score. Item −1 pads a row."""
        ease, audience, *_ = self.signals.links

        def rough(start: int, stop: int) -> Floats:
            cells, lengths = histories.cells[start:stop], histories.lengths[start:stop]
            scores = np.tile(PRIOR_WEIGHT * self.prior[:-1], (len(lengths), 1))
            add_links(scores, cells, ease, np.ones(len(lengths)))
            add_links(scores, cells, audience, AUDIENCE_WEIGHT / np.sqrt(lengths + 1))
            return scores

        return best_in_blocks(rough, histories.cells, allowed, n)[0]

    def facts(
        self,
        histories: Histories,
        rows: Ints,
        items: Ints,
        digest: Callable[[Floats], Floats] = np.asarray,
    ) -> Floats:
        """Each pair's facts, or what `digest` makes of them, for a few people at a time."""
        order = np.argsort(rows, kind="stable")
        firsts = np.searchsorted(rows[order], np.arange(len(histories) + 1))
        load = firsts + histories.cells.indptr + WORK_PER_PERSON * np.arange(len(firsts))
        marks = np.unique(np.searchsorted(load, np.arange(0, load[-1], WORK_PER_TASK)))
        cuts = [0, *marks[(marks > 0) & (marks < len(histories))].tolist(), len(histories)]
        source, found = self, {}
        if len(cuts) > 20 and len(items) and items.min() == items.max() >= 0:
            source = replace(self, signals=self.signals.towards(int(items[0])))

        def work(start: int, stop: int) -> None:
            pairs = order[firsts[start] : firsts[stop]]
            people = source._read(histories.take(np.arange(start, stop)))
            found[start] = digest(source._facts(*people, rows[pairs] - start, items[pairs]))

        in_parallel(work, cuts)
        lines = np.concatenate([found[start] for start in cuts[:-1]])
        lines[order] = lines.copy()
        return lines

    def shares(self, history: Histories, items: Ints) -> tuple[Floats, Floats]:
        """One person's facts for each item, and items × cells × facts: each cell's share."""
        reading, folded = self._read(history)
        facts = self._facts(reading, folded, np.zeros(len(items), int), items)
        terms = self.signals.terms(reading, items)
        shares = np.zeros((*terms.shape[:2], facts.shape[1]))
        shares[:, :, self.first_sum : self.first_sum + terms.shape[2]] = terms
        if self.posterior is not None and folded is not None:
            _, rating_terms = self.posterior.explain(history, folded, items)
            shares[:, :, :ESTIMATES] = list(map(self.scale.shares, rating_terms, facts))
        return facts, shares

    def _read(self, histories: Histories) -> tuple[Reading, Folded | None]:
        rows, items, values = histories.triples()
        if self.posterior is None:
            return self.signals.read(histories, np.log(np.maximum(values, 1))), None
        folded = self.posterior.fold_in(histories)
        surprise = (values - self.posterior.predict(folded, rows, items)) / self.scale.unit
        return self.signals.read(histories, surprise), folded

    def _facts(self, reading: Reading, folded: Folded | None, rows: Ints, items: Ints) -> Floats:
        blocks = self.signals.sums(reading, rows, items) + self.signals.context(
            reading, rows, items
        )
        if self.posterior is not None and folded is not None:
            blocks.insert(0, self.scale.estimates(*self.posterior.estimate(folded, rows, items)))
        return np.hstack([b if b.ndim > 1 else b[:, None] for b in blocks], dtype=np.float32)
