"""LIFTACE's clustering ensemble, without its n x n matrices.

Label k's consensus matrix is W = B diag(w_k) B', where B has a column for every cluster of every label and marks
the rows in it. Multiplying by W through B costs one operation for each row and label, so W itself is never formed.
"""

import math

import numpy as np
from scipy.linalg import lapack

from lflc_weka.features.kmeans import cluster_spread_out
from lflc_weka.features.labels import Sides, count_together
from lflc_weka.numerics.compiled import in_place
from lflc_weka.numerics.fortran import fortran
from lflc_weka.numerics.lanes import LANES, aligned_zeros, load, multiply_add, padded, store, zeros_like
from lflc_weka.numerics.matrices import Array, squared_norms, unit_rows

SHARPNESS = 10
PROBES = 32
SPARE_VECTORS = 6
ROUNDS = 2
EXACT_ROWS = 64
"""Up to so many rows, W is formed and decomposed."""
UNSETTLED = 0.01
"""The ensemble's k-means runs end when no more than this share of the rows moves."""
SAMPLE = 64
EXACT_MEMBERSHIPS = 2**17
"""Where rows times labels pass this, W is estimated from a sample of the clusterings, of at least ``SAMPLE``."""


def label_weights(sides: Sides) -> Array:
    """Equations 4 and 5. The labels are coded +1/-1: with 0/1 most of the ensemble's gain is lost."""
    signs = sides.positive.astype(np.float32) - sides.negative
    weights = signs.T @ signs
    known = sides.known
    weights /= len(signs) if known.all() else np.maximum(count_together(known, known), 1)
    weights = np.exp(SHARPNESS * (weights - 1))
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


class Consensus:
    """The matrix W of some rows: for two rows, the summed weights of the clusterings that put them together.

    Parameters
    ----------
    memberships : array of shape (clusterings, rows)
        Each row's cluster, from 1, or 0 where the clustering left the row out.
    weights : array
        The weight of each clustering.

    Examples
    --------
    >>> Consensus(np.array([[1, 1, 2], [1, 2, 0]]), weights=np.array([0.75, 0.25])).matrix()
    array([[1.  , 0.75, 0.  ],
           [0.75, 1.  , 0.  ],
           [0.  , 0.  , 0.75]], dtype=float32)
    """

    def __init__(self, memberships: Array, weights: Array) -> None:
        sizes = memberships.max(axis=1).astype(np.int64) + 1
        firsts = np.cumsum(sizes) - sizes
        self._clusters = np.add(memberships.T, firsts.astype(np.uint32), dtype=np.uint32, order="C", casting="unsafe")
        self._cluster_weights = np.repeat(weights.astype(np.float32), sizes)
        self._cluster_weights[firsts] = 0
        self._sums = aligned_zeros((int(sizes.sum()), LANES), np.float32)

    def multiply(self, V: Array) -> None:
        """Replace V, which is in single precision and whole panels wide, by W V."""
        _multiply(self._clusters, self._cluster_weights, self._sums, V)

    def matrix(self) -> Array:
        rows = len(self._clusters)
        W = np.eye(rows, padded(rows), dtype=np.float32)
        self.multiply(W)
        return W[:, :rows]


