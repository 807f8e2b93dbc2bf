"""ML-kNN."""

from dataclasses import dataclass

import numpy as np

from lflc_weka.features.neighbours import nearest_neighbours, query_blocks
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.parameters import FLAG, POSITIVE, learner, optional, parameter, whole
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Matrix, byte_size, scale_columns
from lflc_weka.numerics.threads import thread_count
from lflc_weka.numerics.twins import row_keys
from lflc_weka.prediction import Prediction
from lflc_weka.state import booleans, expect, floats, matrix, stored


@stored(
    "mlknn-model",
    weights=floats("features"),
    rows=matrix("rows", "features"),
    labels=booleans("rows", "labels"),
    log_odds=floats(None, "labels"),
)
@dataclass(frozen=True)
class MLkNNModel:
    """``log_odds[c, label]`` is the posterior when c of the neighbours have the label."""

    weights: Array
    rows: Matrix
    labels: Array
    log_odds: Array

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        k = len(self.log_odds) - 1
        counts = _neighbour_counts(self.rows, self.labels, scale_columns(X, self.weights), k, n_jobs)
        return Prediction.from_log_odds(np.take_along_axis(self.log_odds, counts, axis=0))

    def check(self, features: int, labels: int) -> None:
        expect((self.rows.shape[1], self.labels.shape[1]) == (features, labels), "the rows fit the encoder and labels")
        expect(0 < len(self.log_odds) <= len(self.labels), "there are fewer neighbours than rows")


@learner
class MLkNN(Learner):
    """ML-kNN: each label's posterior, given how many of the nearest neighbours have it.

    Examples
    --------
    >>> from lflc_weka import MLkNN, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(200))
    >>> MLkNN(n_neighbours=5).fit(data).predict(data.X[1:2]).tolist()
    [[0, 1, 1, 0, 0, 0, 0]]
    """

    n_neighbours: int = parameter(10, whole(1), "k: the nearest training rows that are counted.")
    smoothing: float = parameter(1.0, POSITIVE, "Laplace's smoothing of the priors and the likelihoods.")
    merge_copies: bool | None = parameter(
        None,
        optional(FLAG),
        "Count the copies of a training row once. By default only with scale=robust, since MULAN and the paper do not.",
    )

    display_name = "ML-kNN"
    citation = "Zhang and Zhou, ML-KNN: a lazy learning approach to multi-label learning, Pattern Recognition 40, 2007"

    def _learn(self, training: Training) -> MLkNNModel:
        merges = self.scale == "robust" if self.merge_copies is None else self.merge_copies
        if merges:
            training = _without_copies(training)
        Y = training.Y
        weights = np.ones(training.X.shape[1])
        for group in training.nominal:
            # A mismatch of one-hot columns differs in two of them, and must count as 1.
            weights[list(group)] = 0.5**0.5 if len(group) > 1 else 1
        rows = scale_columns(training.X, weights)
        k = min(self.n_neighbours, len(Y) - 1)
        counts = _neighbour_counts(rows, Y, None, k, self.n_jobs)
        odds = self._joint(counts, Y, k) / self._joint(counts, ~Y, k)
        return MLkNNModel(weights, rows, Y, np.log(odds))

    def _joint(self, counts: Array, side: Array, k: int) -> Array:
        """For each count and label: the prior of being on this side of the label, times the count's likelihood."""
        tallies = np.column_stack(
            [np.bincount(counted[members], minlength=k + 1) for counted, members in zip(counts.T, side.T)]
        )
        smoothed = self.smoothing + tallies
        return (self.smoothing + side.sum(axis=0)) * smoothed / smoothed.sum(axis=0)

    def _memory(self, training: Training) -> float:
        rows, labels = training.Y.shape
        k = min(self.n_neighbours, rows - 1)
        search = search_memory(training.X, k, self.n_jobs)
        return 2 * byte_size(training.X) + search + 7.0 * rows * labels + 24.0 * k * labels


def search_memory(X: Matrix, k: int, n_jobs: int | None) -> float:
    """The peak bytes of finding each row's k nearest others."""
    rows, features = X.shape
    queries = query_blocks(X, rows)
    one_block = 8.0 * queries[0].stop * (rows + 3 * features)
    return byte_size(X) + min(thread_count(n_jobs), len(queries)) * one_block + 24.0 * k * rows


def _without_copies(training: Training) -> Training:
    """A row's copies would be its nearest neighbours, and make the neighbours seem to know every label."""
    keys = np.column_stack([training.twins.astype(np.uint64), row_keys(np.packbits(training.Y, axis=1))])
    return training.take(np.sort(np.unique(keys, axis=0, return_index=True)[1]))


def _neighbour_counts(train: Matrix, Y: Array, queries: Matrix | None, k: int, n_jobs: int | None) -> Array:
    """How many of each query's k nearest training rows have each label. Without queries, of each training row's."""
    asked = train if queries is None else queries
    counts = np.zeros((asked.shape[0], Y.shape[1]), np.int32)
    if k:
        for neighbours in nearest_neighbours(train, queries, k, n_jobs).T:
            counts += Y[neighbours]
    return counts
