"""Ridge regressions of all labels on Gaussians of distances, with exact leave-one-out values.

Where every row is a centre, this is kernel ridge regression. With fewer centres it is the Nyström approximation,
whose time is linear in the rows.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from lflc_weka.learners.plus.gaussians import Gaussians, fit_gaussians
from lflc_weka.learners.plus.least_squares import CHUNK_ROWS, NormalEquations, mean_shifts
from lflc_weka.learners.plus.linear_map import LinearMap, linear_map
from lflc_weka.learners.plus.merged import MergedRows
from lflc_weka.learners.plus.triangle import PANEL_ROWS, Triangle
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.numerics.threads import blocks, thread_count, thread_map
from lflc_weka.state import expect, floats, list_of, record, stored

KERNELS = ("wide", "narrow")
"""The wide kernel is the Gaussian itself, and the narrow one its fourth power."""
PENALTIES = np.array([1.0, 0.3])
"""Each kernel's ridge penalty. A mixture takes their weighted geometric mean."""
LEAST_PENALTY = 0.01
"""However many copies a row has. With less, single precision could not solve for rows that are nearly equal."""
FLOOR = 1e-9
"""Products of smaller kernel values would leave the range of single precision, where arithmetic is very slow."""
CACHED_ROWS = 64
MANY_WEIGHTS = 2**22
"""More weights are stored in 16 bits, which halves the model and the time to predict a row."""


@stored(
    "kernel-ridge",
    distances=list_of(record(Gaussians), "distances"),
    mixtures=floats("regressions", "distances", len(KERNELS)),
    maps=list_of(record(LinearMap), "regressions"),
)
@dataclass(frozen=True)
class KernelRidge:
    """Regressions on the same centres. Each one's kernel is a mixture: a share for each distance and kernel."""

    distances: list[Gaussians]
    mixtures: Array
    maps: list[LinearMap]

    def check(self, features: int, labels: int) -> None:
        expect(self.mixtures.size and self.mixtures.any(axis=(1, 2)).all(), "each regression must have a kernel")
        centre_count = len(self.distances[0].mean_squares)
        for gaussians in self.distances:
            expect(gaussians.centres.shape == (centre_count, features), "the centres must have the model's columns")
        for to_labels in self.maps:
            expect(to_labels.weights.shape == (labels, centre_count), "each centre must have a weight for each label")

    def predict(self, X: Matrix) -> list[Array]:
        """Each regression's values: how far each label departs from its rate."""
        values = [gaussians.values(X, np.float64) for gaussians in self.distances]
        regressions = []
        for mixture, to_labels in zip(self.mixtures, self.maps):
            terms = [_mixed(wide, shares) for wide, shares in zip(values, mixture) if shares.any()]
            regressions.append(to_labels.apply(_total(terms)))
        return regressions


def _total(terms: list[Array]) -> Array:
    return sum(terms[1:], start=terms[0])


def _mixed(wide: Array, shares: Array) -> Array:
    """The shares of the wide kernel and of its fourth power, by products, which are much quicker than ``**``."""
    wide_share, narrow_share = shares.tolist()
    if not narrow_share:
        return wide * wide_share
    mixed = wide * wide
    mixed *= wide
    mixed *= narrow_share
    mixed += wide_share
    mixed *= wide
    return mixed


def choose_mixtures(distance_count: int, kernels: list[str], separate: bool) -> Array:
    """One regression for each distance and kernel, or else a single one on their mean."""
    used = np.tile(np.isin(KERNELS, kernels), (distance_count, 1))
    if separate:
        return np.eye(used.size)[used.ravel()].reshape(-1, *used.shape)
    return used[None] / used.sum()


class Solution(NamedTuple):
    """``left_out`` is what the regression would give each held-out row, had it not learned from that one."""

    to_labels: LinearMap
    left_out: Array


