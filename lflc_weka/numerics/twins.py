"""Copies of a row. A hold-out that parts them tests a learner on what it has seen."""

import numpy as np
from scipy import sparse

from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.numerics.threads import blocks

COMMON_SHARE = 0.05
"""A row that fills more of the data than this is a common value, which new rows will share, and not a copy."""
BLOCK_CELLS = 2**20


def row_keys(X: Matrix) -> Array:
    """A 64-bit hash of each row. It is the same for dense and sparse storage, and NaN equals NaN."""
    salts = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * np.uint64(2) + np.uint64(1)
    if sparse.issparse(X):
        running = np.zeros(X.nnz + 1, np.uint64)
        np.cumsum(_scrambled(X.data, salts[X.indices]), out=running[1:])
        return running[X.indptr[1:]] - running[X.indptr[:-1]]
    keys = np.zeros(len(X), np.uint64)
    for block in blocks(len(X), BLOCK_CELLS // max(X.shape[1], 1)):
        keys[block] = _scrambled(X[block], salts).sum(axis=1)
    return keys


def _scrambled(values: Array, salts: Array) -> Array:
    """Each value's bits, mixed with its column's salt. Zero stays zero."""
    bits = np.where(np.isnan(values), np.nan, values + 0.0).astype(np.float64, copy=False).view(np.uint64)
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= salts
    return bits ^ (bits >> np.uint64(29))


def twin_groups(X: Matrix) -> Array:
    """A number for each row that only its copies share: the index of the first of them."""
    _, first, pattern, sizes = np.unique(row_keys(X), return_index=True, return_inverse=True, return_counts=True)
    is_common = sizes[pattern] > COMMON_SHARE * X.shape[0]
    return np.where(is_common, np.arange(X.shape[0]), first[pattern])


def grouped_folds(groups: Array, count: int, rng: np.random.Generator, y: Array | None = None) -> Array:
    """Each row's fold, from 0, with every group in one fold. The groups with a positive ``y`` are spread evenly."""
    distinct, member_of = np.unique(groups, return_inverse=True)
    order = rng.permutation(len(distinct))
    if y is not None:
        has_positive = np.bincount(member_of, weights=y) > 0
        order = order[np.argsort(has_positive[order], kind="stable")]
    folds = np.empty(len(distinct), np.int64)
    folds[order] = np.arange(len(distinct)) % count
    return folds[member_of]
