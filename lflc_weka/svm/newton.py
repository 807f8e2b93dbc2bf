"""The linear SVM on dense rows, by an augmented Lagrangian with Newton steps.

Distance features are few and nearly collinear: the worst case for SMO, and the best for a second-order method.
With margins m = 1 - y (Z w + b), each round minimises a smooth function of (w, b) whose gradient is that of the
SVM's Lagrangian at the multipliers clip(alpha + sigma m, 0, C). Those then replace alpha, and sigma grows.
Only the rows whose multiplier is strictly between its bounds enter the Hessian, so a step is cheap, and a nearby
solution (as for a calibration fold) is a good start.
"""

import numpy as np

from lflc_weka.numerics.compiled import subroutine
from lflc_weka.numerics.matrices import Array

GROWTH = 4.0
MAX_STEPS = 2000
FLAT = 1e-5
"""Decision values that spread less than this are rounding noise around w = 0."""


@subroutine
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@subroutine
def add_scaled(target: Array, scale: float, source: Array) -> None:
    for i in range(len(target)):
        target[i] += scale * source[i]


@subroutine
def spread(values: Array) -> float:
    mean = square = 0.0
    for value in values:
        mean += value / len(values)
    for value in values:
        square += (value - mean) ** 2
    return (square / len(values)) ** 0.5


@subroutine
def _solve_shifted(gram: Array, shift: float, x: Array) -> None:
    """Overwrite x with (gram + shift I)^-1 x."""
    size = len(x)
    for i in range(size):
        gram[i, i] += shift + 1e-12 * abs(gram[i, i])
    lower = np.linalg.cholesky(gram)
    for i in range(size):
        total = x[i]
        for j in range(i):
            total -= lower[i, j] * x[j]
        x[i] = total / lower[i, i]
    for i in range(size - 1, -1, -1):
        x[i] = value = x[i] / lower[i, i]
        for j in range(i):
            x[j] -= lower[i, j] * value


@subroutine
def _gather(Z: Array, which: Array, origin: Array) -> Array:
    rows = np.empty((len(which), Z.shape[1]))
    for i in range(len(which)):
        source = Z[which[i]]
        for j in range(len(origin)):
            rows[i, j] = source[j] - origin[j]
    return rows


@subroutine
def _update_moments(Z: Array, is_free: Array, counted: Array, moments: Array) -> None:
    """Make ``moments`` the sum of z z' over the free rows, from the sum over the ``counted`` ones."""
    changed, origin = np.empty(len(Z), np.int64), np.zeros(Z.shape[1])
    changes = free = 0
    for i in range(len(Z)):
        changes += is_free[i] != counted[i]
        free += is_free[i]
    if changes > free:
        moments[:], counted[:] = 0.0, False
    for entering in (True, False):
        count = 0
        for i in range(len(Z)):
            changed[count] = i
            count += (is_free[i] == entering) & (counted[i] != entering)
        if count:
            rows = _gather(Z, changed[:count], origin)
            add_scaled(moments.ravel(), 1.0 if entering else -1.0, np.dot(rows.T, rows).ravel())
    for i in range(len(Z)):
        counted[i] = is_free[i]


@subroutine
def _direction(
    Z: Array, is_free: Array, counted: Array, moments: Array, sigma: float, step: Array, imbalance: float
) -> float:
    """Turn ``step`` from w's negative gradient into its Newton step, and return the step of b."""
    n, d = Z.shape
    free, count, mean = np.empty(n, np.int64), 0, np.zeros(d)
    for i in range(n):
        free[count] = i
        count += is_free[i]
    if count == 0:
        return imbalance / sigma
    # Centring the free rows eliminates b from the system.
    for i in free[:count]:
        add_scaled(mean, 1 / count, Z[i])
    add_scaled(step, -imbalance, mean)
    if count > d:
        _update_moments(Z, is_free, counted, moments)
        scatter, rounding = moments.copy(), 0.0
        for j in range(d):
            add_scaled(scatter[j], -count * mean[j], mean)
            rounding += 1e-14 * abs(moments[j, j])
            step[j] /= sigma
        _solve_shifted(scatter, max(1 / sigma, rounding), step)
    else:
        # Woodbury's identity gives the smaller system.
        rows = _gather(Z, free[:count], mean)
        inner = np.dot(rows, step)
        _solve_shifted(np.dot(rows, rows.T), 1 / sigma, inner)
        for i in range(count):
            add_scaled(step, -inner[i], rows[i])
    return imbalance / (sigma * count) - dot(mean, step)


