"""The accelerated proximal gradient method, for a quadratic plus L1 penalties.

As published, all four objectives have a term that can be negative. Given enough weight or enough steps, the descent
follows it without end. ``descend`` cuts it short as the authors do, and ``minimise`` solves a convex form instead.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from lflc_weka.numerics.matrices import Array

Point = tuple[Array, ...]
"""The unknown matrices, and any linear functions of them that a step would otherwise compute twice."""

MOST_GROWTH = 1.05
"""Momentum lets a sound descent climb a little, but not to this multiple of its first value."""


class Move(NamedTuple):
    """Where a step ends. ``quadratic`` is twice the smooth part of the objective there."""

    point: Point
    quadratic: float


class Problem(ABC):
    """An objective, with its authors' start, step and stopping rule."""

    penalties: tuple[float, ...]
    """The L1 weights of the point's first matrices."""
    tolerance: float

    @abstractmethod
    def start(self) -> Point:
        """Set the penalties and the step size 1 / L, and give the first point."""

    @abstractmethod
    def step(self, point: Point, ahead: Point) -> Move:
        """One proximal step from ``ahead``, which is ``point`` carried on by its momentum."""

    def make_convex(self) -> None:
        """Replace the term that can be negative by one that cannot. Only ``minimise`` needs this."""
        raise NotImplementedError

    def has_settled(self, before: float, after: float) -> bool:
        """Whether to stop, given the monitor before and after a step."""
        return after <= 0 or abs(before - after) < self.tolerance * before

    def objective(self, move: Move) -> float:
        sizes = (penalty * abs(matrix).sum() for penalty, matrix in zip(self.penalties, move.point))
        return move.quadratic / 2 + sum(sizes)

    def monitor(self, move: Move) -> float:
        """What the authors' programs watch: it counts the non-zeros in place of the L1 norm."""
        counts = (penalty * np.count_nonzero(matrix) for penalty, matrix in zip(self.penalties, move.point))
        return move.quadratic + sum(counts)


def descend(problem: Problem, max_iter: int) -> Point:
    """Take steps until the authors' rule says to stop, or ``max_iter`` of them."""
    point = problem.start()
    for move in islice(_moves(problem, point), max_iter):
        point = move.point
    return point


def minimise(problem: Problem, max_iter: int) -> Point:
    """As ``descend``, but start again on the convex form if the objective runs away."""
    point = _unless_running_away(problem, max_iter)
    if point is not None:
        return point
    problem.make_convex()
    return descend(problem, max_iter)


def _unless_running_away(problem: Problem, max_iter: int) -> Point | None:
    """None if the objective, which is meant as a sum of costs, falls below 0 or climbs."""
    point = problem.start()
    ceiling = None
    for move in islice(_moves(problem, point), max_iter):
        objective = problem.objective(move)
        if ceiling is None:
            ceiling = MOST_GROWTH * objective
        if not 0 <= objective <= ceiling:
            return None
        point = move.point
    return point


def _moves(problem: Problem, point: Point) -> Iterator[Move]:
    previous = point
    before = 0.0
    for momentum in _momenta():
        ahead = tuple(now + momentum * (now - then) for now, then in zip(point, previous))
        move = problem.step(point, ahead)
        yield move
        after = problem.monitor(move)
        if problem.has_settled(before, after):
            return
        before = after
        previous = point
        point = move.point


def _momenta() -> Iterator[float]:
    """Nesterov's sequence."""
    earlier = 1.0
    later = 1.0
    while True:
        yield (earlier - 1) / later
        earlier = later
        later = (1 + math.sqrt(1 + 4 * later**2)) / 2


def shrink(A: Array, amount: float) -> Array:
    """Move each entry toward 0 by the amount, stopping there: the proximal step of an L1 penalty."""
    return A - np.clip(A, -amount, amount)


def lipschitz_bound(*terms: tuple[float, float]) -> float:
    """The root of the sum of factor * norm^2 over the (factor, norm) terms. Steps have the size 1 / this."""
    return max(math.hypot(*(math.sqrt(factor) * norm for factor, norm in terms)), 1e-12)
