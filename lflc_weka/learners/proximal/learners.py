"""LLSF, LLSF-DL, LSML and CLML. Each scales the rows to length 1, and starts from ridge regression."""

from typing import ClassVar

import numpy as np
from scipy import sparse

from lflc_weka.features.neighbours import nearest_neighbours
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.parameters import NOT_NEGATIVE, POSITIVE, Allowed, learner, parameter, whole
from lflc_weka.learners.core.training import Training
from lflc_weka.learners.mlknn import search_memory
from lflc_weka.learners.proximal.least_squares import LeastSquares, least_squares_memory
from lflc_weka.learners.proximal.models import LLSFDLModel, LLSFModel, Regression, most_accurate_cutoff
from lflc_weka.learners.proximal.problems import CLMLProblem, LLSFDLProblem, LLSFProblem, LSMLProblem
from lflc_weka.learners.proximal.solver import descend, minimise
from lflc_weka.numerics.matrices import Array, Matrix, byte_size, join_columns, squared_norms, unit_rows

WEIGHT = Allowed("a number from 0 to 1e15", lambda value: NOT_NEGATIVE.accepts(value) and value <= 1e15)
"""Past that, the squared error would be lost in the rounding of the term that it weighs."""

_RIDGE_HELP = "The penalty of the ridge regression that the descent starts from."
_STEPS_HELP = "The most steps. Stopping early is part of the method, and 0 gives the ridge regression."


class ProximalLearner(Learner):
    """What the four share: how their memory grows."""

    _weight_copies: ClassVar[int]
    """The matrices of features x labels that a step holds at its peak."""
    _label_copies: ClassVar[int]
    """Likewise of labels x labels."""

    def _memory(self, training: Training) -> float:
        rows, features = training.X.shape
        labels = training.Y.shape[1]
        steps = 8.0 * labels * (self._weight_copies * features + self._label_copies * labels + 3 * rows)
        return 2 * byte_size(training.X) + least_squares_memory(training.X) + steps


@learner
class LLSF(ProximalLearner):
    """Learning label-specific features: least squares with an L1 penalty and a label correlation term.

    Examples
    --------
    >>> from lflc_weka import LLSF
    >>> X = [[1, 0], [0, 1], [1, 1]]
    >>> LLSF().fit(X, [[1, 0], [0, 1], [1, 1]]).predict([[1, 0]])
    array([[1, 0]])
    """

    alpha: float = parameter(2**-5, WEIGHT, "The weight of the label correlation term.")
    beta: float = parameter(2**-3, WEIGHT, "The weight of the L1 penalty.")
    gamma: float = parameter(0.1, POSITIVE, _RIDGE_HELP)
    max_iter: int = parameter(100, whole(0), _STEPS_HELP)

    display_name = "LLSF"
    citation = (
        "Huang, Li, Huang and Wu, Learning label specific features for multi-label classification, IEEE ICDM, 2015"
    )
    accepts_unknown = False
    _weight_copies = 12
    _label_copies = 5

    def _learn(self, training: Training) -> LLSFModel:
        squares = LeastSquares(unit_rows(training.X), training.Y, self.n_jobs)
        R = self.alpha * (1 - _cosines(training.Y))
        W, _ = minimise(LLSFProblem(squares, R, self.beta, self.gamma), self.max_iter)
        return LLSFModel(W)


@learner
class LLSFDL(ProximalLearner):
    """LLSF-DL: LLSF with the labels as further features, whose predictions are fed back.

    Examples
    --------
    >>> from lflc_weka import LLSFDL
    >>> X = [[1, 0], [0, 1], [1, 1]]
    >>> LLSFDL().fit(X, [[1, 0], [0, 1], [1, 1]]).predict([[1, 0]])
    array([[1, 0]])
    """

    alpha: float = parameter(4**-2, WEIGHT, "The weight of the label correlation term.")
    beta: float = parameter(4**-2, WEIGHT, "The L1 penalty on the features' weights.")
    gamma: float = parameter(4.0**3, WEIGHT, "The L1 penalty on the labels' weights.")
    rho: float = parameter(0.1, POSITIVE, _RIDGE_HELP)
    max_iter: int = parameter(100, whole(0), _STEPS_HELP)

    display_name = "LLSF-DL"
    citation = (
        "Huang, Li, Huang and Wu, Learning label-specific features and class-dependent labels for multi-label "
        "classification, IEEE TKDE 28, 2016"
    )
    accepts_unknown = False
    _weight_copies = 13
    _label_copies = 10

    def _learn(self, training: Training) -> LLSFDLModel:
        squares = LeastSquares(_with_intercept(training.X), training.Y, self.n_jobs)
        R = self.alpha * (1 - _cosines(_empty_as_full(training.Y)))
        # The authors' own settings run away, and count on the stop where the monitor reaches 0.
        W, B, _ = descend(LLSFDLProblem(squares, R, self.beta, self.gamma, self.rho), self.max_iter)
        plain_W, _ = descend(LLSFProblem(squares, R, self.beta, self.rho, LLSFDLProblem.tolerance), self.max_iter)
        return LLSFDLModel(_split_intercept(plain_W), _split_intercept(W), B)


