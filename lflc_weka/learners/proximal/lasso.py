"""The lasso for many targets at once, by ADMM. They share one factorisation, however correlated the features are."""

import numpy as np
from scipy import linalg

from lflc_weka.learners.proximal.least_squares import LeastSquares
from lflc_weka.learners.proximal.solver import shrink
from lflc_weka.numerics.matrices import Array


class Lasso:
    """Steps toward the minimum of |XV - Y|^2 / 2 + penalty |V|_1. The caller says when to stop.

    Parameters
    ----------
    squares : LeastSquares
    penalty : float
    rho : float
        The weight that ties the least-squares weights to the sparse ones.
    relaxation : float
        1 is plain ADMM. Up to 2 takes longer steps.
    barred : boolean array of shape (features, targets), optional
        The weights that must stay 0.

    Attributes
    ----------
    V : array of shape (features, targets)
        The sparse weights.
    U : array of shape (features, targets)
        The scaled multipliers.

    Examples
    --------
    >>> lasso = Lasso(LeastSquares(np.eye(2), np.array([[3.0], [0.5]])), penalty=1.0, rho=1.0)
    >>> for _ in range(50):
    ...     lasso.step()
    >>> lasso.V.round(6)
    array([[2.],
           [0.]])
    """

    def __init__(
        self, squares: LeastSquares, penalty: float, rho: float, relaxation: float = 1.0, barred: Array | None = None
    ) -> None:
        self.squares = squares
        self.penalty = penalty
        self.rho = rho
        self.relaxation = relaxation
        self.barred = barred
        self.factor = squares.factorised(rho)
        self.V = np.zeros(squares.H.shape)
        self.U = np.zeros(squares.H.shape)

    def step(self) -> None:
        W = self._solve(self.squares.H + self.rho * (self.V - self.U))
        T = self.relaxation * W + (1 - self.relaxation) * self.V + self.U
        self.V = shrink(T, self.penalty / self.rho)
        if self.barred is not None:
            self.V[self.barred] = 0
        self.U = T - self.V

    def _solve(self, right: Array) -> Array:
        """(G + rho I)^-1 right. For wide X that is Woodbury's identity."""
        if not self.squares.is_wide:
            return linalg.cho_solve(self.factor, right, check_finite=False)
        X = self.squares.X
        return (right - X.T @ linalg.cho_solve(self.factor, X @ right, check_finite=False)) / self.rho
