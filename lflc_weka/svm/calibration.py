"""Platt's sigmoid on out-of-fold decision values."""

import math

import numpy as np

from lflc_weka.numerics.compiled import in_place
from lflc_weka.numerics.matrices import Array
from lflc_weka.svm.interface import spread

FOLDS = 5
TIE_BREAK = 1e-7
"""The least slope, per standard deviation of the decision values: it orders rows, and moves no probability."""
SLOPE_PENALTY = 0.05
MAX_STEPS = 200


def prior_log_odds(y: Array) -> float:
    """The log-odds of the positive class among boolean labels."""
    positives = np.count_nonzero(y)
    return float(np.log(positives / (len(y) - positives)))


def fit_sigmoid(held_out: Array, values: Array, y: Array) -> tuple[float, float]:
    """The slope and offset that turn decision values into log-odds.

    Where the folds show no rising relation, the result is the label's prior.

    Parameters
    ----------
    held_out : array
        Each row's decision value from a model that did not see it, or NaN.
    values : array
        The final model's decision values. They set the scale: folds that spread far less are noise, and the
        penalty then keeps the slope down.
    y : array of bool
        The rows' classes.

    Examples
    --------
    >>> values = np.array([-2.0, -1, 1, 2])
    >>> slope, offset = fit_sigmoid(values, values, values > 0)
    >>> round(slope, 2), abs(round(offset, 2))
    (0.63, 0.0)
    """
    centre = float(values.sum() / len(values))
    scale = spread(values)
    if scale < 1e-12:
        return 0.0, prior_log_odds(y)
    is_scored = ~np.isnan(held_out)
    slope, offset = _platt((held_out[is_scored] - centre) / scale, y[is_scored])
    if not slope > TIE_BREAK:
        slope = TIE_BREAK
        offset = prior_log_odds(y)
    return slope / scale, offset - slope * centre / scale


def _platt(x: Array, y: Array) -> tuple[float, float]:
    positives = np.count_nonzero(y)
    negatives = len(y) - positives
    if positives == 0 or negatives == 0:
        return 0.0, 0.0
    targets = np.where(y, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    return _newton(x, targets, math.log((positives + 1) / (negatives + 1)))


@in_place
def _newton(x: Array, targets: Array, offset: float) -> tuple[float, float]:
    """Minimise the cross-entropy by Newton steps, halving any that makes it worse."""
    slope = 0.0
    slope_step = 0.0
    offset_step = 0.0
    best = np.inf
    for _ in range(MAX_STEPS):
        loss = SLOPE_PENALTY * slope * slope / 2
        slope_gradient = SLOPE_PENALTY * slope
        offset_gradient = 0.0
        slope_curvature = SLOPE_PENALTY
        mixed_curvature = 0.0
        offset_curvature = 1e-12
        product = 1.0  # of terms whose logarithms belong to the loss; one logarithm then serves many rows
        for i in range(len(x)):
            z = slope * x[i] + offset
            small = math.exp(-abs(z))
            probability = (1.0 if z > 0 else small) / (1 + small)
            loss += (z if z > 0 else 0.0) - targets[i] * z
            product *= 1 + small
            if product > 1e100:
                loss += math.log(product)
                product = 1.0
            slope_gradient += (probability - targets[i]) * x[i]
            offset_gradient += probability - targets[i]
            variance = probability * (1 - probability)
            slope_curvature += variance * x[i] * x[i]
            mixed_curvature += variance * x[i]
            offset_curvature += variance
        loss += math.log(product)

        if loss > best:
            slope_step /= 2
            offset_step /= 2
            slope -= slope_step
            offset -= offset_step
        else:
            best = loss
            determinant = slope_curvature * offset_curvature - mixed_curvature * mixed_curvature
            slope_step = (mixed_curvature * offset_gradient - offset_curvature * slope_gradient) / determinant
            offset_step = (mixed_curvature * slope_gradient - slope_curvature * offset_gradient) / determinant
            slope += slope_step
            offset += offset_step
        if abs(slope_step) + abs(offset_step) < 1e-3:
            break
    return slope, offset
