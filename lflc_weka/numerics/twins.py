"""Copies of a row. A hold-out that parts them tests a learner on what it has seen."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.numerics.threads import blocks

PATTERNS_PER_COPY = 3
"""Equal rows are a common value unless the data has this many different rows for each of them."""
COMMON_SHARE = 0.05
"""So are equal rows that fill more of the data than this."""
CHANCE_SHARE = 0.1
"""Equal rows are a common value if chance would give this share of them."""
BLOCK_CELLS = 2**20

Texts = Mapping[str, Sequence[str]]
"""Each text column's name, with its rows."""


def row_keys(X: Matrix, texts: Texts | None = None) -> Array:
    """A 64-bit hash of each row. It is the same for dense and sparse storage, and NaN equals NaN."""
    salts = _salts(X)
    if sparse.issparse(X):
        running = np.zeros(X.nnz + 1, np.uint64)
        np.cumsum(_scrambled(X.data, salts[X.indices]), out=running[1:])
        keys = running[X.indptr[1:]] - running[X.indptr[:-1]]
    else:
        keys = np.zeros(len(X), np.uint64)
        for block in blocks(len(X), BLOCK_CELLS // max(X.shape[1], 1)):
            keys[block] = _scrambled(X[block], salts).sum(axis=1)
    for column in (texts or {}).values():
        numbers: dict[str, int] = {}
        keys = joined_keys(keys, np.array([numbers.setdefault(text, len(numbers)) for text in column], np.uint64))
    return keys


def joined_keys(first: Array, second: Array) -> Array:
    """Equal for rows that agree in both keys."""
    return first * np.uint64(0x9E3779B97F4A7C15) + second


def _salts(X: Matrix) -> Array:
    """An odd number for each column."""
    return np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * np.uint64(2) + np.uint64(1)


def _scrambled(values: Array, salts: Array) -> Array:
    """Each value's bits, mixed with its column's salt. Zero stays zero."""
    bits = np.where(np.isnan(values), np.nan, values + 0.0).astype(np.float64, copy=False).view(np.uint64)
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= salts
    return bits ^ (bits >> np.uint64(29))


def twin_groups(X: Matrix, texts: Texts | None = None) -> Array:
    """A number for each row that only its copies share: the index of the first of them.

    Equal rows are not copies where they are a common value, which new rows will have too: if they fill much of the
    data, if there are few different rows for so many repeats, or if chance would make such columns equal.
    """
    keys = row_keys(X, texts)
    _, first, pattern, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    most_copies = min(len(sizes) / PATTERNS_PER_COPY, COMMON_SHARE * X.shape[0])
    are_copies = (sizes > 1) & (sizes <= max(2, most_copies))
    if are_copies.any() and not texts:
        least_share = CHANCE_SHARE * sizes[are_copies] / X.shape[0]
        are_copies[are_copies] = _are_unlikely(X, first[are_copies], np.log(least_share))
    return np.where(are_copies[pattern], first[pattern], np.arange(X.shape[0]))


def _are_unlikely(X: Matrix, rows: Array, bounds: Array) -> Array:
    """Whether the logarithm of each row's probability is below its bound, were the columns independent."""
    n = X.shape[0]
    if sparse.issparse(X):
        _, value, counts = np.unique(_scrambled(X.data, _salts(X)[X.indices]), return_inverse=True, return_counts=True)
        of_zero = np.log(np.maximum(n - X.getnnz(axis=0), 1) / n)
        against_zero = np.log(counts[value] / n) - of_zero[X.indices]
        by_row = sparse.csr_matrix((against_zero, X.indices, X.indptr), shape=X.shape)[rows]
        return of_zero.sum() + by_row @ np.ones(X.shape[1]) < bounds
    log_probabilities = np.zeros(len(rows))
    for column in X.T:
        _, value, counts = np.unique(column, return_inverse=True, return_counts=True)
        log_probabilities += np.log(counts[value[rows]] / n)
        if (log_probabilities < bounds).all():
            break
    return log_probabilities < bounds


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
