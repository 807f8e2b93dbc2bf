"""``scale=robust``: each column on a common scale that units, offsets and wild values do not move.

A value is clipped to the bulk of its column's training values, taken from the median, divided by a spread, and passed
through arcsinh, which is linear near the median and logarithmic in the tails. The result is shifted to start at 0.
A column that is mostly zero keeps its zeros, and a 0/1 column stays as it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.encoding.codes import CODE_DISTANCE, real_range
from lflc_weka.encoding.linear import ROUNDING, SMALLEST_SPREAD, fit_unscaled
from lflc_weka.numerics.matrices import Array, Groups, Matrix, column_ranges, missing_counts, nonzero_counts, to_dense
from lflc_weka.numerics.threads import blocks
from lflc_weka.state import booleans, expect, floats, stored

BULK = 0.99
LEEWAY = 0.5
"""How far past the ``BULK`` quantile a value may lie, after arcsinh. In a long tail that is a factor of 1.6."""
SPREAD_WEIGHT = 0.5
"""Brings the middle 80% of a column's values to about the width of a 0/1 column."""
BESIDE_TEXT = 0.25
"""The weight of every other column beside TF-IDF rows, all of whose words together have the length 1."""
REAL_SHARE = 0.1
"""Far values are codes only if they leave at least this share of the values."""
BLOCK_CELLS = 2**22

_PER_COLUMN = dict.fromkeys(("fill", "low", "high", "centre", "spread", "start", "divisor"), floats("columns"))


@stored("robust-scaler", **_PER_COLUMN, untouched=booleans("columns"))
@dataclass(frozen=True)
class RobustScaler:
    """x becomes (arcsinh((clip(x, low, high) - centre) / spread) - start) / divisor, or is only clipped."""

    fill: Array
    low: Array
    high: Array
    centre: Array
    spread: Array
    start: Array
    divisor: Array
    untouched: Array

    def check_state(self) -> None:
        expect((self.spread > 0).all() and (self.divisor > 0).all(), "a robust scaler divides by positive numbers")

    def transform(self, X: Matrix) -> Matrix:
        if not sparse.issparse(X):
            return self._scaled(X, slice(None))
        values = self._scaled(X.data, X.indices)
        if not len(self._moved):
            return sparse.csr_matrix((values, X.indices.copy(), X.indptr.copy()), shape=X.shape)
        values[np.isin(X.indices, self._moved)] = 0
        moved = sparse.csr_matrix(self._scaled(X[:, self._moved].toarray(), self._moved))
        placed = sparse.csr_matrix((moved.data, self._moved[moved.indices], moved.indptr), shape=X.shape)
        return sparse.csr_matrix((values, X.indices, X.indptr), shape=X.shape) + placed

    @cached_property
    def _moved(self) -> Array:
        """The columns in which 0 becomes another number."""
        return np.flatnonzero(self._scaled(np.zeros(len(self.fill)), slice(None)))

    def _scaled(self, values: Array, columns: Array | slice) -> Array:
        clipped = np.where(np.isnan(values), self.fill[columns], values)
        np.clip(clipped, self.low[columns], self.high[columns], out=clipped)
        scaled = clipped - self.centre[columns]
        scaled /= self.spread[columns]
        np.arcsinh(scaled, out=scaled)
        scaled -= self.start[columns]
        scaled /= self.divisor[columns]
        np.copyto(scaled, clipped, where=self.untouched[columns])
        return scaled


class Bulk(NamedTuple):
    """Where most of each column's values lie. ``below`` and ``above`` are the ``BULK`` distances from the centre."""

    centre: Array
    spread: Array
    below: Array
    above: Array
    is_peaked: Array


