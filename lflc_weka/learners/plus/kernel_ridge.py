"""Ridge regression on Gaussians of the distances to all training rows, with exact leave-one-out values."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from lflc_weka import state
from lflc_weka.features.centres import Batch, origin_of
from lflc_weka.features.neighbours import query_blocks
from lflc_weka.numerics.matrices import (
    Array,
    Matrix,
    column_means,
    scale_columns,
    squared_norms,
    to_dense,
    unit_rows,
)
from lflc_weka.numerics.threads import thread_map
from lflc_weka.state import (
    NUMBER,
    floats,
    list_of,
    matrix,
    record,
    stored,
)


class Kernel(NamedTuple):
    """exp(-sharpness * squared distance / its training mean), and the ridge penalty that goes with it."""

    sharpness: int
    penalty: float


KERNELS = {"wide": Kernel(1, 1.0), "narrow": Kernel(4, 0.3)}
FLOOR = 1e-9
"""Products of smaller kernel values would leave the range of single precision, where arithmetic is very slow."""


@stored("space", origin=floats("features"), weights=floats("features"), unit_length=state.FLAG)
@dataclass(frozen=True)
class Space:
    """Where distances are taken: rows are shifted, weighted and, for the cosine distance, brought to length 1."""

    origin: Array
    weights: Array
    unit_length: bool

    def place(self, X: Matrix) -> Matrix:
        X = scale_columns(X if sparse.issparse(X) else X - self.origin, self.weights)
        return unit_rows(X) if self.unit_length else X


def fit_space(X: Matrix, distance: str) -> Space:
    """The cosine distance weights sparse features by inverse document frequency, and standardises dense ones."""
    if distance == "euclidean":
        weights = np.ones(X.shape[1])
    elif sparse.issparse(X):
        weights = 1 + np.log((1 + X.shape[0]) / (1 + X.getnnz(axis=0)))
    else:
        weights = np.divide(1, X.std(axis=0), out=np.zeros(X.shape[1]), where=np.ptp(X, axis=0) > 1e-150)
    return Space(origin_of(X), weights, distance == "cosine")


@stored(
    "kernel-ridge",
    space=record(Space),
    rows=matrix("rows", None),
    mean_square=NUMBER,
    sharpness=list_of(state.whole(1), "kernels"),
    coefficients=floats("kernels", None, "rows"),
)
@dataclass(frozen=True)
class KernelRidge:
    """``coefficients`` has, for each of the ``sharpness`` values, a weight for each target and each of the ``rows``."""

    space: Space
    rows: Matrix
    mean_square: float
    sharpness: list[int]
    coefficients: Array

    @cached_property
    def _batch(self) -> Batch:
        return Batch(self.rows, np.zeros(self.rows.shape[1]))

    def similarities(self, placed: Matrix) -> Array:
        """The kernel of sharpness 1, with a column for each of the placed rows."""
        dense = to_dense(placed)
        exponents = self._batch.times(dense.T * (2 / self.mean_square))
        exponents -= self._batch.norms[:, None] / self.mean_square
        exponents -= squared_norms(dense) / self.mean_square
        return np.exp(np.minimum(exponents, 0, out=exponents), out=exponents)

    def predict(self, X: Matrix, n_jobs: int | None) -> Array:
        """Of shape (kernels, rows, targets)."""
        placed = self.space.place(X)

        def predict_block(block: slice) -> Array:
            base = self.similarities(placed[block])
            return np.array([_power(base, s).T @ weights.T for s, weights in zip(self.sharpness, self.coefficients)])

        return np.hstack(thread_map(predict_block, query_blocks(self.rows, X.shape[0]), n_jobs))


def _power(base: Array, exponent: int) -> Array:
    """For a power of two, by squaring, which is much quicker than ``**``."""
    return base if exponent == 1 else np.square(_power(base, exponent // 2))


def fit_kernel_ridge(space: Space, X: Matrix, targets: Array, kernels: list[Kernel]) -> tuple[KernelRidge, Array]:
    """The model, and what it would predict for each row had that row been left out."""
    rows, (n, q) = space.place(X), targets.shape
    mean_square = 2 * (squared_norms(rows).mean() - (column_means(rows) ** 2).sum())
    sharpness = [kernel.sharpness for kernel in kernels]
    model = KernelRidge(space, rows, max(float(mean_square), 1e-200), sharpness, np.empty((len(kernels), q, n)))
    base, left_out = np.empty((n, n), np.float32), np.empty((len(kernels), n, q))
    for block in query_blocks(rows, n):
        base[block] = model.similarities(rows[block]).T
    np.maximum(base, FLOOR, out=base)
    for kernel, coefficients, values in zip(kernels, model.coefficients, left_out):
        factor = _power(base, kernel.sharpness) + FLOOR
        factor[np.diag_indices(n)] += kernel.penalty
        _invert_cholesky_factor(factor)
        weights = factor.T @ (factor @ targets.astype(np.float32))
        coefficients[:], values[:] = weights.T, targets - weights / squared_norms(factor.T)[:, None]
    return model, left_out


def _invert_cholesky_factor(A: Array) -> None:
    """Overwrite A = L L' with the inverse of L, by halves: SciPy's LAPACK holds the GIL, NumPy's products do not."""
    if len(A) <= 128:
        A[:] = linalg.lapack.strtri(linalg.cholesky(A, lower=True, check_finite=False), lower=True)[0]
        return
    half = len(A) // 2
    first, second = A[:half, :half], A[half:, half:]
    _invert_cholesky_factor(first)
    below = A[half:, :half] @ first.T
    second -= below @ below.T
    _invert_cholesky_factor(second)
    A[half:, :half], A[:half, half:] = -(second @ (below @ first)), 0
