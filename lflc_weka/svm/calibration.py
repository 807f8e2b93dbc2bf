"""Platt's sigmoid on out-of-fold decision values."""

import numpy as np

from lflc_weka.numerics.compiled import compiled
from lflc_weka.numerics.matrices import Array

FOLDS = 5
TIE_BREAK = 1e-7
"""The least slope, per standard deviation of the decision values: it orders rows, and moves no probability."""
SLOPE_PENALTY = 0.05


def stratified_folds(y: Array, rng: np.random.Generator) -> Array:
    order = rng.permutation(len(y))
    folds = np.empty(len(y), np.int64)
    folds[order[np.argsort(y[order], kind="stable")]] = np.arange(len(y)) % FOLDS
    return folds


def prior_log_odds(y: Array) -> float:
    positives = np.count_nonzero(y)
    return float(np.log(positives / (len(y) - positives)))


def fit_sigmoid(held_out: Array, values: Array, y: Array) -> tuple[float, float]:
    """The slope and offset that turn decision values into log-odds.

    ``values`` are the final model's, and set the scale: folds that spread far less than it are noise, and the
    penalty then keeps the slope down. Where the folds show no rising relation, the result is the label's prior.
    """
    centre, scale = float(values.mean()), float(values.std())
    if scale < 1e-12:
        return 0.0, prior_log_odds(y)
    slope, offset = _newton((held_out - centre) / scale, y)
    if not slope > TIE_BREAK:
        slope, offset = TIE_BREAK, prior_log_odds(y)
    return slope / scale, offset - slope * centre / scale


@compiled
def _newton(x: Array, y: Array) -> tuple[float, float]:
    positives = negatives = 0
    for i in range(len(x)):
        if not np.isnan(x[i]):
            positives += y[i]
            negatives += not y[i]
    if positives == 0 or negatives == 0:
        return 0.0, 0.0
    high, low = (positives + 1) / (positives + 2), 1 / (negatives + 2)
    slope, offset = 0.0, np.log((positives + 1) / (negatives + 1))
    slope_step = offset_step = 0.0
    best = np.inf
    for _ in range(200):
        loss, slope_gradient, offset_gradient = SLOPE_PENALTY * slope**2 / 2, SLOPE_PENALTY * slope, 0.0
        xx, x1, ones = SLOPE_PENALTY, 0.0, 1e-12
        for i in range(len(x)):
            if not np.isnan(x[i]):
                z, target = slope * x[i] + offset, high if y[i] else low
                small = np.exp(-abs(z))
                p = (1 if z > 0 else small) / (1 + small)
                loss += max(z, 0.0) - target * z + np.log(1 + small)
                slope_gradient += (p - target) * x[i]
                offset_gradient += p - target
                xx, x1, ones = xx + p * (1 - p) * x[i] ** 2, x1 + p * (1 - p) * x[i], ones + p * (1 - p)
        if loss > best:
            slope_step, offset_step = slope_step / 2, offset_step / 2
            slope, offset = slope - slope_step, offset - offset_step
        else:
            best, determinant = loss, xx * ones - x1 * x1
            slope_step = (x1 * offset_gradient - ones * slope_gradient) / determinant
            offset_step = (x1 * slope_gradient - xx * offset_gradient) / determinant
            slope, offset = slope + slope_step, offset + offset_step
        if abs(slope_step) + abs(offset_step) < 1e-3:
            break
    return slope, offset