@subroutine
def _step_length(trial: Array, change: Array, upper: Array, sigma: float, along: float, square: float) -> float:
    """Find the zero of the slope along a step, which is piecewise linear and rising."""
    low, high, length, initial = 0.0, np.inf, 0.0, 0.0
    for attempt in range(50):
        slope, curvature = along + length * square, 0.0
        for i in range(len(trial)):
            moved = trial[i] - length * sigma * change[i]
            clipped = min(max(moved, 0.0), upper[i])
            slope -= clipped * change[i]
            curvature += change[i] * change[i] if clipped == moved else 0.0
        if attempt == 0:
            initial, length = slope, 1.0
            if initial > -1e-24 * sigma:
                break
            continue
        if abs(slope) <= -0.05 * initial:
            break
        low, high = (length, high) if slope < 0 else (low, length)
        length -= slope / (square + sigma * curvature)
        if not low < length < min(high, 8 * low if low > 0 else high):
            length = min((low + high) / 2, 8 * low if low > 0 else high)
    return length


@subroutine
def solve_dense(
    Z: Array, y: Array, upper: Array, alpha: Array, w: Array, f: Array, sigma: float, tolerance: float
) -> bool:
    """Move ``alpha``, ``w`` and the decision values ``f`` to the optimum, in place. Returns whether it was reached.

    The rows must be centred. ``tolerance`` bounds the error of the optimality conditions, relative to the
    spread of ``f`` where that is below 1.
    """
    n, d = Z.shape
    trial, current = np.empty(n), np.zeros(n)
    is_free, counted, moments = np.zeros(n, np.bool_), np.zeros(n, np.bool_), np.zeros((d, d))
    pulled, step, imbalance = np.zeros(d), np.empty(d), 0.0
    settled = exact = False
    for _ in range(MAX_STEPS):
        if settled:
            error = 0.0
            for i in range(n):
                updated = min(max(alpha[i] + sigma * (1 - y[i] * f[i]), 0.0), upper[i])
                error = max(error, abs(updated - alpha[i]) / sigma)
                trial[i] = updated
            close = error <= max(tolerance * min(spread(f), 1.0), FLAT / 10)
            if exact or not close:
                for i in range(n):
                    alpha[i] = trial[i]
                if close:
                    return True
                sigma = min(sigma * GROWTH, 1e8)
        count = 0
        for i in range(n):
            trial[i] = alpha[i] + sigma * (1 - y[i] * f[i])
            is_free[i] = (trial[i] > 0) & (trial[i] < upper[i])
            count += is_free[i]
        for i in range(n):
            clipped = min(max(trial[i], 0.0), upper[i])
            if clipped != current[i]:
                add_scaled(pulled, y[i] * (clipped - current[i]), Z[i])
                imbalance += y[i] * (clipped - current[i])
                current[i] = clipped
        for j in range(d):
            step[j] = pulled[j] - w[j]
        bias_step = _direction(Z, is_free, counted, moments, sigma, step, imbalance)
        change = np.dot(Z, step)
        for i in range(n):
            change[i] = y[i] * (change[i] + bias_step)
        length = _step_length(trial, change, upper, sigma, dot(w, step), dot(step, step))
        add_scaled(w, length, step)
        # The Newton model ignored the multipliers that left their piece; how far they strayed is its error.
        strayed = moved = 0.0
        for i in range(n):
            f[i] += length * y[i] * change[i]
            shift = -length * sigma * change[i]
            reached = min(max(trial[i] + shift, 0.0), upper[i])
            modelled = current[i] + (shift if is_free[i] else 0.0)
            strayed += (reached - modelled) ** 2
            moved += (reached - alpha[i]) ** 2
        exact = length == 1 and strayed <= 1e-20 and (count > 0 or abs(imbalance) < 1e-9)
        settled = exact or (count > 0 and 0.5 < length < 1.5 and strayed <= 0.1 * moved)
    return False
