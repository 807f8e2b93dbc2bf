"""Cluster centres, and the distances to them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lflc_weka.numerics.compiled import Rows, as_rows, compiled
from lflc_weka.numerics.lanes import LANES, rows_times
from lflc_weka.numerics.matrices import Array, Matrix, squared_norms, to_dense
from lflc_weka.state import expect, floats, stored, whole


class Batch:
    """Rows with what every label's distances need of them. Dense rows are shifted to keep their precision."""

    def __init__(self, X: Matrix, origin: Array) -> None:
        shifted = to_dense(X) - origin if origin.any() else X
        self.rows, self.norms = as_rows(shifted, np.float64), squared_norms(shifted)

    def times(self, table: Array) -> Array:
        return _multiply(self.rows, np.ascontiguousarray(table)) if self.rows.is_sparse else self.rows.dense @ table


@stored("centres", columns=floats(None, "centres"), norms=floats("centres"), positives=whole())
@dataclass(frozen=True)
class Centres:
    """``columns`` holds one centre in each column, less the origin; the first ``positives`` are the positive ones."""

    columns: Array
    norms: Array
    positives: int

    def check_state(self) -> None:
        expect(self.columns.dtype in (np.float32, np.float64), "centres must be in single or double precision")
        expect(self.norms.dtype == np.float64 and (self.norms >= 0).all(), "the centres' norms must be squared lengths")
        expect(self.positives <= len(self.norms), "the positive centres must be among the centres")

    def distances(self, batch: Batch) -> Array:
        products = batch.times(self.columns)
        _finish_distances(products, batch.norms, self.norms)
        return products


def cluster_means(batch: Batch, clusters: Array, positives: int) -> Centres:
    columns = _means(batch.rows, clusters, int(clusters.max()) + 1).T
    # Centres of wide sparse data are most of a model, so they are kept in single precision.
    columns = columns.astype(np.float32 if batch.rows.is_sparse else np.float64, order="C")
    return Centres(columns, np.einsum("ij,ij->j", columns, columns, dtype=np.float64), positives)


def origin_of(X: Matrix) -> Array:
    return np.zeros(X.shape[1]) if sparse.issparse(X) else X.mean(axis=0)


@compiled
def _means(X: Rows, clusters: Array, count: int) -> Array:
    sums, sizes = np.zeros((count, X.width)), np.zeros(count)
    for cluster in clusters:
        if cluster >= 0:
            sizes[cluster] += 1
    for i in range(len(clusters)):
        if clusters[i] < 0:
            continue
        target, share = sums[clusters[i]], 1 / sizes[clusters[i]]
        if X.is_sparse:
            for p in range(X.starts[i], X.starts[i + 1]):
                target[X.columns[p]] += share * X.values[p]
        else:
            for j in range(X.width):
                target[j] += share * X.dense[i, j]
    return sums


@compiled
def _multiply(X: Rows, table: Array) -> Array:
    n, (d, m) = len(X.starts) - 1, table.shape
    products, buffer, panel = np.empty((n, m)), np.empty((n, LANES)), np.zeros((d, LANES), table.dtype)
    for first in range(0, m, LANES):
        width = min(LANES, m - first)
        for j in range(d):
            for lane in range(width):
                panel[j, lane] = table[j, first + lane]
        rows_times(X, np.arange(n), panel, 0, buffer)
        for i in range(n):
            for lane in range(width):
                products[i, first + lane] = buffer[i, lane]
    return products


@compiled
def _finish_distances(products: Array, row_norms: Array, centre_norms: Array) -> None:
    for i in range(products.shape[0]):
        for j in range(products.shape[1]):
            both = row_norms[i] + centre_norms[j]
            square = both - 2 * products[i, j]
            # The root would magnify rounding error where a row lies on a centre.
            products[i, j] = np.sqrt(square if square > 1e-13 * both else 0.0)
