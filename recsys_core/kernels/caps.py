"""Walk down ranked lists, skipping items whose author or series has had its share."""

import numpy as np

from recsys_core.arrays import Ints
from recsys_core.kernels.pool import kernel


@kernel
def within_caps(ranked: Ints, groups: Ints, caps: Ints, n: int) -> Ints:
    """The places in each row of its first n items within the caps, padded with −1."""
    places = np.full((len(ranked), n), -1, np.int64)
    for row in range(len(ranked)):
        kept = 0
        for place in range(ranked.shape[1]):
            item = ranked[row, place]
            if item < 0 or kept == n:
                break
            fits = True
            for rule in range(len(caps)):
                group, alike = groups[rule, item], 0
                for earlier in places[row, :kept]:
                    alike += groups[rule, ranked[row, earlier]] == group
                fits &= group < 0 or alike < caps[rule]
            if fits:
                places[row, kept] = place
                kept += 1
    return places
