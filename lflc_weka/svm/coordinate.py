"""The linear SVM on sparse rows, by dual coordinate descent (Hsieh et al., 2008) with a free bias.

The bias is the multiplier of the constraint sum(y alpha) = 0, found by the method of multipliers. The rows are
centred without being changed, which keeps the bias from slowing the descent.
"""

import numpy as np

from lflc_weka.numerics.compiled import Rows, subroutine
from lflc_weka.numerics.matrices import Array
from lflc_weka.svm.newton import dot

MAX_PASSES = 2000
"""Counted in passes over all rows; a pass over the few that still move costs its share."""


@subroutine
def _row_dot(X: Rows, i: int, w: Array) -> float:
    total = 0.0
    for p in range(X.starts[i], X.starts[i + 1]):
        total += X.values[p] * w[X.columns[p]]
    return total


@subroutine
def _add_row(X: Rows, i: int, scale: float, w: Array) -> None:
    for p in range(X.starts[i], X.starts[i + 1]):
        w[X.columns[p]] += scale * X.values[p]


@subroutine
def solve_sparse(X: Rows, y: Array, upper: Array, alpha: Array, w: Array, f: Array, tolerance: float) -> bool:
    """As ``solve_dense``. Of the start, ``alpha`` and the mean of ``f`` are used."""
    n = len(y)
    mean, along_mean, curvature = np.zeros(X.width), np.empty(n), np.empty(n)
    w[:] = 0.0
    imbalance = bias = penalty = 0.0
    for i in range(n):
        _add_row(X, i, 1 / n, mean)
        alpha[i] = min(alpha[i], upper[i])
        if alpha[i] > 0:
            _add_row(X, i, y[i] * alpha[i], w)
            imbalance += y[i] * alpha[i]
        bias += f[i] / n
    mean_square, w_mean = dot(mean, mean), dot(w, mean)
    for i in range(n):
        along_mean[i] = _row_dot(X, i, mean)
        values = X.values[X.starts[i] : X.starts[i + 1]]
        curvature[i] = max(dot(values, values) - 2 * along_mean[i] + mean_square, 0.0)
        penalty += 0.05 * curvature[i] / n
    penalty = max(penalty, 1e-9)

    order, active, visits, state = np.arange(n), n, 0, 1
    worst, goal, converged = np.inf, 0.1, False
    while visits < MAX_PASSES * n and not converged:
        whole, far, worst, position = active == n, worst, 0.0, 0
        visits += active + 1
        while position < active:
            state = (state * 1103515245 + 12345) & 0x7FFFFFFF
            other = position + ((state * (active - position)) >> 31)
            i = order[other]
            order[other], order[position] = order[position], i
            position += 1
            gradient = np.inf
            if upper[i] > 0:
                value = _row_dot(X, i, w) - w_mean + imbalance * (mean_square - along_mean[i] + penalty) + bias
                gradient = y[i] * value - 1
            if (alpha[i] == 0 and gradient >= 0) or (alpha[i] == upper[i] and gradient <= 0):
                if abs(gradient) >= 0.5 * far:
                    active -= 1
                    position -= 1
                    order[position], order[active] = order[active], i
                continue
            worst = max(worst, abs(gradient))
            updated = min(max(alpha[i] - gradient / (curvature[i] + penalty), 0.0), upper[i])
            change, alpha[i] = y[i] * (updated - alpha[i]), updated
            _add_row(X, i, change, w)
            imbalance += change
            w_mean += change * along_mean[i]
        bias += 0.5 * penalty * imbalance
        worst = max(worst, 20 * penalty * abs(imbalance))
        converged = whole and worst <= tolerance
        if worst <= goal:
            # Rows that were set aside come back now and then, in case they should move after all.
            active, goal = n, max(worst / 10, tolerance)
    for i in range(n):
        f[i] = _row_dot(X, i, w) - w_mean + bias
    return converged
