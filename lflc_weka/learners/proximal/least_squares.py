"""The term |XW - Y|^2, which every proximal learner and every lasso here starts from."""

from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator, eigsh

from lflc_weka.errors import LflcError
from lflc_weka.features.centres import Batch
from lflc_weka.numerics.matrices import Array, Matrix, byte_size, to_dense
from lflc_weka.numerics.threads import blocks, thread_map

LABELS_PER_TASK = 32
SMALL_MATRIX = 200
"""Up to this many rows, finding all eigenvalues is quicker than iterating for the largest."""


class LeastSquares:
    """The squared error of linear weights, with G = X'X and H = X'Y.

    Parameters
    ----------
    X : array or CSR matrix of shape (rows, features)
    Y : array of shape (rows, targets)
    n_jobs : int or None
        The threads that share a product with G.

    Examples
    --------
    >>> squares = LeastSquares(np.eye(2), np.array([[2.0], [4.0]]))
    >>> squares.ridge(1.0).round(6)
    array([[1.],
           [2.]])
    """

    def __init__(self, X: Matrix, Y: Array, n_jobs: int | None = 1) -> None:
        self.X = X
        self.Y = Y.astype(float)
        self.H = np.asarray(X.T @ self.Y)
        self.n_jobs = n_jobs
        self.is_wide = X.shape[1] > X.shape[0]
        # XX' has the eigenvalues of G, and is the smaller of the two when X is wide.
        self.small_gram = to_dense(X @ X.T if self.is_wide else X.T @ X)

    @cached_property
    def gram_norm(self) -> float:
        return symmetric_norm(self.small_gram)

    def ridge(self, penalty: float) -> Array:
        """(G + penalty I)^-1 H."""
        factor = self.factorised(penalty)
        if self.is_wide:
            return np.asarray(self.X.T @ linalg.cho_solve(factor, self.Y))
        return np.ascontiguousarray(linalg.cho_solve(factor, self.H))

    def factorised(self, penalty: float) -> tuple[Array, bool]:
        """The Cholesky factor of ``small_gram`` + penalty I."""
        shifted = self.small_gram.copy(order="F")
        shifted[np.diag_indices_from(shifted)] += penalty
        try:
            return linalg.cho_factor(shifted, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            raise LflcError(
                f"A ridge penalty of {penalty:g} is lost in rounding beside these features. "
                "Raise it, or use scale=robust."
            ) from None

    def gram_times(self, W: Array) -> Array:
        """GW."""
        product = np.empty(W.shape)
        factors = self._gram_factors

        def fill(columns: slice) -> None:
            part = W[:, columns]
            for factor in factors:
                part = factor.times(part)
            product[:, columns] = part

        thread_map(fill, blocks(W.shape[1], LABELS_PER_TASK), self.n_jobs)
        return product

    def error(self, W: Array, GW: Array) -> float:
        """|XW - Y|^2, given GW. If that has a further term PW in it, the result has tr(W'PW) added."""
        return inner(W, GW) - 2 * inner(W, self.H) + inner(self.Y, self.Y)

    @cached_property
    def _gram_factors(self) -> list[Batch]:
        """G itself, or X and then X' where those two products cost less."""
        X = self.X
        if sparse.issparse(X) and (self.is_wide or 8 * X.nnz < X.shape[1] ** 2):
            factors = [X, X.T.tocsr()]
        else:
            factors = [X, X.T] if self.is_wide else [self.small_gram]
        return [Batch(factor, np.zeros(factor.shape[1])) for factor in factors]


def least_squares_memory(X: Matrix) -> float:
    """The peak bytes of the Gram matrix beside its factor, or beside the sparse product that it is made from."""
    cells = float(min(X.shape)) ** 2
    if not sparse.issparse(X):
        return 16 * cells
    lengths = np.bincount(X.indices) if X.shape[1] > X.shape[0] else np.diff(X.indptr)
    filled = min(cells, (lengths.astype(float) ** 2).sum())
    return 8 * cells + max(8 * cells, 12 * filled) + 2 * byte_size(X)


def inner(A: Array, B: Array) -> float:
    """tr(A'B)."""
    return float(np.vdot(A, B))


def spectral_norm(A: Array) -> float:
    return float(np.sqrt(symmetric_norm(A.T @ A if len(A) > A.shape[1] else A @ A.T)))


def symmetric_norm(A: Array) -> float:
    """The spectral norm of a symmetric matrix."""
    if len(A) <= SMALL_MATRIX:
        return float(abs(np.linalg.eigvalsh(A)).max())
    return largest_eigenvalue(aslinearoperator(A))


def largest_eigenvalue(symmetric: LinearOperator) -> float:
    """The largest in magnitude, by Lanczos's iteration."""
    start = np.random.default_rng(0).random(symmetric.shape[0])
    if not (symmetric @ start).any():
        return 0.0
    return float(abs(eigsh(symmetric, k=1, v0=start, return_eigenvectors=False)[0]))
