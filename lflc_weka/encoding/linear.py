"""``scale=range`` and ``scale=none``, which give MULAN's and the papers' figures."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lflc_weka.numerics.matrices import Array, Groups, Matrix, column_ranges, missing_counts
from lflc_weka.state import floats, stored

ROUNDING = 1e-14
"""Values that differ by less than this share of their size are one value, computed in two ways."""
SMALLEST_SPREAD = 1e-150


@stored("linear-scaler", fill=floats("columns"), factor=floats("columns"))
@dataclass(frozen=True)
class LinearScaler:
    """A missing value takes the column's ``fill``, and each column is multiplied by its ``factor``."""

    fill: Array
    factor: Array

    def transform(self, X: Matrix) -> Matrix:
        if sparse.issparse(X):
            values = np.where(np.isnan(X.data), self.fill[X.indices], X.data) * self.factor[X.indices]
            return sparse.csr_matrix((values, X.indices.copy(), X.indptr.copy()), shape=X.shape)
        missing = np.isnan(X)
        filled = np.where(missing, self.fill, X) if missing.any() else X
        return filled * self.factor


def fit_unscaled(X: Matrix, nominal: Groups) -> LinearScaler:
    """Only fills gaps: with each column's mean, or a nominal feature's most frequent value."""
    if sparse.issparse(X):
        sums = np.bincount(X.indices, np.nan_to_num(X.data), minlength=X.shape[1])
    else:
        sums = np.nansum(X, axis=0)
    means = sums / np.maximum(X.shape[0] - missing_counts(X), 1)
    return LinearScaler(_with_modes(means, nominal), np.ones(X.shape[1]))


def fit_range(X: Matrix, nominal: Groups) -> LinearScaler:
    unscaled = fit_unscaled(X, nominal)
    # Filled values would bring the mean's rounding error into the range.
    low, high = column_ranges(X)
    width = high - low
    # As in Weka, a feature that is constant in training is left out of every distance.
    varies = width > np.maximum(ROUNDING * abs(high), SMALLEST_SPREAD)
    return LinearScaler(unscaled.fill, np.divide(1, width, out=np.zeros_like(width), where=varies))


def _with_modes(means: Array, nominal: Groups) -> Array:
    """The means, with the 0/1 columns of each nominal feature set to its most frequent value."""
    fill = means.copy()
    two_valued = [group[0] for group in nominal if len(group) == 1]
    fill[two_valued] = means[two_valued] > 0.5
    for group in nominal:
        if len(group) > 1:
            columns = list(group)
            fill[columns] = np.arange(len(columns)) == means[columns].argmax()
    return fill
