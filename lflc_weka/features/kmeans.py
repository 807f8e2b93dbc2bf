"""Lloyd's k-means on a subset of rows.

Every label clusters the same rows twice, mostly into few clusters, so scikit-learn's set-up for each call would
cost more than the clustering. Here the rows are prepared once, and a round updates only what moved.
"""

import numpy as np
from scipy import sparse

from lflc_weka.numerics.compiled import Rows, as_rows, compiled, subroutine
from lflc_weka.numerics.lanes import LANES, rows_times
from lflc_weka.numerics.matrices import Array, Matrix, squared_norms

MAX_ROUNDS = 100


class Points:
    """Rows made ready for many clusterings."""

    def __init__(self, X: Matrix) -> None:
        # Neither centring nor a common factor changes a clustering, and both protect single precision.
        X = X if sparse.issparse(X) else X - X.mean(axis=0)
        X = (X / (abs(X).max() or 1)).astype(np.float32)
        self.rows, self.norms = as_rows(X, np.float32), squared_norms(X).astype(np.float32)
        probe = np.random.default_rng(0).random(X.shape[1])
        # einsum, unlike BLAS, gives equal rows equal sums wherever they stand.
        self.fingerprints = X @ probe if sparse.issparse(X) else np.einsum("ij,j->i", X, probe)

    def cluster(self, members: Array, count: int, rng: np.random.Generator) -> Array:
        """Number the clusters of the rows ``members`` from 0, starting from distinct random rows.

        There are fewer than ``count`` clusters if there are fewer distinct rows.
        """
        if count == 1:
            return np.zeros(len(members), np.int64)
        starts, seen, order = list[int](), set(), rng.permutation(len(members))
        for position in order:
            if (fingerprint := self.fingerprints[members[position]]) not in seen:
                seen.add(fingerprint)
                starts.append(position)
                if len(starts) == count:
                    break
        return _lloyd(self.rows, self.norms, members, np.array(starts))


def cluster_spread_out(X: Array, count: int, rng: np.random.Generator) -> Array:
    """Cluster all rows of a dense single-precision matrix from a k-means++ start."""
    starts = _spread_out_starts(X, rng.random(count))
    return _lloyd(as_rows(X, np.float32), squared_norms(X), np.arange(len(X)), starts)


@compiled
def _spread_out_starts(X: Array, draws: Array) -> Array:
    n, d = X.shape
    starts, nearest = np.empty(len(draws), np.int64), np.empty(n)
    nearest[:] = np.inf
    chosen = int(draws[0] * n)
    for count in range(len(draws)):
        starts[count], total = chosen, 0.0
        for i in range(n):
            square = np.float32(0)
            for j in range(d):
                square += (X[i, j] - X[chosen, j]) * (X[i, j] - X[chosen, j])
            nearest[i] = min(nearest[i], square if square > 1e-9 else 0.0)
            total += nearest[i]
        if total == 0 or count + 1 == len(draws):
            return starts[: count + 1]
        remaining = draws[count + 1] * total
        for i in range(n):
            if nearest[i] > 0:
                chosen, remaining = i, remaining - nearest[i]
                if remaining < 0:
                    break
    return starts


@subroutine
def _move(X: Rows, row: int, sums: Array, cluster: int, sign: np.float32) -> np.float32:
    """Add a row to a cluster's sum, or take it away. Returns the change in the sum's squared length."""
    change = np.float32(0)
    if X.is_sparse:
        for p in range(X.starts[row], X.starts[row + 1]):
            value, before = sign * X.values[p], sums[X.columns[p], cluster]
            sums[X.columns[p], cluster] = before + value
            change += value * (before + before + value)
    else:
        for j in range(X.width):
            value, before = sign * X.dense[row, j], sums[cluster, j]
            sums[cluster, j] = before + value
            change += value * (before + before + value)
    return change


