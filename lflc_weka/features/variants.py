"""The three alternatives to LIFT's features that the second paper studies (its section 2)."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from lflc_weka.errors import LflcError
from lflc_weka.features.base import SharedWorkMap, Views
from lflc_weka.features.centres import Batch
from lflc_weka.features.labels import Sides
from lflc_weka.numerics.compiled import Rows, compiled, subroutine
from lflc_weka.numerics.matrices import Array, Matrix, byte_size, column_means, squared_norms, to_dense
from lflc_weka.numerics.threads import blocks
from lflc_weka.numerics.twins import twin_groups
from lflc_weka.state import FLAG, NUMBER, booleans, expect, floats, matrix, stored, whole

MAX_NEIGHBOURS = 1000
POSITIVES_AT_ONCE = 64
L2, L1, COSINE = range(3)


@stored("mddm-map", dependence=NUMBER, n_features_in_=whole(), projection_=floats(None, None))
@dataclass(kw_only=True, eq=False, repr=False)
class MDDMMap(SharedWorkMap):
    """One projection for all labels, onto the directions of X that depend most on Y.

    Parameters
    ----------
    dependence : float
        The share of the squared singular values to keep.

    Examples
    --------
    >>> X = np.array([[0.0, 1], [0, -1], [2, 1], [2, -1]])
    >>> abs(MDDMMap().fit(X, [[0], [0], [1], [1]]).transform([[3, 5]], label=0))
    array([[3.]])
    """

    dependence: float = 0.999

    def _fit(self, X: Matrix, sides: Sides) -> None:
        centred_labels = np.where(sides.known, sides.positive - sides.frequencies(), 0)
        directions, values, _ = np.linalg.svd(X.T @ centred_labels, full_matrices=False)
        reached = np.cumsum(values**2)
        count = 1 + np.searchsorted(reached, self.dependence * reached[-1] * (1 - 1e-12))
        self.projection_ = np.ascontiguousarray(directions[:, :count])

    def views(self, X: Matrix, training: bool = False) -> Views:
        projected = X @ self.projection_
        return lambda label: projected

    def width(self, label: int) -> int:
        return self.projection_.shape[1]

    def check_state(self) -> None:
        features, directions = self.projection_.shape
        expect(features == self.n_features_in_, "the projection must have a row for each feature")
        expect(
            1 <= directions <= features, "the projection must have at least one direction, and at most one a feature"
        )

    def widths(self, X: Matrix, Y: Array) -> Array:
        return np.full(Y.shape[1], min(X.shape[1], Y.shape[1]))

    def memory(self, X: Matrix, Y: Array, threads: int) -> float:
        rows, features = X.shape
        labels = Y.shape[1]
        return 20.0 * rows * labels + 32.0 * features * labels + 32.0 * min(features, labels) ** 2


@stored("insdif-map", n_features_in_=whole(), means_=floats(None, None))
class INSDIFMap(SharedWorkMap):
    """A row's difference from the mean of the label's positive rows.

    Examples
    --------
    >>> INSDIFMap().fit([[0], [2], [9]], [[1], [1], [0]]).transform([[5]], label=0)
    array([[4.]])
    """

    def _fit(self, X: Matrix, sides: Sides) -> None:
        shares = sides.positive / np.maximum(sides.positive.sum(axis=0), 1)
        self.means_ = np.asarray(X.T @ shares).T

    def views(self, X: Matrix, training: bool = False) -> Views:
        dense = to_dense(X)
        return lambda label: dense - self.means_[label]

    def width(self, label: int) -> int:
        return self.n_features_in_

    def check(self, features: int, labels: int) -> None:
        super().check(features, labels)
        expect(self.means_.shape == (labels, features), "the feature map must have a mean for each label and feature")

    def memory(self, X: Matrix, Y: Array, threads: int) -> float:
        rows, features = X.shape
        return 8.0 * (1 + threads) * rows * features + 8.0 * (rows + features) * Y.shape[1]


@stored(
    "mlf-map",
    n_neighbours=whole(1, MAX_NEIGHBOURS),
    own_neighbour=FLAG,
    n_features_in_=whole(),
    rows_=matrix("rows", None),
    labels_=booleans("rows", None),
)
@dataclass(kw_only=True, eq=False, repr=False)
class MLFMap(SharedWorkMap):
    """Meta-level features: distances to the label's nearest positive rows, and to their mean.

    They are the sorted L2, L1 and cosine distances to the neighbours, then the L2 and cosine distances to the mean.

    Parameters
    ----------
    n_neighbours : int
        The nearest positive rows to take, at most 1000.
    own_neighbour : bool
        Whether a training row counts itself and its copies among them.

    Examples
    --------
    >>> MLFMap(n_neighbours=1).fit([[1], [3], [9]], [[1], [1], [0]]).transform([[5]], label=0)
    array([[2., 2., 0., 3., 0.]])
    """

    n_neighbours: int = 10
    own_neighbour: bool = False

    def _fit(self, X: Matrix, sides: Sides) -> None:
        if not 1 <= self.n_neighbours <= MAX_NEIGHBOURS:
            raise LflcError(f"n_neighbours must be from 1 to {MAX_NEIGHBOURS}, not {self.n_neighbours}")
        self.rows_ = X
        self.labels_ = sides.positive

    def views(self, X: Matrix, training: bool = False) -> Views:
        batch = Batch(X, np.zeros(X.shape[1]))
        twins = twin_groups(X) if training and not self.own_neighbour else None
        return partial(self._features, batch, twins)

    def width(self, label: int) -> int:
        return 3 * self.n_neighbours + 2

    def check_state(self) -> None:
        expect(self.rows_.shape[1] == self.n_features_in_, "the stored rows must have a value for each feature")
        expect(self.rows_.dtype == np.float64, "the stored rows must be in double precision")

    def check(self, features: int, labels: int) -> None:
        super().check(features, labels)
        expect(self.labels_.shape[1] == labels, f"the stored rows must have {labels} labels")

    def widths(self, X: Matrix, Y: Array) -> Array:
        return np.full(Y.shape[1], self.width(0))

    def memory(self, X: Matrix, Y: Array, threads: int) -> float:
        rows, features = X.shape
        one_label = 8.0 * rows * 3 * self.width(0) + 24.0 * POSITIVES_AT_ONCE * (rows + features)
        return 3.0 * byte_size(X) + 2 * rows * Y.shape[1] + threads * one_label

    def _features(self, batch: Batch, twins: Array | None, label: int) -> Array:
        members = np.flatnonzero(self.labels_[:, label])
        rows = len(batch.norms)
        nearest = np.full((rows, 3, self.n_neighbours), np.inf)
        for block in blocks(len(members), POSITIVES_AT_ONCE):
            skipped = None if twins is None else twins[:, None] == twins[members[block]]
            _meet(batch, to_dense(self.rows_[members[block]]), skipped, nearest)
        # With too few positive rows the largest distance repeats; with none it is 0.
        nearest[np.isinf(nearest)] = 0
        nearest = np.maximum.accumulate(nearest, axis=2)

        mean = column_means(self.rows_[members]) if len(members) else np.zeros(self.n_features_in_)
        to_mean = np.full((rows, 3, 1), np.inf)
        _meet(batch, mean[None], None, to_mean)
        return np.hstack([nearest.reshape(rows, -1), to_mean[:, L2], to_mean[:, COSINE]])


def _meet(batch: Batch, others: Array, skipped: Array | None, nearest: Array) -> None:
    """Enter the distances to ``others`` in each row's sorted lists, but for the pairs that are ``skipped``."""
    table = np.ascontiguousarray(others.T)
    l1 = _l1_distances(batch.rows, len(batch.norms), table, abs(others).sum(axis=1))
    if skipped is None:
        skipped = np.zeros(l1.shape, bool)
    _keep_nearest(batch.times(table), l1, batch.norms, squared_norms(others), skipped, nearest)


