"""Fitted binary classifiers. Each gives log-odds, which are infinite for a hard 0 or 1."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.special import logit

from lflc_weka.numerics.matrices import Array, Matrix, join_columns, to_dense
from lflc_weka.state import stored


class BinaryModel(Protocol):
    def log_odds(self, Z: Matrix, extra: Array | None = None) -> Array:
        """``extra`` holds the 0/1 columns that follow the features, if there are any."""


def certain(positive: Any) -> Array:
    return np.where(positive, np.inf, -np.inf)


@stored("constant")
@dataclass(frozen=True)
class Constant:
    positive: bool

    def log_odds(self, Z: Matrix, extra: Array | None = None) -> Array:
        return np.full(Z.shape[0], np.inf if self.positive else -np.inf)


@stored("linear")
@dataclass(frozen=True)
class Linear:
    """An SVM's decision value is ``Z @ weights + bias``. ``slope`` and ``offset`` are its sigmoid."""

    weights: Array
    bias: float
    slope: float = 1.0
    offset: float = 0.0

    def log_odds(self, Z: Matrix, extra: Array | None = None) -> Array:
        values = Z @ self.weights[: Z.shape[1]]
        if extra is not None:
            values += extra @ self.weights[Z.shape[1] :]
        return self.slope * values + (self.slope * self.bias + self.offset)


@stored("hard")
@dataclass(frozen=True)
class Hard:
    model: BinaryModel

    def log_odds(self, Z: Matrix, extra: Array | None = None) -> Array:
        return certain(self.model.log_odds(Z, extra) > 0)


@stored("foreign")
@dataclass(frozen=True)
class Foreign:
    """A Weka or scikit-learn classifier. With a ``sigmoid``, its decision values are used, not its probabilities."""

    classifier: Any
    needs_dense: bool = False
    sigmoid: tuple[float, float] | None = None

    def log_odds(self, Z: Matrix, extra: Array | None = None) -> Array:
        Z = self._input(Z if extra is None else join_columns([Z, extra.astype(float)]))
        if self.sigmoid:
            return self.sigmoid[0] * self.classifier.decision_function(Z) + self.sigmoid[1]
        return logit(np.clip(self.class_scores(Z)[:, 1], 0, 1))

    def class_scores(self, Z: Matrix) -> Array:
        if hasattr(self.classifier, "predict_proba"):
            return self.classifier.predict_proba(self._input(Z))
        return (self.classifier.predict(self._input(Z))[:, None] == self.classifier.classes_).astype(float)

    def _input(self, Z: Matrix) -> Matrix:
        return to_dense(Z) if self.needs_dense else Z
