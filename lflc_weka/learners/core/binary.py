"""Fitted binary classifiers. Each gives log-odds, which are infinite for a hard 0 or 1."""

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from scipy.special import logit

from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.state import FLAG, FOREIGN, NUMBER, choice, expect, floats, optional, record, stored, tuple_of


@runtime_checkable
class BinaryModel(Protocol):
    def log_odds(self, Z: Matrix) -> Array: ...

    def check(self, width: int) -> None:
        """On loading: raise ``InvalidState`` unless the classifier reads so many columns."""


def certain(positive: Any) -> Array:
    return np.where(positive, np.inf, -np.inf)


@stored("constant", positive=FLAG)
@dataclass(frozen=True)
class Constant:
    positive: bool

    def log_odds(self, Z: Matrix) -> Array:
        return np.full(Z.shape[0], np.inf if self.positive else -np.inf)

    def check(self, width: int) -> None:
        pass


@stored(
    "linear", weights=floats(None), bias=NUMBER, slope=NUMBER, offset=NUMBER, source=choice("svm", "ridge", "prior")
)
@dataclass(frozen=True)
class Linear:
    """The decision value is ``Z @ weights + bias``, and ``slope`` and ``offset`` are its sigmoid.

    ``source`` says whose weights they are: the SVM's, or a ridge regression's where the SVM had w = 0. With ``prior``
    neither parted the classes out of fold, and the slope is so small that the weights only order the rows.
    """

    weights: Array
    bias: float
    slope: float = 1.0
    offset: float = 0.0
    source: str = "svm"

    def log_odds(self, Z: Matrix) -> Array:
        """Columns that Z lacks at its end count as 0."""
        return self.slope * (Z @ self.weights[: Z.shape[1]]) + (self.slope * self.bias + self.offset)

    def check(self, width: int) -> None:
        expect(len(self.weights) == width, f"a linear classifier has a weight for each of its {width} columns")


@stored("hard", model=record(BinaryModel))
@dataclass(frozen=True)
class Hard:
    model: BinaryModel

    def log_odds(self, Z: Matrix) -> Array:
        return certain(self.model.log_odds(Z) > 0)

    def check(self, width: int) -> None:
        self.model.check(width)


@stored("foreign", classifier=FOREIGN, needs_dense=FLAG, sigmoid=optional(tuple_of(NUMBER, 2)))
@dataclass(frozen=True)
class Foreign:
    """A Weka or scikit-learn classifier. With a ``sigmoid``, its decision values are used, not its probabilities."""

    classifier: Any
    needs_dense: bool = False
    sigmoid: tuple[float, float] | None = None

    def log_odds(self, Z: Matrix) -> Array:
        if self.sigmoid:
            slope, offset = self.sigmoid
            return slope * self.classifier.decision_function(self._input(Z)) + offset
        return logit(np.clip(self.class_scores(Z)[:, 1], 0, 1))

    def class_scores(self, Z: Matrix) -> Array:
        if hasattr(self.classifier, "predict_proba"):
            return self.classifier.predict_proba(self._input(Z))
        return (self.classifier.predict(self._input(Z))[:, None] == self.classifier.classes_).astype(float)

    def check(self, width: int) -> None:
        can_predict = hasattr(self.classifier, "predict") or hasattr(self.classifier, "predict_proba")
        expect(can_predict, "a base learner is a classifier")

    def _input(self, Z: Matrix) -> Matrix:
        return to_dense(Z) if self.needs_dense else Z