def fit_robust(X: Matrix, nominal: Groups, beside_text: bool = False) -> RobustScaler:
    bulk = _bulk(X)
    varies = bulk.spread > SMALLEST_SPREAD
    spread = np.where(varies, bulk.spread, 1)
    least, greatest = column_ranges(X)
    untouched = _unit_length_columns(X, varies & (least >= -1) & (greatest <= 1))

    def reach(distance: Array) -> Array:
        return np.where(varies, spread * np.sinh(np.arcsinh(distance / spread) + LEEWAY), 0)

    low = np.where(untouched, -1, np.maximum(least, bulk.centre - reach(bulk.below)))
    high = np.where(untouched, 1, np.minimum(greatest, bulk.centre + reach(bulk.above)))
    # Learners without an intercept, and those that count, need features that are not centred.
    keeps_zeros = bulk.is_peaked & (bulk.centre == 0)
    start = np.where(keeps_zeros, 0, np.arcsinh((low - bulk.centre) / spread))
    weight = BESIDE_TEXT if beside_text or untouched.any() else np.where(bulk.is_peaked, 1, SPREAD_WEIGHT)
    divisor = np.where(bulk.is_peaked, np.arcsinh(1), 1) / weight

    fill = bulk.centre.copy()
    wide_nominal = [column for group in nominal if len(group) > 1 for column in group]
    if wide_nominal:
        fill[wide_nominal] = fit_unscaled(X, nominal).fill[wide_nominal]
    return RobustScaler(fill, low, high, bulk.centre, spread, start, divisor, untouched)


def _bulk(X: Matrix) -> Bulk:
    """A column is peaked if half its values are one value. Its spread then comes from the others alone."""
    n, d = X.shape
    missing = missing_counts(X)
    mostly_zero = 2 * (nonzero_counts(X) - missing) <= n - missing
    bulk = Bulk(np.zeros(d), np.zeros(d), np.zeros(d), np.zeros(d), mostly_zero.copy())
    by_column = X.tocsc() if sparse.issparse(X) else X
    for is_zero in (True, False):
        chosen = np.flatnonzero(mostly_zero == is_zero)
        width = len(chosen) if is_zero and sparse.issparse(X) else BLOCK_CELLS // n
        for block in blocks(len(chosen), width):
            columns = chosen[block]
            if is_zero:
                _measure_peaked(sparse.csc_matrix(by_column[:, columns]), columns, bulk)
            else:
                _measure_full(to_dense(by_column[:, columns]), columns, bulk)
    return bulk


def _measure_full(values: Array, columns: Array, bulk: Bulk) -> None:
    rising = np.sort(np.ascontiguousarray(values.T), axis=1)
    _drop_codes(rising)
    known = (~np.isnan(rising)).sum(axis=1)
    places = np.arange(len(columns))

    def from_low_end(share: float) -> Array:
        return rising[places, known - 1 - _rank(1 - share, known)]

    def from_high_end(share: float) -> Array:
        return rising[places, _rank(1 - share, known)]

    centre = from_high_end(0.5)
    bulk.centre[columns] = centre
    bulk.spread[columns] = (from_high_end(0.1) - from_low_end(0.1)) / 2
    bulk.below[columns] = np.maximum(centre - from_low_end(1 - BULK), 0)
    bulk.above[columns] = from_high_end(1 - BULK) - centre
    # Of three values, every quantile is the middle one.
    of_three = known == 3
    if of_three.any():
        for distances in (bulk.spread, bulk.below, bulk.above):
            distances[columns[of_three]] = np.diff(rising[of_three, :3]).min(axis=1)

    offsets = rising - centre[:, None]
    offsets[abs(offsets) <= ROUNDING * abs(centre[:, None])] = 0
    is_peaked = 2 * (offsets == 0).sum(axis=1) >= known
    if is_peaked.any():
        bulk.is_peaked[columns[is_peaked]] = True
        _measure_peaked(sparse.csc_matrix(offsets[is_peaked].T), columns[is_peaked], bulk)


def _drop_codes(rising: Array) -> None:
    """Make a gap of each code. One that reached a quantile would set the spread, and flatten all other values."""
    known = (~np.isnan(rising)).sum(axis=1)
    # A code repeats, though one wild value may lie beyond it.
    last_three = np.take_along_axis(rising, np.maximum(known[:, None] - [3, 2, 1], 0), axis=1)
    has_repeats = (np.diff(rising[:, :3]) == 0).any(axis=1) | (np.diff(last_three) == 0).any(axis=1)
    for place in np.flatnonzero(has_repeats & (known > 10)):
        values = rising[place, : known[place]]
        least, greatest = real_range(values, max(REAL_SHARE * len(values), 10), _tail(len(values)))
        real = values[(values >= least) & (values <= greatest)]
        rising[place] = np.nan
        rising[place, : len(real)] = real