class MixedKernel:
    """One regression's kernel during training, in single precision."""

    def __init__(self, distances: list[Gaussians], mixture: Array) -> None:
        self.terms = [(gaussians, shares) for gaussians, shares in zip(distances, mixture) if shares.any()]
        self.penalty = float(np.exp(mixture.sum(axis=0) @ np.log(PENALTIES)))

    def values(self, X: Matrix, count: int | None = None) -> Array:
        """A row for each row of X, and a column for each of the first ``count`` centres."""
        terms = []
        for gaussians, shares in self.terms:
            wide = gaussians.values(X, np.float32, count)
            terms.append(_mixed(np.maximum(wide, FLOOR, out=wide), shares))
        return _total(terms) + FLOOR

    def in_threads(self, X: Matrix, n_jobs: int | None) -> Array:
        """``values``, in blocks of rows that stay in the processor's cache."""
        return np.vstack(thread_map(lambda rows: self.values(X[rows]), blocks(X.shape[0], CACHED_ROWS), n_jobs))

    def among(self, centres: Matrix, n_jobs: int | None) -> Triangle:
        """The kernel between each two centres, which are given as rows of X."""

        def fill(span: slice, panel: Array) -> None:
            panel[:] = self.values(centres[span], span.stop)

        triangle = Triangle(centres.shape[0], n_jobs)
        triangle.each_panel(fill)
        return triangle


def fit_kernel_ridge(
    merged: MergedRows, distances: list[str], mixtures: Array, centre_rows: Array, held_out: Array, n_jobs: int | None
) -> tuple[KernelRidge, list[Array]]:
    """The regressions, and each one's leave-one-out values for the rows ``held_out``."""
    gaussians = [fit_gaussians(merged, distance, centre_rows) for distance in distances]
    kernels = [MixedKernel(gaussians, mixture) for mixture in mixtures]
    threads_each = max(thread_count(n_jobs) // len(kernels), 1)
    if len(centre_rows) == len(merged):
        solve = partial(_solve_exactly, merged, held_out, threads_each)
    else:
        solve = partial(_solve_on_centres, merged, centre_rows, held_out, threads_each)
    solutions = thread_map(solve, kernels, n_jobs)
    maps = [solution.to_labels for solution in solutions]
    if len(maps) * len(centre_rows) * merged.label_count > MANY_WEIGHTS:
        typical_rows = merged.X[held_out[:PANEL_ROWS]]
        maps = [full.shortened(kernel.values(typical_rows).mean(axis=0)) for full, kernel in zip(maps, kernels)]
    return KernelRidge(gaussians, mixtures, maps), [solution.left_out for solution in solutions]


def _solve_exactly(merged: MergedRows, held_out: Array, n_jobs: int, kernel: MixedKernel) -> Solution:
    system = kernel.among(merged.X, n_jobs)
    system.add_to_diagonal(np.maximum(kernel.penalty / merged.weights, LEAST_PENALTY))
    inverse = system.factorise()
    diagonal = inverse.diagonal()[held_out, None]
    coefficients = inverse.solve(merged.targets(slice(None)))
    # A column of ones tells what a shift of all the other targets does to a left-out value.
    response_to_shift = 1 - inverse.solve(np.ones((len(merged), 1), np.float32))[held_out] / diagonal
    del system, inverse
    left_out = merged.targets(held_out)
    left_out += response_to_shift * mean_shifts(left_out, merged.weights[held_out], len(merged))
    left_out -= coefficients[held_out] / diagonal
    return Solution(linear_map(coefficients), left_out)


def _solve_on_centres(
    merged: MergedRows, centre_rows: Array, held_out: Array, n_jobs: int, kernel: MixedKernel
) -> Solution:
    """Least squares on the kernel's values, with an intercept, and the kernel among the centres as the penalty."""
    centres = merged.X[centre_rows]
    equations = NormalEquations(kernel.values(centres[:PANEL_ROWS]).mean(axis=0), merged.label_count, n_jobs)
    for chunk in blocks(len(merged), CHUNK_ROWS):
        equations.add(kernel.in_threads(merged.X[chunk], n_jobs), merged.targets(chunk), merged.weights[chunk])
    fit = equations.solve(kernel.penalty, kernel.among(centres, n_jobs))

    def leave_out(block: slice) -> Array:
        rows = held_out[block]
        return fit.left_out(kernel.in_threads(merged.X[rows], 1), merged.targets(rows), merged.weights[rows])

    left_out = np.vstack(thread_map(leave_out, blocks(len(held_out), 2 * PANEL_ROWS), n_jobs))
    return Solution(linear_map(fit.coefficients, fit.feature_means), left_out)
