"""The linear SVM on dense rows, by an augmented Lagrangian with Newton steps.

Distance features are few and nearly collinear: the worst case for SMO, and the best for a second-order method.
With margins m = 1 - y (Z w + b), each round minimises a smooth function of (w, b) whose gradient is that of the
SVM's Lagrangian at the multipliers clip(alpha + sigma m, 0, C). Those then replace alpha, and sigma grows.
Only the *free* rows, whose multiplier is strictly between its bounds, enter the Hessian. So a step is cheap, and a
nearby solution (as for a calibration fold) is a good start.
"""

from typing import NamedTuple

import numpy as np

from lflc_weka.numerics.compiled import in_place, inlined, subroutine
from lflc_weka.numerics.fortran import fortran
from lflc_weka.numerics.matrices import Array
from lflc_weka.numerics.threads import share_out
from lflc_weka.svm.hessian import Hessian, add_scaled, dot, newton_step
from lflc_weka.svm.interface import Effort, Iterates

GROWTH = 4.0
MAX_SIGMA = 1e8
MAX_STEPS = 2000
FLAT = 1e-5
"""Decision values that spread less than this are rounding noise around w = 0."""
SHARED_CELLS = 2**21
"""From this size on, an SVM is worth a Hessian of its own, and so can go to another thread."""


def system_bytes(rows: int, width: float) -> float:
    """The memory of a solver's Newton systems, and of those of the fold that its thread is solving."""
    hessians = 2 if rows * width >= SHARED_CELLS else 1
    return hessians * 8.0 * 4 * min(rows, width) ** 2


class _Room(NamedTuple):
    """The solver's working arrays.

    ``trial`` is alpha + sigma m, ``held`` the multipliers that a step starts from, and ``pull`` their sum of
    y alpha z. ``change`` is what a whole ``step`` of w adds to y f.
    """

    trial: Array
    held: Array
    change: Array
    is_free: Array
    pull: Array
    step: Array
    hessian: Hessian


class DenseSolver:
    """Solves SVMs on the same rows ``Z``, whose classes ``y`` are +1 or -1. Rows far from zero cost precision."""

    noise = FLAT

    def __init__(self, Z: Array, y: Array) -> None:
        self.Z = np.ascontiguousarray(Z, np.float64)
        self.y = y
        rows, width = Z.shape
        self._room = _Room(
            trial=np.empty(rows),
            held=np.empty(rows),
            change=np.empty(rows),
            is_free=np.empty(rows, bool),
            pull=np.empty(width),
            step=np.empty(width),
            hessian=Hessian.empty(rows, width),
        )

    def optimise(self, iterates: Iterates, effort: Effort) -> bool:
        if len(iterates.upper) > 1 and self.Z.size >= SHARED_CELLS:
            return all(share_out(lambda one: DenseSolver(self.Z, self.y).optimise(one, effort), iterates.apart()))
        return _iterate_each(self.Z, self.y, iterates, effort, self._room)


@in_place
def _iterate_each(Z: Array, y: Array, iterates: Iterates, effort: Effort, room: _Room) -> bool:
    upper, alpha, w, f = iterates
    converged = True
    for k in range(len(upper)):
        converged &= _iterate(Z, y, upper[k], alpha[k], w[k], f[k], effort, room)
    return converged


