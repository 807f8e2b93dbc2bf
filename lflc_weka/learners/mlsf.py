"""MLSF: the labels are grouped, and each group selects its own features for a classifier chain."""

import math

import numpy as np
from scipy import sparse

from lflc_weka.features.kmeans import cluster_spread_out
from lflc_weka.features.labels import count_together
from lflc_weka.features.subset import SubsetMap
from lflc_weka.learners.core.base_learners import BaseLearnerUser
from lflc_weka.learners.core.loop import fit_network, independent, loop_memory
from lflc_weka.learners.core.network import Network
from lflc_weka.learners.core.parameters import NOT_NEGATIVE, POSITIVE, Allowed, learner, parameter, whole
from lflc_weka.learners.core.training import Training
from lflc_weka.learners.proximal.lasso import Lasso
from lflc_weka.learners.proximal.least_squares import LeastSquares, least_squares_memory, spectral_norm
from lflc_weka.numerics.matrices import Array, Matrix, byte_size, squared_norms, to_dense, unit_rows
from lflc_weka.numerics.seeds import generator
from lflc_weka.numerics.threads import thread_count

SHARE = Allowed("a number from 0 to 1", lambda value: NOT_NEGATIVE.accepts(value) and value <= 1)

MAX_STEPS = 100
ABSOLUTE_TOLERANCE = 1e-4
RELATIVE_TOLERANCE = 0.01


@learner
class MLSF(BaseLearnerUser):
    """Meta-label-specific features: a lasso selects the features of each group of labels, which form a chain.

    Examples
    --------
    >>> from lflc_weka import MLSF
    >>> X = [[x] for x in range(40)]
    >>> Y = [[x < 20, x < 10] for x in range(40)]
    >>> MLSF(base="native", random_state=0).fit(X, Y).predict([[2], [15], [35]]).astype(int)
    array([[1, 1],
           [1, 0],
           [0, 0]])
    """

    group_size: int = parameter(10, whole(1), "The labels in a group, on average.")
    alpha: float = parameter(0.8, SHARE, "The part of two labels' affinity that their shared rows decide.")
    epsilon: float = parameter(0.01, NOT_NEGATIVE, "An affinity below this counts as none.")
    gamma: float = parameter(0.01, NOT_NEGATIVE, "The lasso's penalty. A greater one keeps fewer features.")
    rho: float = parameter(1.0, POSITIVE, "The penalty parameter of the ADMM that solves the lasso.")

    display_name = "MLSF"
    citation = "Sun, Kudo and Kimura, Multi-label classification with meta-label-specific features, ICPR, 2016"
    accepts_unknown = False

    def _learn(self, training: Training) -> Network:
        base = self._base_learner(training.seed)
        rng = generator(training.seed)
        groups = self._group(training, rng)
        kept = self._select(training, groups)
        chains = independent(len(groups))
        for group in range(len(kept)):
            order = rng.permutation(np.flatnonzero(groups == group))
            chains[0, order[1:]] = order[:-1]
        return fit_network(training, SubsetMap(kept[groups]), chains, base, self.n_jobs)

    def _group(self, training: Training, rng: np.random.Generator) -> Array:
        """Each label's group, from 0."""
        labels = training.Y.shape[1]
        count = math.ceil(labels / self.group_size)
        if count == 1:
            return np.zeros(labels, np.int64)
        if count == labels:
            return np.arange(labels)
        affinity = label_affinity(training.X, training.Y, self.alpha)
        affinity[affinity < self.epsilon] = 0
        return spectral_groups(affinity, count, rng)

    def _select(self, training: Training, groups: Array) -> Array:
        """Which features each group keeps."""
        squares = LeastSquares(training.X, group_targets(training.Y, groups))
        kept = selection_weights(squares, self.gamma, self.rho).T != 0
        # A classifier needs a feature, so a group with none takes the first that a weaker penalty would let in.
        bare = np.flatnonzero(~kept.any(axis=1))
        kept[bare, abs(squares.H[:, bare]).argmax(axis=0)] = True
        return kept

    def _memory(self, training: Training) -> float:
        features = training.X.shape[1]
        labels = training.Y.shape[1]
        grouping = 8.0 * labels * (2 * features + 6 * labels)
        selecting = least_squares_memory(training.X) + 80.0 * features * math.ceil(labels / self.group_size)
        threads = thread_count(self.n_jobs)
        chains = loop_memory(training, np.full(labels, features), threads, self.uses_java(), dense=False)
        return max(grouping, selecting, chains + min(threads, labels) * byte_size(training.X))


def label_affinity(X: Matrix, Y: Array, alpha: float) -> Array:
    """For each two labels: the Jaccard index of their rows, mixed with the nearness of those rows' means."""
    sizes = Y.sum(axis=0)
    both = count_together(Y, Y)
    jaccard = both / np.maximum(sizes[:, None] + sizes - both, 1)

    means = to_dense(sparse.csr_matrix(Y.T) @ X) / np.maximum(sizes, 1)[:, None]
    means -= means.mean(axis=0)
    lengths = squared_norms(means)
    distances = np.sqrt(np.maximum(lengths[:, None] + lengths - 2 * means @ means.T, 0))

    affinity = alpha * jaccard + (1 - alpha) * np.exp(-distances)
    # A label with no rows has no mean.
    affinity *= np.outer(sizes > 0, sizes > 0)
    np.fill_diagonal(affinity, 0)
    return affinity


def spectral_groups(affinity: Array, count: int, rng: np.random.Generator) -> Array:
    """At most ``count`` groups, from the eigenvectors whose eigenvalues are greatest in magnitude."""
    degrees = affinity.sum(axis=1)
    scales = 1 / np.sqrt(np.where(degrees > 0, degrees, 1))
    values, vectors = np.linalg.eigh(affinity * np.outer(scales, scales))
    embedding = vectors[:, np.argsort(-abs(values), kind="stable")[:count]]
    # The row of a label with no affinity is rounding error, which must not be scaled up.
    embedding[squared_norms(embedding) < 1e-20] = 0
    clusters = cluster_spread_out(np.ascontiguousarray(unit_rows(embedding), np.float32), count, rng)
    return np.unique(clusters, return_inverse=True)[1]


def group_targets(Y: Array, groups: Array) -> Array:
    """A column for each group: the rank of a row's labels, read as a binary number, scaled to at most 1.

    Examples
    --------
    >>> group_targets(np.array([[0, 0], [0, 1], [1, 0]]), groups=np.array([0, 0])).ravel()
    array([0. , 1. , 0.5])
    """
    targets = np.empty((len(Y), groups.max() + 1))
    for group in range(targets.shape[1]):
        # The group's first label is the least significant digit.
        digits = Y[:, groups == group][:, ::-1]
        ranks = np.unique(digits, axis=0, return_inverse=True)[1].ravel()
        targets[:, group] = ranks / ranks.max(initial=1)
    return targets


def selection_weights(squares: LeastSquares, gamma: float, rho: float) -> Array:
    """The lasso's weights, where the authors' program stops."""
    lasso = Lasso(squares, gamma, rho)
    slack = ABSOLUTE_TOLERANCE * math.sqrt(len(lasso.V))
    for _ in range(MAX_STEPS):
        before = lasso.V
        lasso.step()
        multipliers = spectral_norm(lasso.U)
        size = max(spectral_norm(lasso.V + lasso.U), spectral_norm(lasso.V))
        is_feasible = multipliers < slack + RELATIVE_TOLERANCE * size
        if is_feasible and rho * spectral_norm(lasso.V - before) < slack + RELATIVE_TOLERANCE * rho * multipliers:
            break
    return lasso.V
