"""Distances to the cluster centres of a label's positive and negative rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import entr

from lflc_weka.features.base import SharedWorkMap, Views
from lflc_weka.features.centres import Batch, Centres, cluster_means, origin_of
from lflc_weka.features.ensemble import Ensemble
from lflc_weka.features.kmeans import Points
from lflc_weka.numerics import memory
from lflc_weka.numerics.matrices import Array, Matrix, byte_size, join_columns
from lflc_weka.numerics.seeds import draw_seed, generator
from lflc_weka.numerics.threads import thread_count, thread_map
from lflc_weka.state import stored

CONSTANT_LABEL_CLUSTERS = 50

Clusterer = Callable[[Array, int, np.random.Generator], Array]


def _cluster_sides(clusterer: Clusterer, y: Array, count: int, rng: np.random.Generator) -> Array:
    """Cluster the positive and the negative rows apart; the positive clusters get the low numbers."""
    clusters = np.empty(len(y), np.int64)
    clusters[y] = positive = clusterer(np.flatnonzero(y), count, rng)
    clusters[~y] = positive.max() + 1 + clusterer(np.flatnonzero(~y), count, rng)
    return clusters


@stored("lift-map")
@dataclass(kw_only=True, eq=False, repr=False)
class LIFTMap(SharedWorkMap):
    """LIFT's features: Euclidean distances to k-means centres, the positive centres first.

    A label that is constant in training has no features.

    Examples
    --------
    >>> X, Y = np.arange(40.0).reshape(20, 2), np.arange(20).reshape(20, 1) < 10
    >>> LIFTMap(ratio=0.2, random_state=0).fit(X, Y).transform(X, label=0).shape
    (20, 4)
    """

    ratio: float = 0.1
    max_centres: int | None = None
    random_state: Any = None
    n_jobs: int | None = -1

    def _fit(self, X: Matrix, Y: Array) -> None:
        positives = Y.sum(axis=0)
        counts = self._clusters_per_side(np.minimum(positives, len(Y) - positives), positives / len(Y))
        if self.max_centres:
            counts = np.minimum(counts, max(self.max_centres // 2, 1))
        self._check_memory(X, counts)
        seed, self.origin_ = draw_seed(self.random_state), origin_of(X)
        clusterer, batch = self._clusterer(X, Y, counts, seed), Batch(X, self.origin_)

        def centres_of(label: int) -> Centres:
            if counts[label] == 0:
                return Centres(np.empty((X.shape[1], 0), np.float32), np.empty(0), 0)
            y = np.ascontiguousarray(Y[:, label])
            clusters = _cluster_sides(clusterer(label), y, counts[label], generator(seed, label))
            return cluster_means(batch, clusters, int(clusters[y].max()) + 1)

        self.centres_ = thread_map(centres_of, range(Y.shape[1]), self.n_jobs, cost=counts)

    def views(self, X: Matrix, training: bool = False) -> Views:
        batch = Batch(X, self.origin_)
        return lambda label: self.centres_[label].distances(batch)

    def centre_columns(self, label: int) -> Array:
        """The centre behind each of the label's features, as a column, less ``origin_``."""
        return self.centres_[label].columns

    def feature_names(self, label: int, count: int) -> list[str]:
        positives, own = self.centres_[label].positives, len(self.centres_[label].norms)
        sizes = {"positive": positives, "negative": own - positives, "related": count - own}
        return [f"{side}_{i}" for side, size in sizes.items() for i in range(1, size + 1)]

    def _clusters_per_side(self, minority: Array, frequency: Array) -> Array:
        """Equation 2. Rounding first keeps 0.1 * 30 from counting as more than 3."""
        return np.ceil((self.ratio * minority).round(9)).astype(int)

    def _clusterer(self, X: Matrix, Y: Array, counts: Array, seed: int) -> Callable[[int], Clusterer]:
        points = Points(X)
        return lambda label: points.cluster

    def _check_memory(self, X: Matrix, counts: Array) -> None:
        (n, d), q = X.shape, len(counts)

        def needed(cap: int) -> float:
            widths = 2.0 * np.sort(np.minimum(counts, cap // 2))
            centres = (4 if sparse.issparse(X) else 8) * d * widths.sum()
            # Each thread holds a label's features about five times: as they are, centred, and on the way to Weka.
            working = 8 * (5 * n + 2 * d) * widths[-thread_count(self.n_jobs) :].sum()
            return 4 * byte_size(X) + centres + working + 32 * n * q + 24 * q * q

        cap = 2 * int(counts.max())
        wanted, available = needed(cap), memory.budget()
        while cap >= 2 and needed(cap) > available:
            cap = cap * 3 // 4
        remedy = f"It would fit with -p max_centres={cap}." if cap >= 2 else "Use fewer rows, features or labels."
        memory.require(wanted, f"Learning {q:,} labels from {n:,} rows", remedy)


@stored("ensemble-map")
@dataclass(kw_only=True, eq=False, repr=False)
class EnsembleMap(LIFTMap):
    """LIFTACE's features: the centres come from a consensus of all labels' clusterings.

    With ``join_labels``, those clusterings see the features joined with the labels, as in LFLC (equation 1).
    """

    join_labels: bool = False

    def _clusterer(self, X: Matrix, Y: Array, counts: Array, seed: int) -> Callable[[int], Clusterer]:
        points = Points(join_columns([X, Y.astype(float)]) if self.join_labels else X)

        def first_clustering(label: int) -> Array:
            rng = generator(seed, label, 1)
            if counts[label] == 0:
                return points.cluster(np.arange(len(Y)), min(CONSTANT_LABEL_CLUSTERS, len(Y)), rng)
            return _cluster_sides(points.cluster, np.ascontiguousarray(Y[:, label]), counts[label], rng)

        ensemble = Ensemble(thread_map(first_clustering, range(Y.shape[1]), self.n_jobs, cost=counts), Y)
        return lambda label: partial(ensemble.cluster, label)


@stored("lelc-map")
@dataclass(kw_only=True, eq=False, repr=False)
class LELCMap(EnsembleMap):
    """A reconstruction of LF-LELC's features: a label's distances, then those of the labels most related to it."""

    n_related: int = 3

    def _fit(self, X: Matrix, Y: Array) -> None:
        super()._fit(X, Y)
        information = mutual_information(Y)
        np.fill_diagonal(information, np.inf)
        self.related_ = np.argsort(-information, axis=1, kind="stable")[:, : self.n_related + 1]

    def views(self, X: Matrix, training: bool = False) -> Views:
        distances = super().views(X)
        return lambda label: np.hstack([distances(other) for other in self.related_[label]])

    def centre_columns(self, label: int) -> Array:
        return np.hstack([self.centres_[other].columns for other in self.related_[label]])

    def _clusters_per_side(self, minority: Array, frequency: Array) -> Array:
        bits = (entr(frequency) + entr(1 - frequency)) / np.log(2)
        return np.minimum(minority, super()._clusters_per_side((1 + bits) * minority, frequency))


def mutual_information(Y: Array) -> Array:
    n, counts, both = len(Y), Y.sum(axis=0), Y.T.astype(float) @ Y
    cells = both, counts[:, None] - both, counts - both, n - counts[:, None] - counts + both
    entropy = entr(counts / n) + entr(1 - counts / n)
    return (entropy[:, None] + entropy - sum(entr(cell / n) for cell in cells)).round(12)
