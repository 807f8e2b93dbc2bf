"""What the dense and the sparse solver are both given. They take several SVMs at once, such as a label's folds,
because on small data each call from Python costs about as much as the solving."""

import math
from typing import NamedTuple, Protocol

from lflc_weka.numerics.matrices import Array


class Iterates(NamedTuple):
    """Where a solver starts, and where it leaves its results. Each array has a row for each SVM.

    Attributes
    ----------
    upper : array
        The bounds of the multipliers. A row whose bound is 0 is out of the problem, but gets its decision value.
    alpha, weights : array
        The multipliers and the weights.
    values : array
        The decision values, which include the bias.
    """

    upper: Array
    alpha: Array
    weights: Array
    values: Array

    def apart(self) -> list[Iterates]:
        """Each SVM alone, as a view."""
        return [Iterates(*(array[k : k + 1] for array in self)) for k in range(len(self.upper))]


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

    def optimise(self, iterates: Iterates, effort: Effort) -> bool:
        """Move each SVM to its optimum. Returns whether they all got there."""


def spread(values: Array) -> float:
    """The standard deviation, several times faster than NumPy's on a few thousand values."""
    centred = values - values.sum() / len(values)
    return math.sqrt(centred @ centred / len(values))
