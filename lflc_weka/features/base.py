"""The interface of a feature map."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.state import stored

Views = Callable[[int], Matrix]
"""Gives a label's features for one set of rows."""


class FeatureMap(BaseEstimator, ABC):
    """Subclass this with ``fit`` and ``transform``, and give the result to ``LabelSpecific``."""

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


class SharedWorkMap(FeatureMap):
    """A map that is written in terms of ``views``."""

    def fit(self, X: Matrix, Y: Array) -> Self:
        X, Y = _checked(X), to_dense(Y).astype(bool)
        if Y.ndim != 2 or len(Y) != X.shape[0]:
            raise ValueError(f"Y must have one row of labels for each of the {X.shape[0]} rows of X")
        self.n_features_in_ = X.shape[1]
        self._fit(X, Y)
        return self

    def transform(self, X: Matrix, label: int) -> Matrix:
        X = _checked(X)
        if X.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {X.shape[1]} features, but the map was fitted on {self.n_features_in_}")
        return self.views(X)(label)

    @abstractmethod
    def _fit(self, X: Matrix, Y: Array) -> None: ...

    @abstractmethod
    def views(self, X: Matrix, training: bool = False) -> Views: ...


@stored("identity-map")
class IdentityMap(SharedWorkMap):
    """The original features, for every label."""

    def _fit(self, X: Matrix, Y: Array) -> None:
        pass

    def views(self, X: Matrix, training: bool = False) -> Views:
        return lambda label: X


def _checked(X: Matrix) -> Matrix:
    X = check_array(X, accept_sparse="csr", dtype=np.float64)
    return sparse.csr_matrix(X) if sparse.issparse(X) else X
