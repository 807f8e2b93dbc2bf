"""Rank-SVM's problem (Elisseeff and Weston, 2001), by dual coordinate descent.

The dual has a multiplier for each row and each pair of one relevant and one irrelevant label. A row's pairs share its
scores, so a pass costs two products with the weights and a few operations a pair. The free biases are found by the
method of multipliers, as for the binary SVM.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.numerics.compiled import Rows, as_rows, compiled, subroutine
from lflc_weka.numerics.matrices import Array, Matrix, squared_norms

TOLERANCE = 1e-3
"""Of the duality gap, as a share of the multipliers' sum."""
MAX_PASSES = 2000
BIAS_PENALTY = 0.05
"""The weight of the biases' constraint, as a share of the mean squared length of a row."""


class Ranker(NamedTuple):
    """The scores are ``X @ weights + biases``."""

    weights: Array
    biases: Array
    converged: bool


def pair_counts(relevant: Array, irrelevant: Array) -> Array:
    """Each row's number of pairs."""
    return relevant.sum(axis=1) * irrelevant.sum(axis=1)


def solve_ranking(
    X: Matrix, relevant: Array, irrelevant: Array, C: float, rng: np.random.Generator, tolerance: float = TOLERANCE
) -> Ranker:
    """Minimise |W|^2 / 2 + C times the sum over the rows of the mean hinge loss of their pairs.

    Parameters
    ----------
    X : array or CSR matrix of shape (rows, features)
    relevant, irrelevant : boolean arrays of shape (rows, labels)
        A label that is neither takes no part in that row.
    C : float
    rng : Generator
        Orders the rows of each pass.
    tolerance : float

    Examples
    --------
    >>> X = np.array([[-1.0], [1.0]])
    >>> relevant = np.array([[True, False], [False, True]])
    >>> solve_ranking(X, relevant, ~relevant, 10.0, np.random.default_rng(0)).weights.round(2)
    array([[-0.5,  0.5]])
    """
    # The biases absorb a shift, and the descent is much quicker without one.
    origin = np.zeros(X.shape[1]) if sparse.issparse(X) else X.mean(axis=0)
    centred = X if sparse.issparse(X) else sparse.csr_matrix(X - origin)
    rows = as_rows(centred, np.float64)
    lengths = squared_norms(centred)
    penalty = BIAS_PENALTY * (lengths.mean() or 1.0)

    counts = pair_counts(relevant, irrelevant)
    sides = np.ascontiguousarray(relevant.astype(np.int8) - irrelevant)
    dual = _Dual(
        alpha=np.zeros(counts.sum()),
        starts=np.cumsum(counts) - counts,
        upper=C / np.maximum(counts, 1),
        curvatures=lengths + penalty,
        weights=np.zeros((X.shape[1], sides.shape[1])),
        imbalance=np.zeros(sides.shape[1]),
    )
    biases = np.zeros(sides.shape[1])
    paired_rows = np.flatnonzero(counts)
    converged = False
    for _ in range(MAX_PASSES):
        gap = _sweep(rows, sides, rng.permutation(paired_rows), dual, biases, penalty)
        shift = penalty * dual.imbalance
        converged = bool(gap <= tolerance * dual.alpha.sum() and abs(shift).max() <= 10 * tolerance)
        if converged:
            break
        biases += shift / 2
    return Ranker(dual.weights, biases + shift - origin @ dual.weights, bool(converged))


class _Dual(NamedTuple):
    """The multipliers, with each row's start among them, bound and curvature, and the two sums that they make."""

    alpha: Array
    starts: Array
    upper: Array
    curvatures: Array
    weights: Array
    imbalance: Array


@compiled
def _sweep(X: Rows, sides: Array, order: Array, dual: _Dual, biases: Array, penalty: float) -> float:
    """Optimise each multiplier once. Returns the duality gap, as the pass met it."""
    labels = sides.shape[1]
    scores = np.empty(labels)
    changes = np.empty(labels)
    gap = 0.0
    for i in order:
        for k in range(labels):
            scores[k] = biases[k] + penalty * dual.imbalance[k]
            changes[k] = 0.0
        for p in range(X.starts[i], X.starts[i + 1]):
            value = X.values[p]
            weights = dual.weights[X.columns[p]]
            for k in range(labels):
                scores[k] += value * weights[k]

        gap += _optimise_row(sides[i], dual.alpha[dual.starts[i] :], dual.upper[i], dual.curvatures[i], scores, changes)

        for k in range(labels):
            dual.imbalance[k] += changes[k]
        for p in range(X.starts[i], X.starts[i + 1]):
            value = X.values[p]
            weights = dual.weights[X.columns[p]]
            for k in range(labels):
                weights[k] += value * changes[k]
    return gap


@subroutine
def _optimise_row(sides: Array, alpha: Array, upper: float, curvature: float, scores: Array, changes: Array) -> float:
    """Step through one row's pairs, keeping its ``scores`` current and adding up each label's ``changes``."""
    gap = 0.0
    pair = -1
    for high in range(len(sides)):
        if sides[high] <= 0:
            continue
        for low in range(len(sides)):
            if sides[low] >= 0:
                continue
            pair += 1
            gradient = scores[high] - scores[low] - 1
            room = alpha[pair] if gradient > 0 else upper - alpha[pair]
            if room == 0:
                continue
            gap += room * abs(gradient)
            updated = min(max(alpha[pair] - gradient / (2 * curvature), 0.0), upper)
            change = updated - alpha[pair]
            alpha[pair] = updated
            changes[high] += change
            changes[low] -= change
            scores[high] += change * curvature
            scores[low] -= change * curvature
    return gap
