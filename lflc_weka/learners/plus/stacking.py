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
from lflc_weka.learners.plus.logistic import fit_logistic, sigmoid
from lflc_weka.learners.plus.merged import MergedRows
from lflc_weka.learners.plus.products import weighted_sums
from lflc_weka.numerics.matrices import Array, squared_norms
from lflc_weka.numerics.threads import blocks, thread_map
from lflc_weka.state import FLAG, expect, floats, list_of, optional, stored

LABEL_PENALTY = 10.0
OWN_PENALTY = 50.0
OWN_INPUTS = 4
SHARED_CELLS = 2**18
"""The shared weights are about a dozen, so this many (row, label) pairs fix them."""
BLOCK_CELLS = 2**17


class Parts(NamedTuple):
    """What the parts say of some rows: departures from each label's rate, and the trees' from its log-odds."""

    regressions: list[Array]
    trees: Array | None

    def take(self, index: Any) -> "Parts":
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
    centre=optional(floats("labels")),
    mixing=optional(floats("labels", "labels")),
    competes=FLAG,
    own_weights=optional(floats(OWN_INPUTS, "labels")),
)
@dataclass(frozen=True)
class Stack:
    """``weights`` has each shared stage's, the intercept last.

    The label stage's ``mixing`` maps the first stage's probabilities, less ``centre``, to the labels.
    """

    prior: Array
    weights: list[Array]
    centre: Array | None = None
    mixing: Array | None = None
    competes: bool = False
    own_weights: Array | None = None

    def check(self, regression_count: int, has_trees: bool, labels: int) -> None:
        expect(len(self.prior) == labels, "each label must have a prior")
        expect(((self.prior > 0) & (self.prior < 1)).all(), "a prior must lie between 0 and 1")
        expect((self.centre is None) == (self.mixing is None), "the label stage must be whole")
        lengths = [2 + 2 * regression_count + has_trees]
        if self.mixing is not None:
            lengths.append(lengths[-1] + 2)
        if self.competes:
            lengths.append(lengths[-1] + 1)
        expect([len(stage) for stage in self.weights] == lengths, "each input of the stack must have a weight")

    def log_odds(self, parts: Parts) -> Array:
        mixed = None
        if self.mixing is not None:
            mixed = weighted_sums(sigmoid(self.shared_log_odds(parts, None)) - self.centre, self.mixing)
        log_odds = self.shared_log_odds(parts, mixed, self.competes)
        if self.own_weights is not None:
            inputs = _own_inputs(log_odds, parts, self.prior)
            log_odds = log_odds + sum(weights * values for weights, values in zip(self.own_weights, inputs))
        return log_odds

    def shared_log_odds(self, parts: Parts, mixed: Array | None, competes: bool = False) -> Array:
        stage = (mixed is not None) + competes
        return _weigh(self.shared_inputs(parts, mixed, competes), self.weights[stage])

    def shared_inputs(self, parts: Parts, mixed: Array | None, competes: bool = False) -> list[Array]:
        """The first stage's inputs; with ``mixed``, those of the label stage; and then that of the row stage."""
        prior = self.prior.astype(parts.regressions[0].dtype)
        inputs = [np.broadcast_to(logit(prior), parts.regressions[0].shape)]
        for departures in parts.regressions:
            inputs += [departures, _as_log_odds(departures, prior)]
        if parts.trees is not None:
            inputs.append(parts.trees)
        if mixed is not None:
            inputs += [mixed, _as_log_odds(mixed, prior)]
        if competes:
            inputs.append(_rivalry(_weigh(inputs, self.weights[mixed is not None])))
        return inputs


def _as_log_odds(departures: Array, prior: Array) -> Array:
    """About what a departure from the prior means in log-odds, which for a rare label is more."""
    return np.arcsinh(departures / (prior * (1 - prior)))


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
    kernels = _as_log_odds(sum(parts.regressions) / len(parts.regressions), prior)
    trees = np.zeros_like(shared) if parts.trees is None else parts.trees
    return [np.ones_like(shared), shared - logit(prior), kernels, trees]


