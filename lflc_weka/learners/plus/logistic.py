"""Logistic regression on a few inputs, with a ridge penalty and lower bounds on the weights."""

import numpy as np
lazy from scipy.optimize import lsq_linear  # slow to import, and no other learner needs it

from lflc_weka.numerics.matrices import Array

MOST_STEPS = 50
TOLERANCE = 2e-3


def sigmoid(log_odds: Array) -> Array:
    """Several times as fast as SciPy's ``expit``, since NumPy's exponential uses vector instructions."""
    values = np.exp(np.minimum(-log_odds, 60))
    values += 1
    return np.reciprocal(values, out=values)


def fit_logistic(
    inputs: Array, truth: Array, weights: Array, offsets: Array | float, penalties: Array, lowest: Array
) -> Array:
    """Newton's method from zero, with a step that is halved while it raises the loss.

    ``inputs`` has a row for each coefficient, and ``offsets`` are log-odds that are added as they are.
    """
    coefficients = np.zeros(len(inputs))
    step = np.zeros(len(inputs))
    least_loss = np.inf
    for _ in range(MOST_STEPS):
        log_odds = coefficients.astype(inputs.dtype) @ inputs + offsets
        loss = _log_loss(log_odds, truth, weights) + float(penalties @ coefficients**2) / 2
        if loss > least_loss:
            step /= 2
            coefficients -= step
        else:
            least_loss = loss
            probabilities = sigmoid(log_odds)
            hessian = (inputs * (weights * probabilities * (1 - probabilities))) @ inputs.T + np.diag(penalties)
            pull = inputs @ (weights * (truth - probabilities)) - penalties * coefficients
            step = _bounded_step(hessian, pull, lowest - coefficients)
            coefficients += step
        if abs(step).max() < TOLERANCE:
            break
    return coefficients


def _log_loss(log_odds: Array, truth: Array, weights: Array) -> float:
    losses = np.log1p(np.exp(-np.minimum(abs(log_odds), 60))) + np.maximum(log_odds, 0) - truth * log_odds
    return float((weights * losses).sum(dtype=np.float64))


def _bounded_step(hessian: Array, pull: Array, lowest: Array) -> Array:
    step = np.linalg.solve(hessian, pull)
    if (step >= lowest).all():
        return step
    upper = np.linalg.cholesky(hessian).T
    return lsq_linear(upper, np.linalg.solve(upper.T, pull), (lowest, np.inf), method="bvls").x
