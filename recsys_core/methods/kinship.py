"""Link the items whose audiences overlap and agree."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from recsys_core.arrays import row_of_cells
from recsys_core.histories import Histories
from recsys_core.methods.links import cosine_links
from recsys_core.model.kinship import Kinship
from recsys_core.progress import Progress, part

NEIGHBOURS, LINKS_PER_PERSON = 20, 4
SHRINKAGE = 10.0
SHARPNESS = 3.5
AGREEMENT_WEIGHT = 0.3  # of the people who rated both above their own level, and of those below
CROWDED, CROWDED_WEIGHT = (0.25, 0.5), 0.02  # the share of people who have a typical cell's item


def learn_kinship(histories: Histories, implicit: bool, progress: Progress) -> Kinship:
    rated = histories.rated
    groups = [(histories.seen, 1.0)]
    if rated.nnz and not implicit and np.ptp(rated.data):
        # Where most people have most items, as in a survey, only their opinions tell items apart.
        reach = histories.popularity[histories.cells.indices].mean() / len(histories)
        groups = [(histories.seen, float(np.interp(reach, CROWDED, (1, CROWDED_WEIGHT))))]
        levels = (rated.sum(axis=1) + 3 * rated.data.mean()) / (np.diff(rated.indptr) + 3)
        above = rated.data > levels[row_of_cells(rated)]
        for side in (above, ~above):
            groups.append((Histories(rated).keep(side).cells, AGREEMENT_WEIGHT))

    ones, links = np.ones(len(histories)), csr_array((histories.n_items,) * 2)
    total = sum(weight for _, weight in groups)
    for done, (cells, weight) in enumerate(groups):
        piece = part(progress, done / len(groups), (done + 1) / len(groups))
        cosines = cosine_links(cells, ones, NEIGHBOURS, SHRINKAGE, piece, LINKS_PER_PERSON)
        links += weight / total * cosines
    closeness = links.maximum(links.T).max(axis=1).toarray().astype(np.float32)
    links = links.power(SHARPNESS)
    links += links.T
    balance = diags_array(np.maximum(links.sum(axis=1), 1e-30) ** -0.5)
    return Kinship(csr_array(balance @ links @ balance, dtype=np.float32), closeness)
