"""Rank-SVM: linear scores that put each row's relevant labels above its others, and a learned threshold."""

import warnings
from dataclasses import dataclass

import numpy as np
lazy from sklearn.exceptions import ConvergenceWarning

from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.parameters import POSITIVE, learner, parameter
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Matrix, byte_size
from lflc_weka.numerics.seeds import generator
from lflc_weka.prediction import Prediction
from lflc_weka.state import expect, floats, stored
from lflc_weka.svm.ranking import pair_counts, solve_ranking

OUTER_GAP = 0.1
"""How far beyond a row's lowest and highest score its outermost candidate thresholds lie."""
NULL_SHARE = 1e-6
"""The scores sum to a constant. A direction in which they spread less than this share is that, or rounding."""


@stored("rank-svm-model", weights=floats(None, "labels"), biases=floats("labels"))
@dataclass(frozen=True)
class RankSVMModel:
    """Each label's score less the row's threshold. Both are linear in the features, so one matrix holds them."""

    weights: Array
    biases: Array

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        return Prediction.from_log_odds(X @ self.weights + self.biases)

    def check(self, features: int, labels: int) -> None:
        expect(self.weights.shape == (features, labels), "there must be a weight for each feature and label")

    def own_columns(self, label: int) -> tuple[Array, Array]:
        columns = np.flatnonzero(self.weights[:, label])
        return columns, abs(self.weights[columns, label])


@learner
class RankSVM(Learner):
    """Rank-SVM with a linear kernel: a margin between each relevant and each irrelevant label of a row.

    Examples
    --------
    >>> from lflc_weka import RankSVM
    >>> X = [[0], [1], [2], [7], [8], [9]]
    >>> Y = [[1, 0]] * 3 + [[0, 1]] * 3
    >>> RankSVM(random_state=0).fit(X, Y).predict([[1], [8]])
    array([[1, 0],
           [0, 1]])
    """

    C: float = parameter(1.0, POSITIVE, "The cost of a row's mean hinge loss over its pairs of labels.")

    display_name = "Rank-SVM"
    citation = "Elisseeff and Weston, A kernel method for multi-labelled classification, NIPS, 2001"
    accepts_unknown = True

    def _learn(self, training: Training) -> RankSVMModel:
        X = training.X
        labels = training.Y.shape[1]
        relevant, irrelevant = _sides(training)
        ranker = solve_ranking(X, relevant, irrelevant, self.C, generator(training.seed))
        if not ranker.converged:
            message = "Rank-SVM stopped short of its optimum; try scale=robust or a lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

        scores = X @ ranker.weights + ranker.biases
        slopes, offset = _regress(scores, best_thresholds(scores, relevant, irrelevant))
        weights = ranker.weights[:, :labels] - (ranker.weights @ slopes)[:, None]
        biases = ranker.biases[:labels] - (ranker.biases @ slopes + offset)
        return RankSVMModel(weights, biases)

    def _memory(self, training: Training) -> float:
        rows, features = training.X.shape
        labels = training.Y.shape[1] + 1
        solving = 8.0 * pair_counts(*_sides(training)).sum() + 5 * byte_size(training.X)
        return max(solving, 56.0 * rows * labels) + 16.0 * features * labels + 64 * rows


def best_thresholds(scores: Array, relevant: Array, irrelevant: Array) -> Array:
    """For each row, the lowest threshold with the fewest wrong labels, midway between two of its scores.

    Examples
    --------
    >>> relevant = np.array([[False, True, True]])
    >>> best_thresholds(np.array([[0.0, 1.0, 3.0]]), relevant, ~relevant)
    array([0.5])
    """
    order = np.argsort(scores, axis=1, kind="stable")
    rising = np.take_along_axis(scores, order, axis=1)
    middles = (rising[:, :-1] + rising[:, 1:]) / 2
    candidates = np.hstack([rising[:, :1] - OUTER_GAP, middles, rising[:, -1:] + OUTER_GAP])
    # Raising the threshold past a relevant label adds an error, and past an irrelevant one mends one.
    steps = np.take_along_axis(relevant.astype(np.int8) - irrelevant, order, axis=1)
    errors = np.zeros(candidates.shape, np.int32)
    errors[:, 1:] = steps.cumsum(axis=1, dtype=np.int32)
    return candidates[np.arange(len(scores)), errors.argmin(axis=1)]


def _sides(training: Training) -> tuple[Array, Array]:
    """Each row's relevant and irrelevant labels. If no row has both, the first label's absence is one more label."""
    relevant = training.Y
    irrelevant = ~relevant if training.known is None else training.known & ~relevant
    if pair_counts(relevant, irrelevant).any():
        return relevant, irrelevant
    return np.hstack([relevant, irrelevant[:, :1]]), np.hstack([irrelevant, relevant[:, :1]])


def _regress(scores: Array, thresholds: Array) -> tuple[Array, float]:
    """The least-squares slopes and offset that give a row's threshold from its scores."""
    means = scores.mean(axis=0)
    # Scores that do not vary at all must not be told apart by their rounding error.
    spread = (scores - means).round(12)
    slopes = np.linalg.lstsq(spread, thresholds - thresholds.mean(), rcond=NULL_SHARE)[0]
    return slopes, float(thresholds.mean() - means @ slopes)
