"""What a predictor gives, and what it must be able to do."""

from typing import NamedTuple, Protocol, Self, runtime_checkable

import numpy as np
from scipy.special import expit

from lflc_weka.numerics.matrices import Array, Matrix

CERTAIN = 1e6
"""The score of a probability of exactly 1, whose log-odds would be infinite."""

_LEAST_PROBABILITY = np.finfo(float).tiny
_GREATEST_PROBABILITY = 1 - np.finfo(float).epsneg


class Prediction(NamedTuple):
    """What ``decision_function``, ``predict_proba`` and ``predict`` return, each of shape (n, q)."""

    scores: Array
    probabilities: Array
    labels: Array

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> Self:
        return cls(np.empty(shape), np.empty(shape), np.empty(shape, np.int8))

    def put(self, rows: Array | slice, part: Prediction) -> None:
        for target, values in zip(self, part):
            target[rows] = values

    @classmethod
    def from_log_odds(cls, log_odds: Array) -> Self:
        """Only infinite log-odds give a probability of exactly 0 or 1."""
        probabilities = expit(log_odds)
        np.clip(
            probabilities, _LEAST_PROBABILITY, _GREATEST_PROBABILITY, out=probabilities, where=np.isfinite(log_odds)
        )
        return cls(np.clip(log_odds, -CERTAIN, CERTAIN), probabilities, log_odds > 0)


@runtime_checkable
class Predictor(Protocol):
    """The part of a model that turns encoded rows into scores.

    For explanations it may also have ``own_columns(label)``, a label's encoded columns with their importances;
    ``forests`` and ``fallbacks``, as a ``Network`` has; and ``cuts_at_half = False``, if its own decision is not
    simply a probability from 0.5.
    """

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        """The labels are the method's own decision, which the model's rule may replace."""

    def check(self, features: int, labels: int) -> None:
        """On loading: raise ``InvalidState`` unless the stored parts fit each other and these sizes."""
