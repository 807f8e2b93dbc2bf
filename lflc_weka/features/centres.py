"""Cluster centres, and the distances to them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lflc_weka.numerics.compiled import Rows, as_rows, in_place
from lflc_weka.numerics.lanes import LANES, aligned_zeros, sparse_row_times, store
from lflc_weka.numerics.matrices import Array, Matrix, squared_norms, to_dense
from lflc_weka.state import expect, floats, stored, whole


class Batch:
    """Rows with what every label's distances need of them.

    Parameters
    ----------
    X : array or CSR matrix
        The rows.
    origin : array
        Subtracted from each row, which keeps the precision of distances between rows far from zero.

    Examples
    --------
    >>> Batch(sparse.csr_matrix([[1.0, 2.0]]), origin=np.zeros(2)).times(np.array([[10.0], [1.0]]))
    array([[12.]])
    """

    def __init__(self, X: Matrix, origin: Array) -> None:
        shifted = to_dense(X) - origin if origin.any() else X
        self.rows = as_rows(shifted, np.float64)
        self.norms = squared_norms(shifted)

    def times(self, table: Array) -> Array:
        """The rows times a dense table that has a row for each feature."""
        if len(table) != self.rows.width:
            raise ValueError(f"a table of {len(table)} rows cannot multiply rows of {self.rows.width} features")
        if not self.rows.is_sparse:
            return self.rows.dense @ table
        products = np.empty((len(self.norms), table.shape[1]))
        panel = aligned_zeros((len(table), LANES), table.dtype)
        _multiply(self.rows, np.ascontiguousarray(table), panel, np.empty((1, LANES)), products)
        return products


@stored("centres", columns=floats(None, "centres"), norms=floats("centres"), positives=whole())
@dataclass(frozen=True)
class Centres:
    """The centres of one label.

    Attributes
    ----------
    columns : array
        One centre in each column, less the origin.
    norms : array
        Their squared lengths.
    positives : int
        How many, from the first, are centres of positive rows.

    Examples
    --------
    >>> batch = Batch(np.array([[0.0], [2], [10]]), origin=np.zeros(1))
    >>> cluster_means(batch, clusters=np.array([0, 0, 1]), positives=1).distances(batch)
    array([[ 1., 10.],
           [ 1.,  8.],
           [ 9.,  0.]])
    """

    columns: Array
    norms: Array
    positives: int

    def check_state(self) -> None:
        expect(self.columns.dtype in (np.float32, np.float64), "centres must be in single or double precision")
        expect(self.norms.dtype == np.float64 and (self.norms >= 0).all(), "the centres' norms must be squared lengths")
        expect(self.positives <= len(self.norms), "the positive centres must be among the centres")

    def distances(self, batch: Batch) -> Array:
        """The Euclidean distance from each row to each centre."""
        products = batch.times(self.columns)
        _finish_distances(products, batch.norms, self.norms)
        return products


def cluster_means(batch: Batch, clusters: Array, positives: int) -> Centres:
    """The mean row of each cluster. ``clusters`` numbers them from 0, and has -1 for a row in none."""
    sizes = np.bincount(clusters + 1)[1:]
    means = np.zeros((len(sizes), batch.rows.width))
    _add_up_means(batch.rows, clusters, sizes, means)
    # Centres of wide sparse data are most of a model, so they are kept in single precision.
    columns: Array = means.T.astype(np.float32 if batch.rows.is_sparse else np.float64, order="C")
    return Centres(columns, np.einsum("ij,ij->j", columns, columns, dtype=np.float64), positives)


def origin_of(X: Matrix) -> Array:
    """The origin for a ``Batch``: the mean of dense rows, and zero for sparse ones, which a shift would fill."""
    return np.zeros(X.shape[1]) if sparse.issparse(X) else X.mean(axis=0)


@in_place
def _add_up_means(X: Rows, clusters: Array, sizes: Array, means: Array) -> None:
    for i in range(len(clusters)):
        if clusters[i] < 0:
            continue
        mean = means[clusters[i]]
        share = 1 / sizes[clusters[i]]
        if X.is_sparse:
            for p in range(X.starts[i], X.starts[i + 1]):
                mean[X.columns[p]] += share * X.values[p]
        else:
            for j in range(X.width):
                mean[j] += share * X.dense[i, j]


@in_place
def _multiply(X: Rows, table: Array, panel: Array, spill: Array, products: Array) -> None:
    """Copy one panel of the table at a time, so that it stays in the cache while all the rows read it."""
    for first in range(0, table.shape[1], LANES):
        is_whole = first + LANES <= table.shape[1]
        width = LANES if is_whole else table.shape[1] - first
        for j in range(len(table)):
            for lane in range(width):
                panel[j, lane] = table[j, first + lane]
        for i in range(len(products)):
            lanes = sparse_row_times(X.values, X.columns, X.starts[i], X.starts[i + 1], panel)
            if is_whole:
                store(products, i, first, lanes)
            else:
                store(spill, 0, 0, lanes)
                for lane in range(width):
                    products[i, first + lane] = spill[0, lane]


@in_place
def _finish_distances(products: Array, row_norms: Array, centre_norms: Array) -> None:
    for i in range(products.shape[0]):
        for j in range(products.shape[1]):
            both = row_norms[i] + centre_norms[j]
            square = both - 2 * products[i, j]
            # The root would magnify rounding error where a row lies on a centre.
            products[i, j] = np.sqrt(square if square > 1e-13 * both else 0.0)
