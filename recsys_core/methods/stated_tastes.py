"""Ridge turned round: item features from the tastes that people state."""

import numpy as np
import pandas as pd

from recsys_core.dataset import Dataset
from recsys_core.errors import DataError
from recsys_core.ids import positions
from recsys_core.methods.factorisation import Factorisation
from recsys_core.methods.ridge import Ridge


def learn_item_features(
    data: Dataset, tastes: pd.DataFrame, regularization: float = 1.0
) -> pd.DataFrame:
    """Items × topics that best explain the ratings, given `tastes` (user ids × topics)."""
    penalty = Ridge.settings()["regularization"].check("regularization", regularization)
    rows = positions(data.users.index, tastes.index)
    if (rows < 0).any():
        raise DataError(f"There is no user {str(tastes.index[rows < 0][0])!r} in the ratings.")
    stated = tastes.apply(pd.to_numeric, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if not stated.size or not np.isfinite(stated).all():
        raise DataError("Give a number for every taste, with 0 for no interest.")
    problem = Factorisation(data.histories.take(rows).rated, np.full(stated.shape[1], penalty))
    return pd.DataFrame(problem.best_items(stated), data.items.index, tastes.columns)
