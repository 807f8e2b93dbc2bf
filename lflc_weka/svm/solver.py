"""Solve one linear SVM (hinge loss, free bias) and, from that solution, its calibration folds."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lflc_weka.numerics.compiled import Rows, as_rows, compiled, subroutine
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.svm.coordinate import solve_sparse
from lflc_weka.svm.newton import FLAT, solve_dense, spread

TOLERANCE = 1e-4
"""Within Weka's own, 1e-3, so that its SMO seldom has a step left to take."""
FOLD_TOLERANCE = 5e-2
MAX_DENSIFIED_CELLS = 10**8

_NO_FOLDS = np.empty(0, np.int64)


@dataclass
class Solution:
    """``values`` are the rows' decision values. ``held_out`` has each row's from the fold that left it out,
    or NaN where that fold had one class. ``is_flat`` says that the optimum is w = 0."""

    alpha: Array
    weights: Array
    bias: float
    values: Array
    held_out: Array
    is_flat: bool


def solve(Z: Matrix, y: Array, C: float = 1.0, folds: Array = _NO_FOLDS, start: Solution | None = None) -> Solution:
    """``y`` is boolean, with both classes. ``start`` solved the same rows with some other columns."""
    if sparse.issparse(Z):
        solution, converged = _solve(Z, y, C, folds, start)
        if not converged and np.prod(Z.shape) <= MAX_DENSIFIED_CELLS:
            return solve(Z.toarray(), y, C, folds)
    else:
        mean = Z.mean(axis=0)
        centred = Z - mean
        is_wide = Z.shape[1] > 1.5 * Z.shape[0]
        solution, converged = _solve(_square_equivalent(centred) if is_wide else centred, y, C, folds, start)
        if is_wide:
            solution.weights = np.where(y, solution.alpha, -solution.alpha) @ centred
        else:
            _reconcile(centred, y, C, solution)
        solution.bias -= float(solution.weights @ mean)
    if not converged:
        from sklearn.exceptions import ConvergenceWarning

        warnings.warn("An SVM stopped short of its optimum; try scale=range.", ConvergenceWarning, stacklevel=2)
    return solution


def _reconcile(Z: Array, y: Array, C: float, solution: Solution) -> None:
    """Weka makes its weights from the multipliers, and large features magnify their error. Take it out of the free."""
    alpha, signs = solution.alpha, np.where(y, 1.0, -1.0)
    error = solution.weights - (signs * alpha) @ Z
    if abs(Z @ error).max() > TOLERANCE and (free := (alpha > 0) & (alpha < C)).any():
        effects = np.column_stack([Z[free], np.ones(free.sum())]).T * signs[free]
        mended = alpha[free] + np.linalg.lstsq(effects, np.append(error, 0))[0]
        if mended.min() >= 0 and mended.max() <= C and abs(signs[free] @ (mended - alpha[free])) < 1e-11 * C:
            alpha[free] = mended


def _square_equivalent(Z: Array) -> Array:
    """Rows with the same inner products, and so the same multipliers, in as many columns as there are rows."""
    gram = Z @ Z.T
    gram[np.diag_indices_from(gram)] += 1e-12 * gram.trace() / len(gram) + 1e-100
    return np.linalg.cholesky(gram)


def _solve(Z: Matrix, y: Array, C: float, folds: Array, start: Solution | None) -> tuple[Solution, bool]:
    alpha = np.zeros(len(y)) if start is None else start.alpha.copy()
    weights, values, held_out = np.zeros(Z.shape[1]), np.full(len(y), 2 * y.mean() - 1), np.full(len(folds), np.nan)
    signs = np.where(y, 1.0, -1.0)
    bias, is_flat, converged = _solve_all(
        as_rows(Z, np.float64), signs, float(C), folds, alpha, weights, values, held_out
    )
    return Solution(alpha, weights, bias, values, held_out, is_flat), converged


@compiled
def _solve_all(
    X: Rows, y: Array, C: float, folds: Array, alpha: Array, w: Array, f: Array, held_out: Array
) -> tuple[float, bool, bool]:
    n = len(y)
    upper = np.empty(n)
    upper[:] = C
    is_flat, converged = _optimise(X, y, upper, alpha, w, f, 4 * C, TOLERANCE)
    _balance(y, C, alpha)
    bias = f[0]
    if X.is_sparse:
        for p in range(X.starts[0], X.starts[1]):
            bias -= X.values[p] * w[X.columns[p]]
    else:
        for j in range(X.width):
            bias -= X.dense[0, j] * w[j]

    fold_count = 0
    for fold in folds:
        fold_count = max(fold_count, fold + 1)
    for fold in range(0 if is_flat else fold_count):
        positives = negatives = 0
        for i in range(n):
            # A row with no room for a multiplier is out of the problem, but still gets its decision value.
            upper[i] = 0.0 if folds[i] == fold else C
            positives += folds[i] != fold and y[i] > 0
            negatives += folds[i] != fold and y[i] < 0
        if positives and negatives:
            fold_f = f.copy()
            sigma = 6 * C / min(spread(f), 1.0)
            converged &= _optimise(X, y, upper, alpha.copy(), w.copy(), fold_f, sigma, FOLD_TOLERANCE)[1]
            for i in range(n):
                held_out[i] = fold_f[i] if folds[i] == fold else held_out[i]
    return bias, is_flat, converged


@subroutine
def _optimise(
    X: Rows, y: Array, upper: Array, alpha: Array, w: Array, f: Array, sigma: float, tolerance: float
) -> tuple[bool, bool]:
    if X.is_sparse:
        converged, noise = solve_sparse(X, y, upper, alpha, w, f, tolerance), tolerance
    else:
        converged, noise = solve_dense(X.dense, y, upper, alpha, w, f, sigma, tolerance), FLAT
    # Where the optimum leaves the bias a range, take its middle, as Weka and LIBSVM do.
    least, most = np.inf, -np.inf
    for i in range(len(y)):
        may_grow, may_shrink = alpha[i] < upper[i] * (1 - 1e-9), alpha[i] > upper[i] * 1e-9
        if may_grow if y[i] > 0 else may_shrink:
            least = min(least, f[i] - y[i])
        if may_shrink if y[i] > 0 else may_grow:
            most = max(most, f[i] - y[i])
    if -np.inf < most < least < np.inf:
        for i in range(len(y)):
            f[i] -= (least + most) / 2
    return spread(f) < noise, converged


@subroutine
def _balance(y: Array, C: float, alpha: Array) -> None:
    """Make sum(y alpha) zero to the last bits: SMO preserves that sum but never repairs it."""
    excess = 0.0
    for i in range(len(y)):
        alpha[i] = 0.0 if alpha[i] < 1e-13 * C else C if alpha[i] > C * (1 - 1e-13) else alpha[i]
        excess += y[i] * alpha[i]
    for only_free in (True, False):
        room = np.zeros(len(y))
        total = 0.0
        for i in range(len(y)):
            if 0 < alpha[i] < C or not only_free:
                room[i] = alpha[i] if y[i] * excess > 0 else C - alpha[i]
                room[i] = min(alpha[i], C - alpha[i]) if only_free else room[i]
                total += room[i]
        if total > abs(excess) > 1e-11 * C:
            for i in range(len(y)):
                alpha[i] -= y[i] * excess * room[i] / total
            return
