"""A choice among the original features for each label."""

from dataclasses import dataclass

import numpy as np

from lflc_weka.features.base import SharedWorkMap, Views
from lflc_weka.features.labels import Sides
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.state import booleans, expect, stored, whole


@stored("subset-map", kept=booleans(None, None), n_features_in_=whole())
@dataclass(eq=False, repr=False)
class SubsetMap(SharedWorkMap):
    """The features that were selected for each label.

    Parameters
    ----------
    kept : boolean array of shape (labels, features)
        Each label keeps at least one feature.

    Examples
    --------
    >>> X = np.array([[1, 2, 3], [4, 5, 6]])
    >>> SubsetMap(np.array([[True, False, True]])).fit(X, [[0], [1]]).transform(X, label=0)
    array([[1., 3.],
           [4., 6.]])
    """

    kept: Array

    def _fit(self, X: Matrix, sides: Sides) -> None:
        pass

    def views(self, X: Matrix, training: bool = False) -> Views:
        return lambda label: X[:, self.columns(label)]

    def columns(self, label: int) -> Array:
        """The indices of the label's features."""
        return np.flatnonzero(self.kept[label])

    def width(self, label: int) -> int:
        return int(self.kept[label].sum())

    def check(self, features: int, labels: int) -> None:
        super().check(features, labels)
        expect(self.kept.shape == (labels, features), "each label must keep or drop each feature")
