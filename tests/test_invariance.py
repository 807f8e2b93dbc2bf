"""Every learner, through changes to the data that must not matter."""

from functools import cache

import numpy as np
import pytest
from helpers import ESTIMATORS, problem
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from lflc_weka import LflcError, measure

TRAIN = 240
X, Y = problem(900, features=6, labels=4, seed=3)
X[:, 4] = X[:, 4] > 0.5
X[:, 5] = np.exp(X[:, 5])
RNG = np.random.default_rng(0)
EVERY_ROW = np.arange(TRAIN)


def with_column(values):
    return np.column_stack([X, values])


def with_wild_value():
    changed = X.copy()
    changed[7, 0] = 99999
    return changed


EXACT = {
    "units": (X * 2.0 ** RNG.integers(-40, 40, 6), EVERY_ROW),
    "sparse storage": (sparse.csr_matrix(X), EVERY_ROW),
    "every row twice": (X, np.tile(EVERY_ROW, 2)),
}
WITHIN_NOISE = {
    "other units and offsets": (X * 10 ** RNG.uniform(-6, 6, 6) + [0, 1e6, 0, 0, 2020, -5e3], EVERY_ROW),
    "a constant column with gaps": (with_column(np.where(RNG.random(len(X)) < 0.05, np.nan, 0.1)), EVERY_ROW),
    "a column of rounding error": (with_column(np.where(RNG.random(len(X)) < 0.5, 0.3, 0.1 + 0.2)), EVERY_ROW),
    "empty columns": (with_column(np.tile([0, np.nan], (len(X), 20))), EVERY_ROW),
    "column order": (X[:, ::-1], EVERY_ROW),
    "row order": (X, RNG.permutation(TRAIN)),
    "some rows repeated": (X, np.repeat(EVERY_ROW, RNG.integers(1, 4, TRAIN))),
    "one wild value": (with_wild_value(), EVERY_ROW),
}


def predicted(name, X, rows, Y=Y, **fit_options):
    return ESTIMATORS[name](random_state=0).fit(X[rows], Y[rows], **fit_options).predict_all(X[TRAIN:])


@cache
def clean(name):
    return predicted(name, X, EVERY_ROW)


def figures(prediction):
    names = ["average_precision", "macro_auc", "hamming_loss"]
    return measure(Y[TRAIN:], prediction.scores, prediction.labels, names=names).overall


@pytest.mark.parametrize("name", ESTIMATORS)
def test_what_must_not_matter_does_not(name):
    for change, (changed, rows) in EXACT.items():
        assert_allclose(predicted(name, changed, rows).scores, clean(name).scores, atol=1e-9, err_msg=change)
    for change, (changed, rows) in WITHIN_NOISE.items():
        assert figures(predicted(name, changed, rows)) == pytest.approx(figures(clean(name)), abs=0.03), change


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_whole_number_weight_is_a_repeated_row(name):
    weights = np.random.default_rng(0).integers(3, size=60)
    weighted = predicted(name, X, np.arange(60), sample_weight=weights)
    assert_array_equal(weighted.scores, predicted(name, X, np.repeat(np.arange(60), weights)).scores)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_unknown_labels_are_not_negatives(name):
    partly = np.where(np.random.default_rng(0).random(Y.shape) < 0.4, np.nan, Y)
    if not ESTIMATORS[name]().takes_unknown():
        with pytest.raises(LflcError, match=f"{name} cannot learn from labels that are unknown"):
            predicted(name, X, EVERY_ROW, partly)
        return
    prediction = predicted(name, X, EVERY_ROW, partly)
    # LSML is defined with a missing label as 0, which lowers all its scores, and tunes its threshold to them.
    if name != "lsml":
        assert prediction.probabilities.mean() == pytest.approx(clean(name).probabilities.mean(), rel=0.15)
    assert figures(prediction)["macro_auc"] > figures(clean(name))["macro_auc"] - 0.05


@pytest.mark.parametrize("weighted", [False, True])
def test_round_counts_of_few_patterns_are_not_taken_for_a_repeated_file(weighted):
    rows = np.array([[1.0], [1.0], [0.0], [0.0]])
    y = np.array([1, 0, 1, 0])
    counts = np.array([40, 60, 20, 880])
    learner = ESTIMATORS["br"](base="native", random_state=0)
    if weighted:
        learner.fit(rows, y, sample_weight=counts)
    else:
        learner.fit(rows.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(learner.predict_proba([[1], [0]])[:, 0], [0.4, 20 / 900], atol=0.04)


@pytest.mark.parametrize("name", ["lflc", "br", "mlknn"])
def test_a_truth_table_that_is_seen_many_times_is_learned(name):
    table = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    truth = np.column_stack([table.all(axis=1), table.any(axis=1)])
    learner = ESTIMATORS[name](random_state=0).fit(np.tile(table, (50, 1)), np.tile(truth, (50, 1)))
    assert_array_equal(learner.predict(table), truth)
