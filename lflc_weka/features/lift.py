"""Distances to the cluster centres of a label's positive and negative rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from lflc_weka.features.base import SharedWorkMap, Views
from lflc_weka.features.centres import Batch, Centres, cluster_means, origin_of
from lflc_weka.features.ensemble import UNSETTLED, Ensemble
from lflc_weka.features.kmeans import Points
from lflc_weka.features.labels import Sides, count_together
from lflc_weka.numerics.matrices import Array, Matrix, byte_size
from lflc_weka.numerics.seeds import draw_seed, generator
from lflc_weka.numerics.threads import thread_map
from lflc_weka.state import (
    FLAG,
    NUMBER,
    are_indices,
    expect,
    floats,
    integers,
    list_of,
    optional,
    record,
    stored,
    whole,
)

CONSTANT_LABEL_CLUSTERS = 50

_LIFT_FIELDS = {
    "ratio": NUMBER,
    "max_centres": optional(whole(0, 2**63)),
    "n_features_in_": whole(),
    "origin_": floats(None),
    "centres_": list_of(record(Centres), "labels"),
}


class Clusterer(Protocol):
    def __call__(self, members: Array, count: int, rng: np.random.Generator) -> Array:
        """Number the clusters of the rows ``members`` from 0. There are at most ``count``."""


def _cluster_sides(clusterer: Clusterer, sides: Sides, label: int, count: int, rng: np.random.Generator) -> Array:
    """Cluster the positive and the negative rows apart. The positive clusters come first; an unknown row gets -1."""
    positives, negatives = sides.rows(label)
    clusters = np.full(len(sides.positive), -1)
    clusters[positives] = clusterer(positives, count, rng)
    clusters[negatives] = clusters.max() + 1 + clusterer(negatives, count, rng)
    return clusters


def _first_clustering(points: Points, sides: Sides, counts: Array, seed: int, label: int) -> Array:
    """The label's part of the ensemble. A constant label has no sides, and gives a clustering of all rows."""
    rng = generator(seed, label, 1)
    rows = len(sides.positive)
    if counts[label] == 0:
        clusters = points.cluster(np.arange(rows), min(CONSTANT_LABEL_CLUSTERS, rows), rng)
    else:
        clusters = _cluster_sides(points.cluster, sides, label, counts[label], rng)
    return clusters.astype(np.int32)


def _find_centres(
    batch: Batch, sides: Sides, clusterers: list[Clusterer], counts: Array, seed: int, label: int
) -> Centres:
    if counts[label] == 0:
        return Centres(np.empty((batch.rows.width, 0), np.float32), np.empty(0), 0)
    clusters = _cluster_sides(clusterers[label], sides, label, counts[label], generator(seed, label))
    positives = int(clusters[sides.positive[:, label]].max()) + 1
    return cluster_means(batch, clusters, positives)


