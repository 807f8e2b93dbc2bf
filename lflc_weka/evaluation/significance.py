"""Tests of whether learners differ, on one data set or over many.

Every test takes the values of one measure, and leaves out a pair or a data set in which a value is NaN.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from lflc_weka.errors import LflcError
from lflc_weka.numerics.matrices import Array

# Values that agree to this many decimals differ by rounding alone, and are tied.
TIE_DECIMALS = 12
POSTERIOR_SAMPLES = 50_000
# The weight of the one pseudo-observation, a difference of 0, in the Bayesian signed-rank test.
PRIOR_STRENGTH = 0.5


class Posterior(NamedTuple):
    """The probabilities that the first learner is better, that the two are equivalent, and that it is worse."""

    better: float
    equivalent: float
    worse: float


def ranks(values: ArrayLike, lower_is_better: bool = False) -> Array:
    """Rank learners: the best is 1, and equal values share their mean rank.

    Parameters
    ----------
    values : array-like of shape (learners,) or (data sets, learners)
        A NaN gets no rank.
    lower_is_better : bool
        True for a loss.

    Examples
    --------
    >>> ranks([0.7, 0.9, 0.7]).tolist()
    [2.5, 1.0, 2.5]
    """
    losses = np.round(np.asarray(values, dtype=float), TIE_DECIMALS)
    if not lower_is_better:
        losses = -losses
    return stats.rankdata(losses, axis=-1, nan_policy="omit")


def paired_t_test(first: ArrayLike, second: ArrayLike, test_to_train: float = 0.0) -> float:
    """The two-sided p-value of the paired t-test on one data set, or NaN with fewer than two splits.

    Parameters
    ----------
    first, second : array-like of shape (splits,)
        Two learners' values on the same splits.
    test_to_train : float
        The test rows over the training rows. With it, this is Nadeau and Bengio's corrected resampled test, as in Weka.

    Examples
    --------
    >>> round(paired_t_test([0.80, 0.83, 0.81], [0.78, 0.79, 0.78]), 3)
    0.035
    >>> round(paired_t_test([0.80, 0.83, 0.81], [0.78, 0.79, 0.78], test_to_train=1), 3)
    0.122
    """
    differences = _differences(first, second)
    if len(differences) < 2:
        return np.nan
    error = _corrected_error(differences, test_to_train)
    if error == 0:
        return 0.0 if differences.any() else 1.0
    return float(2 * stats.t.sf(abs(differences.mean()) / error, len(differences) - 1))


def bayesian_t_test(
    first: ArrayLike, second: ArrayLike, test_to_train: float, rope: float = 0.01, lower_is_better: bool = False
) -> Posterior:
    """The Bayesian correlated t-test on one data set. Its probabilities are NaN with fewer than two splits.

    Parameters
    ----------
    first, second : array-like of shape (splits,)
        Two learners' values on the same splits.
    test_to_train : float
        The test rows over the training rows: 1 for 50/50 splits, and 1/9 for ten folds.
    rope : float
        The region of practical equivalence: a difference within plus or minus this does not matter.
    lower_is_better : bool
        True for a loss.

    Examples
    --------
    >>> round(bayesian_t_test([0.80, 0.83, 0.81], [0.78, 0.79, 0.78], test_to_train=1).better, 2)
    0.89
    """
    check_rope(rope)
    gains = _differences(second, first) if lower_is_better else _differences(first, second)
    if len(gains) < 2:
        return Posterior(np.nan, np.nan, np.nan)
    error = _corrected_error(gains, test_to_train)
    if error == 0:
        better = float(gains[0] > rope)
        worse = float(gains[0] < -rope)
    else:
        better = float(stats.t.sf(rope, len(gains) - 1, gains.mean(), error))
        worse = float(stats.t.cdf(-rope, len(gains) - 1, gains.mean(), error))
    return Posterior(better, max(0.0, 1 - better - worse), worse)


def wilcoxon_test(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p-value of Wilcoxon's signed-rank test over data sets. Those with equal values do not count.

    Parameters
    ----------
    first, second : array-like of shape (data sets,)
        Two learners' means.

    Examples
    --------
    >>> wilcoxon_test([0.81, 0.62, 0.73, 0.94, 0.55, 0.66], [0.8, 0.6, 0.7, 0.9, 0.5, 0.6])
    0.03125
    """
    differences = _differences(first, second)
    if not len(differences):
        return np.nan
    if not differences.any():
        return 1.0
    return float(stats.wilcoxon(differences[differences != 0]).pvalue)


def bayesian_signed_rank_test(
    first: ArrayLike, second: ArrayLike, rope: float = 0.01, lower_is_better: bool = False, random_state: int = 0
) -> Posterior:
    """The Bayesian signed-rank test over data sets: how probable it is that each outcome is the likeliest one.

    Parameters
    ----------
    first, second : array-like of shape (data sets,)
        Two learners' means.
    rope : float
        The region of practical equivalence: a difference within plus or minus this does not matter.
    lower_is_better : bool
        True for a loss.
    random_state : int
        Seeds the draws from the posterior.

    Examples
    --------
    >>> bayesian_signed_rank_test([0.801, 0.602, 0.699], [0.8, 0.6, 0.7])
    Posterior(better=0.0, equivalent=1.0, worse=0.0)
    """
    check_rope(rope)
    gains = _differences(second, first) if lower_is_better else _differences(first, second)
    if not len(gains):
        return Posterior(np.nan, np.nan, np.nan)
    # Sorted, so that the order of the data sets does not move the draws.
    gains = np.concatenate([[0.0], np.sort(gains)])
    pair_means = np.round((gains[:, None] + gains) / 2, TIE_DECIMALS)
    strengths = np.ones(len(gains))
    strengths[0] = PRIOR_STRENGTH
    weights = np.random.default_rng(random_state).dirichlet(strengths, POSTERIOR_SAMPLES)
    better = ((weights @ np.heaviside(pair_means - rope, 0.5)) * weights).sum(axis=1)
    worse = ((weights @ np.heaviside(-pair_means - rope, 0.5)) * weights).sum(axis=1)
    masses = np.column_stack([better, 1 - better - worse, worse])
    likeliest = masses == masses.max(axis=1, keepdims=True)
    shares = likeliest / likeliest.sum(axis=1, keepdims=True)
    return Posterior(*shares.mean(axis=0).tolist())


