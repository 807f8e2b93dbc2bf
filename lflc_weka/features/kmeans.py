"""Lloyd's k-means on a subset of rows.

Every label clusters the same rows twice, mostly into few clusters, so scikit-learn's set-up for each call would
cost more than the clustering. Here the rows are prepared once, and a round updates the clusters' sums only by
the rows that moved. The sums are kept in panels: cluster c is lane c % 16 of panel c // 16.
"""

import numpy as np
from scipy import sparse

from lflc_weka.numerics.compiled import Rows, as_rows, in_place, subroutine
from lflc_weka.numerics.lanes import (
    LANES,
    aligned_zeros,
    dense_row_times,
    least,
    load,
    multiply_add,
    padded,
    sparse_row_times,
)
from lflc_weka.numerics.matrices import Array, Matrix, is_mostly_zero, join_columns, squared_norms

MAX_ROUNDS = 100
SPARSE_BELOW = 0.4
"""With a smaller share of values that are not zero, the sparse product is the faster."""


class Points:
    """Rows made ready for many clusterings.

    Parameters
    ----------
    X : array or CSR matrix
        The rows.
    labels : array of bool, optional
        Further 0/1 columns.
    unsettled : float
        A clustering ends when no more than this share of its rows moves in a round.

    Examples
    --------
    >>> points = Points(np.array([[0.0], [1], [10], [11], [50]]))
    >>> points.cluster(members=np.arange(4), count=2, rng=np.random.default_rng(0))
    array([1, 1, 0, 0])
    """

    def __init__(self, X: Matrix, labels: Array | None = None, unsettled: float = 0.0) -> None:
        # Neither centring nor a common factor changes a clustering, and both protect single precision.
        if not sparse.issparse(X):
            X = X - X.mean(axis=0)
        if labels is not None:
            X = join_columns([X, labels])
        X = (X / (max(X.max(), -X.min()) or 1)).astype(np.float32)
        if is_mostly_zero(X, below=SPARSE_BELOW):
            X = sparse.csr_matrix(X)
        self.unsettled = unsettled
        self.rows = _single_precision_rows(X)
        self.norms = squared_norms(X).astype(np.float32)
        probe = np.random.default_rng(0).random(X.shape[1])
        # einsum, unlike BLAS, gives equal rows equal sums wherever they stand.
        self.fingerprints = X @ probe if sparse.issparse(X) else np.einsum("ij,j->i", X, probe)

    def cluster(self, members: Array, count: int, rng: np.random.Generator) -> Array:
        """Number the clusters of the rows ``members`` from 0, starting from distinct random rows.

        There are fewer than ``count`` clusters if there are fewer distinct rows.
        """
        if count == 1:
            return np.zeros(len(members), np.int64)
        starts: dict[float, int] = {}
        for position in rng.permutation(len(members)):
            starts.setdefault(self.fingerprints[members[position]], position)
            if len(starts) == count:
                break
        return _cluster(self.rows, self.norms, members, np.array(list(starts.values())), self.unsettled)


def cluster_spread_out(X: Array, count: int, rng: np.random.Generator, unsettled: float = 0.0) -> Array:
    """Cluster all rows of a dense matrix from a k-means++ start. The rows' lengths should be about 1.

    Examples
    --------
    >>> cluster_spread_out(np.array([[0.0], [0.1], [1], [1.1]]), count=2, rng=np.random.default_rng(0))
    array([1, 1, 0, 0])
    """
    rows = _single_precision_rows(X)
    starts = np.empty(count, np.int64)
    found = _spread_out_starts(rows.dense, rng.random(count), np.full(len(X), np.inf), starts)
    return _cluster(rows, squared_norms(rows.dense), np.arange(len(X)), starts[:found], unsettled)


def _single_precision_rows(X: Matrix) -> Rows:
    """Dense rows are filled up with zeros to the length that ``dense_row_times`` takes."""
    if sparse.issparse(X):
        return as_rows(X, np.float32)
    count, width = X.shape
    filled = np.zeros((count, width + -width % 4), np.float32)
    filled[:, :width] = X
    return as_rows(filled, np.float32)


def _cluster(X: Rows, norms: Array, members: Array, starts: Array, unsettled: float) -> Array:
    panels = padded(len(starts)) // LANES
    sums = aligned_zeros((panels, X.width, LANES), np.float32)
    offsets = np.full((panels, LANES), np.finfo(np.float32).max)  # so that no row goes to a spare lane
    factors = np.zeros((panels, LANES), np.float32)
    squares = np.zeros(len(starts))
    sizes = np.ones(len(starts), np.int64)
    assigned = np.full(len(members), -1)
    nearest = assigned.copy()
    nearest[starts] = np.arange(len(starts))
    distances = np.empty(len(members), np.float32)
    few = int(unsettled * len(members))
    _lloyd(X, norms, members, few, sums, offsets, factors, squares, sizes, assigned, nearest, distances)
    return assigned


