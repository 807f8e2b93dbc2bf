"""Solve one linear SVM (hinge loss, free bias) and, from that solution, its calibration folds."""

import warnings
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from lflc_weka.numerics.compiled import in_place
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.svm.coordinate import SparseSolver
from lflc_weka.svm.newton import DenseSolver
from lflc_weka.svm.point import Effort, Point, Solver
from lflc_weka.svm.working_set import narrowed

TOLERANCE = 1e-4
"""Within Weka's own, 1e-3, so that its SMO seldom has a step left to take."""
FOLD_TOLERANCE = 5e-2

# The first penalty, over C: from nothing, from a similar problem, and for a fold.
COLD_SIGMA = 4.0
WARM_SIGMA = 8.0
FOLD_SIGMA = 6.0

MAX_DENSIFIED_CELLS = 10**8
WIDE = 1.5
"""With more than so many columns for each row, the rows' inner products are the smaller problem."""

_NO_FOLDS = np.empty(0, np.int64)


@dataclass
class Solution:
    """A solved SVM.

    Attributes
    ----------
    alpha : array
        The rows' multipliers, from 0 to C.
    weights : array
    bias : float
    values : array
        The rows' decision values.
    held_out : array
        Each row's decision value from the fold that left it out, or NaN where that fold had one class.
    is_flat : bool
        Whether the optimum is w = 0. The folds are then not solved.
    fold_alphas : dict
        Each solved fold's multipliers.
    """

    alpha: Array
    weights: Array
    bias: float
    values: Array
    held_out: Array
    is_flat: bool
    fold_alphas: dict[int, Array] = field(default_factory=dict)


def solve(Z: Matrix, y: Array, C: float = 1.0, folds: Array = _NO_FOLDS, start: Solution | None = None) -> Solution:
    """Find the linear SVM of some rows.

    Parameters
    ----------
    Z : array or CSR matrix
        The rows.
    y : array of bool
        Their classes. Both must occur.
    C : float
        The cost of a margin violation.
    folds : array of int, optional
        Each row's calibration fold, from 0.
    start : Solution, optional
        A solution for the same rows, folds and C, with some other columns.

    Examples
    --------
    >>> solution = solve(np.array([[0.0], [1], [3], [4]]), np.array([False, False, True, True]))
    >>> solution.values.round(2)
    array([-2., -1.,  1.,  2.])
    """
    if sparse.issparse(Z):
        fitter = _Fitter(Z, y, C)
        solution = fitter.solve(folds, start)
        if not fitter.converged and Z.shape[0] * Z.shape[1] <= MAX_DENSIFIED_CELLS:
            return solve(Z.toarray(), y, C, folds)
        first_row = slice(Z.indptr[0], Z.indptr[1])
        solution.bias = float(solution.values[0] - Z.data[first_row] @ solution.weights[Z.indices[first_row]])
    else:
        mean = np.full(len(Z), 1 / len(Z)) @ Z
        centred = np.subtract(Z, mean, order="C")
        is_wide = Z.shape[1] > WIDE * Z.shape[0]
        rows = _square_equivalent(centred) if is_wide else centred
        fitter = _Fitter(rows, y, C)
        solution = fitter.solve(folds, start)
        _reconcile(rows, fitter.signs, C, solution)
        if is_wide:
            solution.weights = (fitter.signs * solution.alpha) @ centred
        solution.bias = float(solution.values.mean() - solution.weights @ mean)
    if not fitter.converged:
        from sklearn.exceptions import ConvergenceWarning

        warnings.warn("An SVM stopped short of its optimum; try scale=robust.", ConvergenceWarning, stacklevel=2)
    return solution