def holm(p_values: ArrayLike) -> Array:
    """Adjust a family of p-values by Holm's step-down rule.

    Parameters
    ----------
    p_values : array-like of shape (tests,)
        A NaN stays NaN, and is no member of the family.

    Examples
    --------
    >>> holm([0.01, 0.04, 0.03]).round(2).tolist()
    [0.03, 0.06, 0.06]
    """
    raw = np.asarray(p_values, dtype=float)
    family = np.count_nonzero(~np.isnan(raw))
    order = np.argsort(raw, kind="stable")[:family]
    stepped = raw[order] * np.arange(family, 0, -1)
    adjusted = np.full(len(raw), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(stepped), 1)
    return adjusted


@dataclass(frozen=True)
class Friedman:
    """Friedman's test and what follows it (Demšar, 2006), all of which need only the average ranks.

    Parameters
    ----------
    mean_ranks : array of shape (learners,)
    datasets : int
        The number of data sets that were ranked.
    alpha : float
        The level of the critical differences.

    Examples
    --------
    >>> test = Friedman(np.array([3.143, 2.000, 2.893, 1.964]), datasets=14)
    >>> round(test.chi_square, 2), round(test.nemenyi, 2)
    (9.28, 1.25)
    """

    mean_ranks: Array
    datasets: int
    alpha: float = 0.05

    @property
    def learners(self) -> int:
        return len(self.mean_ranks)

    @property
    def chi_square(self) -> float:
        deviations = self.mean_ranks - (self.learners + 1) / 2
        return float(2 * (deviations**2).sum() / self._standard_error**2)

    @property
    def chi_square_p(self) -> float:
        return float(stats.chi2.sf(self.chi_square, self.learners - 1))

    @property
    def f_statistic(self) -> float:
        """Iman and Davenport's. It is infinite if every data set ranks the learners alike."""
        room = self.datasets * (self.learners - 1) - self.chi_square
        return (self.datasets - 1) * self.chi_square / room if room > 1e-9 else np.inf

    @property
    def f_p(self) -> float:
        freedom = self.learners - 1
        return float(stats.f.sf(self.f_statistic, freedom, freedom * (self.datasets - 1)))

    @property
    def nemenyi(self) -> float:
        """The critical difference in average rank between any two learners."""
        return float(_studentized_range(self.learners, self.alpha) / np.sqrt(2) * self._standard_error)

    @property
    def bonferroni_dunn(self) -> float:
        """The critical difference in average rank from one control."""
        return float(stats.norm.isf(self.alpha / (2 * (self.learners - 1))) * self._standard_error)

    def holm(self, control: int) -> Array:
        """Each learner's p-value against the one in column ``control``, adjusted by Holm's rule."""
        distances = abs(self.mean_ranks - self.mean_ranks[control])
        p_values = 2 * stats.norm.sf(distances / self._standard_error)
        p_values[control] = np.nan
        return holm(p_values)

    @property
    def _standard_error(self) -> float:
        """Of the difference between two average ranks."""
        return float(np.sqrt(self.learners * (self.learners + 1) / (6 * self.datasets)))


def friedman_test(values: ArrayLike, lower_is_better: bool = False, alpha: float = 0.05) -> Friedman:
    """Friedman's test of whether any of several learners differ over data sets.

    Parameters
    ----------
    values : array-like of shape (data sets, learners)
        The means. At least two data sets and two learners are needed.
    lower_is_better : bool
        True for a loss.
    alpha : float
        The level of the critical differences.

    Examples
    --------
    >>> friedman_test([[0.9, 0.8, 0.7], [0.6, 0.4, 0.5]]).mean_ranks.tolist()
    [1.0, 2.5, 2.5]
    """
    check_alpha(alpha)
    means = np.atleast_2d(np.asarray(values, dtype=float))
    means = means[~np.isnan(means).any(axis=1)]
    if min(means.shape) < 2:
        raise LflcError("Friedman's test needs two or more learners, and two or more data sets that all of them have")
    return Friedman(ranks(means, lower_is_better).mean(axis=0), len(means), alpha)


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise LflcError(f"alpha must be between 0 and 1, not {alpha!r}")


def check_rope(rope: float) -> None:
    if not 0 <= rope < np.inf:
        raise LflcError(f"rope must be a number from 0, not {rope!r}")


def _differences(first: ArrayLike, second: ArrayLike) -> Array:
    first = np.asarray(first, dtype=float)
    second = np.asarray(second, dtype=float)
    if first.ndim != 1 or first.shape != second.shape:
        raise LflcError(f"A paired test needs two lists of one length, not the shapes {first.shape} and {second.shape}")
    differences = np.round(first - second, TIE_DECIMALS)
    return differences[~np.isnan(differences)]


def _corrected_error(differences: Array, test_to_train: float) -> float:
    """The standard error of the mean, widened for the training rows that the splits share."""
    return float(np.sqrt(differences.var(ddof=1) * (1 / len(differences) + test_to_train)))


@cache
def _studentized_range(learners: int, alpha: float) -> float:
    return float(stats.studentized_range.isf(alpha, learners, np.inf))
