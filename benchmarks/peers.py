"""Other libraries doing our jobs. Except for reading and SVD, each is handed a ready matrix."""

import numpy as np
import pandas as pd
from scipy import sparse
from threadpoolctl import threadpool_limits

from recsys_core.kernels.pool import THREADS


def pandas_read(path, engine):
    table = pd.read_csv(path, dtype={"user": str, "item": str}, engine=engine)
    table = table.drop_duplicates(["user", "item"], keep="last")
    (rows, users), (columns, items) = pd.factorize(table.user), pd.factorize(table.item)
    return sparse.csr_array((table.rating.to_numpy(float), (rows, columns))), users, items


def cmfrec_mf(ratings, method, conjugate):
    from cmfrec import CMF

    return CMF(
        k=method.factors,
        lambda_=method.regularization,
        niter=method.iterations,
        use_cg=conjugate,
        finalize_chol=False,
        precompute_for_predictions=False,
        use_float=True,
        nthreads=THREADS,
    ).fit(ratings)


def one_hot(shape, rows, items):
    columns = np.column_stack([rows, shape[0] + items]).ravel()
    pattern = (np.ones(len(columns)), columns, np.arange(0, len(columns) + 1, 2))
    return sparse.csr_matrix(pattern, shape=(len(rows), sum(shape)))


def myfm_gibbs(design, ratings, shape):
    from myfm import MyFMRegressor

    return MyFMRegressor(rank=16).fit(design, ratings, n_iter=128, group_shapes=list(shape))


def implicit_als(seen, method):
    from implicit.cpu.als import AlternatingLeastSquares

    with threadpool_limits(1, "blas"):  # as its documentation asks
        model = AlternatingLeastSquares(
            method.factors,
            method.regularization,
            alpha=1 + method.confidence,
            iterations=method.iterations,
            num_threads=THREADS,
            random_state=0,
        )
        model.fit(seen, show_progress=False)
    return model


def irspack_als(seen, method):
    from irspack import IALSRecommender

    return IALSRecommender(
        seen * method.confidence,
        method.factors,
        alpha0=1.0,
        reg=method.regularization,
        nu=0.0,
        loss_type="ORIGINAL",
        train_epochs=method.iterations,
        n_threads=THREADS,
    ).learn()


def irspack_ease(seen, method):
    from irspack import DenseSLIMRecommender

    return DenseSLIMRecommender(seen, reg=method.regularization).learn()


def dense_neighbours(table, item):
    from sklearn.decomposition import TruncatedSVD

    pivot = table.pivot(index="item", columns="user", values="rating").fillna(0)
    vectors = TruncatedSVD(12, random_state=0).fit_transform(pivot.to_numpy())
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), range(12)])  # r depends on signs
    correlations = np.corrcoef(vectors)
    return pd.Series(correlations[pivot.index.get_loc(item)], pivot.index).drop(item).nlargest(10)
