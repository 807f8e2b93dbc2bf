"""Training labels, some of which may be unknown."""

from typing import NamedTuple, Self

import numpy as np

from lflc_weka.numerics.matrices import Array, Matrix, to_dense


class Sides(NamedTuple):
    """Which rows have each label and which lack it. Where the label is unknown, a row is on neither side.

    Examples
    --------
    >>> Sides.of([[1, 0], [np.nan, 1], [0, 1]]).minority()
    array([1, 1])
    """

    positive: Array
    negative: Array

    @classmethod
    def of(cls, Y: Matrix) -> Self:
        """From a matrix of 0, 1 and NaN."""
        values = to_dense(Y)
        return cls(values > 0, values <= 0)

    @property
    def known(self) -> Array:
        return self.positive | self.negative

    def minority(self) -> Array:
        """The number of rows on each label's smaller side."""
        return np.minimum(self.positive.sum(axis=0), self.negative.sum(axis=0))

    def frequencies(self) -> Array:
        """Each label's share of the rows where it is known."""
        return self.positive.sum(axis=0) / np.maximum(self.known.sum(axis=0), 1)

    def rows(self, label: int) -> tuple[Array, Array]:
        """The indices of the label's positive rows, and of its negative rows."""
        return np.flatnonzero(self.positive[:, label]), np.flatnonzero(self.negative[:, label])

    def filled(self) -> Array:
        """The labels as booleans, an unknown one taking its label's commoner value."""
        return np.where(self.frequencies() > 0.5, ~self.negative, self.positive)


def count_together(first: Array, second: Array) -> Array:
    """For each column of ``first`` and each of ``second``, the number of rows where both are true."""
    exact = np.float32 if len(first) < 2**24 else np.float64
    return (first.T.astype(exact) @ second.astype(exact)).astype(np.float64)
