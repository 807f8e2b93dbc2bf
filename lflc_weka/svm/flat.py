"""What to score by when the SVM's optimum is w = 0.

That happens whenever the rarer class's mean lies well inside the other class, however much the features say about
the odds. LIBSVM stops short of that optimum, and Platt's sigmoid magnifies what is left, which is why the papers'
figures for such labels beat the prior. We solve exactly, so we take a direction that does not depend on where a
solver stops: least squares.
"""

import numpy as np
from scipy import sparse
lazy from scipy.sparse.linalg import LinearOperator, cg

from lflc_weka.numerics.matrices import Array, Matrix, column_means
from lflc_weka.svm.calibration import FOLDS

RIDGE = 1.0
MIN_SEPARATION = 3.0
"""How clearly the out-of-fold values must part the classes, in standard errors."""
MIN_FLATTERED_SEPARATION = 6.0
"""The same for features, such as distances to centres, that have seen the held-out rows' labels."""
MAX_GRADIENT_STEPS = 100


def least_squares(Z: Matrix, y: Array, folds: Array, saw_labels: bool) -> tuple[Array, Array]:
    """The ridge weights, and each row's out-of-fold value. Those are NaN unless they clearly rise with ``y``."""
    mean = column_means(Z)
    target = y - y.mean()
    is_narrow = not sparse.issparse(Z) and Z.shape[1] <= Z.shape[0]
    weights = _by_elimination(Z - mean, target, folds) if is_narrow else _by_gradients(Z, mean, target, folds)
    held_out = (Z @ weights)[np.arange(len(y)), folds] - (mean @ weights)[folds]
    standard_error = held_out.std() * target.std() * np.sqrt(len(y))
    needed = MIN_FLATTERED_SEPARATION if saw_labels else MIN_SEPARATION
    final = np.ascontiguousarray(weights[:, FOLDS])
    if held_out @ target <= needed * standard_error:
        return final, np.full(len(y), np.nan)
    return final, held_out + mean @ final


def _by_elimination(centred: Array, target: Array, folds: Array) -> Array:
    """A column of weights for each fold, fitted without it, and a last one fitted on all rows."""
    width = centred.shape[1]
    scatters = np.zeros((FOLDS + 1, width, width))
    pulls = np.zeros((FOLDS + 1, width))
    for fold in range(FOLDS):
        rows = centred[folds == fold]
        scatters[fold] = rows.T @ rows
        pulls[fold] = target[folds == fold] @ rows
    total = scatters.sum(axis=0)
    total += (RIDGE + 1e-10 * total.trace()) * np.eye(width)
    return np.linalg.solve(total - scatters, (pulls.sum(axis=0) - pulls)[..., None])[..., 0].T


def _by_gradients(Z: Matrix, mean: Array, target: Array, folds: Array) -> Array:
    """The same by conjugate gradients, for rows that are sparse or wide. They are centred without being changed."""
    shape = (Z.shape[1], FOLDS + 1)
    is_fitted = folds[:, None] != np.arange(FOLDS + 1)
    transposed = Z.T

    def pull(residuals: Array) -> Array:
        kept = residuals * is_fitted
        return transposed @ kept - np.outer(mean, kept.sum(axis=0))

    def normal_equations(flat: Array) -> Array:
        weights = flat.reshape(shape)
        return (pull(Z @ weights - mean @ weights) + RIDGE * weights).ravel()

    size = shape[0] * shape[1]
    operator = LinearOperator((size, size), normal_equations, dtype=float)
    return cg(operator, pull(target[:, None]).ravel(), rtol=1e-4, maxiter=MAX_GRADIENT_STEPS)[0].reshape(shape)
