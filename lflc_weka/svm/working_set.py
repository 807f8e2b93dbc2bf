"""Solve on the rows near the margin. Most rows of a rare label lie far outside it, and shape no nearby solution."""

import numpy as np

from lflc_weka.numerics.matrices import Array
from lflc_weka.svm.interface import Effort, Iterates, Solver, spread
from lflc_weka.svm.newton import DenseSolver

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

    def optimise(self, iterates: Iterates, effort: Effort) -> bool:
        upper, alpha, weights, values = iterates
        part = Iterates(upper.take(self.rows, 1), alpha.take(self.rows, 1), weights, values.take(self.rows, 1))
        converged = self.part.optimise(part, effort)
        np.matmul(weights, self.whole.Z.T, out=values)
        values += part.values[:, :1] - values[:, self.rows[0], None]  # the bias
        alpha[:] = 0
        alpha[:, self.rows] = part.alpha

        slack = effort.tolerance * min(spread(values[0]), 1.0)
        is_inside = (self.whole.y * values < 1 - slack) & (upper > 0)
        is_inside[:, self.rows] = False
        unfinished = np.flatnonzero(is_inside.any(axis=1) | (not converged))
        whole_effort = effort._replace(trusts_alpha=False)
        singles = iterates.apart()
        outcomes = [self.whole.optimise(singles[k], whole_effort) for k in unfinished]
        return all(outcomes)


def narrowed(solver: DenseSolver, values: Array) -> Solver:
    """A solver for problems whose decision values will be near ``values``."""
    if len(values) < LEAST_ROWS:
        return solver
    near = np.flatnonzero(solver.y * values < 1 + REACH * spread(values))
    return WorkingSet(solver, near) if 0 < len(near) <= MOST_SHARE * len(values) else solver