@compiled
def _l1_distances(X: Rows, n: int, table: Array, table_sizes: Array) -> Array:
    """A sparse row differs from the zero row, whose distance is the other's size, only where it has values."""
    distances = np.zeros((n, table.shape[1]))
    for i in range(n):
        row = distances[i]
        if X.is_sparse:
            for p in range(X.starts[i], X.starts[i + 1]):
                value = X.values[p]
                others = table[X.columns[p]]
                for j in range(len(row)):
                    row[j] += abs(value - others[j]) - abs(others[j])
            for j in range(len(row)):
                row[j] += table_sizes[j]
        else:
            for column in range(X.width):
                value = X.dense[i, column]
                others = table[column]
                for j in range(len(row)):
                    row[j] += abs(value - others[j])
    return distances


@compiled
def _keep_nearest(products: Array, l1: Array, norms: Array, other_norms: Array, skipped: Array, nearest: Array) -> None:
    last = nearest.shape[2] - 1
    for i in range(len(norms)):
        for j in range(len(other_norms)):
            if skipped[i, j]:
                continue
            both = norms[i] + other_norms[j]
            square = both - 2 * products[i, j]
            l2 = np.sqrt(square) if square > 1e-13 * both else 0.0
            lengths = np.sqrt(norms[i] * other_norms[j])
            cosine = 1 - products[i, j] / lengths if lengths > 0 else 1.0
            for kind, distance in enumerate((l2, l1[i, j], cosine)):
                if distance < nearest[i, kind, last]:
                    _insert(nearest[i, kind], distance)


@subroutine
def _insert(ascending: Array, value: float) -> None:
    """Put the value in its place, and drop the last."""
    place = len(ascending) - 1
    while place > 0 and ascending[place - 1] > value:
        ascending[place] = ascending[place - 1]
        place -= 1
    ascending[place] = value
