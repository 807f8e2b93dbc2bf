"""The statistical tests, against worked examples and other implementations."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from lflc_weka import LflcError
from lflc_weka.evaluation.significance import (
    Friedman,
    bayesian_signed_rank_test,
    bayesian_t_test,
    friedman_test,
    holm,
    paired_t_test,
    wilcoxon_test,
)

FIRST = np.array([0.812, 0.640, 0.733, 0.905, 0.551, 0.668, 0.702, 0.779])
SECOND = np.array([0.791, 0.644, 0.716, 0.899, 0.522, 0.671, 0.690, 0.752])


def test_friedman_gives_demsars_worked_example():
    """Demšar (2006), section 3.2.2: four kinds of C4.5 on 14 data sets."""
    test = Friedman(np.array([3.143, 2.000, 2.893, 1.964]), datasets=14)
    found = test.chi_square, test.f_statistic, test.nemenyi, test.bonferroni_dunn
    assert_allclose(found, [9.28, 3.69, 1.25, 1.16], atol=0.01)
    assert (test.holm(0) < 0.05).tolist() == [False, True, False, True]


def test_friedman_equals_scipys_and_skips_a_data_set_with_a_gap():
    values = np.random.default_rng(0).random((9, 5))
    with_gap = np.vstack([values, [0.1, 0.2, np.nan, 0.4, 0.5]])
    assert friedman_test(with_gap).chi_square_p == pytest.approx(stats.friedmanchisquare(*values.T).pvalue)


def test_the_plain_t_test_equals_scipys():
    assert paired_t_test(FIRST, SECOND) == pytest.approx(stats.ttest_rel(FIRST, SECOND).pvalue)


def test_wilcoxon_equals_a_count_over_all_signs():
    differences = FIRST - SECOND
    sizes = stats.rankdata(abs(differences))
    observed = abs(sizes @ np.sign(differences))
    as_extreme = [abs(sizes @ signs) >= observed for signs in product((-1, 1), repeat=len(sizes))]
    assert wilcoxon_test(FIRST, SECOND) == pytest.approx(np.mean(as_extreme))


def test_holm_steps_down_and_leaves_gaps_out_of_the_family():
    assert_allclose(holm([0.04, np.nan, 0.01, 0.03, 0.9]), [0.09, np.nan, 0.04, 0.09, 0.9])


def test_the_bayesian_tests_give_what_baycomp_gave():
    """baycomp 1.0.3, with a rope of 0.01: SignedRankTest, and two_on_single as two runs of four folds."""
    assert_allclose(bayesian_signed_rank_test(FIRST, SECOND), [0.7206, 0.2794, 0.0], atol=0.01)
    assert_allclose(bayesian_t_test(FIRST, SECOND, test_to_train=1 / 3), [0.636629, 0.347877, 0.015494], atol=1e-5)


def test_order_direction_and_undefined_pairs_do_not_matter():
    order = np.random.default_rng(0).permutation(len(FIRST))
    first = np.append(FIRST[order], np.nan)
    second = np.append(SECOND[order], 0.5)
    assert wilcoxon_test(second, first) == wilcoxon_test(FIRST, SECOND)
    assert paired_t_test(second, first, 1) == pytest.approx(paired_t_test(FIRST, SECOND, 1))
    as_losses = bayesian_signed_rank_test(1 - first, 1 - second, lower_is_better=True)
    assert as_losses == bayesian_signed_rank_test(FIRST, SECOND)
    assert_allclose(bayesian_t_test(second, first, 1)[::-1], bayesian_t_test(FIRST, SECOND, 1))


def test_learners_that_differ_by_rounding_alone_are_equal():
    rounded = FIRST + 0.1 + 0.2 - 0.3
    assert (rounded != FIRST).any()
    assert paired_t_test(FIRST, rounded) == wilcoxon_test(FIRST, rounded) == 1
    assert bayesian_t_test(FIRST, rounded, 1).equivalent == bayesian_signed_rank_test(FIRST, rounded).equivalent == 1
    assert friedman_test(np.column_stack([FIRST, rounded])).mean_ranks.tolist() == [1.5, 1.5]


def test_bad_arguments_are_named():
    with pytest.raises(LflcError, match="one length"):
        wilcoxon_test(FIRST, SECOND[1:])
    with pytest.raises(LflcError, match="rope"):
        bayesian_signed_rank_test(FIRST, SECOND, rope=-1)
    with pytest.raises(LflcError, match="two or more data sets"):
        friedman_test([[0.1, 0.2]])
