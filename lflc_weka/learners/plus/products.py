"""Rows times stored weights. The weights are kept in single precision, and the sums are taken in double, so that a
row's prediction does not depend on the rows that come with it."""

import numpy as np

from lflc_weka.numerics.compiled import compiled
from lflc_weka.numerics.matrices import Array
from lflc_weka.numerics.threads import blocks

FEW_ROWS = 4
WIDENED_CELLS = 2**18


def weighted_sums(rows: Array, weights: Array) -> Array:
    """``rows @ weights``, in double precision."""
    if len(rows) <= FEW_ROWS and weights.dtype == np.float32:
        return _few_weighted_sums(np.ascontiguousarray(rows), np.ascontiguousarray(weights))
    sums = np.zeros((len(rows), weights.shape[1]))
    for block in blocks(len(weights), WIDENED_CELLS // weights.shape[1]):
        sums += rows[:, block] @ weights[block].astype(np.float64)
    return sums


@compiled
def _few_weighted_sums(rows: Array, weights: Array) -> Array:
    """For BLAS the weights must be widened first, which takes several times as long as this."""
    sums = np.zeros((len(rows), weights.shape[1]))
    for place in range(len(weights)):
        for row in range(len(rows)):
            value = rows[row, place]
            for column in range(weights.shape[1]):
                sums[row, column] += value * weights[place, column]
    return sums
