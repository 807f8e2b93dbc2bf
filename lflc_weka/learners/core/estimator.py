"""The scikit-learn front of every learner. Only Python users load it, which spares the commands that import."""

from collections.abc import Iterator
from functools import cache
from os import PathLike
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted
lazy import narwhals

from lflc_weka.data.dataset import Dataset
from lflc_weka.data.frames import is_frame
from lflc_weka.data.row_index import check_row_order
from lflc_weka.data.schema import Schema
from lflc_weka.errors import LflcError
from lflc_weka.learners import files
from lflc_weka.learners.core.inputs import examples_of, labels_for, rows_for
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.registry import name_of
from lflc_weka.model import Model
from lflc_weka.numerics.matrices import Array
from lflc_weka.prediction import Prediction


class Estimator(ClassifierMixin, BaseEstimator, Learner):
    """The methods that every learner has in Python.

    X is an array, a sparse matrix, a pandas or Polars frame of mixed types, or a ``Dataset``.

    Attributes
    ----------
    model_ : Model
        The schema, encoder, predictor and rule.
    label_names_ : list of str
    schema_ : Schema or None
        The training columns, if they had names. ``load_dataset`` takes it as ``like``.
    classes_, n_features_in_, feature_names_in_
        As in scikit-learn.
    """

    model_: Model

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from features and labels, or from a ``Dataset`` alone.

        Parameters
        ----------
        y : array, sparse matrix or frame of shape (n, q), or each row's tags
            1 and 0, or +1 and -1. NaN is an unknown label.
        sample_weight : array of whole numbers, optional
            A row counts as repeated so many times.
        """
        if y is None and not isinstance(X, Dataset):
            raise LflcError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        return self._holding(self.train(examples_of(X, y, sample_weight)))

    def _holding(self, model: Model) -> Self:
        self.model_ = model
        self._trained_threshold = self.threshold
        self.classes_ = np.arange(model.label_count)
        self.n_features_in_ = model.feature_count + len(model.encoder.vocabularies)
        self.__dict__.pop("feature_names_in_", None)
        if model.schema:
            self.feature_names_in_ = np.array([feature.name for feature in model.schema.features], object)
        return self

    @property
    def label_names_(self) -> list[str]:
        return self.model_.label_names

    @property
    def schema_(self) -> Schema | None:
        return self.model_.schema

    def current_model(self) -> Model:
        """The model, with the rule of a ``threshold`` that was set after the fit."""
        check_is_fitted(self, "model_")
        if self.threshold == self._trained_threshold:
            return self.model_
        return self.model_.with_threshold(self.threshold)

    def _blocks(self, X: Any) -> Iterator[Prediction]:
        model = self.current_model()
        for _, prediction in model.predict_blocks(rows_for(model, X, type(self).__name__), self.n_jobs):
            yield prediction

    def predict_all(self, X: Any) -> Prediction:
        """The scores, probabilities and label sets, for the price of one."""
        model = self.current_model()
        prediction = model.predict(rows_for(model, X, type(self).__name__), self.n_jobs)
        return prediction._replace(labels=prediction.labels.astype(int))

    def predict(self, X: Any) -> Array:
        """Each row's labels as 0 or 1."""
        return np.vstack([block.labels for block in self._blocks(X)], dtype=int)

    def predict_proba(self, X: Any) -> Array:
        """Each label's probability or, for a learner that votes, its share of the votes."""
        return np.vstack([block.probabilities for block in self._blocks(X)])

    def decision_function(self, X: Any) -> Array:
        """The unclipped scores that rank the labels: log-odds, where the learner has probabilities."""
        return np.vstack([block.scores for block in self._blocks(X)])

    def predict_frame(self, X: Any, probabilities: bool = False) -> Any:
        """A frame with a column for each label, by name. It is of X's kind and has its index, if X is a frame."""
        values = self.predict_proba(X) if probabilities else self.predict(X)
        columns = dict(zip(self.label_names_, values.T))
        if not is_frame(X):
            return narwhals.from_dict(columns, backend="pandas").to_native()
        frame = narwhals.from_dict(columns, backend=narwhals.get_native_namespace(X)).to_native()
        if hasattr(X, "index"):
            frame.index = X.index
        return frame

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The subset accuracy: the share of rows whose known labels are all right.

        A ``Dataset`` brings its own labels, which are matched by name, and its instance weights.
        """
        check_row_order({"X": X, "y": y, "sample_weight": sample_weight})
        predicted = self.predict(X)
        truth, known = labels_for(self.model_, X if y is None and isinstance(X, Dataset) else y, len(predicted))
        is_wrong = (predicted == 1) != truth
        weights = np.ones(len(truth)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        if isinstance(X, Dataset):
            weights = weights * X.weights
        if known is not None:
            is_wrong &= known
            weights = weights * known.any(axis=1)
        if not weights.any():
            raise LflcError("No row has both a known label and a weight, so there is nothing to score")
        return float(np.average(~is_wrong.any(axis=1), weights=weights))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted learner to a model file, which ``lflc_weka.load`` and ``lflc predict`` read."""
        files.save_model(path, self, self.current_model())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.multi_class = False
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        return tags


@cache
def estimator_class(method: type[Learner]) -> type[Estimator]:
    """The class that ``lflc_weka`` exports under the learner's own class name."""
    if issubclass(method, Estimator):
        return method
    home = "lflc_weka" if name_of(method) else method.__module__
    return type(method.__name__, (method, Estimator), {"__module__": home, "__doc__": method.__doc__})


def save(model: Estimator, path: str | PathLike[str]) -> None:
    """Write a fitted learner to a model file.

    Parameters
    ----------
    model : one of our learners, fitted
    path : str or path

    Examples
    --------
    >>> import tempfile
    >>> from lflc_weka import MLkNN, load_dataset
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(MLkNN().fit(load_dataset("arff/digits.arff")), f"{folder}/digits.lflc")
    ...     load(f"{folder}/digits.lflc").label_names_[:2]
    ['top', 'upper_right']
    """
    if not isinstance(model, Estimator):
        raise LflcError(
            f"save takes one of our learners, not a {type(model).__name__}. Of a search, save best_estimator_; "
            "another estimator can be fitted and saved inside an OutsideLearner"
        )
    model.save(path)


def load(path: str | PathLike[str], trust: bool = False) -> Estimator:
    """Read a model file of any release, as a fitted learner.

    Parameters
    ----------
    path : str or path
    trust : bool
        Admit a Weka, scikit-learn or custom object, whose loading can run code. Without it, loading runs none.

    Examples
    --------
    >>> import tempfile
    >>> from lflc_weka import MLkNN, load_dataset
    >>> data = load_dataset("arff/digits.arff")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     MLkNN().fit(data).save(f"{folder}/digits.lflc")
    ...     load(f"{folder}/digits.lflc").predict(data.X[1:2]).tolist()
    [[0, 1, 1, 0, 0, 0, 0]]
    """
    learner, model = files.read_file(path, trust)
    estimator = object.__new__(estimator_class(type(learner)))
    estimator.__dict__.update(vars(learner))
    return estimator._holding(model)
