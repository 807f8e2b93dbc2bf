"""What to score by when the SVM's optimum is w = 0.

That happens whenever the rarer class's mean lies well inside the other class, however much the features say about
the odds. LIBSVM stops short of that optimum, and Platt's sigmoid magnifies what is left, which is why the papers'
figures for such labels beat the prior. We solve exactly, so we take a direction that does not depend on where a
solver stops: least squares.
"""

import numpy as np
from scipy import sparse

from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.svm.calibration import FOLDS

RIDGE = 1.0
MIN_SEPARATION = 6.0
"""In standard errors. It is high because the centres have seen the held-out rows, which flatters them."""


def least_squares(Z: Matrix, y: Array, folds: Array) -> tuple[Array, Array]:
    """The ridge weights, and each row's out-of-fold value. Those are NaN if they do not clearly part the classes."""
    held_out = np.full(len(y), np.nan)
    if sparse.issparse(Z) or Z.shape[1] > Z.shape[0]:
        return Z.T @ (y - y.mean()), held_out
    mean = Z.mean(axis=0)
    centred, target = Z - mean, y - y.mean()
    members = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
    parts = [centred[rows] for rows in members]
    scatters = np.array([part.T @ part for part in parts] + [np.zeros((len(mean), len(mean)))])
    pulls = np.array([target[rows] @ part for rows, part in zip(members, parts)] + [0 * mean])
    total = scatters.sum(axis=0)
    total += (RIDGE + 1e-10 * total.trace()) * np.eye(len(mean))
    *fold_weights, weights = np.linalg.solve(total - scatters, (pulls.sum(axis=0) - pulls)[..., None])[..., 0]
    for rows, part, w in zip(members, parts, fold_weights):
        held_out[rows] = part @ w
    separation = held_out @ target / max(held_out.std() * target.std() * np.sqrt(len(y)), 1e-300)
    return weights, held_out + mean @ weights if separation > MIN_SEPARATION else held_out * np.nan
