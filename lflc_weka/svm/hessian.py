"""The Newton system of the dense solver.

With R the free rows less their mean, a step solves (I + sigma R'R) step = -gradient. Few rows become or cease to be
free from one step to the next, so R'R, or R R' where that is smaller, is updated and not made anew.
"""

from typing import NamedTuple, Self

import numpy as np

from lflc_weka.numerics.compiled import subroutine
from lflc_weka.numerics.fortran import fortran
from lflc_weka.numerics.matrices import Array

WAITING_ROWS = 256
ROUNDING = 1e-14
"""The share of a matrix's trace that is added to its diagonal at least, to outweigh its rounding errors."""


class Moments(NamedTuple):
    """For many free rows: the ``sums`` of z z' over the rows that are ``counted``, on and below the diagonal."""

    counted: Array
    sums: Array
    waiting: Array


class Products(NamedTuple):
    """For few free rows: the first ``size[0]`` rows of ``listed``, their ``copies``, and their inner products."""

    is_listed: Array
    listed: Array
    size: Array
    copies: Array
    gram: Array


class Hessian(NamedTuple):
    """Both forms, and room to solve either. ``status[0]`` is not 0 after a system that could not be solved."""

    moments: Moments
    products: Products
    system: Array
    mean: Array
    inner: Array
    status: Array

    @classmethod
    def empty(cls, rows: int, width: int) -> Self:
        side = min(rows, width)
        moment_width = width if rows > width else 0
        moments = Moments(
            counted=np.zeros(rows, bool),
            sums=np.empty((moment_width, moment_width)),
            waiting=np.empty((WAITING_ROWS, moment_width)),
        )
        products = Products(
            is_listed=np.zeros(rows, bool),
            listed=np.empty(side, np.int64),
            size=np.zeros(1, np.int64),
            copies=np.empty((side, width)),
            gram=np.empty((side, side)),
        )
        return cls(moments, products, np.empty((side, side)), np.empty(width), np.empty(side), np.zeros(1, np.int32))


@subroutine
def newton_step(
    Z: Array, is_free: Array, count: int, sigma: float, imbalance: float, step: Array, hessian: Hessian
) -> float:
    """Turn ``step`` from w's negative gradient into its Newton step, and return the step of b.

    ``count`` rows are free, and at least one. ``imbalance``, the sum of y alpha, is b's negative gradient.
    """
    rows, width = Z.shape
    moments, products, system, mean, inner, status = hessian
    # Centring the free rows eliminates b from the system.
    for j in range(width):
        mean[j] = 0.0
    for i in range(rows):
        if is_free[i]:
            add_scaled(mean, 1 / count, Z[i])
    add_scaled(step, -imbalance, mean)

    trace = 0.0
    if count > width:
        _update_moments(Z, is_free, count, moments)
        for j in range(width):
            for k in range(j + 1):
                system[j, k] = moments.sums[j, k] - count * mean[j] * mean[k]
            trace += abs(moments.sums[j, j])
            step[j] /= sigma
        _solve_shifted(system, width, sigma, trace, step, status)
    else:
        # Woodbury's identity gives the smaller system. The products are centred by the means of their rows.
        _update_products(Z, is_free, products)
        grand_mean = 0.0
        for j in range(count):
            inner[j] = _mean(products.gram[j], count)
            grand_mean += inner[j] / count
            trace += products.gram[j, j]
        for j in range(count):
            for k in range(j + 1):
                system[j, k] = products.gram[j, k] - inner[j] - inner[k] + grand_mean
        fortran("dgemv", "T", width, count, 1.0, products.copies, width, step, 1, 0.0, inner, 1)
        _centre(inner, count)
        _solve_shifted(system, count, sigma, trace, inner, status)
        _centre(inner, count)
        fortran("dgemv", "N", width, count, -1.0, products.copies, width, inner, 1, 1.0, step, 1)
    return imbalance / (sigma * count) - dot(mean, step)


@subroutine
def _update_moments(Z: Array, is_free: Array, count: int, moments: Moments) -> None:
    """Add the rows that became free and take away those that are so no longer, or start afresh if that is less work."""
    rows, width = Z.shape
    counted, sums, waiting = moments
    changes = 0
    for i in range(rows):
        changes += is_free[i] != counted[i]
    afresh = changes >= count
    kept_share = 0.0 if afresh else 1.0
    for turn in range(1 if afresh else 2):
        entering = turn == 0
        sign = 1.0 if entering else -1.0
        size = 0
        for i in range(rows):
            if (is_free[i] == entering) & (afresh | (counted[i] != entering)):
                _copy(Z[i], waiting[size], width)
                size += 1
            if size == len(waiting) or (i == rows - 1 and size > 0):
                fortran("dsyrk", "U", "N", width, size, sign, waiting, width, kept_share, sums, width)
                kept_share = 1.0
                size = 0
    for i in range(rows):
        counted[i] = is_free[i]


@subroutine
def _update_products(Z: Array, is_free: Array, products: Products) -> None:
    """The last listed row takes the place of one that is no longer free. New free rows go to the end."""
    rows, width = Z.shape
    is_listed, listed, size, copies, gram = products
    kept = size[0]
    for place in range(kept - 1, -1, -1):
        if is_free[listed[place]]:
            continue
        is_listed[listed[place]] = False
        kept -= 1
        listed[place] = listed[kept]
        _copy(copies[kept], copies[place], width)
        _copy(gram[kept], gram[place], kept + 1)
        for j in range(kept):
            gram[j, place] = gram[j, kept]

    count = kept
    for i in range(rows):
        if is_free[i] & ~is_listed[i]:
            is_listed[i] = True
            listed[count] = i
            _copy(Z[i], copies[count], width)
            count += 1
    size[0] = count
    if count > kept:
        new = count - kept
        fortran(
            "dgemm", "T", "N", count, new, width, 1.0, copies, width, copies[kept], width, 0.0, gram[kept], len(gram)
        )
        for j in range(kept):
            for k in range(kept, count):
                gram[j, k] = gram[k, j]


@subroutine
def _solve_shifted(system: Array, size: int, sigma: float, trace: float, x: Array, status: Array) -> None:
    """Overwrite x with (A + I / sigma)^-1 x, where A is the top left corner of ``system``."""
    shift = 1 / sigma if 1 / sigma > ROUNDING * trace else ROUNDING * trace
    for i in range(size):
        system[i, i] += shift + 1e-12 * abs(system[i, i])
    fortran("dposv", "U", size, 1, system, len(system), x, size, status)


@subroutine
def _mean(values: Array, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += values[i]
    return total / count


@subroutine
def _centre(values: Array, count: int) -> None:
    mean = _mean(values, count)
    for i in range(count):
        values[i] -= mean


@subroutine
def _copy(source: Array, target: Array, count: int) -> None:
    for i in range(count):
        target[i] = source[i]


@subroutine
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@subroutine
def add_scaled(target: Array, scale: float, source: Array) -> None:
    for i in range(len(target)):
        target[i] += scale * source[i]
