"""ML-kNN."""

from dataclasses import dataclass

import numpy as np

from lflc_weka.features.neighbours import nearest_neighbours
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.parameters import (
    POSITIVE,
    learner,
    parameter,
    whole,
)
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Matrix, scale_columns
from lflc_weka.prediction import Prediction
from lflc_weka.state import (
    booleans,
    expect,
    floats,
    matrix,
    stored,
)


def _neighbour_counts(train: Matrix, Y: Array, queries: Matrix | None, k: int, n_jobs: int | None) -> Array:
    counts = np.zeros(((train if queries is None else queries).shape[0], Y.shape[1]), np.int32)
    for neighbours in nearest_neighbours(train, queries, k, n_jobs).T if k else ():
        counts += Y[neighbours]
    return counts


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
        counts = _neighbour_counts(
            self.rows, self.labels, scale_columns(X, self.weights), len(self.log_odds) - 1, n_jobs
        )
        return Prediction.from_log_odds(np.take_along_axis(self.log_odds, counts, axis=0))

    def check(self, features: int, labels: int) -> None:
        expect((self.rows.shape[1], self.labels.shape[1]) == (features, labels), "the rows fit the encoder and labels")
        expect(0 < len(self.log_odds) <= len(self.labels), "there are fewer neighbours than rows")


@learner
class MLkNN(Learner):
    """ML-kNN: each label's posterior, given how many of the nearest neighbours have it."""

    n_neighbours: int = parameter(10, whole(1), "Nearest neighbours.")
    smoothing: float = parameter(1.0, POSITIVE, "Laplace smoothing.")

    display_name = "ML-kNN"
    citation = "Zhang and Zhou, ML-KNN: a lazy learning approach to multi-label learning, Pattern Recognition 40, 2007"

    def _learn(self, training: Training) -> MLkNNModel:
        Y, weights = training.Y, np.ones(training.X.shape[1])
        for group in training.nominal:
            # A mismatch of one-hot columns differs in two of them, and must count as 1.
            weights[list(group)] = 0.5**0.5 if len(group) > 1 else 1
        rows, k = scale_columns(training.X, weights), min(self.n_neighbours, len(Y) - 1)
        counts = _neighbour_counts(rows, Y, None, k, self.n_jobs)

        def joint(side: Array) -> Array:
            tallies = self.smoothing + np.array([((counts == c) & side).sum(axis=0) for c in range(k + 1)])
            return (self.smoothing + side.sum(axis=0)) * tallies / tallies.sum(axis=0)

        return MLkNNModel(weights, rows, Y, np.log(joint(Y) / joint(~Y)))
