"""LLSF: sparse linear weights, so that each label selects its own features."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh

from lflc_weka.features.centres import Batch
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.parameters import (
    NOT_NEGATIVE,
    POSITIVE,
    learner,
    parameter,
    whole,
)
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics import memory
from lflc_weka.numerics.matrices import Array, Matrix, to_dense, unit_rows
from lflc_weka.numerics.threads import blocks, thread_map
from lflc_weka.prediction import Prediction
from lflc_weka.state import (
    expect,
    floats,
    stored,
)

EDGE = 0.01
LABELS_PER_TASK = 32


@stored("llsf-model", weights=floats(None, None))
@dataclass(frozen=True)
class LLSFModel:
    weights: Array

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        scores = unit_rows(X) @ self.weights
        # The probability is the score, with the tails bent to stay inside (0, 1) and keep their order.
        clipped = np.clip(scores, EDGE, 1 - EDGE)
        beyond = scores - clipped
        return Prediction(scores, clipped + EDGE * beyond / (EDGE + abs(beyond)), scores >= 0.5)

    def check(self, features: int, labels: int) -> None:
        expect(self.weights.shape == (features, labels), "there is a weight for each feature and label")


@learner
class LLSF(Learner):
    """Learning label-specific features: least squares with an L1 penalty and a label correlation term."""

    alpha: float = parameter(2**-5, NOT_NEGATIVE, "The weight of the label correlation term.")
    beta: float = parameter(2**-3, NOT_NEGATIVE, "The weight of the L1 penalty.")
    gamma: float = parameter(0.1, POSITIVE, "The ridge penalty of the starting point.")
    max_iter: int = parameter(100, whole(0), "Proximal steps.")

    display_name = "LLSF"
    citation = (
        "Huang, Li, Huang and Wu, Learning label specific features for multi-label classification, IEEE ICDM, 2015"
    )

    def _learn(self, training: Training) -> LLSFModel:
        X, Y = unit_rows(training.X), training.Y.astype(float)
        n, d = X.shape
        memory.require(
            24.0 * min(n, d) ** 2 + 56.0 * d * Y.shape[1], "LLSF", "Keep fewer features: -p top_features=SHARE."
        )
        gram, target = to_dense(X.T @ X if d <= n else X @ X.T), np.asarray(X.T @ Y)
        ridge = linalg.cho_factor(gram + self.gamma * np.eye(len(gram)))
        W = previous = linalg.cho_solve(ridge, target) if d <= n else np.asarray(X.T @ linalg.cho_solve(ridge, Y))
        columns = unit_rows(Y.T)
        R = self.alpha * (1 - columns @ columns.T)
        lipschitz = max(np.sqrt(2 * (_spectral_norm(gram) ** 2 + _spectral_norm(R) ** 2)), 1e-12)
        use_gram = d <= n and not (sparse.issparse(X) and 8 * X.nnz < d * d)
        factors = [Batch(A, np.zeros(A.shape[1])) for A in ([gram] if use_gram else [X, _transposed(X)])]
        b = b_previous = 1.0
        for _ in range(self.max_iter):
            ahead = W + (b_previous - 1) / b * (W - previous)

            def step(labels: slice, ahead: Array = ahead) -> Array:
                product = ahead[:, labels]
                for factor in factors:
                    product = factor.times(product)
                moved = ahead[:, labels] - (product - target[:, labels] + ahead @ R[:, labels]) / lipschitz
                return moved - np.clip(moved, -self.beta / lipschitz, self.beta / lipschitz)

            previous, W = W, np.hstack(thread_map(step, blocks(Y.shape[1], LABELS_PER_TASK), self.n_jobs))
            b_previous, b = b, (1 + np.sqrt(4 * b * b + 1)) / 2
        return LLSFModel(np.ascontiguousarray(W))


def _transposed(X: Matrix) -> Matrix:
    return X.T.tocsr() if sparse.issparse(X) else X.T


def _spectral_norm(symmetric: Array) -> float:
    if len(symmetric) <= 200 or not symmetric.any():
        return float(abs(np.linalg.eigvalsh(symmetric)).max())
    start = np.random.default_rng(0).random(len(symmetric))
    return float(abs(eigsh(symmetric, k=1, v0=start, return_eigenvectors=False)[0]))
