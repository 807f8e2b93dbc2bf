"""Turn the regressions and the trees into log-odds, by logistic models that are fitted on held-out values.

A rare label has too few rows to weigh the parts for itself, so all labels first share their weights. Each label then
departs from those as far as its own rows warrant.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

from lflc_weka.learners.plus.least_squares import CHUNK_ROWS, NormalEquations
from lflc_weka.learners.plus.linear_map import LinearMap, linear_map
from lflc_weka.learners.plus.logistic import fit_logistic, sigmoid
from lflc_weka.learners.plus.merged import MergedRows
from lflc_weka.numerics.matrices import Array, squared_norms
from lflc_weka.numerics.threads import blocks, thread_map
from lflc_weka.state import FLAG, expect, floats, list_of, optional, record, stored

LABEL_PENALTY = 10.0
OWN_PENALTY = 50.0
OWN_INPUTS = 4
LEAST_SPREAD = 1e-4
"""An input that varies less is rounding error, which standardising would blow up."""
SHARED_CELLS = 2**18
"""The shared weights are about a dozen, so this many (row, label) pairs fix them."""
BLOCK_CELLS = 2**17
MANY_LABELS = 512
"""With more, the label stage's weights are stored in 16 bits."""


class Parts(NamedTuple):
    """What the parts say of some rows: departures from each label's rate, and the trees' from its log-odds."""

    regressions: list[Array]
    trees: Array | None

    def take(self, index: Any) -> Parts:
        trees = None if self.trees is None else self.trees[index]
        return Parts([values[index] for values in self.regressions], trees)


class Stages(NamedTuple):
    """Which of the stages that can be left out are used."""

    label: bool
    row: bool
    own: bool


@stored(
    "stack",
    prior=floats("labels"),
    weights=list_of(floats(None)),
    mixing=optional(record(LinearMap)),
    competes=FLAG,
    own_weights=optional(floats(OWN_INPUTS, "labels")),
)
@dataclass(frozen=True)
class Stack:
    """``weights`` has each shared stage's, the intercept last.

    The label stage's ``mixing`` maps the first stage's probabilities to the labels.
    """

    prior: Array
    weights: list[Array]
    mixing: LinearMap | None = None
    competes: bool = False
    own_weights: Array | None = None

    def check(self, regression_count: int, has_trees: bool, labels: int) -> None:
        expect(len(self.prior) == labels, "each label must have a prior")
        expect(((self.prior > 0) & (self.prior < 1)).all(), "a prior must lie between 0 and 1")
        lengths = [2 + 2 * regression_count + has_trees]
        if self.mixing is not None:
            expect(self.mixing.weights.shape == (labels, labels), "the label stage must map labels to labels")
            lengths.append(lengths[-1] + 2)
        if self.competes:
            lengths.append(lengths[-1] + 1)
        expect([len(stage) for stage in self.weights] == lengths, "each input of the stack must have a weight")

    def log_odds(self, parts: Parts) -> Array:
        inputs = _first_inputs(parts, self.prior)
        mixed = None if self.mixing is None else self.mixing.apply(sigmoid(_weigh(inputs, self.weights[0])))
        shared = self.shared_log_odds(inputs, mixed)
        if self.own_weights is None:
            return shared
        own_inputs = _own_inputs(shared, parts, self.prior)
        return shared + sum(weights * values for weights, values in zip(self.own_weights, own_inputs))

    def shared_log_odds(self, first_inputs: list[Array], mixed: Array | None) -> Array:
        """From the first stage's inputs and, where there is a label stage, the ``mixed`` probabilities."""
        inputs = first_inputs if mixed is None else first_inputs + _evidence(mixed, self.prior)
        if self.competes:
            inputs = [*inputs, _rivalry(_weigh(inputs, self.weights[-2]))]
        return _weigh(inputs, self.weights[-1])


def _first_inputs(parts: Parts, prior: Array) -> list[Array]:
    like = parts.regressions[0]
    inputs = [np.broadcast_to(logit(prior).astype(like.dtype), like.shape)]
    for departures in parts.regressions:
        inputs += _evidence(departures, prior)
    return inputs if parts.trees is None else [*inputs, parts.trees]


def _evidence(departures: Array, prior: Array) -> list[Array]:
    return [departures, _as_log_odds(departures, prior)]


def _as_log_odds(departures: Array, prior: Array) -> Array:
    """About what a departure from the prior means in log-odds, which for a rare label is more."""
    return np.arcsinh(departures / (prior * (1 - prior)).astype(departures.dtype))


def _rivalry(log_odds: Array) -> Array:
    """How many other labels the row is expected to have, as a logarithm."""
    probabilities = sigmoid(log_odds)
    return np.log(probabilities.sum(axis=1, keepdims=True) - probabilities + 0.05)


def _weigh(inputs: list[Array], weights: Array) -> Array:
    *factors, intercept = weights.tolist()
    total = np.full(inputs[0].shape, intercept, inputs[0].dtype)
    for factor, values in zip(factors, inputs):
        if factor:
            total += factor * values
    return total