@stored("lift-map", **_LIFT_FIELDS)
@dataclass(kw_only=True, eq=False, repr=False)
class LIFTMap(SharedWorkMap):
    """LIFT's features: Euclidean distances to k-means centres, the positive centres first.

    A label that is constant in training has no features.

    Parameters
    ----------
    ratio : float
        The clusters on each side of a label, as a share of the smaller side's rows.
    max_centres : int or None
        A cap on the centres of one label.
    random_state : int, RandomState or None
        The seed of the clusterings.
    n_jobs : int or None
        The threads; -1 is one for each core.

    Examples
    --------
    >>> X = np.arange(40.0).reshape(20, 2)
    >>> Y = np.arange(20).reshape(20, 1) < 10
    >>> LIFTMap(ratio=0.2, random_state=0).fit(X, Y).transform(X, label=0).shape
    (20, 4)
    """

    ratio: float = 0.1
    max_centres: int | None = None
    random_state: Any = None
    n_jobs: int | None = -1

    def _fit(self, X: Matrix, sides: Sides) -> None:
        counts = self._clusters_per_side(sides)
        seed = draw_seed(self.random_state)
        clusterers = self._clusterers(X, sides, counts, seed)
        self.origin_ = origin_of(X)
        centres_of = partial(_find_centres, Batch(X, self.origin_), sides, clusterers, counts, seed)
        self.centres_ = thread_map(centres_of, range(len(counts)), self.n_jobs, cost=counts)

    def views(self, X: Matrix, training: bool = False) -> Views:
        batch = Batch(X, self.origin_)
        return lambda label: self.centres_[label].distances(batch)

    def centre_columns(self, label: int) -> Array:
        """The centre behind each of the label's features, as a column, less ``origin_``."""
        return self.centres_[label].columns

    def feature_names(self, label: int, count: int) -> list[str]:
        positives = self.centres_[label].positives
        own = len(self.centres_[label].norms)
        sizes = {"positive": positives, "negative": own - positives, "related": count - own}
        return [f"{side}_{i}" for side, size in sizes.items() for i in range(1, size + 1)]

    def width(self, label: int) -> int:
        return len(self.centres_[label].norms)

    def check_state(self) -> None:
        lengths = {len(self.origin_), *(len(centres.columns) for centres in self.centres_)}
        expect(lengths == {self.n_features_in_}, "the origin and each centre must have a value for each feature")

    def check(self, features: int, labels: int) -> None:
        super().check(features, labels)
        expect(len(self.centres_) == labels, f"the feature map must have centres for {labels} labels")

    def widths(self, X: Matrix, Y: Array) -> Array:
        return 2 * self._clusters_per_side(Sides.of(Y))

    def memory(self, X: Matrix, Y: Array, threads: int) -> float:
        rows, features = X.shape
        widths = self.widths(X, Y).astype(float)
        centres = (4 if sparse.issparse(X) else 8) * features * self._centre_count(Y, widths)
        at_work = 8 * (rows + 2 * features) * np.sort(widths)[-threads:].sum()
        return float(2 * byte_size(X) + 2 * Y.size + centres + at_work)

    def _centre_count(self, Y: Array, widths: Array) -> float:
        return widths.sum()

    def _clusters_per_side(self, sides: Sides) -> Array:
        counts = self._uncapped_clusters(sides)
        return np.minimum(counts, max(self.max_centres // 2, 1)) if self.max_centres else counts

    def _uncapped_clusters(self, sides: Sides) -> Array:
        """Equation 2."""
        return _round_up(self.ratio * sides.minority())

    def _clusterers(self, X: Matrix, sides: Sides, counts: Array, seed: int) -> list[Clusterer]:
        """What clusters the sides of each label."""
        return [Points(X).cluster] * len(counts)


@stored("ensemble-map", **_LIFT_FIELDS, join_labels=FLAG)
@dataclass(kw_only=True, eq=False, repr=False)
class EnsembleMap(LIFTMap):
    """LIFTACE's features: the centres come from a consensus of all labels' clusterings.

    Parameters
    ----------
    ratio, max_centres, random_state, n_jobs
        As for ``LIFTMap``.
    join_labels : bool
        Whether those clusterings see the features joined with the labels, as in LFLC (equation 1).

    Examples
    --------
    >>> X = np.arange(40.0).reshape(20, 2)
    >>> Y = np.column_stack([X[:, 0] < 20, X[:, 0] < 10])
    >>> EnsembleMap(ratio=0.2, random_state=0).fit(X, Y).transform(X, label=0).shape
    (20, 4)
    """

    join_labels: bool = False

    def memory(self, X: Matrix, Y: Array, threads: int) -> float:
        bytes_per_cell = 28 if self.join_labels and not sparse.issparse(X) else 14
        return super().memory(X, Y, threads) + bytes_per_cell * Y.size + 12.0 * Y.shape[1] ** 2

    def _clusterers(self, X: Matrix, sides: Sides, counts: Array, seed: int) -> list[Clusterer]:
        points = Points(X, sides.filled() if self.join_labels else None, UNSETTLED)
        labels = range(len(counts))
        first_clustering = partial(_first_clustering, points, sides, counts, seed)
        ensemble = Ensemble(thread_map(first_clustering, labels, self.n_jobs, cost=counts), sides)
        return [partial(ensemble.cluster, label) for label in labels]


@stored("lelc-map", **_LIFT_FIELDS, join_labels=FLAG, n_related=whole(0, 2**63), related_=integers("labels", None))
@dataclass(kw_only=True, eq=False, repr=False)
class LELCMap(EnsembleMap):
    """A reconstruction of LF-LELC's features: a label's distances, then those of the labels most related to it.

    Parameters
    ----------
    ratio, max_centres, random_state, n_jobs, join_labels
        As for ``EnsembleMap``. A label of higher entropy gets more clusters, up to twice the ratio.
    n_related : int
        The labels, by mutual information, whose distances are added.

    Examples
    --------
    >>> X = np.arange(40.0).reshape(20, 2)
    >>> Y = np.column_stack([X[:, 0] < 20, X[:, 0] < 10])
    >>> LELCMap(n_related=1, random_state=0).fit(X, Y).related_
    array([[0, 1],
           [1, 0]])
    """

    n_related: int = 3

    def _fit(self, X: Matrix, sides: Sides) -> None:
        super()._fit(X, sides)
        self.related_ = self._most_related(sides)

    def views(self, X: Matrix, training: bool = False) -> Views:
        distances = super().views(X)
        return lambda label: np.hstack([distances(other) for other in self.related_[label]])

    def centre_columns(self, label: int) -> Array:
        return np.hstack([self.centres_[other].columns for other in self.related_[label]])

    def width(self, label: int) -> int:
        return sum(len(self.centres_[other].norms) for other in self.related_[label])

    def check_state(self) -> None:
        super().check_state()
        labels = len(self.centres_)
        expect(self.related_.shape[1] == min(self.n_related + 1, labels), "each label must have n_related others")
        expect(are_indices(self.related_, labels), "the related labels must exist")
        expect(np.diff(np.sort(self.related_)).all(), "a label's related labels must differ")

    def widths(self, X: Matrix, Y: Array) -> Array:
        return super().widths(X, Y)[self._most_related(Sides.of(Y))].sum(axis=1)

    def memory(self, X: Matrix, Y: Array, threads: int) -> float:
        information = 100.0 * Y.shape[1] ** 2
        before_joining = 8.0 * X.shape[0] * np.sort(self.widths(X, Y))[-threads:].sum()
        return super().memory(X, Y, threads) + information + before_joining

    def _centre_count(self, Y: Array, widths: Array) -> float:
        return 2.0 * self._clusters_per_side(Sides.of(Y)).sum()

    def _most_related(self, sides: Sides) -> Array:
        """For each label: itself, then the others by falling mutual information."""
        information = mutual_information(sides)
        np.fill_diagonal(information, np.inf)
        return np.argsort(-information, axis=1, kind="stable")[:, : self.n_related + 1].copy()

    def _uncapped_clusters(self, sides: Sides) -> Array:
        minority = sides.minority()
        frequencies = sides.frequencies()
        bits = _entropy(frequencies, 1 - frequencies) / np.log(2)
        return np.minimum(minority, _round_up(self.ratio * ((1 + bits) * minority)))


def mutual_information(sides: Sides) -> Array:
    """For each pair of labels, in nats, over the rows where both are known."""
    both = count_together(sides.positive, sides.positive)
    first_only = count_together(sides.positive, sides.negative)
    neither = count_together(sides.negative, sides.negative)
    rows = np.maximum(both + first_only + first_only.T + neither, 1)
    of_first = _entropy((both + first_only) / rows, (first_only.T + neither) / rows)
    of_pair = _entropy(both / rows, first_only / rows, first_only.T / rows, neither / rows)
    return (of_first + of_first.T - of_pair).round(12)


def _entropy(*shares: Array) -> Array:
    return np.negative(sum(share * np.log(np.where(share > 0, share, 1)) for share in shares))


def _round_up(amounts: Array) -> Array:
    """Rounding first keeps 0.1 * 30 from counting as more than 3."""
    return np.ceil(amounts.round(9)).astype(int)
