"""What the proximal learners fit: linear scores of rows that are scaled to length 1."""

from dataclasses import dataclass

import numpy as np

from lflc_weka.numerics.matrices import Array, Matrix, unit_rows
from lflc_weka.prediction import Prediction
from lflc_weka.state import NUMBER, expect, floats, record, stored

EDGE = 0.01
FEEDBACK_ROUNDS = 3
CANDIDATE_CUTOFFS = 51


@stored("llsf-model", weights=floats(None, None))
@dataclass(frozen=True)
class LLSFModel:
    """Scores without an intercept, cut at 0.5."""

    weights: Array

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        return regression_prediction(unit_rows(X) @ self.weights, 0.5)

    def check(self, features: int, labels: int) -> None:
        expect(self.weights.shape == (features, labels), "there must be a weight for each feature and label")

    def own_columns(self, label: int) -> tuple[Array, Array]:
        return _used_columns(self.weights[:, label])


@stored("regression", weights=floats(None, "labels"), intercepts=floats("labels"), cutoff=NUMBER)
@dataclass(frozen=True)
class Regression:
    """Scores with intercepts, and a cutoff of their own."""

    weights: Array
    intercepts: Array
    cutoff: float = 0.5

    @property
    def cuts_at_half(self) -> bool:
        return self.cutoff == 0.5

    def scores(self, X: Matrix) -> Array:
        return unit_rows(X) @ self.weights + self.intercepts

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        return regression_prediction(self.scores(X), self.cutoff)

    def check(self, features: int, labels: int) -> None:
        expect(self.weights.shape == (features, labels), "there must be a weight for each feature and label")

    def own_columns(self, label: int) -> tuple[Array, Array]:
        return _used_columns(self.weights[:, label])


@stored("llsf-dl-model", first_guess=record(Regression), regression=record(Regression), B=floats("labels", "labels"))
@dataclass(frozen=True)
class LLSFDLModel:
    """``B`` weighs the labels as further features. They start as ``first_guess`` predicts them, and are fed back."""

    first_guess: Regression
    regression: Regression
    B: Array

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        from_features = self.regression.scores(X)
        scores = self.first_guess.scores(X)
        cutoff = self.first_guess.cutoff
        for _ in range(FEEDBACK_ROUNDS):
            scores = from_features + (scores >= cutoff) @ self.B
            cutoff = self.regression.cutoff
        return regression_prediction(scores, cutoff)

    def check(self, features: int, labels: int) -> None:
        self.first_guess.check(features, labels)
        self.regression.check(features, labels)
        expect(len(self.B) == labels, "there must be a weight for each two labels")

    def own_columns(self, label: int) -> tuple[Array, Array]:
        return self.regression.own_columns(label)


def regression_prediction(scores: Array, cutoff: float) -> Prediction:
    """The probability is the score, with the tails bent to stay inside (0, 1) and keep their order."""
    clipped = np.clip(scores, EDGE, 1 - EDGE)
    beyond = scores - clipped
    return Prediction(scores, clipped + EDGE * beyond / (EDGE + abs(beyond)), scores >= cutoff)


def most_accurate_cutoff(scores: Array, Y: Array, known: Array | None = None) -> float:
    """The lowest of 51 cutoffs, from 0 to the top score, that gives the best example-based accuracy.

    Examples
    --------
    >>> most_accurate_cutoff(np.array([[1.0, 0.25], [0.1, 0.5]]), np.array([[True, False], [False, True]]))
    0.26
    """
    if known is not None:
        scores = np.where(known, scores, -np.inf)
    top = scores.max()
    if top <= 0:
        return 0.5
    cutoffs = np.linspace(0, top, CANDIDATE_CUTOFFS)
    accuracies = [_accuracy(scores >= cutoff, Y) for cutoff in cutoffs]
    return float(cutoffs[np.argmax(accuracies)])


def _accuracy(predicted: Array, Y: Array) -> float:
    both = np.count_nonzero(predicted & Y, axis=1)
    either = np.count_nonzero(predicted | Y, axis=1)
    return float(np.where(either > 0, both / np.maximum(either, 1), 1.0).mean().round(12))


def _used_columns(weights: Array) -> tuple[Array, Array]:
    columns = np.flatnonzero(weights)
    return columns, abs(weights[columns])
