"""What the dense and the sparse solver are both given."""

from typing import NamedTuple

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
    exact : bool
        Solve the last round to the end, so that the multipliers give the weights.
    trusts_alpha : bool
        The start's multipliers are those of a similar problem, and say more than its weights.
    """

    sigma: float
    tolerance: float
    exact: bool
    trusts_alpha: bool
