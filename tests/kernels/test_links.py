import numpy as np
import pytest
from scipy.sparse import csr_array

from recsys_core.kernels.cooccurrence import Baskets, gram, strongest_links
from recsys_core.kernels.links import add_links, link_sums


def ignore(share):
    pass


def marks(random, shape, share):
    return (random.random(shape) < share).astype(np.float32)


@pytest.mark.parametrize("share", [0.01, 0.3], ids=["sparse", "dense"])
def test_strongest_links_are_the_top_of_the_dense_table(share):
    random = np.random.default_rng(0)
    seen, weights = marks(random, (200, 150), share), random.uniform(0.5, 2, 200)
    sizes, quotas = random.uniform(1, 3, 150), random.integers(0, 12, 150)
    baskets, counts = Baskets.of(csr_array(seen), weights), (seen.T * weights) @ seen
    np.testing.assert_allclose(gram(baskets, ignore), counts, rtol=1e-5)

    full = counts / (np.outer(sizes, sizes) + 2) * (1 - np.eye(150))
    ranks = np.argsort(np.argsort(-full))
    found = strongest_links(baskets, sizes, 2, quotas, ignore)
    np.testing.assert_allclose(found.toarray(), full * (ranks < quotas[:, None]), rtol=1e-5)


def test_a_reach_counts_neighbours_in_the_rows_own_order():
    row = csr_array((np.ones(4), [3, 0, 2, 1], [0, 4]), shape=(1, 4))
    table = gram(Baskets.of(row, np.array([3.0]), reach=2), ignore)
    np.testing.assert_allclose(table[3], [2, 0, 1, 3], rtol=1e-6)
    np.testing.assert_allclose(table, table.T)


def test_following_links_matches_dense_products():
    random = np.random.default_rng(1)
    seen = marks(random, (30, 50), 0.2)
    links = marks(random, (50, 50), 0.3) * random.normal(size=(50, 50)).astype(np.float32)
    cells, scores, scale = csr_array(seen), np.ones((30, 50), np.float32), random.random(30)
    add_links(scores, cells, csr_array(links), scale)
    np.testing.assert_allclose(scores, 1 + scale[:, None] * (seen @ links), atol=1e-5)

    by_cell = seen * random.normal(size=seen.shape).astype(np.float32)
    weights = np.column_stack([seen[seen > 0], by_cell[seen > 0]])
    rows, items = np.sort(random.integers(30, size=900)), random.integers(-1, 50, size=900)
    tables = [way @ w for w in (links, links * abs(links)) for way in (seen, by_cell)]
    expected = np.column_stack([table[rows, items] * (items >= 0) for table in tables])
    found = link_sums(cells, weights, csr_array(links), rows, items)
    np.testing.assert_allclose(found, expected, atol=1e-5)
