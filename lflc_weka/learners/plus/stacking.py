"""Turn several regressions of the labels into log-odds, by logistic models that all labels share.

A rare label has too few rows to weigh the regressions for itself; with shared weights it borrows the others' evidence.
Everything is fitted on leave-one-out values, which behave as those of new rows will.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from lflc_weka import state
from lflc_weka.numerics.matrices import Array
from lflc_weka.state import (
    floats,
    list_of,
    stored,
)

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


@stored(
    "stack",
    prior=floats("labels"),
    weights=list_of(floats(None)),
    centre=state.optional(floats("labels")),
    mixing=state.optional(floats("labels", "labels")),
    competes=state.FLAG,
)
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
        weights.append(_fit_logistic(inputs, Y[sample], signed=1))
    return Stack(prior, weights, centre, mixing, row_stage)


def _ridge(Z: Array, targets: Array) -> tuple[Array, Array]:
    """For centred columns: the weights, and the leave-one-out values less the mean of the other rows."""
    n, projected = len(Z), Z @ np.linalg.inv(Z.T @ Z + LABEL_PENALTY * np.eye(Z.shape[1]))
    weights, leverage = projected.T @ targets, (projected * Z).sum(axis=1, keepdims=True)
    return weights, targets * n / (n - 1) - (targets - Z @ weights) / (1 - 1 / n - leverage)


def _fit_logistic(inputs: list[Array], Y: Array, signed: int = 0) -> Array:
    """Newton's method with a unit penalty on the standardised weights. Only the last ``signed`` may be negative.

    Leaving a row out turns a regression slightly against that row's label. Negative weights could read the label
    from that, and would then fail on new rows.
    """
    from scipy.optimize import lsq_linear  # slow to import, and no other learner needs it

    table, y = np.array([*inputs, np.ones(Y.shape)]).reshape(len(inputs) + 1, -1), Y.ravel()
    mean, spread = table[:-1].mean(axis=1), table[:-1].std(axis=1)
    spread[spread < 1e-9] = np.inf
    table[:-1] -= mean[:, None]
    table[:-1] /= spread[:, None]
    penalty, lowest = np.append(np.ones(len(inputs)), 1e-6), np.full(len(table), -np.inf)
    lowest[: len(inputs) - signed] = 0
    weights, step, best = (
        np.append(np.zeros(len(inputs)), logit((y.sum() + 0.5) / (len(y) + 1))),
        np.zeros(len(table)),
        np.inf,
    )
    for _ in range(100):
        log_odds = weights @ table
        if (loss := np.logaddexp(0, log_odds).sum() - log_odds @ y + penalty @ weights**2 / 2) > best:
            step /= 2
            weights -= step
        else:
            best, p = loss, expit(log_odds)
            upper = np.linalg.cholesky((table * (p * (1 - p))) @ table.T + np.diag(penalty)).T
            pull = np.linalg.solve(upper.T, table @ (y - p) - penalty * weights)
            step = lsq_linear(upper, pull, (lowest - weights, np.inf), method="bvls").x
            weights += step
        if abs(step).max() < 1e-3:
            break
    return np.append(weights[:-1] / spread, weights[-1] - weights[:-1] @ (mean / spread))
