"""Weighted ridge regression with an intercept, fed in chunks of rows, with exact leave-one-out values."""

from dataclasses import dataclass

import numpy as np

from lflc_weka.learners.plus.triangle import InverseFactor, Triangle
from lflc_weka.numerics.matrices import Array

CHUNK_ROWS = 2048
JITTER = 2e-7
"""This share of the trace is added to the diagonal of the normal equations, to outweigh their rounding error."""


def mean_shifts(targets: Array, weights: Array, total_weight: float) -> Array:
    """How far the means of centred targets fall when a row is left out.

    It must be left out of the means too, or the other rows' targets would betray its own.
    """
    return targets * (weights / (total_weight - weights))[:, None]


@dataclass(frozen=True)
class RidgeFit:
    """``coefficients`` map the features, less their means, to the targets, less theirs."""

    coefficients: Array
    feature_means: Array
    target_means: Array
    total_weight: float
    inverse: InverseFactor

    def left_out(self, features: Array, targets: Array, weights: Array) -> Array:
        """For some of the training rows: what a fit without the row would give it, less that fit's target means."""
        features = features - self.feature_means
        targets = targets - self.target_means
        leverages = weights * (1 / self.total_weight + self.inverse.quadratic_forms(features))
        values = features @ self.coefficients - targets
        values /= np.maximum(1 - leverages, 1e-3)[:, None]
        values += targets
        values += mean_shifts(targets, weights, self.total_weight)
        return values


class NormalEquations:
    """The sums that a fit needs. Features are shifted by ``rough_means`` first, which single precision needs."""

    def __init__(self, rough_means: Array, target_count: int, n_jobs: int | None) -> None:
        self._rough_means = rough_means
        self._products = Triangle(len(rough_means), n_jobs)
        self._right_sides = np.zeros((len(rough_means), target_count), np.float32)
        self._feature_sums = np.zeros(len(rough_means))
        self._target_sums = np.zeros(target_count)
        self._total_weight = 0.0

    def add(self, features: Array, targets: Array, weights: Array) -> None:
        roots = np.sqrt(weights)
        scaled_features = features - self._rough_means
        scaled_features *= roots[:, None]
        scaled_targets = targets * roots[:, None]

        def add_panel(span: slice, panel: Array) -> None:
            columns = scaled_features[:, span].T
            panel += columns @ scaled_features[:, : span.stop]
            self._right_sides[span] += columns @ scaled_targets
            self._feature_sums[span] += columns @ roots

        self._products.each_panel(add_panel)
        self._target_sums += weights @ targets
        self._total_weight += float(weights.sum())

    def solve(self, penalty: float, penalised: Triangle | None = None) -> RidgeFit:
        """Minimise the squared error plus ``penalty`` times w' P w, where P is ``penalised`` or the identity."""
        products = self._products
        remainders = self._feature_sums / self._total_weight
        target_means = self._target_sums / self._total_weight
        products.add_to_diagonal(JITTER * products.trace() + 1e-3)
        for span, panel in zip(products.spans, products.panels):
            panel -= np.outer(self._feature_sums[span], remainders[: span.stop])
        self._right_sides -= np.outer(self._feature_sums, target_means)
        if penalised is None:
            products.add_to_diagonal(penalty)
        else:
            for panel, penalised_panel in zip(products.panels, penalised.panels):
                panel += penalty * penalised_panel
        inverse = products.factorise()
        return RidgeFit(
            coefficients=inverse.solve(self._right_sides),
            feature_means=(self._rough_means + remainders).astype(np.float32),
            target_means=target_means.astype(np.float32),
            total_weight=self._total_weight,
            inverse=inverse,
        )