def fit_stack(merged: MergedRows, held_out: Array, parts: Parts, stages: Stages, n_jobs: int | None) -> Stack:
    """``parts`` holds the held-out values of the rows ``held_out``, which are in random order."""
    sample = slice(max(SHARED_CELLS // merged.label_count, 100))
    sampled_parts = parts.take(sample)
    truth, weights = merged.cells(held_out[sample])
    stack = Stack(merged.prior, [])
    stack.weights.append(_fit_shared(stack.shared_inputs(sampled_parts, None), truth, weights))
    mixed = None
    if stages.label:
        probabilities = sigmoid(_all_log_odds(stack, parts, None, n_jobs))
        centre, mixing, mixed = _fit_mixing(probabilities, merged.targets(held_out), merged.weights[held_out], n_jobs)
        stack = replace(stack, centre=centre, mixing=mixing)
        stack.weights.append(_fit_shared(stack.shared_inputs(sampled_parts, mixed[sample]), truth, weights))
    if stages.row:
        inputs = stack.shared_inputs(sampled_parts, None if mixed is None else mixed[sample], competes=True)
        stack = replace(stack, competes=True)
        stack.weights.append(_fit_shared(inputs, truth, weights, last_is_signed=True))
    if stages.own:
        shared = _all_log_odds(stack, parts, mixed, n_jobs)
        fit_label = partial(_fit_own_weights, merged, held_out, parts, shared)
        stack = replace(stack, own_weights=np.column_stack(thread_map(fit_label, range(merged.label_count), n_jobs)))
    return stack


def _all_log_odds(stack: Stack, parts: Parts, mixed: Array | None, n_jobs: int | None) -> Array:
    """The log-odds of the shared stages that are fitted so far, in blocks that stay in the processor's cache."""
    log_odds = np.empty_like(parts.regressions[0])

    def fill(rows: slice) -> None:
        log_odds[rows] = stack.shared_log_odds(parts.take(rows), None if mixed is None else mixed[rows], stack.competes)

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
    spreads[spreads < 1e-6] = np.inf
    table[:-1] /= spreads[:, None]
    penalties = np.append(np.ones(len(inputs)), 1e-3)
    lowest = np.full(len(table), -np.inf)
    lowest[: len(inputs) - last_is_signed] = 0
    start = float(logit(((truth * weights).sum() + 0.5) / (weights.sum() + 1)))
    fitted = fit_logistic(table, truth.ravel(), weights.ravel(), start, penalties, lowest)
    factors = fitted[:-1] / spreads
    return np.append(factors, start + fitted[-1] - factors @ means)


def _fit_mixing(probabilities: Array, targets: Array, weights: Array, n_jobs: int | None) -> tuple[Array, Array, Array]:
    """Regress the labels on all labels' probabilities: the centre, the weights and the leave-one-out values."""
    chunks = blocks(len(weights), CHUNK_ROWS)
    equations = NormalEquations(probabilities.mean(axis=0), targets.shape[1], n_jobs)
    for chunk in chunks:
        equations.add(probabilities[chunk], targets[chunk], weights[chunk])
    fit = equations.solve(LABEL_PENALTY)
    left_out = thread_map(
        lambda chunk: fit.left_out(probabilities[chunk], targets[chunk], weights[chunk]), chunks, n_jobs
    )
    return fit.feature_means, fit.coefficients, np.vstack(left_out)


def _fit_own_weights(merged: MergedRows, held_out: Array, parts: Parts, shared: Array, label: int) -> Array:
    column = np.s_[:, label]
    offsets = np.ascontiguousarray(shared[column])
    inputs = np.array(_own_inputs(offsets, parts.take(column), np.float32(merged.prior[label])))
    truth, weights = merged.cells(held_out, label)
    return fit_logistic(inputs, truth, weights, offsets, np.full(OWN_INPUTS, OWN_PENALTY), np.full(OWN_INPUTS, -np.inf))