@in_place
def _lloyd(
    X: Rows,
    norms: Array,
    members: Array,
    few: int,
    sums: Array,
    offsets: Array,
    factors: Array,
    squares: Array,
    sizes: Array,
    assigned: Array,
    nearest: Array,
    distances: Array,
) -> None:
    """Move the rows from their ``assigned`` clusters (-1 for none) to the ``nearest``, until only ``few`` move.

    ``squares`` are the squared lengths of the ``sums``. A row's squared distance to a centre, less the row's own
    squared length, is the cluster's offset plus its factor times the product of the row and the sum.
    """
    for finished_rounds in range(MAX_ROUNDS + 1):
        moves = 0
        for i in range(len(members)):
            if assigned[i] != nearest[i]:
                if assigned[i] >= 0:
                    squares[assigned[i]] += _add_row(X, members[i], -1.0, sums, assigned[i])
                squares[nearest[i]] += _add_row(X, members[i], 1.0, sums, nearest[i])
                assigned[i] = nearest[i]
                moves += 1
        if finished_rounds == MAX_ROUNDS or (finished_rounds > 0 and moves <= few):
            return

        for cluster in range(len(sizes)):
            offsets[cluster // LANES, cluster % LANES] = squares[cluster] / (sizes[cluster] * sizes[cluster])
            factors[cluster // LANES, cluster % LANES] = -2 / sizes[cluster]
        for panel in range(len(sums)):
            for i in range(len(members)):
                row = members[i]
                if X.is_sparse:
                    products = sparse_row_times(X.values, X.columns, X.starts[row], X.starts[row + 1], sums[panel])
                else:
                    products = dense_row_times(X.dense[row], sums[panel])
                distance, lane = least(multiply_add(load(offsets, panel, 0), load(factors, panel, 0), products))
                is_nearer = (panel == 0) | (distance < distances[i])
                nearest[i] = panel * LANES + lane if is_nearer else nearest[i]
                distances[i] = distance if is_nearer else distances[i]
        _restart_empty(nearest, distances, norms, members, sizes)


@subroutine
def _add_row(X: Rows, row: int, sign: float, sums: Array, cluster: int) -> float:
    """Add a row to a cluster's sum, or take it away. Returns the change in the sum's squared length."""
    panel = sums[cluster // LANES]
    lane = cluster % LANES
    change = 0.0
    if X.is_sparse:
        for p in range(X.starts[row], X.starts[row + 1]):
            value = sign * X.values[p]
            change += value * (2 * panel[X.columns[p], lane] + value)
            panel[X.columns[p], lane] += value
    else:
        for j in range(X.width):
            value = sign * X.dense[row, j]
            change += value * (2 * panel[j, lane] + value)
            panel[j, lane] += value
    return change


@subroutine
def _restart_empty(nearest: Array, distances: Array, norms: Array, members: Array, sizes: Array) -> None:
    """Count the clusters' rows, and give each empty cluster the row that is farthest from its centre."""
    for cluster in range(len(sizes)):
        sizes[cluster] = 0
    for i in range(len(nearest)):
        sizes[nearest[i]] += 1
    for cluster in range(len(sizes)):
        if sizes[cluster] > 0:
            continue
        farthest = 0
        greatest = -np.inf
        for i in range(len(nearest)):
            if sizes[nearest[i]] > 1 and distances[i] + norms[members[i]] > greatest:
                farthest = i
                greatest = distances[i] + norms[members[i]]
        sizes[nearest[farthest]] -= 1
        nearest[farthest] = cluster
        sizes[cluster] = 1


@in_place
def _spread_out_starts(X: Array, draws: Array, to_nearest: Array, starts: Array) -> int:
    """Draw each start in proportion to its squared distance from the others. Returns how many distinct were found."""
    chosen = np.int64(draws[0] * len(X))
    for count in range(1, len(starts)):
        starts[count - 1] = chosen
        total = 0.0
        for i in range(len(X)):
            square = np.float32(0)
            for j in range(X.shape[1]):
                square += (X[i, j] - X[chosen, j]) * (X[i, j] - X[chosen, j])
            if square < to_nearest[i]:
                to_nearest[i] = square if square > 1e-9 else 0.0
            total += to_nearest[i]
        if total == 0:
            return count
        remaining = draws[count] * total
        for i in range(len(X)):
            if to_nearest[i] > 0:
                chosen = np.int64(i)
                remaining -= to_nearest[i]
                if remaining < 0:
                    break
    starts[-1] = chosen
    return len(starts)
