"""Choose what to ask a newcomer: the well-known item whose answer says most about their taste."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, diags_array

from recsys_core.arrays import Floats, Ints, Mask, with_values
from recsys_core.dataset import Dataset
from recsys_core.evaluation.splits import sample
from recsys_core.histories import Histories
from recsys_core.methods.svd import truncated_svd

WELL_KNOWN = 300  # items that may be asked about
PANEL = 10_000  # people whom the newcomer is likened to
TASTES = 12
# How much a panel member still counts, by whether they lack, dislike or like the item.
AFTER_LIKE = np.array([0.15, 0.05, 1.0])
AFTER_DISLIKE = np.array([0.3, 1.0, 0.1])
AFTER_UNREAD = np.array([1.0, 0.4, 0.4])
FAME = 0.5  # how strongly we prefer a question that they can probably answer
FRESHNESS = 2  # and one unlike those already answered
FEWEST_ALIKE = 30  # the weights are flattened until about this many people count


@dataclass(frozen=True, eq=False)
class Interview:
    """Answers weight a panel of known people by how alike they would have answered. The next
    question is the one that splits those people into the most different tastes.
    """

    liked: float  # the lowest rating that is a like
    candidates: Ints  # best known first
    opinions: csc_array  # panel × items: 1 for a dislike, 2 for a like
    tastes: Floats  # panel × TASTES

    @classmethod
    def of(cls, data: Dataset) -> Interview:
        histories = data.histories
        candidates = histories.best_known[:WELL_KNOWN]
        candidates = candidates[histories.popularity[candidates] > 0]
        knows_one = histories.seen @ np.isin(np.arange(histories.n_items), candidates) > 0
        cells = histories.take(sample(knows_one, PANEL)).cells
        liked = _liked(data.liked, cells.data)
        signs = with_values(cells, np.where(liked, 1.0, -0.5))
        signs = diags_array(np.diff(cells.indptr) ** -0.5) @ signs
        tastes = signs @ truncated_svd(signs, TASTES)[0]
        return cls(data.liked, candidates, with_values(cells, 1.0 + liked).tocsc(), tastes)

    def ask(self, history: Histories, unread: Ints) -> int | None:
        """The next item for the one person in `history`, or None when none is left."""
        answered = np.concatenate([history.cells.indices, unread])
        left = self.candidates[~np.isin(self.candidates, answered)]
        if not len(left):
            return None
        weights = self._alike(history, unread)
        spread = weights[:, None] * (self.tastes - weights @ self.tastes)
        opinions = self.opinions[:, left]
        # The variance of taste between the groups that each answer would make. Those who lack the
        # item are left out: that answer would change no list.
        information = np.zeros(len(left))
        for answer in (1, 2):
            group = (opinions == answer).T
            information += ((group @ spread) ** 2).sum(axis=1) / (group @ weights + 1e-12)
        information *= (weights @ opinions.sign()) ** FAME
        information *= (1 - self._overlap(left, answered) ** 2) ** FRESHNESS
        return int(left[information.argmax()])

    def _overlap(self, items: Ints, answered: Ints) -> Floats:
        """Each item's highest correlation in audience with an answered one, as a sequel's is."""
        ours, theirs = self.opinions[:, items].sign(), self.opinions[:, answered].sign()
        a, b = ours.mean(axis=0)[:, None], theirs.mean(axis=0)
        covariance = (ours.T @ theirs).toarray() / len(self.tastes) - a * b
        spread = np.sqrt(np.abs(a * (1 - a) * b * (1 - b))) + 1e-9
        return np.asarray((covariance / spread).max(axis=1, initial=0))

    def _alike(self, history: Histories, unread: Ints) -> Floats:
        """Each panel member's share of our belief about who the newcomer is."""
        liked, items = _liked(self.liked, history.cells.data), history.cells.indices
        belief = np.zeros(len(self.tastes))
        answers = (items[liked], AFTER_LIKE), (items[~liked], AFTER_DISLIKE), (unread, AFTER_UNREAD)
        for some, factors in answers:
            theirs = self.opinions[:, some]
            logs = np.log(factors / factors[0])[theirs.data.astype(int)]
            belief += np.bincount(theirs.indices, logs, len(belief))
        while True:
            weights = np.exp(belief - belief.max())
            weights /= weights.sum()
            if 1 / (weights @ weights) >= min(FEWEST_ALIKE, len(weights) / 2):
                return np.asarray(weights)
            belief *= 0.7


def _liked(least: float, values: Floats) -> Mask:
    """Having an item without rating it counts in its favour."""
    return ~(values < least)
