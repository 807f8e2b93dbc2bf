"""The linear SVM on sparse rows, by dual coordinate descent (Hsieh et al., 2008) with a free bias.

The bias is the multiplier of the constraint sum(y alpha) = 0, found by the method of multipliers. The rows are
centred without being changed, which keeps the bias from slowing the descent.
"""

import numpy as np

from lflc_weka.numerics.compiled import Rows, as_rows, in_place, subroutine
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.svm.interface import Effort, Iterates

MAX_PASSES = 2000
"""Counted in passes over all rows; a pass over the few that still move costs its share."""


class SparseSolver:
    """Solves SVMs on the same CSR rows ``Z``, whose classes ``y`` are +1 or -1."""

    noise = 1e-4
    """Decision values that spread less than this are noise around w = 0."""

    def __init__(self, Z: Matrix, y: Array) -> None:
        self.rows = as_rows(Z, np.float64)
        self.y = y

    def optimise(self, iterates: Iterates, effort: Effort) -> bool:
        """Of a start, the multipliers and the mean decision value are used."""
        np.minimum(iterates.alpha, iterates.upper, out=iterates.alpha)
        iterates.weights[:] = 0
        count = len(self.y)
        converged = True
        for svm in zip(*iterates):
            room = (np.zeros(self.rows.width), np.empty(count), np.empty(count), np.arange(count))
            converged &= _descend(self.rows, self.y, *svm, effort.tolerance, *room)
        return converged


@in_place
def _descend(
    X: Rows,
    y: Array,
    upper: Array,
    alpha: Array,
    w: Array,
    f: Array,
    tolerance: float,
    mean: Array,
    along_mean: Array,
    curvatures: Array,
    order: Array,
) -> bool:
    """``along_mean`` is each row's product with the ``mean`` row, and ``curvatures`` its squared distance from it."""
    rows = len(y)
    imbalance = 0.0
    bias = 0.0
    for i in range(rows):
        _add_row(X, i, 1 / rows, mean)
        if alpha[i] > 0:
            _add_row(X, i, y[i] * alpha[i], w)
            imbalance += y[i] * alpha[i]
        bias += f[i] / rows
    mean_square = 0.0
    w_along_mean = 0.0
    for j in range(X.width):
        mean_square += mean[j] * mean[j]
        w_along_mean += w[j] * mean[j]
    penalty = 0.0
    for i in range(rows):
        along_mean[i] = _row_dot(X, i, mean)
        curvature = mean_square - 2 * along_mean[i]
        for p in range(X.starts[i], X.starts[i + 1]):
            curvature += X.values[p] * X.values[p]
        curvatures[i] = max(curvature, 0.0)
        penalty += 0.05 * curvatures[i] / rows
    penalty = max(penalty, 1e-9)

    active = rows  # the rows that may still move are order[:active]
    visits = 0
    random_bits = 1
    worst = np.inf
    goal = 0.1
    converged = False
    while visits < MAX_PASSES * rows and not converged:
        sees_all = active == rows
        previous_worst = worst
        worst = 0.0
        visits += active + 1
        position = 0
        while position < active:
            random_bits = (random_bits * 1103515245 + 12345) & 0x7FFFFFFF
            _swap(order, position, position + ((random_bits * (active - position)) >> 31))
            i = order[position]
            gradient = np.inf
            if upper[i] > 0:
                centring = imbalance * (mean_square - along_mean[i] + penalty) - w_along_mean
                gradient = y[i] * (_row_dot(X, i, w) + centring + bias) - 1
            if (alpha[i] == 0 and gradient >= 0) or (alpha[i] == upper[i] and gradient <= 0):
                if abs(gradient) >= 0.5 * previous_worst:
                    active -= 1
                    _swap(order, position, active)
                else:
                    position += 1
                continue
            position += 1
            worst = max(worst, abs(gradient))
            updated = min(max(alpha[i] - gradient / (curvatures[i] + penalty), 0.0), upper[i])
            change = y[i] * (updated - alpha[i])
            alpha[i] = updated
            _add_row(X, i, change, w)
            imbalance += change
            w_along_mean += change * along_mean[i]
        bias += 0.5 * penalty * imbalance
        worst = max(worst, 20 * penalty * abs(imbalance))
        converged = sees_all and worst <= tolerance
        if worst <= goal:
            # Rows that were set aside come back now and then, in case they should move after all.
            active = rows
            goal = max(worst / 10, tolerance)
    for i in range(rows):
        f[i] = _row_dot(X, i, w) - w_along_mean + bias
    return converged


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
def _swap(order: Array, first: int, second: int) -> None:
    order[first], order[second] = order[second], order[first]