def _measure_peaked(offsets: sparse.csc_matrix, columns: Array, bulk: Bulk) -> None:
    """``offsets`` are the values less the columns' peaks."""
    smallest, spread, farthest = _size_quantiles(offsets, (REAL_SHARE, 0.9, BULK))
    suspects = np.flatnonzero(farthest > CODE_DISTANCE * smallest)
    if len(suspects):
        real = _without_codes(offsets[:, suspects])
        spread[suspects], farthest[suspects] = _size_quantiles(real, (0.9, BULK))
    bulk.spread[columns] = spread
    bulk.below[columns] = farthest
    bulk.above[columns] = farthest


def _without_codes(offsets: sparse.csc_matrix) -> sparse.csc_matrix:
    """The offsets with 0 for each code. Off the peak there are few values, so a few codes would set the spread."""
    real = offsets.copy()
    for start, end in pairwise(real.indptr):
        values = real.data[start:end]
        rising = np.sort(values[abs(values) > 0])
        least, greatest = real_range(rising, max(REAL_SHARE * len(rising), 2), _tail(len(rising)), peak=0)
        values[(values < least) | (values > greatest)] = 0
    return real


def _size_quantiles(offsets: sparse.csc_matrix, shares: Sequence[float]) -> Array:
    """For each share, that quantile of each column's sizes other than 0."""
    width = offsets.shape[1]
    owners = np.repeat(np.arange(width), np.diff(offsets.indptr))
    is_off_peak = abs(offsets.data) > 0
    owners = owners[is_off_peak]
    sizes = abs(offsets.data[is_off_peak])
    if len(sizes) and sizes.min() < sizes.max():
        sizes = sizes[np.lexsort((sizes, owners))]
    counts = np.bincount(owners, minlength=width)
    firsts = np.cumsum(counts) - counts
    varies = counts > 0
    quantiles = np.zeros((len(shares), width))
    for found, share in zip(quantiles, shares):
        found[varies] = sizes[firsts[varies] + _rank(share, counts[varies])]
    return quantiles


def _tail(count: int) -> int:
    """How many of so many values lie beyond the ``BULK`` quantile."""
    return count - 1 - int(_rank(BULK, np.array(count)))


def _rank(share: float, counts: Array) -> Array:
    """A quantile's place among sorted values. Rounding down keeps it off the greatest, which may be wild."""
    return (share * (counts - 1) + 1e-9).astype(int)


def _unit_length_columns(X: Matrix, is_small: Array) -> Array:
    """The columns, if any, that make sparse rows of length 1, as TF-IDF does. Scaling would undo their weights."""
    found = np.zeros(X.shape[1], bool)
    filled = nonzero_counts(X)
    if not (is_small & (2 * filled < X.shape[0])).any():
        return found
    squares = sparse.csr_matrix(X[:, is_small]).power(2)
    squares.data = np.nan_to_num(squares.data)
    has_fractions = np.bincount(squares.indices, squares.data % 1 > 0, minlength=squares.shape[1]) > 0
    has_zeros = filled[is_small] < X.shape[0]
    # Flags, or a column of shares, may stand beside the words.
    for chosen in (has_fractions | has_zeros, has_fractions, has_zeros, has_fractions & has_zeros):
        lengths = squares @ chosen.astype(float)
        is_weighted = filled[is_small][chosen & has_fractions].sum() > filled[is_small][chosen].sum() / 2
        if is_weighted and np.mean(abs(lengths - 1) < 0.01) > 0.5:
            found[np.flatnonzero(is_small)[chosen]] = True
            # A word that training lacks still takes its share of a new row's length.
            found |= filled == 0
            break
    return found
