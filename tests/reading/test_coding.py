import numpy as np
import pyarrow as pa
import pytest

from recsys_core.reading.coding import Coder
from recsys_core.reading.matrix import arrange


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()], ids=str)
@pytest.mark.parametrize("seed", range(10))
def test_codes_spell_the_column_whatever_the_lengths_of_its_texts(kind, seed):
    random, coder, column = np.random.default_rng(seed), Coder(), []
    for longest in random.integers(0, 9, 6):
        texts = ["".join(random.choice([*"01é"], random.integers(longest + 1))) for _ in range(30)]
        coder.add(pa.array(["cut off", *texts], kind)[1:])
        column += texts
        if random.random() < 0.5:
            coder.flush()
    coded = coder.finish(verbatim=False)
    assert coded.texts.take(coded.codes).to_pylist() == column
    assert len(coded.texts) == len(set(column))


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize(
    ("count", "n_rows"), [(0, 3), (1, 1), (500, 9), (90_000, 2), (90_000, 5000)]
)
def test_cells_are_arranged_as_by_a_stable_sort(count, n_rows, grouped):
    random = np.random.default_rng(count)
    rows = (n_rows * random.random(count) ** 9).astype(np.int32)  # one row has most cells
    rows = np.sort(rows) if grouped else rows
    items = random.integers(0, 2**31 - 1, 40, np.int32)[random.integers(0, 40, count)]
    expected = np.lexsort((items, rows))
    order = arrange(rows, items.copy(), (n_rows, 2**31 - 1))
    assert order.data.tolist() == expected.tolist()
    assert order.indices.tolist() == items[expected].tolist()
    assert np.diff(order.indptr).tolist() == np.bincount(rows, minlength=n_rows).tolist()
