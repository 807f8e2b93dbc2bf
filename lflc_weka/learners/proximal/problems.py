"""The four objectives. G, H and Q are X'X, X'Y and Y'Y, and the other letters are the papers'."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

from lflc_weka.learners.proximal.least_squares import (
    SMALL_MATRIX,
    LeastSquares,
    inner,
    largest_eigenvalue,
    spectral_norm,
    symmetric_norm,
)
from lflc_weka.learners.proximal.solver import Move, Point, Problem, lipschitz_bound, shrink
from lflc_weka.numerics.matrices import Array, Matrix, to_dense

ZERO_LENGTH = 1e-10
"""A row of weights that is shorter than this is rounding error."""


@dataclass
class LLSFProblem(Problem):
    """|XW - Y|^2 / 2 + tr(R W'W) / 2 + beta |W|_1, where R already has its weight alpha.

    A point is (W, GW + WR).
    """

    squares: LeastSquares
    R: Array
    beta: float
    ridge: float
    tolerance: float = 0.0

    def start(self) -> Point:
        self.penalties = (self.beta,)
        self.L = lipschitz_bound((2, self.squares.gram_norm), (2, symmetric_norm(self.R)))
        return self._point(self.squares.ridge(self.ridge))

    def step(self, point: Point, ahead: Point) -> Move:
        W, curvature = ahead
        gradient = curvature - self.squares.H
        moved = self._point(shrink(W - gradient / self.L, self.beta / self.L))
        return Move(moved, self.squares.error(*moved))

    def make_convex(self) -> None:
        self.R = _positive_part(self.R)

    def _point(self, W: Array) -> Point:
        return W, self.squares.gram_times(W) + W @ self.R


@dataclass
class LLSFDLProblem(Problem):
    """|XW + YB - Y|^2 / 2 + tr(R W'W) / 2 + beta |W|_1 + gamma |B|_1, where R already has its weight alpha.

    A point is (W, B, GW + WR).
    """

    squares: LeastSquares
    R: Array
    beta: float
    gamma: float
    ridge: float
    tolerance: float = 1e-3

    def start(self) -> Point:
        self.penalties = (self.beta, self.gamma)
        self.label_squares = LeastSquares(self.squares.Y, self.squares.Y)
        self.L = lipschitz_bound(
            (3, self.squares.gram_norm),
            (3, symmetric_norm(self.R)),
            (3, spectral_norm(self.squares.H)),
            (2, self.label_squares.gram_norm),
        )
        W = self.squares.ridge(self.ridge)
        return W, self.label_squares.ridge(self.ridge), self._curvature(W)

    def step(self, point: Point, ahead: Point) -> Move:
        H = self.squares.H
        Q = self.label_squares.H
        W_ahead, B_ahead, curvature = ahead

        # The authors take this gradient at the present B, not at the one ahead.
        gradient = curvature + H @ point[1] - H
        W = shrink(W_ahead - gradient / self.L, self.beta / self.L)

        HW = H.T @ W
        gradient = Q @ B_ahead + HW - Q
        B = shrink(B_ahead - gradient / self.L, self.gamma / self.L)

        curvature = self._curvature(W)
        quadratic = self.squares.error(W, curvature) + inner(B, Q @ B + 2 * HW - 2 * Q)
        return Move((W, B, curvature), quadratic)

    def _curvature(self, W: Array) -> Array:
        return self.squares.gram_times(W) + W @ self.R


@dataclass
class LSMLProblem(Problem):
    """|XW - YC|^2 / 2 + lambda1 |YC - Y|^2 / 2 + lambda2 |W|_1 + lambda3 |C|_1 + lambda4 tr(W lap(C) W'), with C >= 0.

    A point is (W, C, GW).
    """

    squares: LeastSquares
    lambda1: float
    lambda2: float
    lambda3: float
    lambda4: float
    ridge: float
    tolerance: float = 0.01
    symmetric: bool = False

    def start(self) -> Point:
        self.penalties = (self.lambda2, self.lambda3)
        self.Q = self.squares.Y.T @ self.squares.Y
        self.L = lipschitz_bound(
            (2, self.squares.gram_norm),
            (2, spectral_norm(self.squares.H)),
            (2, (1 + self.lambda1) * symmetric_norm(self.Q)),
        )
        W = self.squares.ridge(self.ridge)
        return W, np.zeros_like(self.Q), self.squares.gram_times(W)

    def step(self, point: Point, ahead: Point) -> Move:
        H = self.squares.H
        Q = self.Q
        W_ahead, C_ahead, GW_ahead = ahead

        # The authors leave the lambda4 term out of this gradient.
        gradient = (1 + self.lambda1) * Q @ C_ahead - H.T @ point[0] - self.lambda1 * Q
        C = np.maximum(C_ahead - (gradient + self.lambda3) / self.L, 0)

        links = self._links(C)
        coupling = links + links.T
        gradient = GW_ahead - H @ C + W_ahead @ coupling
        # Their L leaves that term out as well, which is safe only while lambda4 is small.
        L = max(self.L, 2 * abs(coupling).sum(axis=1).max())
        W = shrink(W_ahead - gradient / L, self.lambda2 / L)

        GW = self.squares.gram_times(W)
        QC = Q @ C
        fit = inner(W, GW) - 2 * inner(H.T @ W, C) + inner(C, QC)
        recovery = inner(C, QC) - 2 * inner(C, Q) + Q.trace()
        smoothness = inner(W @ self._links(point[1]), W)
        return Move((W, C, GW), fit + self.lambda1 * recovery + smoothness)

    def make_convex(self) -> None:
        self.symmetric = True

    def _links(self, C: Array) -> Array:
        return self.lambda4 * _laplacian((C + C.T) / 2 if self.symmetric else C)


@dataclass
class CLMLProblem(Problem):
    """|XW - Y|^2 / 2 + alpha tr(XW Ly W'X') / 2 + lambda1 tr(W'MW) / 2 + beta |W|_1 + lambda2 |W|_2,1.

    Ly is the Laplacian of the labels' ``cosines``, and M = X' lap(N) X for the rows' ``neighbours`` N.
    A point is (W, GW + alpha GW Ly + lambda1 MW).
    """

    squares: LeastSquares
    cosines: Array
    neighbours: Matrix
    alpha: float
    beta: float
    lambda1: float
    lambda2: float
    ridge: float
    tolerance: float = 1e-3
    is_damped: bool = False

    def start(self) -> Point:
        self.penalties = (self.beta,)
        self.label_links = self.alpha * _laplacian(self.cosines)
        self.row_links = self.lambda1 * _laplacian(self.neighbours)
        quadratic_L = lipschitz_bound(
            (4, self.squares.gram_norm),
            (4, self.squares.gram_norm * symmetric_norm(self.label_links)),
            (4, _sandwich_norm(self.squares.X, self.row_links)),
        )
        W = self.squares.ridge(self.ridge)
        steepest = self._row_penalties(W).max()
        if steepest > quadratic_L:
            # In the authors' program such a short row makes L so large that nothing moves.
            steepest = quadratic_L
            self.is_damped = True
        self.L = lipschitz_bound((1, quadratic_L), (1, steepest))
        return W, self._curvature(W)

    def step(self, point: Point, ahead: Point) -> Move:
        W_ahead, curvature = ahead
        row_penalties = self._row_penalties(point[0])
        if self.is_damped:
            # A greater penalty throws a short row past 0.
            row_penalties = np.minimum(row_penalties, self.L / 2)
        gradient = curvature - self.squares.H + row_penalties * W_ahead
        W = shrink(W_ahead - gradient / self.L, self.beta / self.L)
        curvature = self._curvature(W)
        return Move((W, curvature), self.squares.error(W, curvature + row_penalties * W))

    def has_settled(self, before: float, after: float) -> bool:
        return after <= 0 or abs(before - after) <= self.tolerance

    def make_convex(self) -> None:
        self.neighbours = (self.neighbours + self.neighbours.T) / 2
        self.is_damped = True

    def _row_penalties(self, W: Array) -> Array:
        """lambda2 A, as a column: the ridge penalties that stand in for the L2,1 norm near W."""
        lengths = np.linalg.norm(W, axis=1, keepdims=True)
        return np.divide(self.lambda2, lengths, out=np.zeros_like(lengths), where=lengths > ZERO_LENGTH)

    def _curvature(self, W: Array) -> Array:
        scores = self.squares.X @ W
        return np.asarray(self.squares.X.T @ (scores + scores @ self.label_links + self.row_links @ scores))


def _laplacian(links: Matrix) -> Matrix:
    degrees = np.asarray(links.sum(axis=1)).ravel()
    return (sparse.diags(degrees) if sparse.issparse(links) else np.diag(degrees)) - links


def _positive_part(symmetric: Array) -> Array:
    """The nearest matrix with no negative eigenvalue."""
    values, vectors = np.linalg.eigh(symmetric)
    return (vectors * np.maximum(values, 0)) @ vectors.T


def _sandwich_norm(X: Matrix, middle: Matrix) -> float:
    """The spectral norm of X' middle X, which is not formed if it is large."""
    if X.shape[1] <= SMALL_MATRIX:
        return spectral_norm(to_dense(X.T @ (middle @ X)))
    rows = aslinearoperator(X)
    product = rows.T @ aslinearoperator(middle) @ rows
    return float(np.sqrt(largest_eigenvalue(product.T @ product)))