@learner
class LSML(ProximalLearner):
    """LSML: label-specific features with missing labels, which learned label correlations fill in.

    To this method a 0 means "absent or missing", so it reads an unknown label as 0.

    Examples
    --------
    >>> from lflc_weka import LSML
    >>> X = [[1, 0], [0, 1], [1, 1]]
    >>> LSML().fit(X, [[1, 0], [0, 1], [1, 1]]).predict([[1, 0]])
    array([[1, 0]])
    """

    lambda1: float = parameter(100.0, WEIGHT, "How closely the filled-in labels keep to the given ones.")
    lambda2: float = parameter(1e-5, WEIGHT, "The L1 penalty on the features' weights.")
    lambda3: float = parameter(1e-3, WEIGHT, "The L1 penalty on the label correlations.")
    lambda4: float = parameter(1e-5, WEIGHT, "How alike the weights of correlated labels must be.")
    rho: float = parameter(1.0, POSITIVE, _RIDGE_HELP)
    max_iter: int = parameter(30, whole(0), _STEPS_HELP)

    display_name = "LSML"
    citation = (
        "Huang, Qin, Zheng, Cheng, Yuan, Zhang and Huang, Improving multi-label classification with missing labels "
        "by learning label-specific features, Information Sciences 492, 2019"
    )
    accepts_unknown = True
    _weight_copies = 12
    _label_copies = 12

    def _learn(self, training: Training) -> Regression:
        squares = LeastSquares(_with_intercept(training.X), training.Y, self.n_jobs)
        problem = LSMLProblem(squares, self.lambda1, self.lambda2, self.lambda3, self.lambda4, self.rho)
        W, _, _ = minimise(problem, self.max_iter)
        cutoff = most_accurate_cutoff(squares.X @ W, training.Y, training.known)
        return _split_intercept(W, cutoff)


@learner
class CLML(ProximalLearner):
    """CLML: common and label-specific features, with scores that are smooth over related labels and near rows.

    Examples
    --------
    >>> from lflc_weka import CLML
    >>> X = [[1, 0], [0, 1], [1, 1]]
    >>> CLML().fit(X, [[1, 0], [0, 1], [1, 1]]).predict([[1, 0]])
    array([[1, 0]])
    """

    alpha: float = parameter(2**-6, WEIGHT, "How alike the scores of correlated labels must be.")
    beta: float = parameter(2**-7, WEIGHT, "The L1 penalty, which selects each label's own features.")
    gamma: float = parameter(8.0, POSITIVE, _RIDGE_HELP)
    lambda1: float = parameter(2**-7, WEIGHT, "How alike the scores of neighbouring rows must be.")
    lambda2: float = parameter(2**-5, WEIGHT, "The L2,1 penalty, which selects the common features.")
    n_neighbours: int = parameter(10, whole(1), "The rows in a row's neighbourhood, counting itself.")
    max_iter: int = parameter(30, whole(0), _STEPS_HELP)

    display_name = "CLML"
    citation = (
        "Li, Li, Hu and Yu, Learning common and label-specific features for multi-label classification with "
        "correlation information, Pattern Recognition 121, 2022"
    )
    accepts_unknown = False
    _weight_copies = 12
    _label_copies = 4

    def _learn(self, training: Training) -> Regression:
        X = unit_rows(training.X)
        problem = CLMLProblem(
            squares=LeastSquares(X, training.Y),
            cosines=_cosines(_empty_as_full(training.Y)),
            neighbours=self._neighbour_graph(X),
            alpha=self.alpha,
            beta=self.beta,
            lambda1=self.lambda1,
            lambda2=self.lambda2,
            ridge=self.gamma,
        )
        W, _ = minimise(problem, self.max_iter)
        return Regression(W, np.zeros(W.shape[1]), most_accurate_cutoff(X @ W, training.Y))

    def _memory(self, training: Training) -> float:
        rows = len(training.Y)
        k = min(self.n_neighbours, rows)
        search = 2 * byte_size(training.X) + search_memory(training.X, k, self.n_jobs)
        return max(search, super()._memory(training)) + 48.0 * k * rows

    def _neighbour_graph(self, X: Matrix) -> Matrix:
        """A 1 from each row to each of its neighbours. A row of zeros would be near to all, so it takes no part."""
        shape = (X.shape[0], X.shape[0])
        members = np.flatnonzero(squared_norms(X))
        others = min(self.n_neighbours, len(members)) - 1
        if others < 1:
            return sparse.csr_matrix(shape)
        targets = members[nearest_neighbours(X[members], None, others, self.n_jobs).ravel()]
        return sparse.csr_matrix((np.ones(len(targets)), (members.repeat(others), targets)), shape)


def _cosines(Y: Array) -> Array:
    columns = unit_rows(Y.T.astype(float))
    return columns @ columns.T


def _empty_as_full(Y: Array) -> Array:
    """The authors add a tiny number before they take cosines, so a label with no rows acts as one with all."""
    return Y | ~Y.any(axis=0)


def _with_intercept(X: Matrix) -> Matrix:
    return join_columns([unit_rows(X), np.ones((X.shape[0], 1))])


def _split_intercept(W: Array, cutoff: float = 0.5) -> Regression:
    return Regression(W[:-1].copy(), W[-1].copy(), cutoff)
