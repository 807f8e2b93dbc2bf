"""ML-DT: one decision tree for all labels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
lazy from sklearn.tree import DecisionTreeClassifier

from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.parameters import NOT_NEGATIVE, learner, optional, parameter, whole
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Matrix, byte_size
from lflc_weka.prediction import Prediction
from lflc_weka.state import are_indices, expect, floats, integers, record, stored

LARGEST = float(np.finfo(np.float32).max)
LIBRARY_BYTES = 32 * 2**20
"""scikit-learn, once imported."""


@stored("splits", columns=integers("splits"), thresholds=floats("splits"), children=integers("splits", 2))
@dataclass(frozen=True)
class Splits:
    """A binary tree. Its nodes are numbered with the splits first, a parent before its children, and then the leaves.

    A row goes to a split's second child if its value in that column is above the threshold.
    """

    columns: Array
    thresholds: Array
    children: Array

    def leaves(self, X: Matrix) -> Array:
        """The leaf of each row, counted from 0."""
        X = _single_precision(X)
        count = len(self.columns)
        nodes = np.zeros(X.shape[0], np.int64)
        moving = np.flatnonzero(nodes < count)
        while len(moving):
            at = nodes[moving]
            values = np.asarray(X[moving, self.columns[at]]).ravel()
            nodes[moving] = self.children[at, (values > self.thresholds[at]).astype(int)]
            moving = moving[nodes[moving] < count]
        return nodes - count

    def check_state(self) -> None:
        count = len(self.columns)
        others = np.arange(1, 2 * count + 1)
        expect(np.array_equal(np.sort(self.children, axis=None), others), "each node but the root must have one parent")
        expect((self.children > np.arange(count)[:, None]).all(), "a parent must come before its children")


@stored("ml-dt-model", splits=record(Splits), frequencies=floats(None, None))
@dataclass(frozen=True)
class MLDTModel:
    """``frequencies`` has a row of labels for each leaf."""

    splits: Splits
    frequencies: Array

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        shares = self.frequencies[self.splits.leaves(X)]
        return Prediction(shares, shares, shares > 0.5)

    def check(self, features: int, labels: int) -> None:
        leaves = len(self.splits.columns) + 1
        expect(are_indices(self.splits.columns, features), "each split must be on one of the features")
        expect(self.frequencies.shape == (leaves, labels), "each leaf must have a frequency for each label")
        expect(((self.frequencies >= 0) & (self.frequencies <= 1)).all(), "frequencies must lie from 0 to 1")


@learner
class MLDT(Learner):
    """A reconstruction of ML-DT: a decision tree whose splits lower the sum of the labels' entropies.

    Examples
    --------
    >>> from lflc_weka import MLDT
    >>> X = [[0], [1], [2], [7], [8], [9]]
    >>> Y = [[1, 0]] * 3 + [[0, 1]] * 3
    >>> MLDT(min_leaf=3).fit(X, Y).predict_proba([[1], [8]])
    array([[0.875, 0.125],
           [0.125, 0.875]])
    """

    min_leaf: int = parameter(10, whole(1), "The fewest training rows in a leaf.")
    max_depth: int | None = parameter(None, optional(whole(1)), "The most splits above a leaf.")
    smoothing: float = parameter(1.0, NOT_NEGATIVE, "The rows' worth of the overall frequencies that each leaf adds.")

    display_name = "ML-DT"
    citation = "Reconstructed from Clare and King, Knowledge discovery in multi-label phenotype data, PKDD, 2001"
    accepts_unknown = False

    def _learn(self, training: Training) -> MLDTModel:
        Y = training.Y
        splits = self._grow(training)
        leaves = splits.leaves(training.X)
        members = sparse.csr_matrix((np.ones(len(Y)), (leaves, np.arange(len(Y)))))
        counts = members @ Y + self.smoothing * Y.mean(axis=0)
        sizes = np.bincount(leaves) + self.smoothing
        return MLDTModel(splits, counts / sizes[:, None])

    def _grow(self, training: Training) -> Splits:
        grower = DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=self.min_leaf, max_depth=self.max_depth, random_state=training.seed
        )
        tree = grower.fit(_single_precision(training.X), training.Y).tree_
        is_leaf = tree.children_left < 0
        # scikit-learn mixes splits and leaves, but it too puts a parent before its children.
        numbers = np.argsort(np.argsort(is_leaf, kind="stable"))
        children = np.column_stack([tree.children_left, tree.children_right])[~is_leaf]
        return Splits(tree.feature[~is_leaf], tree.threshold[~is_leaf], numbers[children])

    def _memory(self, training: Training) -> float:
        rows, labels = training.Y.shape
        leaves = min(rows / self.min_leaf, 2.0 ** min(self.max_depth or 64, 64))
        return LIBRARY_BYTES + 2 * byte_size(training.X) + 28.0 * rows * labels + leaves * (64.0 * labels + 256)


def _single_precision(X: Matrix) -> Matrix:
    """scikit-learn's trees compare in single precision."""
    if sparse.issparse(X):
        return sparse.csr_matrix((_single_precision(X.data), X.indices, X.indptr), shape=X.shape)
    return np.clip(X, -LARGEST, LARGEST).astype(np.float32)
