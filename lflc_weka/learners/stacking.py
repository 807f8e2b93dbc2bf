"""Turn several regressions of the labels into log-odds, by logistic models that all labels share.

A rare label has too few rows to weigh the regressions for itself; with shared weights it borrows the others' evidence.
Everything is fitted on leave-one-out values, which behave as those of new rows will.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from lflc_weka.data.matrices import Array
from lflc_weka.records import stored

LABEL_PENALTY = 10.0
MAX_CELLS = 2**19
"""The shared weights are about a dozen, so this many (row, label) pairs fix them."""


def _evidence(deviations: Array, prior: Array) -> list[Array]:
    """A predicted departure from the prior, and about what it means in log-odds, which for a rare label is more."""
    return [deviations, np.arcsinh(deviations / (prior * (1 - prior)))]


def _rivalry(log_odds: Array) -> Array:
    """How many other labels the row is expected to have, as a logarithm."""
    probabilities = expit(log_odds)
    return np.log(probabilities.sum(axis=1, keepdims=True) - probabilities + 0.05)


def _inputs(regressions: Array, prior: Array) -> list[Array]:
    evidence = (part for deviations in regressions for part in _evidence(deviations, prior))
    return [np.broadcast_to(logit(prior), regressions[0].shape), *evidence]


def _weigh(inputs: list[Array], weights: Array) -> Array:
    return sum(weight * part for weight, part in zip(weights, inputs)) + weights[-1]


@stored("stack")
@dataclass(frozen=True)
class Stack:
    """``weights`` has each stage's, the intercept last. ``mixing`` maps probabilities, less ``centre``, to labels."""

    prior: Array
    weights: list[Array]
    centre: Array | None
    mixing: Array | None
    competes: bool

    def log_odds(self, regressions: Array) -> Array:
        inputs = _inputs(regressions, self.prior)
        if self.mixing is not None:
            inputs += _evidence((expit(_weigh(inputs, self.weights[0])) - self.centre) @ self.mixing, self.prior)
        if self.competes:
            inputs.append(_rivalry(_weigh(inputs, self.weights[-2])))
        return _weigh(inputs, self.weights[-1])


def fit_stack(left_out: Array, Y: Array, label_stage: bool, row_stage: bool, rng: np.random.Generator) -> Stack:
    """``left_out`` has, for each regression, its values for Y less the label means. No label may be constant."""
    prior, centre, mixing = (Y.sum(axis=0) + 0.5) / (len(Y) + 1), None, None
    sample = np.sort(rng.permutation(len(Y))[: max(MAX_CELLS // Y.shape[1], 100)])
    inputs = _inputs(left_out[:, sample], prior)
    weights = [_fit_logistic(inputs, Y[sample])]
    if label_stage:
        probabilities = expit(_weigh(_inputs(left_out, prior), weights[0]))
        centre = probabilities.mean(axis=0)
        mixing, mixed = _ridge(probabilities - centre, Y - Y.mean(axis=0))
        inputs += _evidence(mixed[sample], prior)
        weights.append(_fit_logistic(inputs, Y[sample]))
    if row_stage:
        inputs.append(_rivalry(_weigh(inputs, weights[-1])))
        weights.append(_fit_logistic(inputs, Y[sample]))
    return Stack(prior, weights, centre, mixing, row_stage)


def _ridge(Z: Array, targets: Array) -> tuple[Array, Array]:
    """For centred columns: the weights, and the leave-one-out values less the mean of the other rows."""
    n, projected = len(Z), Z @ np.linalg.inv(Z.T @ Z + LABEL_PENALTY * np.eye(Z.shape[1]))
    weights, leverage = projected.T @ targets, (projected * Z).sum(axis=1, keepdims=True)
    return weights, targets * n / (n - 1) - (targets - Z @ weights) / (1 - 1 / n - leverage)


def _fit_logistic(inputs: list[Array], Y: Array) -> Array:
    from sklearn.linear_model import LogisticRegression  # slow to import, and no other learner needs it

    table = np.array(inputs).reshape(len(inputs), -1)
    mean, spread = table.mean(axis=1), table.std(axis=1)
    spread[spread < 1e-9] = np.inf
    table -= mean[:, None]
    table /= spread[:, None]
    model = LogisticRegression(solver="newton-cholesky", tol=1e-6).fit(table.T, Y.ravel())
    weights = model.coef_[0] / spread
    return np.append(weights, model.intercept_[0] - weights @ mean)
