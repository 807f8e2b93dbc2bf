"""The interface of a feature map."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from lflc_weka.errors import LflcError
from lflc_weka.features.labels import Sides
from lflc_weka.numerics.matrices import Array, Matrix, byte_size
from lflc_weka.numerics.parameterised import Parameterised
from lflc_weka.state import expect, stored, whole

Views = Callable[[int], Matrix]
"""Gives a label's features for one set of rows."""


class FeatureMap(Parameterised, ABC):
    """What each label's classifier sees of a row.

    Subclass this with ``fit`` and ``transform``, and give the result to ``LabelSpecific``. The other methods are
    optional.

    Attributes
    ----------
    accepts_unknown : bool
        Whether ``fit`` takes labels that are unknown, as NaN.

    Examples
    --------
    >>> class MeanDifference(FeatureMap):
    ...     def fit(self, X, Y):
    ...         self.means_ = [X[y == 1].mean(axis=0) for y in Y.T]
    ...         return self
    ...     def transform(self, X, label):
    ...         return X - self.means_[label]
    >>> X = np.array([[0.0], [2.0], [7.0]])
    >>> MeanDifference().fit(X, np.array([[1], [1], [0]])).transform(X, label=0).ravel()
    array([-1.,  1.,  6.])
    """

    accepts_unknown: ClassVar[bool] = False

    @abstractmethod
    def fit(self, X: Matrix, Y: Array) -> Self:
        """Learn from the training rows (an array or a CSR matrix) and their 0/1 labels."""

    @abstractmethod
    def transform(self, X: Matrix, label: int) -> Matrix:
        """The features of the label with this index, one row for each row of X."""

    def views(self, X: Matrix, training: bool = False) -> Views:
        """Override to share work between the labels, or to treat the training rows differently."""
        return partial(self.transform, X)

    def feature_names(self, label: int, count: int) -> list[str]:
        """Names for the label's ``count`` features, in exported files and explanations."""
        return [f"feature_{i}" for i in range(1, count + 1)]

    def width(self, label: int) -> int | None:
        """The number of the label's features, if the fitted map can tell without rows."""
        return None

    def check(self, features: int, labels: int) -> None:
        """Called on a loaded map: raise ``InvalidState`` unless it was fitted on so many features and labels."""

    def widths(self, X: Matrix, Y: Array) -> Array:
        """Before fitting: the greatest number of features that each label will get."""
        return np.full(Y.shape[1], X.shape[1])

    def memory(self, X: Matrix, Y: Array, threads: int) -> float:
        """Before fitting: the peak bytes of the fit, and then of the features of ``threads`` labels at a time."""
        return float(threads * byte_size(X))


class SharedWorkMap(FeatureMap):
    """A map that checks its input, takes unknown labels, and is written in terms of ``views``."""

    accepts_unknown = True

    def fit(self, X: Matrix, Y: Array) -> Self:
        X = _as_numbers(X)
        sides = Sides.of(Y)
        if sides.positive.ndim != 2 or len(sides.positive) != X.shape[0]:
            raise LflcError(f"Y must have one row of labels for each of the {X.shape[0]} rows of X")
        self.n_features_in_ = X.shape[1]
        self._fit(X, sides)
        return self

    def transform(self, X: Matrix, label: int) -> Matrix:
        X = _as_numbers(X)
        if X.shape[1] != self.n_features_in_:
            raise LflcError(f"X has {X.shape[1]} features, but the map was fitted on {self.n_features_in_}")
        return self.views(X)(label)

    def check(self, features: int, labels: int) -> None:
        expect(self.n_features_in_ == features, f"the feature map must read {features} features")

    @abstractmethod
    def _fit(self, X: Matrix, sides: Sides) -> None: ...

    @abstractmethod
    def views(self, X: Matrix, training: bool = False) -> Views: ...


@stored("identity-map", n_features_in_=whole())
class IdentityMap(SharedWorkMap):
    """The original features, for every label.

    Examples
    --------
    >>> IdentityMap().fit([[1, 2], [3, 4]], [[0], [1]]).transform([[5, 6]], label=0)
    array([[5., 6.]])
    """

    def _fit(self, X: Matrix, sides: Sides) -> None:
        pass

    def views(self, X: Matrix, training: bool = False) -> Views:
        return lambda label: X

    def width(self, label: int) -> int:
        return self.n_features_in_

    def memory(self, X: Matrix, Y: Array, threads: int) -> float:
        return 0.0


def _as_numbers(X: Matrix) -> Matrix:
    X = sparse.csr_matrix(X, dtype=np.float64) if sparse.issparse(X) else np.asarray(X, dtype=np.float64)
    if X.ndim != 2 or 0 in X.shape:
        raise LflcError(f"X must be a matrix with at least one row and one feature, but its shape is {X.shape}")
    if not np.isfinite(X.data if sparse.issparse(X) else X).all():
        raise LflcError("X must hold no NaN or infinity")
    return X
