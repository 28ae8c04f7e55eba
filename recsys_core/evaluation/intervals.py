"""How sure we can be of an average difference, by a paired bootstrap over people."""

import numpy as np
import pandas as pd

RESAMPLES = 2_000
BATCHES = 20  # keeps the table of draws small
FEWEST_PEOPLE = 30
FEWEST_DIFFERING = 10  # people for whom the difference is not 0


def paired_intervals(differences: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
    """For each column of per-person differences: `mean`, `low`, `high` and `sign`.

    The intervals hold together at this level, so one may be picked after seeing them all. `sign`
    is 1 or −1 if the interval clears 0 and rests on enough people, and otherwise 0.
    """
    values = differences.to_numpy(dtype=np.float64)
    people, mean = len(values), values.mean(axis=0)
    error = values.std(axis=0) / np.sqrt(people)
    standard = (values - mean) / np.where(error > 0, error, 1) / people

    random, largest = np.random.default_rng(0), []
    for _ in range(BATCHES):
        draws = random.integers(people, size=(RESAMPLES // BATCHES, people))
        counts = np.array([np.bincount(draw, minlength=people) for draw in draws], np.float64)
        largest.append(np.abs(counts @ standard).max(axis=1, initial=0))
    margin = np.quantile(largest, level) * error

    enough = (people >= FEWEST_PEOPLE) & (np.count_nonzero(values, axis=0) >= FEWEST_DIFFERING)
    sign = np.where(enough & (np.abs(mean) > margin), np.sign(mean), 0).astype(int)
    columns = {"mean": mean, "low": mean - margin, "high": mean + margin, "sign": sign}
    return pd.DataFrame(columns, index=differences.columns)
