"""Gaussians of the distances from rows to centres, which are training rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from lflc_weka.learners.plus.merged import MergedRows
from lflc_weka.numerics.compiled import Rows, as_rows, compiled
from lflc_weka.numerics.matrices import Array, Matrix, column_means, scale_columns, squared_norms, to_dense
from lflc_weka.state import FLAG, expect, floats, matrix, record, stored

DISTANCES = ("euclidean", "cosine")


@stored("space", origin=floats("columns"), weights=floats("columns"), unit_length=FLAG)
@dataclass(frozen=True)
class Space:
    """Where distances are taken: rows are shifted, weighted and, for the cosine distance, brought to length 1."""

    origin: Array
    weights: Array
    unit_length: bool

    def place(self, X: Matrix) -> Matrix:
        """The rows in this space. Sparse rows are not shifted."""
        if not sparse.issparse(X):
            placed = (X - self.origin) * self.weights
            return placed / _lengths(placed)[:, None] if self.unit_length else placed
        placed = scale_columns(X, self.weights)
        if self.unit_length:
            placed.data /= np.repeat(_lengths(placed), np.diff(placed.indptr))
        return placed


def _squared_lengths(X: Matrix) -> Array:
    """``squared_norms`` without SciPy's overhead, which would be most of the time to predict one sparse row."""
    if not sparse.issparse(X):
        return squared_norms(X)
    row_of = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    return np.bincount(row_of, X.data**2, X.shape[0]).astype(np.float64, copy=False)


def _lengths(X: Matrix) -> Array:
    """Rows of zeros get the length 1, so that dividing leaves them as they are."""
    lengths = np.sqrt(_squared_lengths(X))
    lengths[lengths == 0] = 1
    return lengths


def fit_space(merged: MergedRows, distance: str) -> Space:
    """The cosine distance weights sparse features by inverse document frequency, and standardises dense ones."""
    X = merged.X
    varies = merged.varying_columns
    weights = varies.astype(np.float64)
    if sparse.issparse(X):
        origin = np.zeros(X.shape[1])
        if distance == "cosine":
            weights *= 1 + np.log((1 + X.shape[0]) / (1 + X.getnnz(axis=0)))
    else:
        origin = X.mean(axis=0)
        if distance == "cosine":
            weights[varies] /= X.std(axis=0)[varies]
    return Space(origin, weights, distance == "cosine")


@stored("gaussians", space=record(Space), centres=matrix("centres", None), mean_squares=floats("centres"))
@dataclass(frozen=True)
class Gaussians:
    """exp(-squared distance / mean square) to each of the ``centres``, which are placed in the ``space``."""

    space: Space
    centres: Matrix
    mean_squares: Array

    def check_state(self) -> None:
        expect(self.centres.shape[1] == len(self.space.weights), "the centres must have the columns of their space")
        expect((self.mean_squares > 0).all(), "the Gaussians must have a width")

    @cached_property
    def _by_column(self) -> Matrix:
        centres = self.centres.astype(np.float64, copy=False)
        return centres.T.tocsr() if sparse.issparse(centres) else centres.T

    @cached_property
    def _norms(self) -> Array:
        return _squared_lengths(self.centres.astype(np.float64, copy=False))

    def values(self, X: Matrix, dtype: type, count: int | None = None) -> Array:
        """A row for each row of X, and a column for each of the first ``count`` centres."""
        count = count or len(self.mean_squares)
        placed = self.space.place(X)
        if sparse.issparse(self.centres):
            rows = as_rows(placed if sparse.issparse(placed) else sparse.csr_matrix(placed), np.float64)
            products = _sparse_products(rows, as_rows(self._by_column, np.float64), count)
        else:
            products = to_dense(placed) @ self._by_column[:, :count]
        _finish_exponents(products, _squared_lengths(placed), self._norms, self.mean_squares.astype(np.float64))
        exponents = products.astype(dtype, copy=False)
        return np.exp(exponents, out=exponents)


def fit_gaussians(merged: MergedRows, distance: str, centre_rows: Array) -> Gaussians:
    """The width of every Gaussian is the mean squared distance between two centres."""
    space = fit_space(merged, distance)
    centres = space.place(merged.X[centre_rows])
    mean_square = 2 * (_squared_lengths(centres).mean() - (column_means(centres) ** 2).sum())
    return Gaussians(space, centres, np.full(len(centre_rows), max(mean_square, 1e-200)))


@compiled
def _sparse_products(X: Rows, by_column: Rows, count: int) -> Array:
    """The products of sparse rows with the first ``count`` centres. Each column lists its centres in rising order."""
    products = np.zeros((len(X.starts) - 1, count))
    for row in range(len(products)):
        for entry in range(X.starts[row], X.starts[row + 1]):
            column = X.columns[entry]
            value = X.values[entry]
            for place in range(by_column.starts[column], by_column.starts[column + 1]):
                centre = by_column.columns[place]
                if centre >= count:
                    break
                products[row, centre] += value * by_column.values[place]
    return products


@compiled
def _finish_exponents(products: Array, row_norms: Array, centre_norms: Array, mean_squares: Array) -> None:
    for row in range(products.shape[0]):
        for centre in range(products.shape[1]):
            square = row_norms[row] + centre_norms[centre] - 2 * products[row, centre]
            products[row, centre] = -min(max(square / mean_squares[centre], 0.0), 80.0)
