"""Solve one linear SVM (hinge loss, free bias) and, from that solution, its calibration folds."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
lazy from sklearn.exceptions import ConvergenceWarning

from lflc_weka.numerics import memory
from lflc_weka.numerics.compiled import in_place
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.svm.coordinate import SparseSolver
from lflc_weka.svm.interface import Effort, Iterates, Solver, spread
from lflc_weka.svm.newton import DenseSolver, system_bytes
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
    fold_alphas : array or None
        The multipliers of each fold that was solved.
    """

    alpha: Array
    weights: Array
    bias: float
    values: Array
    held_out: Array
    is_flat: bool
    fold_alphas: Array | None = None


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
            return _solve_densified(Z, y, C, folds)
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
        solution.bias = float(solution.values.sum() / len(Z) - solution.weights @ mean)
    if not fitter.converged:
        warnings.warn("An SVM stopped short of its optimum; try scale=robust.", ConvergenceWarning, stacklevel=2)
    return solution


def _solve_densified(Z: Matrix, y: Array, C: float, folds: Array) -> Solution:
    """Newton's method does not mind the scales that keep coordinate descent from converging."""
    rows, width = Z.shape
    needed = 8.0 * 2 * rows * width + system_bytes(rows, width)
    with memory.claimed(needed, "An SVM on badly scaled sparse rows", "Use scale=robust, or a lower C."):
        return solve(Z.toarray(), y, C, folds)


class _Fitter:
    """Solves for rows that are sparse, or dense and centred. It leaves the bias to the caller."""

    def __init__(self, Z: Matrix, y: Array, C: float) -> None:
        self.signs = 2.0 * y - 1
        self.solver = SparseSolver(Z, self.signs) if sparse.issparse(Z) else DenseSolver(Z, self.signs)
        self.width = Z.shape[1]
        self.C = float(C)
        self.converged = True

    def solve(self, folds: Array, start: Solution | None) -> Solution:
        if start and start.is_flat:
            start = None
        shape = (1, len(self.signs))
        iterates = Iterates(
            upper=np.full(shape, self.C),
            alpha=start.alpha[None].copy() if start else np.zeros(shape),
            weights=np.zeros((1, self.width)),
            values=np.full(shape, self.signs.sum() / len(self.signs)),
        )
        sigma = (WARM_SIGMA if start else COLD_SIGMA) * self.C
        effort = Effort(sigma, TOLERANCE, trusts_alpha=start is not None)
        self.converged &= self._optimise(iterates, effort, near=start)
        _, alpha, weights, values = (array[0] for array in iterates)
        _balance(self.signs, self.C, alpha)

        is_flat = spread(values) < self.solver.noise
        solution = Solution(alpha, weights, 0.0, values, np.full(len(folds), np.nan), is_flat)
        if len(folds) and not is_flat:
            self._hold_out(solution, folds, start)
        return solution

    def _hold_out(self, solution: Solution, folds: Array, start: Solution | None) -> None:
        """A fold starts from the same fold of a very similar problem, or else from the solution on all rows."""
        solved = _folds_with_both_classes(folds, self.signs)
        count = len(solved)
        if not count:
            return
        near_alphas = _near_fold_alphas(start, solution.alpha)
        iterates = Iterates(
            upper=np.where(folds == solved[:, None], 0.0, self.C),
            alpha=solution.alpha[None].repeat(count, axis=0) if near_alphas is None else near_alphas.copy(),
            weights=solution.weights[None].repeat(count, axis=0),
            values=solution.values[None].repeat(count, axis=0),
        )
        if iterates.alpha.shape != iterates.upper.shape:
            raise ValueError("the start must have the same rows and folds")
        sigma = FOLD_SIGMA * self.C / min(spread(solution.values), 1.0)
        effort = Effort(sigma, FOLD_TOLERANCE, trusts_alpha=near_alphas is not None)
        if not self._optimise(iterates, effort, near=solution):
            # A fold that has reached w = 0 can be kept from its tolerance by rounding alone.
            self.converged &= min(map(spread, iterates.values)) < self.solver.noise
        _copy_held_out(iterates.values, iterates.upper, solution.held_out)
        solution.fold_alphas = iterates.alpha

    def _optimise(self, iterates: Iterates, effort: Effort, near: Solution | None) -> bool:
        solver: Solver = self.solver
        if near and isinstance(solver, DenseSolver):
            solver = narrowed(solver, near.values)
        converged = solver.optimise(iterates, effort)
        _centre_biases(self.signs, iterates.upper, iterates.alpha, iterates.values)
        return converged


def _folds_with_both_classes(folds: Array, signs: Array) -> Array:
    """The folds without whose rows both classes are left."""
    rows_left = len(folds) - np.bincount(folds)
    signs_inside = np.bincount(folds, weights=signs)
    signs_left = signs_inside.sum() - signs_inside
    return np.flatnonzero(abs(signs_left) < rows_left)


@in_place
def _copy_held_out(values: Array, upper: Array, held_out: Array) -> None:
    for k in range(len(values)):
        for i in range(len(held_out)):
            held_out[i] = values[k, i] if upper[k, i] == 0 else held_out[i]


def _near_fold_alphas(start: Solution | None, alpha: Array) -> Array | None:
    """The start's folds' multipliers, if the change of columns moved them far less than leaving out a fold did."""
    if start is None or start.fold_alphas is None:
        return None
    is_near = 2 * abs(alpha - start.alpha).sum() < abs(start.fold_alphas[0] - start.alpha).sum()
    return start.fold_alphas if is_near else None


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
    rounding = np.finfo(float).eps * max(effects.shape)
    mended = alpha[free] + linalg.lstsq(effects, np.append(error, 0), rounding, lapack_driver="gelsy")[0]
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
def _centre_biases(y: Array, upper: Array, alpha: Array, f: Array) -> None:
    """Where an optimum leaves the bias a range, take its middle, as Weka and LIBSVM do."""
    for k in range(len(f)):
        lowest = -np.inf
        highest = np.inf
        for i in range(len(y)):
            may_grow = alpha[k, i] < upper[k, i] * (1 - 1e-9)
            may_shrink = alpha[k, i] > upper[k, i] * 1e-9
            excess = f[k, i] - y[i]
            if (may_grow if y[i] > 0 else may_shrink) and excess < highest:
                highest = excess
            if (may_shrink if y[i] > 0 else may_grow) and excess > lowest:
                lowest = excess
        if -np.inf < lowest < highest < np.inf:
            for i in range(len(y)):
                f[k, i] -= (lowest + highest) / 2