@subroutine
def _multiply_sparse(X: Rows, members: Array, sums: Array, stale: Array, products: Array) -> None:
    buffer = np.empty((len(members), LANES), np.float32)
    for first in range(0, len(stale), LANES):
        width, needed = min(LANES, len(stale) - first), False
        for lane in range(width):
            needed |= stale[first + lane]
        if not needed:
            continue
        rows_times(X, members, sums, first, buffer)
        for lane in range(width):
            for i in range(len(members)):
                products[first + lane, i] = buffer[i, lane]


@subroutine
def _multiply_dense(subset: Array, sums: Array, stale: Array, products: Array) -> None:
    changed, count = np.empty(sums.shape, np.float32), 0
    for cluster in range(len(stale)):
        if stale[cluster]:
            for j in range(sums.shape[1]):
                changed[count, j] = sums[cluster, j]
            count += 1
    fresh, count = np.dot(changed[:count], subset.T), 0
    for cluster in range(len(stale)):
        if stale[cluster]:
            for i in range(len(subset)):
                products[cluster, i] = fresh[count, i]
            count += 1


@compiled
def _lloyd(X: Rows, norms: Array, members: Array, starts: Array) -> Array:
    n, m = len(members), len(starts)
    sums = np.zeros((X.width, -(-m // LANES) * LANES) if X.is_sparse else (m, X.width), np.float32)
    subset = np.empty((0 if X.is_sparse else n, X.width), np.float32)
    for i in range(len(subset)):
        source = X.dense[members[i]]
        for j in range(X.width):
            subset[i, j] = source[j]
    squares, sizes, stale = np.zeros(m), np.zeros(m, np.int64), np.empty(m, np.bool_)
    products, least = np.empty((m, n), np.float32), np.empty(n, np.float32)
    assigned, nearest = np.empty(n, np.int64), np.zeros(n, np.int32)
    assigned[:] = -1
    for cluster in range(m):
        squares[cluster] = _move(X, members[starts[cluster]], sums, cluster, np.float32(1))
        assigned[starts[cluster]], sizes[cluster], stale[cluster] = cluster, 1, True

    for _ in range(MAX_ROUNDS):
        if X.is_sparse:
            _multiply_sparse(X, members, sums, stale, products)
        else:
            _multiply_dense(subset, sums, stale, products)
        least[:] = np.inf
        for cluster in range(m):
            offset, factor = np.float32(squares[cluster] / sizes[cluster] ** 2), np.float32(2 / sizes[cluster])
            row, stale[cluster] = products[cluster], False
            for i in range(n):
                distance = offset - factor * row[i]
                nearest[i] = np.int32(cluster) if distance < least[i] else nearest[i]
                least[i] = min(distance, least[i])
        _restart_empty(nearest, least, norms, members, sizes)
        moves = 0
        for i in range(n):
            old, new = assigned[i], np.int64(nearest[i])
            if old != new:
                if old >= 0:
                    squares[old] += _move(X, members[i], sums, old, np.float32(-1))
                    stale[old] = True
                squares[new] += _move(X, members[i], sums, new, np.float32(1))
                assigned[i], stale[new] = new, True
                moves += 1
        if moves == 0:
            break
    return assigned


@subroutine
def _restart_empty(nearest: Array, least: Array, norms: Array, members: Array, sizes: Array) -> None:
    """Count the clusters' rows, and give each empty cluster the row that is farthest from its centre."""
    sizes[:] = 0
    for cluster in nearest:
        sizes[cluster] += 1
    for cluster in range(len(sizes)):
        if sizes[cluster] == 0:
            farthest, greatest = 0, -np.inf
            for i in range(len(nearest)):
                if sizes[nearest[i]] > 1 and least[i] + norms[members[i]] > greatest:
                    farthest, greatest = i, least[i] + norms[members[i]]
            sizes[nearest[farthest]] -= 1
            nearest[farthest], sizes[cluster] = cluster, 1
