"""Tests of whether learners differ: on one data set (Nadeau and Bengio, 2003), and over many (Demšar, 2006)."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import stats

from lflc_weka.numerics.matrices import Array


def paired_p_value(first: Array, second: Array, test_to_train: float = 0.0) -> float:
    """Two-sided. With the ratio of test to training rows, it is the corrected resampled test, as in Weka."""
    differences = np.subtract(first, second)
    differences = differences[~np.isnan(differences)]
    if len(differences) < 2:
        return np.nan
    variance = differences.var(ddof=1) * (1 / len(differences) + test_to_train)
    if variance == 0:
        return 0.0 if differences.any() else 1.0
    return float(2 * stats.t.sf(abs(differences.mean()) / np.sqrt(variance), len(differences) - 1))


def ranks(values: Array, lower_is_better: bool) -> Array:
    """Rank along the last axis; the best is 1, and ties share their mean rank."""
    return stats.rankdata(np.round(values if lower_is_better else np.negative(values), 12), axis=-1, nan_policy="omit")


class Friedman(NamedTuple):
    """``f_statistic`` is Iman and Davenport's. The two critical differences are in average rank."""

    mean_ranks: Array
    datasets: int
    chi_square: float
    chi_square_p: float
    f_statistic: float
    f_p: float
    nemenyi: float
    bonferroni_dunn: float

    def holm(self, control: int) -> Array:
        """Each learner's p-value against the control, adjusted by Holm's step-down rule."""
        k = len(self.mean_ranks)
        raw = 2 * stats.norm.sf(abs(self.mean_ranks - self.mean_ranks[control]) / _standard_error(k, self.datasets))
        order = [i for i in np.argsort(raw, kind="stable") if i != control]
        adjusted = np.full(k, np.nan)
        adjusted[order] = np.minimum(np.maximum.accumulate(raw[order] * np.arange(k - 1, 0, -1)), 1)
        return adjusted


def _standard_error(k: int, n: int) -> float:
    return float(np.sqrt(k * (k + 1) / (6 * n)))


def friedman(rank_table: Array, alpha: float = 0.05) -> Friedman:
    """The table has a row of ranks for each data set, and at least two rows and two columns."""
    (n, k), mean_ranks = rank_table.shape, rank_table.mean(axis=0)
    chi_square = 12 * n / (k * (k + 1)) * ((mean_ranks - (k + 1) / 2) ** 2).sum()
    room = n * (k - 1) - chi_square
    f_statistic = (n - 1) * chi_square / room if room > 1e-9 else np.inf
    return Friedman(
        mean_ranks,
        n,
        chi_square,
        stats.chi2.sf(chi_square, k - 1),
        f_statistic,
        stats.f.sf(f_statistic, k - 1, (k - 1) * (n - 1)),
        _studentized_range(k, alpha) / np.sqrt(2) * _standard_error(k, n),
        stats.norm.isf(alpha / (2 * (k - 1))) * _standard_error(k, n),
    )


@cache
def _studentized_range(k: int, alpha: float) -> float:
    return float(stats.studentized_range.isf(alpha, k, np.inf))
