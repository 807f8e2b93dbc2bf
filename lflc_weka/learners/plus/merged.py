"""The training rows as every part of lflc-plus sees them: copies of a row merged into one, with a weight."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from lflc_weka.numerics.matrices import Array, Matrix, column_ranges

ROUNDING = 1e-12
"""A column whose values differ by less than this share of their size is constant."""


@dataclass(frozen=True)
class MergedRows:
    """Distinct rows and their labels. To hold out one is to hold out all copies of it.

    ``copies`` counts each row's copies. For each row and label, ``known`` counts the copies where the label is known,
    and ``positives`` those where it is true.
    """

    X: Matrix
    copies: Array
    known: Array
    positives: Array

    def __len__(self) -> int:
        return len(self.copies)

    @property
    def label_count(self) -> int:
        return self.positives.shape[1]

    @cached_property
    def _mean_copies(self) -> np.float32:
        return np.float32(self.copies.mean())

    @cached_property
    def weights(self) -> Array:
        """Each row's weight. Their mean is 1, so that repeating rows does not weaken any penalty."""
        return self.copies.astype(np.float32) / self._mean_copies

    @cached_property
    def _known_totals(self) -> Array:
        return self.known.sum(axis=0, dtype=np.float64)

    @cached_property
    def rates(self) -> Array:
        """How often each label is true where it is known."""
        return self.positives.sum(axis=0, dtype=np.float64) / self._known_totals

    @cached_property
    def prior(self) -> Array:
        """The rates, drawn toward 1/2 by one imagined row."""
        evidence = self._known_totals / self._mean_copies
        return (self.rates * evidence + 0.5) / (evidence + 1)

    @cached_property
    def varying_columns(self) -> Array:
        """Which columns take more than one value."""
        lowest, highest = column_ranges(self.X)
        return highest - lowest > ROUNDING * np.maximum(abs(lowest), abs(highest)) + 1e-150

    def cells(self, rows: Array | slice, labels: int | slice = slice(None)) -> tuple[Array, Array]:
        """For the given rows and labels: the share of true copies, and its weight, which is 0 where unknown."""
        known = self.known[rows, labels].astype(np.float32)
        return self.positives[rows, labels].astype(np.float32) / np.maximum(known, 1), known / self._mean_copies

    def targets(self, rows: Array | slice) -> Array:
        """What the regressions fit: each label less its rate.

        All labels share one solution, so an unknown cell cannot be left out. It counts as 0, and the known cells
        are enlarged to make up for it, which leaves the expected target as it would be with every cell known.
        """
        known_share = self._known_totals / self.copies.sum()
        targets = self.known[rows] * -self.rates.astype(np.float32)
        targets += self.positives[rows]
        targets /= self.copies[rows, None]
        targets /= known_share.astype(np.float32)
        return targets


def merge_copies(X: Matrix, Y: Array, known: Array | None, twins: Array) -> MergedRows:
    """Merge the rows that share a number in ``twins``. ``Y`` is false where ``known`` is."""
    _, first, merged_row_of, copies = np.unique(twins, return_index=True, return_inverse=True, return_counts=True)
    count_type = np.min_scalar_type(copies.max())
    membership = sparse.csr_matrix((np.ones(len(twins), count_type), (merged_row_of, np.arange(len(twins)))))
    positives = membership @ Y.view(np.uint8)
    if known is None:
        known_counts = np.broadcast_to(copies.astype(count_type)[:, None], positives.shape)
    else:
        known_counts = membership @ known.view(np.uint8)
    return MergedRows(X if len(first) == len(twins) else X[first], copies, known_counts, positives)
