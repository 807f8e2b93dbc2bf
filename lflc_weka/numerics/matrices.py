"""Operations that treat dense and sparse matrices alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

type Array = NDArray[Any]
type Matrix = Any
"""A two-dimensional NumPy array or a SciPy CSR matrix."""
type Groups = Sequence[Sequence[int]]
"""For each nominal feature, its 0/1 columns."""


def to_dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def is_mostly_zero(X: Matrix, below: float = 0.2) -> bool:
    filled = np.count_nonzero(X.data if sparse.issparse(X) else X)
    return bool(filled < below * X.shape[0] * X.shape[1])


def join_columns(parts: Sequence[Matrix]) -> Matrix:
    """Put matrices side by side. The result is sparse if the first is."""
    parts = [parts[0], *(part for part in parts[1:] if part.shape[1])]
    if len(parts) == 1:
        return parts[0]
    if sparse.issparse(parts[0]):
        return sparse.hstack([sparse.csr_matrix(part) for part in parts], format="csr")
    return np.hstack(parts)


def join_rows(parts: Sequence[Matrix]) -> Matrix:
    if len(parts) == 1:
        return parts[0]
    if any(map(sparse.issparse, parts)):
        return sparse.vstack([sparse.csr_matrix(part) for part in parts], format="csr")
    return np.vstack(parts)


def squared_norms(X: Matrix) -> Array:
    if sparse.issparse(X):
        return np.asarray(X.power(2).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", X, X)


def column_means(X: Matrix) -> Array:
    return np.asarray(X.mean(axis=0)).ravel()


def scale_columns(X: Matrix, weights: Array) -> Matrix:
    if sparse.issparse(X):
        return sparse.csr_matrix((X.data * weights[X.indices], X.indices, X.indptr), shape=X.shape)
    return X * weights


def unit_rows(X: Matrix) -> Matrix:
    """Scale each row to length 1; rows of zeros stay."""
    lengths = np.sqrt(squared_norms(X))
    lengths[lengths == 0] = 1
    return sparse.csr_matrix(sparse.diags(1 / lengths) @ X) if sparse.issparse(X) else X / lengths[:, None]


def byte_size(X: Matrix) -> int:
    return int(12 * X.nnz if sparse.issparse(X) else X.nbytes)


def in_storage(X: Matrix, is_sparse: bool) -> Matrix:
    """The same numbers, as a CSR matrix with sorted, distinct columns or as a C-ordered array."""
    if not is_sparse:
        return np.ascontiguousarray(to_dense(X))
    if not isinstance(X, sparse.csr_matrix):
        X = sparse.csr_matrix(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def missing_counts(X: Matrix) -> Array:
    """How many NaN each column has."""
    if sparse.issparse(X):
        return np.bincount(X.indices[np.isnan(X.data)], minlength=X.shape[1])
    return np.isnan(X).sum(axis=0)


def nonzero_counts(X: Matrix) -> Array:
    """How many values other than 0 each column has. NaN is one of them."""
    if sparse.issparse(X):
        return np.bincount(X.indices[X.data != 0], minlength=X.shape[1])
    return np.count_nonzero(X, axis=0)


def column_ranges(X: Matrix) -> tuple[Array, Array]:
    """Each column's least and greatest known value, or 0 if it has none."""
    if sparse.issparse(X):
        low = np.where(X.getnnz(axis=0) < X.shape[0], 0.0, np.nan)
        high = low.copy()
        np.fmin.at(low, X.indices, X.data)
        np.fmax.at(high, X.indices, X.data)
    else:
        low = np.fmin.reduce(X, axis=0)
        high = np.fmax.reduce(X, axis=0)
    return np.nan_to_num(low), np.nan_to_num(high)
