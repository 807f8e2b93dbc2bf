"""What the dense and the sparse solver are both given."""

from typing import NamedTuple, Protocol

from lflc_weka.numerics.matrices import Array


class Point(NamedTuple):
    """Where a solver starts, and where it leaves its result: the multipliers, the weights, and the rows' decision
    values, which include the bias."""

    alpha: Array
    weights: Array
    values: Array


class Effort(NamedTuple):
    """How to solve. The sparse solver reads only the tolerance.

    Attributes
    ----------
    sigma : float
        The first penalty of the augmented Lagrangian. The nearer the start, the larger it may be.
    tolerance : float
        Bounds the error of the optimality conditions; for dense rows, relative to the spread of the decision values
        where that is below 1.
    trusts_alpha : bool
        The start's multipliers are those of a similar problem, and say more than its weights.
    """

    sigma: float
    tolerance: float
    trusts_alpha: bool


class Solver(Protocol):
    """Solves SVMs on one set of rows."""

    def optimise(self, point: Point, upper: Array, effort: Effort) -> bool:
        """Move the point to the optimum, where ``upper`` bounds each multiplier. Returns whether it got there."""