@inlined
def _iterate(Z: Array, y: Array, upper: Array, alpha: Array, w: Array, f: Array, effort: Effort, room: _Room) -> bool:
    rows, width = Z.shape
    trial, held, change, is_free, pull, step, hessian = room
    sigma = effort.sigma
    starts_round = effort.trusts_alpha
    imbalance = 0.0
    for i in range(rows):
        held[i] = 0.0
    for j in range(width):
        pull[j] = 0.0
    hessian.status[0] = 0
    for _ in range(MAX_STEPS):
        # A larger sigma throws most free rows past their bounds, and they would come back a few at each step.
        # So the first step of a round supposes that they stay free.
        count = np.int64(0)  # a literal 0 would compile its callees twice
        for i in range(rows):
            trial[i] = alpha[i] + sigma * (1 - y[i] * f[i])
            deciding = alpha[i] if starts_round else trial[i]
            is_free[i] = (deciding > 0) & (deciding < upper[i])
            count += is_free[i]
            change[i] = trial[i] if is_free[i] else _clip(deciding, upper[i])
        for i in range(rows):
            if change[i] != held[i]:
                add_scaled(pull, y[i] * (change[i] - held[i]), Z[i])
                imbalance += y[i] * (change[i] - held[i])
                held[i] = change[i]

        # With no free row the bias has no curvature, and would creep if it shared a step with w.
        only_bias = count == 0 and abs(imbalance) >= 1e-9
        for j in range(width):
            step[j] = 0.0 if only_bias else pull[j] - w[j]
        bias_step = imbalance / sigma if count == 0 else newton_step(Z, is_free, count, sigma, imbalance, step, hessian)
        if hessian.status[0] != 0:
            return False
        fortran("dgemv", "T", width, rows, 1.0, Z, width, step, 1, 0.0, change, 1)
        for i in range(rows):
            change[i] = y[i] * (change[i] + bias_step)
        length = _step_length(trial, change, upper, sigma, dot(w, step), dot(step, step), starts_round)
        add_scaled(w, length, step)

        # The Newton model ignored the multipliers that left their piece; how far they strayed is its error.
        strayed = 0.0
        moved = 0.0
        for i in range(rows):
            f[i] += length * y[i] * change[i]
            shift = -length * sigma * change[i]
            trial[i] = _clip(trial[i] + shift, upper[i])
            modelled = held[i] + (shift if is_free[i] else 0.0)
            strayed += (trial[i] - modelled) * (trial[i] - modelled)
            moved += (trial[i] - alpha[i]) * (trial[i] - alpha[i])
        is_solved = length == 1 and strayed <= 1e-20 and (count > 0 or abs(imbalance) < 1e-9)
        is_nearly_solved = count > 0 and 0.5 < length < 1.5 and strayed <= 0.1 * moved
        starts_round = False
        if not (is_solved or is_nearly_solved):
            continue

        is_optimal = _is_optimal(trial, alpha, f, sigma, effort.tolerance)
        if is_optimal and not is_solved:
            continue  # the last round is solved to the end, since large features magnify what is left of it
        for i in range(rows):
            alpha[i] = trial[i]
        if is_optimal:
            return True
        sigma = _clip(sigma * GROWTH, MAX_SIGMA)
        starts_round = bool(count > 0)
    return False


@subroutine
def _is_optimal(updated: Array, alpha: Array, f: Array, sigma: float, tolerance: float) -> bool:
    """A multiplier's change, over sigma, is how far its row is from meeting its condition."""
    mean = 0.0
    variance = 0.0
    for i in range(len(f)):
        mean += f[i] / len(f)
    for i in range(len(f)):
        variance += (f[i] - mean) * (f[i] - mean) / len(f)
    allowed = tolerance * np.sqrt(_clip(variance, 1.0))
    allowed = sigma * (allowed if allowed > FLAT / 10 else FLAT / 10)
    failures = 0
    for i in range(len(f)):
        failures += abs(updated[i] - alpha[i]) > allowed
    return failures == 0


@subroutine
def _step_length(
    trial: Array, change: Array, upper: Array, sigma: float, along: float, square: float, is_guess: bool
) -> float:
    """Find the zero of the slope along a step, which is piecewise linear and rising.

    ``along`` and ``square`` are the step's products with w and with itself. A step that ``is_guess`` may lead uphill.
    """
    length = 0.0
    first_slope = 0.0
    first_value = 0.0
    too_short = 0.0
    too_long = np.inf
    for attempt in range(50):
        slope = along + length * square
        curvature = 0.0
        penalty = 0.0
        for i in range(len(trial)):
            moved = trial[i] - length * sigma * change[i]
            clipped = _clip(moved, upper[i])
            penalty += clipped * (moved - clipped / 2)
            slope -= clipped * change[i]
            curvature += change[i] * change[i] if clipped == moved else 0.0
        value = length * (along + length * square / 2) + penalty / sigma
        if attempt == 0:
            first_value = value
            first_slope = slope
            length = 1.0
            if is_guess and first_slope > 0:
                return 0.0
            if first_slope > -1e-24 * sigma:
                break
            continue
        # Far past the zero the slope can be small too, if the few rows of a rare class are all that raise it.
        if abs(slope) <= -0.05 * first_slope and (slope <= 0 or value <= first_value * (1 + 1e-9)):
            break
        if slope < 0:
            too_short = length
        else:
            too_long = length
        limit = _clip(8 * too_short, too_long) if too_short > 0 else too_long
        length -= slope / (square + sigma * curvature)
        if not too_short < length < limit:
            length = _clip((too_short + too_long) / 2, limit)
    return length


@subroutine
def _clip(value: float, most: float) -> float:
    value = value if value > 0 else 0.0
    return value if value < most else most