class Ensemble:
    """All labels' clusterings, from which each label takes its own consensus.

    Parameters
    ----------
    clusterings : list of arrays
        For each label, each row's cluster from 0, or -1.
    sides : Sides
        The labels, whose likeness gives the weights.

    Examples
    --------
    >>> ensemble = Ensemble([np.array([0, 0, 1, 1, 2])], Sides.of([[1], [1], [1], [1], [0]]))
    >>> ensemble.cluster(label=0, members=np.arange(4), count=2, rng=np.random.default_rng(0))
    array([1, 1, 0, 0])
    """

    def __init__(self, clusterings: list[Array], sides: Sides) -> None:
        most = max(clusters.max() for clusters in clusterings) + 1
        self.memberships = np.array(clusterings, np.min_scalar_type(-int(most) - 1))
        self.memberships += 1
        self.weights = label_weights(sides)

    def cluster(self, label: int, members: Array, count: int, rng: np.random.Generator) -> Array:
        """Number from 0 the clusters of the rows ``members``, by the label's consensus."""
        if count == 1:
            return np.zeros(len(members), np.int64)
        return cluster_spread_out(unit_rows(self.embed(label, members, count, rng)), count, rng, UNSETTLED)

    def consensus(self, label: int, members: Array, rng: np.random.Generator) -> Consensus:
        """The label's W. Taking every clustering for every label would cost the square of the labels."""
        size = max(SAMPLE, EXACT_MEMBERSHIPS // len(members))
        if len(self.weights) <= size:
            return Consensus(self.memberships.take(members, axis=1), self.weights[label])
        chosen, weights = priority_sample(self.weights[label], size, rng)
        return Consensus(self.memberships[chosen].take(members, axis=1), weights)

    def embed(self, label: int, members: Array, count: int, rng: np.random.Generator, rounds: int = ROUNDS) -> Array:
        """SPEC: the leading left singular vectors of W with unit columns, by subspace iteration."""
        consensus = self.consensus(label, members, rng)
        rows = len(members)
        width = padded(count + SPARE_VECTORS)
        if rows <= max(width, EXACT_ROWS):
            W = consensus.matrix().astype(np.float64)
            return _left_vectors(W / np.maximum(np.linalg.norm(W, axis=0), 1e-20), count)

        # W is symmetric, so random signs both estimate its column norms and start the iteration.
        V = _random_signs(rows, max(width, PROBES), rng)
        consensus.multiply(V)
        norms = np.sqrt(squared_norms(V))[:, None]
        inverse_norms = 1 / np.where(norms > 0, norms, 1)
        V = _first_columns(V, width)
        for _ in range(rounds):
            # W's singular values can differ by thousands, so single precision bears one product at a time.
            _orthonormalise(V)
            consensus.multiply(V)
            V *= inverse_norms
            _orthonormalise(V)
            V *= inverse_norms
            consensus.multiply(V)
        return _left_vectors(V, count)


def priority_sample(weights: Array, size: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Choose ``size`` of the items, with new weights under which any weighted sum keeps its expected value.

    This is priority sampling (Duffield, Lund and Thorup). A heavy item is always chosen, and keeps its weight.
    """
    priorities = weights / (1 - rng.random(len(weights)))
    order = np.argpartition(-priorities, size)
    chosen = np.sort(order[:size])
    return chosen, np.maximum(weights[chosen], priorities[order[size]])


def _random_signs(rows: int, width: int, rng: np.random.Generator) -> Array:
    bits = np.unpackbits(rng.integers(256, size=(rows, width // 8), dtype=np.uint8), axis=1)
    signs = aligned_zeros((rows, width), np.float32)
    return np.subtract(bits, np.float32(0.5), out=signs)


def _first_columns(V: Array, width: int) -> Array:
    if V.shape[1] == width:
        return V
    narrow = aligned_zeros((len(V), width), V.dtype)
    narrow[:] = V[:, :width]
    return narrow


def _orthonormalise(A: Array) -> None:
    """Keep the columns' span, and bring them near enough to orthonormal that the iteration loses none of them."""
    gram = (A.T @ A).astype(np.float64)
    lengths = np.sqrt(gram.diagonal()) + 1e-30
    cosines = gram / (lengths[:, None] * lengths)
    # The shift outweighs single precision's error, so that dependent columns do no harm.
    cosines.flat[:: len(gram) + 1] += 1e-6 * math.sqrt(len(gram))
    factor, failure = lapack.dpotrf(cosines)
    mixture = np.eye(len(gram)) if failure else lapack.dtrtri(factor)[0]
    mixture /= lengths[:, None]
    _mix_columns(A, mixture.astype(np.float32, order="C"), np.ones(1, np.float32))


@in_place
def _mix_columns(A: Array, upper_triangle: Array, one: Array) -> None:
    """Replace A by its product with the triangle. SciPy's own wrapper would hold the GIL."""
    rows, width = A.shape
    fortran("strmm", "L", "L", "N", "N", width, rows, one, upper_triangle, width, A, width)


def _left_vectors(A: Array, count: int) -> Array:
    """Up to ``count`` leading left singular vectors of a tall matrix, leaving out those that are rounding error."""
    gram = (A.T @ A).astype(np.float64)
    squares, vectors = np.linalg.eigh(gram)
    # A vector made of long columns that cancel each other is noise, though one made of short columns is not.
    errors = 1e-13 * squares[-1] + 30 * np.finfo(A.dtype).eps * (gram.diagonal() @ vectors**2)
    kept = np.flatnonzero(squares > errors)[::-1][:count]
    return A @ (vectors[:, kept] / np.sqrt(squares[kept])).astype(A.dtype)


@in_place
def _multiply(clusters: Array, cluster_weights: Array, sums: Array, V: Array) -> None:
    """One panel at a time: sum the rows of each cluster, weigh the sums, and give each row those of its clusters."""
    zero = zeros_like(V)
    for first in range(0, V.shape[1], LANES):
        for cluster in range(len(sums)):
            store(sums, cluster, 0, zero)
        for i in range(len(clusters)):
            row = load(V, i, first)
            for j in range(clusters.shape[1]):
                store(sums, clusters[i, j], 0, multiply_add(row, 1, load(sums, clusters[i, j], 0)))
        for cluster in range(len(sums)):
            store(sums, cluster, 0, multiply_add(zero, cluster_weights[cluster], load(sums, cluster, 0)))
        for i in range(len(clusters)):
            total = zero
            for j in range(clusters.shape[1]):
                total = multiply_add(total, 1, load(sums, clusters[i, j], 0))
            store(V, i, first, total)
