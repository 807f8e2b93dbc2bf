"""Rows times stored weights.

The weights are kept short, since reading them is most of the time to predict one row. The sums are taken in double
precision, so that a row's prediction does not depend on the rows that come with it.
"""

from dataclasses import dataclass, replace

import numpy as np

from lflc_weka.numerics.compiled import compiled
from lflc_weka.numerics.matrices import Array
from lflc_weka.numerics.threads import blocks
from lflc_weka.state import expect, floats, matrix, stored

FEW_ROWS = 2
WIDENED_OUTPUTS = 128
GREATEST_SHORT = np.iinfo(np.int16).max


@stored("linear-map", weights=matrix("outputs", "inputs"), scales=floats("outputs"), intercepts=floats("outputs"))
@dataclass(frozen=True)
class LinearMap:
    """``rows @ weights.T * scales + intercepts``."""

    weights: Array
    scales: Array
    intercepts: Array

    def check_state(self) -> None:
        expect(isinstance(self.weights, np.ndarray) and self.weights.size, "a linear map must have dense weights")

    def apply(self, rows: Array) -> Array:
        return self._sums(rows) * self.scales + self.intercepts

    def _sums(self, rows: Array) -> Array:
        if len(rows) <= FEW_ROWS and self.weights.dtype in (np.float32, np.int16):
            weights = np.ascontiguousarray(self.weights)
            return np.array([_row_sums(row, weights) for row in np.ascontiguousarray(rows, np.float64)])
        sums = np.empty((len(rows), len(self.weights)))
        for outputs in blocks(len(self.weights), WIDENED_OUTPUTS):
            sums[:, outputs] = rows @ self.weights[outputs].astype(np.float64).T
        return sums

    def shortened(self, typical_row: Array) -> LinearMap:
        """With weights of 16 bits. The intercepts make up for what rounding does to the typical row."""
        steps = np.maximum(np.maximum(self.weights.max(axis=1), -self.weights.min(axis=1)), 1e-20) / GREATEST_SHORT
        scaled = self.weights / steps[:, None]
        short = LinearMap(np.rint(scaled, out=scaled).astype(np.int16), self.scales * steps, self.intercepts)
        errors = short.apply(typical_row[None]) - self.apply(typical_row[None])
        return replace(short, intercepts=self.intercepts - errors[0])


def linear_map(weights: Array, origin: Array | None = None) -> LinearMap:
    """The map of rows, less ``origin``, by weights that have a column for each output."""
    plain = LinearMap(np.ascontiguousarray(weights.T), np.ones(weights.shape[1]), np.zeros(weights.shape[1]))
    return plain if origin is None else replace(plain, intercepts=-plain.apply(origin[None])[0])


@compiled
def _row_sums(row: Array, weights: Array) -> Array:
    """For BLAS the weights must be widened first, which for one row takes several times as long as this."""
    sums = np.empty(len(weights))
    # The time goes in waiting for memory, which serves eight distant places at once. The last ones may repeat.
    stride = -(-len(weights) // 8)
    outputs = np.empty(8, np.int64)
    for first in range(stride):
        for eighth in range(8):
            outputs[eighth] = min(first + eighth * stride, len(weights) - 1)
        sum_0 = sum_1 = sum_2 = sum_3 = sum_4 = sum_5 = sum_6 = sum_7 = 0.0
        for place in range(len(row)):
            sum_0 += row[place] * weights[outputs[0], place]
            sum_1 += row[place] * weights[outputs[1], place]
            sum_2 += row[place] * weights[outputs[2], place]
            sum_3 += row[place] * weights[outputs[3], place]
            sum_4 += row[place] * weights[outputs[4], place]
            sum_5 += row[place] * weights[outputs[5], place]
            sum_6 += row[place] * weights[outputs[6], place]
            sum_7 += row[place] * weights[outputs[7], place]
        for eighth, total in enumerate((sum_0, sum_1, sum_2, sum_3, sum_4, sum_5, sum_6, sum_7)):
            sums[outputs[eighth]] = total
    return sums