def _own_inputs(shared: Array, parts: Parts, prior: Array) -> list[Array]:
    """What a label weighs for itself: a constant, the shared stages' verdict, the regressions and the trees."""
    kernels = _as_log_odds(np.mean(parts.regressions, axis=0), prior)
    trees = np.zeros_like(shared) if parts.trees is None else parts.trees
    return [np.ones_like(shared), shared - logit(prior).astype(shared.dtype), kernels, trees]


def fit_stack(merged: MergedRows, held_out: Array, parts: Parts, stages: Stages, n_jobs: int | None) -> Stack:
    """``parts`` holds the held-out values of the rows ``held_out``, which are in random order."""
    sample = slice(max(SHARED_CELLS // merged.label_count, 100))
    truth, weights = merged.cells(held_out[sample])
    inputs = _first_inputs(parts.take(sample), merged.prior)
    stack = Stack(merged.prior, [_fit_shared(inputs, truth, weights)])
    mixed = None
    if stages.label:
        probabilities = sigmoid(_all_log_odds(stack, parts, None, n_jobs))
        mixing, mixed = _fit_mixing(merged, held_out, probabilities, n_jobs)
        del probabilities
        inputs += _evidence(mixed[sample], merged.prior)
        stack = replace(stack, mixing=mixing, weights=[*stack.weights, _fit_shared(inputs, truth, weights)])
    if stages.row:
        inputs.append(_rivalry(_weigh(inputs, stack.weights[-1])))
        row_weights = _fit_shared(inputs, truth, weights, last_is_signed=True)
        stack = replace(stack, competes=True, weights=[*stack.weights, row_weights])
    if stages.own:
        shared = _all_log_odds(stack, parts, mixed, n_jobs)
        fit_label = partial(_fit_own_weights, merged, held_out, parts, shared)
        stack = replace(stack, own_weights=np.column_stack(thread_map(fit_label, range(merged.label_count), n_jobs)))
    return stack


def _all_log_odds(stack: Stack, parts: Parts, mixed: Array | None, n_jobs: int | None) -> Array:
    """The log-odds of the shared stages that are fitted so far, in blocks that stay in the processor's cache."""
    log_odds = np.empty_like(parts.regressions[0])

    def fill(rows: slice) -> None:
        inputs = _first_inputs(parts.take(rows), stack.prior)
        log_odds[rows] = stack.shared_log_odds(inputs, None if mixed is None else mixed[rows])

    thread_map(fill, blocks(len(log_odds), BLOCK_CELLS // log_odds.shape[1]), n_jobs)
    return log_odds


def _fit_shared(inputs: list[Array], truth: Array, weights: Array, last_is_signed: bool = False) -> Array:
    """Weights that are not negative, with a unit penalty on the standardised inputs, and then the intercept.

    Leaving a row out turns a regression slightly against that row's label. Negative weights could read the label
    from that, and would then fail on new rows.
    """
    table = np.array([*inputs, np.ones_like(truth)], np.float64).reshape(len(inputs) + 1, -1)
    means = table[:-1].mean(axis=1)
    table[:-1] -= means[:, None]
    spreads = np.sqrt(squared_norms(table[:-1]) / truth.size)
    spreads[spreads < LEAST_SPREAD] = np.inf
    table[:-1] /= spreads[:, None]
    penalties = np.append(np.ones(len(inputs)), 1e-3)
    lowest = np.full(len(table), -np.inf)
    lowest[: len(inputs) - last_is_signed] = 0
    start = float(logit(((truth * weights).sum() + 0.5) / (weights.sum() + 1)))
    fitted = fit_logistic(table, truth.ravel(), weights.ravel(), start, penalties, lowest)
    factors = fitted[:-1] / spreads
    return np.append(factors, start + fitted[-1] - factors @ means)


def _fit_mixing(
    merged: MergedRows, held_out: Array, probabilities: Array, n_jobs: int | None
) -> tuple[LinearMap, Array]:
    """Regress the labels on all labels' probabilities: the map, and its leave-one-out values."""
    weights = merged.weights[held_out]
    equations = NormalEquations(probabilities.mean(axis=0), merged.label_count, n_jobs)
    for chunk in blocks(len(held_out), CHUNK_ROWS):
        equations.add(probabilities[chunk], merged.targets(held_out[chunk]), weights[chunk])
    fit = equations.solve(LABEL_PENALTY)
    left_out = np.empty_like(probabilities)

    def leave_out(rows: slice) -> None:
        left_out[rows] = fit.left_out(probabilities[rows], merged.targets(held_out[rows]), weights[rows])

    thread_map(leave_out, blocks(len(held_out), CHUNK_ROWS // 4), n_jobs)
    mixing = linear_map(fit.coefficients, fit.feature_means)
    if merged.label_count > MANY_LABELS:
        mixing = mixing.shortened(fit.feature_means)
    return mixing, left_out


def _fit_own_weights(merged: MergedRows, held_out: Array, parts: Parts, shared: Array, label: int) -> Array:
    column = np.s_[:, label]
    offsets = np.ascontiguousarray(shared[column])
    inputs = np.array(_own_inputs(offsets, parts.take(column), merged.prior[label]))
    truth, weights = merged.cells(held_out, label)
    return fit_logistic(inputs, truth, weights, offsets, np.full(OWN_INPUTS, OWN_PENALTY), np.full(OWN_INPUTS, -np.inf))
