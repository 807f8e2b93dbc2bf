"""Columns cut into bins at their quantiles, for the trees. Dense and sparse columns take the same form."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.numerics.matrices import Array, Matrix

QUANTILES = 128
"""A column has at most twice as many bins, so that a bin fits a byte."""


class Bins(NamedTuple):
    """The bins of the cells that are not zero, by column and by row, as in CSC and CSR matrices.

    All other cells of a column are in its ``zero_bins``. A slot numbers the bins of all columns in one sequence, where
    a column's first bin has the place ``first_slots[column]``.
    """

    first_slots: Array
    zero_bins: Array
    column_starts: Array
    column_rows: Array
    column_bins: Array
    row_starts: Array
    row_slots: Array


class Binning(NamedTuple):
    """For each slot of the ``bins``, the column of X that it belongs to, and the value above which the next begins."""

    bins: Bins
    slot_columns: Array
    slot_limits: Array


class _Column(NamedTuple):
    signature: int
    place: int
    limits: Array
    zero_bin: int
    rows: Array
    bins: Array


def bin_columns(X: Matrix, wanted: Array) -> Binning | None:
    """Bin the columns that are ``wanted``, none of which may be constant. None if no column is left."""
    # Equally good columns are chosen by their order, so that is made to follow from their content.
    columns = sorted(_binned_columns(X, wanted), key=lambda column: column.signature)
    if not columns:
        return None
    bin_counts = [len(column.limits) + 1 for column in columns]
    first_slots = np.cumsum([0, *bin_counts])
    column_starts = np.cumsum([0, *(len(column.rows) for column in columns)])
    column_rows = np.concatenate([column.rows for column in columns])
    column_bins = np.concatenate([column.bins for column in columns])
    slots = np.repeat(first_slots[:-1].astype(np.uint32), np.diff(column_starts))
    slots += column_bins
    by_row = sparse.csc_matrix((slots, column_rows, column_starts), shape=(X.shape[0], len(columns))).tocsr()
    bins = Bins(
        first_slots=first_slots,
        zero_bins=np.array([column.zero_bin for column in columns], np.uint8),
        column_starts=column_starts,
        column_rows=column_rows.view(np.uint32),
        column_bins=column_bins,
        row_starts=by_row.indptr.astype(np.int64),
        row_slots=by_row.data,
    )
    slot_columns = np.repeat([column.place for column in columns], bin_counts)
    slot_limits = np.concatenate([np.append(column.limits, np.inf) for column in columns])
    return Binning(bins, slot_columns, slot_limits)


def _binned_columns(X: Matrix, wanted: Array) -> Iterator[_Column]:
    row_count = X.shape[0]
    salts = np.random.default_rng(0).integers(2**31, size=row_count)
    salt_sum = int(salts.sum())
    for place, rows, values in _filled_cells(X, wanted):
        limits = _limits(values, row_count)
        bins = np.searchsorted(limits, values)
        zero_bin = int(np.searchsorted(limits, 0))
        signature = int(salts[rows] @ (bins - zero_bin)) + zero_bin * salt_sum
        yield _Column(signature, place, limits, zero_bin, rows.astype(np.int32), bins.astype(np.uint8))


def _filled_cells(X: Matrix, wanted: Array) -> Iterator[tuple[int, Array, Array]]:
    """Each wanted column's place, and the rows and values of its cells that are not zero."""
    if not sparse.issparse(X):
        for place in np.flatnonzero(wanted).tolist():
            values = np.ascontiguousarray(X[:, place])
            rows = np.flatnonzero(values)
            yield place, rows, values[rows]
        return
    by_column = X.tocsc()
    # A word that occurs once could only fit that one row, and such words are about half of a vocabulary.
    for place in np.flatnonzero(wanted & (np.diff(by_column.indptr) > 1)).tolist():
        entries = slice(by_column.indptr[place], by_column.indptr[place + 1])
        yield place, by_column.indices[entries], by_column.data[entries]


def _limits(values: Array, row_count: int) -> Array:
    """Limits halfway between neighbouring values, at the quantiles. A value that fills a bin gets one of its own."""
    zero_count = row_count - len(values)
    distinct, counts = np.unique(np.append(values, 0.0) if zero_count else values, return_counts=True)
    if len(distinct) == 2:
        return distinct[:1] / 2 + distinct[1:] / 2
    if zero_count:
        counts[np.searchsorted(distinct, 0)] = zero_count
    quantiles = np.searchsorted(np.cumsum(counts), np.arange(1, QUANTILES) * row_count // QUANTILES)
    fills_a_bin = counts[quantiles] > row_count / QUANTILES
    last_in_bin = np.unique(np.clip(np.append(quantiles, quantiles - fills_a_bin), 0, len(distinct) - 2))
    return distinct[last_in_bin] / 2 + distinct[last_in_bin + 1] / 2
