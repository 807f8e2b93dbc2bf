"""The three alternatives to LIFT's features that the second paper studies (its section 2)."""

from dataclasses import dataclass

import numpy as np

from lflc_weka.features.base import SharedWorkMap, Views
from lflc_weka.features.centres import Batch
from lflc_weka.numerics import memory
from lflc_weka.numerics.compiled import Rows, compiled
from lflc_weka.numerics.matrices import Array, Matrix, column_means, squared_norms, to_dense
from lflc_weka.numerics.threads import blocks
from lflc_weka.state import stored


def _positive_means(X: Matrix, Y: Array) -> Array:
    return np.asarray(X.T @ (Y / np.maximum(Y.sum(axis=0), 1))).T


@stored("mddm-map")
@dataclass(kw_only=True, eq=False, repr=False)
class MDDMMap(SharedWorkMap):
    """One projection for all labels, onto the directions of X that depend most on Y."""

    dependence: float = 0.999

    def _fit(self, X: Matrix, Y: Array) -> None:
        directions, values, _ = np.linalg.svd(X.T @ (Y - Y.mean(axis=0)), full_matrices=False)
        reached = np.cumsum(values**2)
        count = 1 + np.searchsorted(reached, self.dependence * reached[-1] * (1 - 1e-12))
        self.projection_ = np.ascontiguousarray(directions[:, :count])

    def views(self, X: Matrix, training: bool = False) -> Views:
        projected = X @ self.projection_
        return lambda label: projected


@stored("insdif-map")
class INSDIFMap(SharedWorkMap):
    """A row's difference from the mean of the label's positive rows."""

    def _fit(self, X: Matrix, Y: Array) -> None:
        self.means_ = _positive_means(X, Y)

    def views(self, X: Matrix, training: bool = False) -> Views:
        remedy = "With --base smo or native the differences need not be formed."
        memory.require(32.0 * X.shape[0] * X.shape[1], "Subtracting a mean from every row", remedy)
        dense = to_dense(X)
        return lambda label: dense - self.means_[label]


@stored("mlf-map")
@dataclass(kw_only=True, eq=False, repr=False)
class MLFMap(SharedWorkMap):
    """Meta-level features: the sorted L2, L1 and cosine distances to the nearest positive rows, then the L2 and
    cosine distances to their mean. Unless ``own_neighbour``, a training row does not count itself."""

    n_neighbours: int = 10
    own_neighbour: bool = False

    def _fit(self, X: Matrix, Y: Array) -> None:
        self.rows_, self.labels_ = X, Y

    def views(self, X: Matrix, training: bool = False) -> Views:
        batch = Batch(X, np.zeros(X.shape[1]))
        return lambda label: self._features(batch, label, training and not self.own_neighbour)

    def _features(self, batch: Batch, label: int, skip_own: bool) -> Array:
        members, n = np.flatnonzero(self.labels_[:, label]), len(batch.norms)
        nearest = np.full((n, 3, self.n_neighbours), np.inf)
        for block in blocks(len(members), 64):
            positives = to_dense(self.rows_[members[block]])
            table, own = np.ascontiguousarray(positives.T), members[block] if skip_own else -1 - members[block]
            l1 = _l1_distances(batch.rows, n, table, abs(positives).sum(axis=1))
            _keep_nearest(batch.times(table), l1, batch.norms, squared_norms(positives), own, nearest)
        # With too few positive rows the largest distance repeats; with none it is 0.
        nearest = np.maximum.accumulate(np.where(np.isinf(nearest), 0, nearest), axis=2)
        mean = column_means(self.rows_[members])[None] if len(members) else np.zeros((1, self.n_features_in_))
        to_mean, unused = np.full((n, 3, 1), np.inf), np.zeros((n, 1))
        _keep_nearest(batch.times(mean.T), unused, batch.norms, squared_norms(mean), np.array([-1]), to_mean)
        return np.hstack([nearest.reshape(n, -1), to_mean[:, 0], to_mean[:, 2]])


@compiled
def _l1_distances(X: Rows, n: int, table: Array, table_sizes: Array) -> Array:
    """A sparse row differs from the zero row, whose distance is the other's size, only where it has values."""
    distances = np.zeros((n, table.shape[1]))
    for i in range(n):
        row = distances[i]
        if X.is_sparse:
            for p in range(X.starts[i], X.starts[i + 1]):
                value, others = X.values[p], table[X.columns[p]]
                for j in range(len(row)):
                    row[j] += abs(value - others[j]) - abs(others[j])
            for j in range(len(row)):
                row[j] += table_sizes[j]
        else:
            for column in range(X.width):
                value, others = X.dense[i, column], table[column]
                for j in range(len(row)):
                    row[j] += abs(value - others[j])
    return distances


@compiled
def _keep_nearest(products: Array, l1: Array, norms: Array, other_norms: Array, own: Array, nearest: Array) -> None:
    last = nearest.shape[2] - 1
    for i in range(len(norms)):
        for j in range(len(other_norms)):
            if own[j] == i:
                continue
            both, lengths = norms[i] + other_norms[j], np.sqrt(norms[i] * other_norms[j])
            square = both - 2 * products[i, j]
            l2 = np.sqrt(square) if square > 1e-13 * both else 0.0
            cosine = 1 - products[i, j] / lengths if lengths > 0 else 1.0
            for kind, distance in enumerate((l2, l1[i, j], cosine)):
                if distance < nearest[i, kind, last]:
                    place = last
                    while place > 0 and nearest[i, kind, place - 1] > distance:
                        nearest[i, kind, place] = nearest[i, kind, place - 1]
                        place -= 1
                    nearest[i, kind, place] = distance
