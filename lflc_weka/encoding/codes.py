"""Tell a column's real values from codes, such as -999 or 99999 for "no answer"."""

from itertools import product
from math import inf
from typing import NamedTuple

import numpy as np

from lflc_weka.encoding.linear import ROUNDING
from lflc_weka.numerics.matrices import Array

CODE_DISTANCE = 10
"""A value that lies this many times their range away from the real values is a code."""
OUTNUMBERING_DISTANCE = 50
"""The same for values that fill most rows off a peak: 99 beside 0 and 1 is a code, but not 15 beside 0 and 1."""
MOST_AT_AN_END = 4
"""Three codes, such as 997, 998 and 999, and one wild value."""
FAMILY_RATIO = 1.5
"""Codes are alike, as 8888 and 9999 are, if their distances from the real values differ by less than this factor."""


class _Outsider(NamedTuple):
    """A distinct value beyond those that are taken as real. Its distance is in units of their range."""

    distance: float
    rows: int


def real_range(rising: Array, fewest: float, tail: int, peak: float | None = None) -> tuple[float, float]:
    """The least and the greatest real value of a sorted column, or infinities if it has no codes that matter.

    Parameters
    ----------
    rising : array
        The values, without gaps.
    fewest : float
        At least so many rows are real.
    tail : int
        Codes matter only in more rows than this, since fewer are clipped anyway.
    peak : float, optional
        A real value whose rows are not among ``rising``.
    """
    values, rows = _tally(rising, peak)
    found = (-inf, inf)
    surely_real = values[MOST_AT_AN_END:-MOST_AT_AN_END]
    # In most columns no value is far enough to be a code, whichever of the ends are real.
    if len(surely_real) and values[-1] - values[0] <= CODE_DISTANCE * (surely_real[-1] - surely_real[0]):
        return found
    # Only a few values at each end can be codes, and Python is quicker than NumPy on so few.
    lowest = list(zip(values[: MOST_AT_AN_END + 1].tolist(), rows[: MOST_AT_AN_END + 1].tolist()))
    highest = list(zip(values[: -MOST_AT_AN_END - 2 : -1].tolist(), rows[: -MOST_AT_AN_END - 2 : -1].tolist()))
    for (below, (least, _)), (above, (greatest, _)) in product(enumerate(lowest), enumerate(highest)):
        width = greatest - least
        if not ROUNDING * abs(greatest) < width < found[1] - found[0]:
            continue
        if peak is not None and not least <= peak <= greatest:
            continue
        low_end = [_Outsider((least - value) / width, count) for value, count in lowest[:below]]
        high_end = [_Outsider((value - greatest) / width, count) for value, count in highest[:above]]
        outsiders = low_end + high_end
        coded_rows = sum(outsider.rows for outsider in outsiders if outsider.distance > CODE_DISTANCE)
        real_rows = len(rising) - sum(outsider.rows for outsider in outsiders)
        if coded_rows <= tail or real_rows < fewest:
            continue
        are_far = all(outsider.distance > OUTNUMBERING_DISTANCE for outsider in outsiders if outsider.rows > 1)
        if peak is not None and coded_rows > real_rows and not are_far:
            continue
        real_values = len(values) - len(outsiders)
        if _are_codes(low_end, real_values) and _are_codes(high_end, real_values):
            found = (least, greatest)
    return found


def _tally(rising: Array, peak: float | None) -> tuple[Array, Array]:
    """The distinct values, and the rows of each."""
    starts = np.flatnonzero(np.diff(rising, prepend=-inf))
    values = rising[starts]
    rows = np.diff(starts, append=len(rising))
    if peak is None:
        return values, rows
    place = np.searchsorted(values, peak)
    return np.insert(values, place, peak), np.insert(rows, place, 0)


def _are_codes(end: list[_Outsider], real_values: int) -> bool:
    """Whether the values at one end are codes and at most one wild value, and not the column's own long tail."""
    wild = [outsider.distance for outsider in end if outsider.rows == 1]
    codes = [outsider.distance for outsider in end if outsider.rows > 1]
    if len(wild) > 1 or min(wild, default=inf) <= 1:
        return False
    if not codes:
        return True
    # Steps such as 0, 1, 20 and 500 are all real.
    are_alike = max(codes) < FAMILY_RATIO * min(codes)
    return min(codes) > CODE_DISTANCE and (are_alike or real_values > 2 * len(codes))
