"""What all estimators share: checking and scaling the input, the decision rule, and scikit-learn's interface."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from os import PathLike
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from lflc_weka.data.dataset import Dataset
from lflc_weka.data.scaling import Groups, fit_scaler
from lflc_weka.data.schema import Schema
from lflc_weka.errors import LflcError
from lflc_weka.learners import model_file
from lflc_weka.learners.parameters import check_parameters
from lflc_weka.learners.thresholds import fit_rule
from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.numerics.seeds import draw_seed, generator
from lflc_weka.numerics.threads import serial_blas
from lflc_weka.trees import cooccurrence

THRESHOLD_FOLDS = 5
CERTAIN = 1e6
"""The score of a probability of exactly 1, whose log-odds would be infinite."""

_INPUT: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class Prediction(NamedTuple):
    """What ``decision_function``, ``predict_proba`` and ``predict`` return, each of shape (n, q)."""

    scores: Array
    probabilities: Array
    labels: Array

    @classmethod
    def from_log_odds(cls, log_odds: Array) -> Self:
        probabilities = expit(log_odds)
        inside = np.clip(probabilities, np.finfo(float).tiny, 1 - np.finfo(float).epsneg)
        return cls(
            np.clip(log_odds, -CERTAIN, CERTAIN), np.where(np.isinf(log_odds), probabilities, inside), log_odds > 0
        )


class Model(Protocol):
    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction: ...


class Training(NamedTuple):
    """Scaled features, boolean labels, the nominal features' columns, and the seed."""

    X: Matrix
    Y: Array
    nominal: Groups
    seed: int


@dataclass(kw_only=True, eq=False, repr=False)
class MultiLabelLearner(ClassifierMixin, BaseEstimator, ABC):
    """The base of every learner. ``lflc algorithms`` and docs/learners.md describe the parameters."""

    scale: str = "range"
    top_features: float | None = None
    nominal: Groups | None = None
    threshold: float | str | None = None
    random_state: Any = None
    n_jobs: int | None = -1

    citation: ClassVar[str] = ""

    @abstractmethod
    def _learn(self, training: Training) -> Model: ...

    def fit(self, X: Matrix | Dataset, y: Any = None) -> Self:
        """Learn from features and an (n, q) matrix of 0/1 labels, or from a ``Dataset`` alone.

        A ``Dataset`` also brings the nominal features and the names, which a saved model keeps.
        """
        check_parameters(self.get_params(deep=False))
        schema, nominal = None, self.nominal
        if isinstance(X, Dataset):
            X.require_complete()
            X, y, schema, nominal = X.X, X.Y if y is None else y, X.schema, X.nominal if nominal is None else nominal
        if y is None:
            raise LflcError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        X = validate_data(self, X, **_INPUT)
        Y, groups = _label_matrix(y, X.shape[0]), [] if nominal is None else [list(map(int, g)) for g in nominal]
        if any(max(group) >= X.shape[1] for group in groups):
            raise LflcError(f"nominal names a column past the {X.shape[1]} that X has")
        seed, scaler = draw_seed(self.random_state), fit_scaler(X, groups, self.scale, self.top_features)
        with serial_blas():
            model = self._learn(Training(scaler.transform(X), Y, scaler.groups(groups), seed))
        rule = (
            None if self.threshold is None else fit_rule(self.threshold, Y, lambda: self._held_out(X, Y, groups, seed))
        )
        self.scaler_, self.model_, self.rule_, self.classes_ = scaler, model, rule, np.arange(Y.shape[1])
        self.n_samples_, self.cooccurrence_ = len(Y), cooccurrence(Y)
        self.schema_: Schema | None = schema
        return self

    def _held_out(self, X: Matrix, Y: Array, nominal: Groups, seed: int) -> Array:
        if len(Y) < THRESHOLD_FOLDS:
            raise LflcError(f"threshold={self.threshold} needs at least {THRESHOLD_FOLDS} training rows")
        folds = generator(seed).permutation(len(Y)) % THRESHOLD_FOLDS
        learner, probabilities = clone(self).set_params(threshold=None, nominal=nominal), np.empty(Y.shape)
        for fold in range(THRESHOLD_FOLDS):
            probabilities[folds == fold] = learner.fit(X[folds != fold], Y[folds != fold]).predict_proba(
                X[folds == fold]
            )
        return probabilities

    def predict_all(self, X: Matrix | Dataset) -> Prediction:
        """The scores, probabilities and label sets, for the price of one."""
        check_is_fitted(self, "model_")
        if isinstance(X, Dataset):
            if self.schema_ and X.schema.features != self.schema_.features:
                raise LflcError(f"{X.path} has other columns than the training data; load it with like=model.schema_")
            X = X.X
        return self.predict_checked(validate_data(self, X, reset=False, **_INPUT))

    def predict_checked(self, X: Matrix) -> Prediction:
        """``predict_all`` without its checks of the input, which take longer than predicting one row."""
        with serial_blas():
            scores, probabilities, labels = self.model_.predict(
                self.scaler_.transform(X), self.n_jobs if X.shape[0] >= 64 else 1
            )
        labels = labels if self.rule_ is None else self.rule_.apply(scores, probabilities)
        return Prediction(scores, probabilities, labels.astype(int))

    def predict(self, X: Matrix | Dataset) -> Array:
        """Each row's labels as 0 or 1."""
        return self.predict_all(X).labels

    def predict_proba(self, X: Matrix | Dataset) -> Array:
        """Each label's probability or, for a learner that votes, its share of the votes."""
        return self.predict_all(X).probabilities

    def decision_function(self, X: Matrix | Dataset) -> Array:
        """The unclipped scores that rank the labels: log-odds, where the learner has probabilities."""
        return self.predict_all(X).scores

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted learner to a model file, which ``lflc_weka.load`` and ``lflc predict`` read."""
        check_is_fitted(self, "model_")
        model_file.save(self, path)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label, tags.classifier_tags.multi_class = True, False
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def _label_matrix(y: Any, rows: int) -> Array:
    Y = to_dense(y)
    Y = Y.reshape(-1, 1) if Y.ndim == 1 else Y
    if Y.ndim != 2 or len(Y) != rows or not Y.shape[1]:
        raise LflcError(f"y must have a row of labels for each of the {rows} rows of X, but its shape is {Y.shape}")
    positive = Y == 1
    if not ((positive | (Y == 0)).all() or (positive | (Y == -1)).all()):
        raise LflcError(
            "Unknown label type: y must hold only 0 and 1 (or -1 and +1). Only binary classification is supported "
            "for each label, so multi-class, continuous and unknown (NaN) values are refused"
        )
    return np.ascontiguousarray(positive)