class _Fitter:
    """Solves for rows that are sparse, or dense and centred. It leaves the bias to the caller."""

    def __init__(self, Z: Matrix, y: Array, C: float) -> None:
        self.signs = 2.0 * y - 1
        self.solver = SparseSolver(Z, self.signs) if sparse.issparse(Z) else DenseSolver(Z, self.signs)
        self.width = Z.shape[1]
        self.C = float(C)
        self.converged = True

    def solve(self, folds: Array, start: Solution | None) -> Solution:
        count = len(self.signs)
        if start and start.is_flat:
            start = None
        alpha = start.alpha.copy() if start else np.zeros(count)
        point = Point(alpha, np.zeros(self.width), np.full(count, self.signs.sum() / count))
        sigma = (WARM_SIGMA if start else COLD_SIGMA) * self.C
        effort = Effort(sigma, TOLERANCE, trusts_alpha=start is not None)
        self._optimise(self._solver_near(start), point, np.full(count, self.C), effort)
        _balance(self.signs, self.C, alpha)

        spread = float(point.values.std())
        held_out = np.full(len(folds), np.nan)
        solution = Solution(alpha, point.weights, 0.0, point.values, held_out, spread < self.solver.noise)
        if len(folds) and not solution.is_flat:
            self._hold_out(solution, folds, spread, start.fold_alphas if start and _is_near(start, alpha) else {})
        return solution

    def _hold_out(self, solution: Solution, folds: Array, spread: float, starts: dict[int, Array]) -> None:
        """A fold starts from the same fold of a similar problem, or else from the solution on all rows."""
        sigma = FOLD_SIGMA * self.C / min(spread, 1.0)
        solver = self._solver_near(solution)
        for fold in range(folds.max() + 1):
            is_in = folds != fold
            has_both_classes = abs(self.signs @ is_in) < np.count_nonzero(is_in)
            if not has_both_classes:
                continue
            is_warm = fold in starts
            alpha = starts.get(fold, solution.alpha).copy()
            point = Point(alpha, solution.weights.copy(), solution.values.copy())
            # A row with no room for a multiplier is out of the problem, but still gets its decision value.
            effort = Effort(sigma, FOLD_TOLERANCE, trusts_alpha=is_warm)
            self._optimise(solver, point, self.C * is_in, effort)
            np.copyto(solution.held_out, point.values, where=~is_in)
            solution.fold_alphas[fold] = alpha

    def _solver_near(self, solution: Solution | None) -> Solver:
        if solution and isinstance(self.solver, DenseSolver):
            return narrowed(self.solver, solution.values)
        return self.solver

    def _optimise(self, solver: Solver, point: Point, upper: Array, effort: Effort) -> None:
        self.converged &= solver.optimise(point, upper, effort)
        _centre_bias(self.signs, upper, point.alpha, point.values)


def _is_near(start: Solution, alpha: Array) -> bool:
    """Whether the change of columns moved the multipliers far less than leaving out a fold did."""
    if 0 not in start.fold_alphas:
        return False
    return bool(2 * abs(alpha - start.alpha).sum() < abs(start.fold_alphas[0] - start.alpha).sum())


def _square_equivalent(Z: Array) -> Array:
    """Rows with the same inner products, and so the same multipliers, in as many columns as there are rows."""
    gram = Z @ Z.T
    gram[np.diag_indices_from(gram)] += 1e-12 * gram.trace() / len(gram) + 1e-100
    return np.linalg.cholesky(gram)


def _reconcile(Z: Array, signs: Array, C: float, solution: Solution) -> None:
    """Weka makes its weights from the multipliers, and large features magnify their error. Take it out of the free."""
    alpha = solution.alpha
    error = solution.weights - (signs * alpha) @ Z
    if abs(Z @ error).max() <= TOLERANCE:
        return
    free = (alpha > 0) & (alpha < C)
    if not free.any():
        return
    effects = np.column_stack([Z[free], np.ones(free.sum())]).T * signs[free]
    mended = alpha[free] + np.linalg.lstsq(effects, np.append(error, 0))[0]
    keeps_balance = abs(signs[free] @ (mended - alpha[free])) < 1e-11 * C
    if mended.min() >= 0 and mended.max() <= C and keeps_balance:
        alpha[free] = mended


def _balance(signs: Array, C: float, alpha: Array) -> None:
    """Make sum(y alpha) zero to the last bits: SMO preserves that sum but never repairs it."""
    alpha[alpha < 1e-13 * C] = 0
    alpha[alpha > C * (1 - 1e-13)] = C
    excess = signs @ alpha
    if abs(excess) <= 1e-11 * C:
        return
    # The free multipliers take the excess if they have the room, so that no other leaves its bound.
    room = np.minimum(alpha, C - alpha)
    if room.sum() <= abs(excess):
        room = np.where(signs * excess > 0, alpha, C - alpha)
    if room.sum() > abs(excess):
        alpha -= signs * room * (excess / room.sum())


@in_place
def _centre_bias(y: Array, upper: Array, alpha: Array, f: Array) -> None:
    """Where the optimum leaves the bias a range, take its middle, as Weka and LIBSVM do."""
    lowest = -np.inf
    highest = np.inf
    for i in range(len(y)):
        may_grow = alpha[i] < upper[i] * (1 - 1e-9)
        may_shrink = alpha[i] > upper[i] * 1e-9
        excess = f[i] - y[i]
        if (may_grow if y[i] > 0 else may_shrink) and excess < highest:
            highest = excess
        if (may_shrink if y[i] > 0 else may_grow) and excess > lowest:
            lowest = excess
    if -np.inf < lowest < highest < np.inf:
        for i in range(len(y)):
            f[i] -= (lowest + highest) / 2
