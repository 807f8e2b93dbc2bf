"""What happens to the features before any learner: filling, selection and scaling, all fitted on training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy import sparse

from lflc_weka.numerics.matrices import Array, Matrix, is_mostly_zero, to_dense
from lflc_weka.state import stored

Groups = Sequence[Sequence[int]]
"""For each nominal feature, its 0/1 columns."""


@stored("scaler")
@dataclass(frozen=True)
class Scaler:
    fill: Array
    factor: Array
    kept: Array | None
    is_sparse: bool

    def transform(self, X: Matrix) -> Matrix:
        X = _as_kind(X, self.is_sparse)
        if self.is_sparse:
            values = np.where(np.isnan(X.data), self.fill[X.indices], X.data) * self.factor[X.indices]
            X = sparse.csr_matrix((values, X.indices.astype(np.int32), X.indptr.astype(np.int32)), shape=X.shape)
            X.sum_duplicates()
            X.eliminate_zeros()
        else:
            missing = np.isnan(X)
            X = (np.where(missing, self.fill, X) if missing.any() else X) * self.factor
        X = X if self.kept is None else X[:, self.kept]
        return X if self.is_sparse else np.ascontiguousarray(X)

    def groups(self, nominal: Groups) -> list[list[int]]:
        """Where the nominal features stand in the output. One that lost a column counts as numbers."""
        if self.kept is None:
            return [list(group) for group in nominal]
        place = {column: i for i, column in enumerate(self.kept.tolist())}
        return [[place[column] for column in group] for group in nominal if all(c in place for c in group)]


def fit_scaler(X: Matrix, nominal: Groups, scale: str, top_features: float | None) -> Scaler:
    # The content picks the storage, so that sparse and dense input give the same model to the last bit.
    is_sparse = is_mostly_zero(X)
    X = _as_kind(X, is_sparse)
    ones = np.ones(X.shape[1])
    fill = _fill_values(X, nominal)
    filled = Scaler(fill, ones, None, is_sparse).transform(X)
    factor, kept = ones, None
    if scale == "range":
        width = (to_dense(filled.max(axis=0)) - to_dense(filled.min(axis=0))).ravel()
        # As in Weka, a feature that is constant in training is left out of every distance.
        factor = np.divide(1, width, out=np.zeros_like(width), where=width > 1e-150)
    if top_features is not None:
        document_frequency = np.asarray((filled != 0).sum(axis=0)).ravel()
        count = ceil(round(top_features * X.shape[1], 9))
        kept = np.sort(np.argsort(-document_frequency, kind="stable")[:count])
    return Scaler(fill, factor, kept, is_sparse)


def _as_kind(X: Matrix, is_sparse: bool) -> Matrix:
    return sparse.csr_matrix(X) if is_sparse else np.ascontiguousarray(to_dense(X))


def _fill_values(X: Matrix, nominal: Groups) -> Array:
    """Each column's mean over its known values, or for a nominal feature its most frequent value."""
    if sparse.issparse(X):
        missing = np.bincount(X.indices[np.isnan(X.data)], minlength=X.shape[1])
        sums = np.bincount(X.indices, np.nan_to_num(X.data), minlength=X.shape[1])
    else:
        missing, sums = np.zeros(X.shape[1], int), X.sum(axis=0)
        gaps = np.isnan(sums)
        missing[gaps], sums[gaps] = np.isnan(X[:, gaps]).sum(axis=0), np.nansum(X[:, gaps], axis=0)
    fill = sums / np.maximum(X.shape[0] - missing, 1)
    two_valued = [group[0] for group in nominal if len(group) == 1]
    fill[two_valued] = fill[two_valued] > 0.5
    for group in (list(group) for group in nominal if len(group) > 1):
        fill[group] = np.arange(len(group)) == fill[group].argmax()
    return fill
