"""LFLC-plus: the recipe for when results matter more than a paper's method. docs/lflc-plus.md gives its reasons."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from lflc_weka import state
from lflc_weka.learners.core.binary import certain
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.parameters import (
    FLAG,
    learner,
    one_of,
    parameter,
    whole,
)
from lflc_weka.learners.core.training import Training
from lflc_weka.learners.plus.kernel_ridge import KERNELS, KernelRidge, fit_kernel_ridge, fit_space
from lflc_weka.learners.plus.stacking import Stack, fit_stack
from lflc_weka.numerics import memory
from lflc_weka.numerics.matrices import Array, Matrix, byte_size
from lflc_weka.numerics.seeds import generator
from lflc_weka.numerics.threads import blocks, thread_count, thread_map
from lflc_weka.prediction import Prediction
from lflc_weka.state import (
    expect,
    floats,
    list_of,
    record,
    stored,
)

PREDICTION_CELLS = 2**21


@stored(
    "plus-model",
    fixed=floats(None, infinite=True),
    ridges=list_of(list_of(record(KernelRidge))),
    stack=state.optional(record(Stack)),
)
@dataclass(frozen=True)
class PlusModel:
    """``ridges`` has, for each distance, a model for each block of rows. ``fixed`` is 0 unless a label is constant."""

    fixed: Array
    ridges: list[list[KernelRidge]]
    stack: Stack | None

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        log_odds = np.tile(self.fixed, (X.shape[0], 1))
        for rows in blocks(X.shape[0], PREDICTION_CELLS // len(self.fixed)):
            if self.stack:
                means = [sum(ridge.predict(X[rows], n_jobs) for ridge in group) / len(group) for group in self.ridges]
                log_odds[rows, self.fixed == 0] = self.stack.log_odds(np.vstack(means))
        return Prediction.from_log_odds(log_odds)

    def check(self, features: int, labels: int) -> None:
        expect(len(self.fixed) == labels, "every label is scored")


@learner
class LFLCPlus(Learner):
    """The recommended learner: ridge regressions on Gaussians of distances, stacked across the labels."""

    distance: str = parameter(
        "both", one_of("both", "euclidean", "cosine"), "The distances that the kernels are built on."
    )
    kernel: str = parameter("both", one_of("both", "wide", "narrow"), "The widths of the Gaussian kernels.")
    label_stage: bool = parameter(True, FLAG, "Let each label learn from the others' probabilities.")
    row_stage: bool = parameter(True, FLAG, "Let a row's labels compete.")
    block_rows: int = parameter(8192, whole(2), "More training rows are split into blocks, whose models are averaged.")

    display_name = "LFLC-plus"
    citation = "This package's own; docs/lflc-plus.md describes it"

    def _learn(self, training: Training) -> PlusModel:
        varies, rng = training.Y.any(axis=0) & ~training.Y.all(axis=0), generator(training.seed)
        fixed, Y = np.where(varies, 0, certain(training.Y[0])), training.Y[:, varies]
        if not varies.any():
            return PlusModel(fixed, [], None)
        parts = np.array_split(rng.permutation(len(Y)), -(-len(Y) // self.block_rows))
        self._check_memory(training.X, Y, len(parts[0]))
        ridges, left_out = self._fit_ridges(training.X, Y - Y.mean(axis=0), [np.sort(part) for part in parts])
        return PlusModel(fixed, ridges, fit_stack(left_out, Y, self.label_stage, self.row_stage, rng))

    def _fit_ridges(self, X: Matrix, targets: Array, parts: list[Array]) -> tuple[list[list[KernelRidge]], Array]:
        """Each block takes its share of the penalty, since averaging the blocks' models also smooths."""
        spaces = [fit_space(X, name) for name in ("euclidean", "cosine") if self.distance in (name, "both")]
        kernels = [
            kernel._replace(penalty=kernel.penalty / len(parts))
            for name, kernel in KERNELS.items()
            if self.kernel in (name, "both")
        ]
        # Leaving a row out must also take it out of the label means, or the others' targets would betray its own.
        # That adds its target / (n - 1) to theirs, and a column of ones tells what such a shift does.
        shifts, targets = targets / (len(targets) - 1), np.column_stack([targets, np.ones(len(targets))])
        tasks = list(product(range(len(spaces)), parts))
        fits = thread_map(lambda t: fit_kernel_ridge(spaces[t[0]], X[t[1]], targets[t[1]], kernels), tasks, self.n_jobs)
        ridges, left_out = [list[KernelRidge]() for _ in spaces], np.zeros((len(spaces), len(kernels), *targets.shape))
        for (space, part), (ridge, values) in zip(tasks, fits):
            ridges[space].append(replace(ridge, coefficients=ridge.coefficients[:, :-1].copy()))
            left_out[space][:, part] += values
            if len(others := np.setdiff1d(np.arange(len(targets)), part)):
                left_out[space][:, others] += ridge.predict(X[others], self.n_jobs)
        left_out = left_out.reshape(-1, *targets.shape) / len(parts)
        return ridges, left_out[..., :-1] + left_out[..., -1:] * shifts

    def _check_memory(self, X: Matrix, Y: Array, block: int) -> None:
        threads = min(thread_count(self.n_jobs), 2 * -(-len(Y) // block))
        needed = 14.0 * threads * block**2 + 5 * byte_size(X) + 200.0 * Y.size + 24 * Y.shape[1] ** 2
        remedy = f"Try -p block_rows={max(block // 2, 2)}, fewer --jobs, or fewer rows or labels."
        memory.require(needed, f"Learning {Y.shape[1]:,} labels from {len(Y):,} rows", remedy)
