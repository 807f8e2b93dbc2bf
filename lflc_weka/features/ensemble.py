"""LIFTACE's clustering ensemble, without its n x n matrices.

Label k's consensus matrix is W = B diag(w_k) B', where B has a column for every cluster of every label and marks
the rows in it. Multiplying by W through B costs q operations a row, so W itself is never formed.
"""

import numpy as np

from lflc_weka.features.kmeans import cluster_spread_out
from lflc_weka.features.labels import Sides, count_together
from lflc_weka.numerics.compiled import compiled
from lflc_weka.numerics.lanes import LANES, load, multiply_add, padded, store, zeros_like
from lflc_weka.numerics.matrices import Array, unit_rows

SHARPNESS = 10
PROBES = 32
SPARE_VECTORS = 6
ROUNDS = 2
EXACT_UP_TO = 64


def label_weights(sides: Sides) -> Array:
    """Equations 4 and 5. The labels are coded +1/-1: with 0/1 most of the ensemble's gain is lost."""
    signs = sides.positive.astype(np.float32) - sides.negative
    cosines = signs.T @ signs / np.maximum(count_together(sides.known, sides.known), 1)
    weights = np.exp(-SHARPNESS * (1 - cosines))
    return weights / weights.sum(axis=1, keepdims=True)


class Ensemble:
    def __init__(self, clusterings: list[Array], sides: Sides) -> None:
        self.sizes = np.array([clusters.max() + 1 for clusters in clusterings])
        self.memberships = np.empty(sides.positive.shape, np.uint32)
        for label, first in enumerate(np.cumsum(self.sizes) - self.sizes):
            self.memberships[:, label] = np.where(clusterings[label] < 0, self.sizes.sum(), clusterings[label] + first)
        self.weights = label_weights(sides).astype(np.float32)

    def cluster(self, label: int, members: Array, count: int, rng: np.random.Generator) -> Array:
        if count == 1:
            return np.zeros(len(members), np.int64)
        return cluster_spread_out(unit_rows(self.embed(label, members, count, rng)), count, rng)

    def embed(self, label: int, members: Array, count: int, rng: np.random.Generator, rounds: int = ROUNDS) -> Array:
        """SPEC: the leading left singular vectors of W with unit columns, by subspace iteration."""
        cluster_weights = np.append(np.repeat(self.weights[label], self.sizes), np.float32(0))

        def consensus_times(V: Array) -> Array:
            block = np.zeros((len(V), padded(V.shape[1])), np.float32)
            block[:, : V.shape[1]] = V
            _multiply_in_place(self.memberships, members, cluster_weights, block)
            return block[:, : V.shape[1]]

        width = padded(count + SPARE_VECTORS)
        if len(members) <= max(width, EXACT_UP_TO):
            W = consensus_times(np.eye(len(members)))
            return _left_vectors(W / np.linalg.norm(W, axis=0), count)
        # W is symmetric, so random signs both estimate its column norms and start the iteration.
        probed = consensus_times(2 * rng.integers(2, size=(len(members), max(width, PROBES)), dtype=np.int8) - 1)
        inverse_norms = 1 / np.maximum(np.linalg.norm(probed, axis=1, keepdims=True), 1e-20)
        left = probed[:, :width]
        for _ in range(rounds):
            right = _left_vectors(inverse_norms * consensus_times(_left_vectors(left, width)), width)
            left = consensus_times(inverse_norms * right)
        return _left_vectors(left, count)


def _left_vectors(A: Array, count: int) -> Array:
    """Up to ``count`` leading left singular vectors of a tall matrix, leaving out those that are rounding error."""
    wide = A.astype(np.float64)
    squares, vectors = np.linalg.eigh(wide.T @ wide)
    kept = np.flatnonzero(squares > 1e-11 * squares[-1])[::-1][:count]
    return (wide @ (vectors[:, kept] / np.sqrt(squares[kept]))).astype(np.float32)


@compiled
def _multiply_in_place(memberships: Array, members: Array, cluster_weights: Array, V: Array) -> None:
    one = np.float32(1)
    for first in range(0, V.shape[1], LANES):
        sums = np.zeros((len(cluster_weights), LANES), np.float32)
        for i in range(len(members)):
            row = load(V, i, first)
            for cluster in memberships[members[i]]:
                store(sums, cluster, 0, multiply_add(load(sums, cluster, 0), one, row))
        for cluster in range(len(sums)):
            store(sums, cluster, 0, multiply_add(zeros_like(V), cluster_weights[cluster], load(sums, cluster, 0)))
        for i in range(len(members)):
            total = zeros_like(V)
            for cluster in memberships[members[i]]:
                total = multiply_add(total, one, load(sums, cluster, 0))
            store(V, i, first, total)
