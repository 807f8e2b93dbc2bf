"""Solve on the rows near the margin. Most rows of a rare label lie far outside it, and shape no nearby solution."""

import numpy as np

from lflc_weka.numerics.matrices import Array
from lflc_weka.svm.newton import DenseSolver
from lflc_weka.svm.point import Effort, Point, Solver

LEAST_ROWS = 1000
MOST_SHARE = 0.4
REACH = 1.0
"""How far outside the margin a row still counts as near, in standard deviations of the decision values."""


class WorkingSet:
    """Stands for a ``DenseSolver``, and falls back on it if a row that was left out turns out to matter."""

    def __init__(self, whole: DenseSolver, rows: Array) -> None:
        self.whole = whole
        self.rows = rows
        self.part = DenseSolver(whole.Z[rows], whole.y[rows])

    def optimise(self, point: Point, upper: Array, effort: Effort) -> bool:
        part = Point(point.alpha[self.rows], point.weights, point.values[self.rows])
        converged = self.part.optimise(part, upper[self.rows], effort)
        bias = part.values[0] - self.part.Z[0] @ point.weights
        point.values[:] = self.whole.Z @ point.weights + bias
        point.alpha[:] = 0
        point.alpha[self.rows] = part.alpha

        slack = effort.tolerance * min(point.values.std(), 1.0)
        is_inside = (self.whole.y * point.values < 1 - slack) & (upper > 0)
        is_inside[self.rows] = False
        if converged and not is_inside.any():
            return True
        return self.whole.optimise(point, upper, effort._replace(trusts_alpha=False))


def narrowed(solver: DenseSolver, values: Array) -> Solver:
    """A solver for problems whose decision values will be near ``values``."""
    if len(values) < LEAST_ROWS:
        return solver
    near = np.flatnonzero(solver.y * values < 1 + REACH * values.std())
    return WorkingSet(solver, near) if 0 < len(near) <= MOST_SHARE * len(values) else solver
