import numpy as np
import pyarrow as pa
import pytest

from recsys_core.reading.coding import Coder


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
