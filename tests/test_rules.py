"""Decision rules, and the cutoffs that are learned."""

from itertools import combinations

import numpy as np
import pytest
from helpers import problem, public
from numpy.testing import assert_array_equal
from sklearn.metrics import f1_score, precision_score
from sklearn.model_selection import cross_val_score

from lflc_weka import BR, LIFT, LflcError, LFLCPlus, MLkNN, load, measure
from lflc_weka.learners.core.cutoffs import best_f1_cutoff, pcut1
from lflc_weka.prediction import Prediction
from lflc_weka.rules import AtLeastOne, BestF1

X, Y = problem(150, labels=5)
NEW = problem(seed=1)[0]


def test_fixed_thresholds():
    p = LIFT(random_state=0).fit(X, Y).predict_proba(NEW)
    assert_array_equal(LIFT(threshold=0.2, random_state=0).fit(X, Y).predict(NEW), p >= 0.2)
    assert_array_equal(LIFT(threshold="top:2", random_state=0).fit(X, Y).predict(NEW), p >= np.sort(p)[:, [-2]])


def test_a_threshold_set_after_the_fit_counts_and_is_saved(tmp_path):
    learner = LIFT(threshold="top:1", random_state=0).fit(X, Y)
    p = learner.predict_proba(NEW)
    assert_array_equal(learner.set_params(threshold=0.2).predict(NEW), p >= 0.2)
    learner.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert_array_equal(loaded.predict(NEW), p >= 0.2)
    assert_array_equal(loaded.set_params(threshold=None).predict(NEW), p > 0.5)
    with pytest.raises(LflcError, match="learned from the training rows"):
        loaded.set_params(threshold="pcut1").predict(NEW)


def test_the_f1_rule_picks_the_best_of_all_label_sets():
    p = np.random.default_rng(0).random((50, 5)) ** 3
    sets = [list(chosen) for size in range(1, 6) for chosen in combinations(range(5), size)]
    for row, found in zip(p, BestF1().apply(Prediction(p, p, p > 0.5))):
        expected_f1 = [2 * row[chosen].sum() / (len(chosen) + row.sum()) for chosen in sets]
        assert np.flatnonzero(found).tolist() == sets[np.argmax(expected_f1)]


def test_at_least_one_label():
    p = np.array([[0.1, 0.4, 0.2], [0.9, 0.1, 0.8]])
    assert AtLeastOne().apply(Prediction(p, p, p > 0.5)).tolist() == [[0, 1, 0], [1, 0, 1]]


def test_pcut1_meets_the_cardinality():
    p = np.random.default_rng(0).random((200, 6))
    assert (p >= pcut1(p, 500)).sum() == pytest.approx(500, abs=1)
    assert LIFT(threshold="pcut1", random_state=0).fit(X, Y).predict(X).mean() == pytest.approx(Y.mean(), abs=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_a_labels_own_cutoff_has_the_best_f1(seed):
    p = np.random.default_rng(seed).random(60).round(1)
    y = np.random.default_rng(seed + 9).random(60) < p / 2
    assert f1_score(y, p >= best_f1_cutoff(p, y)) == pytest.approx(max(f1_score(y, p >= c) for c in p[p > 0]))


def test_per_label_thresholds_find_rare_labels():
    rare = np.random.default_rng(0).random((150, 3)) < 0.25 * (X[:, :3] > 0)
    own, tuned = (BR(threshold=rule, random_state=0).fit(X, rare).predict(X) for rule in (None, "per-label"))
    assert f1_score(rare, tuned, average="macro") > f1_score(rare, own, average="macro") + 0.1


def test_per_label_thresholds_raise_macro_f1_on_medical_and_cost_little_else():
    test = public("medical-test")
    figures = []
    for threshold in (None, "per-label"):
        scores, _, labels = LFLCPlus(threshold=threshold, random_state=1).fit(public("medical-train")).predict_all(test)
        figures.append(measure(test.Y, scores, labels, names=["macro_f1", "micro_f1", "hamming_loss"]).overall)
    plain, tuned = figures
    assert tuned["macro_f1"] > plain["macro_f1"] and tuned["micro_f1"] > plain["micro_f1"] - 0.02
    assert tuned["hamming_loss"] < 2 * plain["hamming_loss"]


@pytest.mark.parametrize("target", [0.6, 0.8])
def test_a_precision_target_holds_on_new_rows(target):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 3))
    Y = X + rng.normal(size=X.shape) > 1
    predicted = BR(threshold=f"precision:{target}", random_state=0).fit(X[:2000], Y[:2000]).predict(X[2000:])
    assert target - 0.03 < precision_score(Y[2000:], predicted, average="micro") < target + 0.07


def test_copies_of_a_row_do_not_flatter_the_learned_cutoff():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 20))
    noise = rng.random((300, 2)) < 0.3
    rows = np.repeat(np.arange(300), rng.integers(3, 6, 300))
    learner = MLkNN(n_neighbours=1, scale="none", threshold="precision:0.8", random_state=0).fit(X[rows], noise[rows])
    assert not learner.predict(rng.normal(size=(200, 20))).any()


def test_score_is_the_subset_accuracy_however_the_labels_are_coded():
    learner = BR(random_state=0).fit(X, 2 * Y - 1)
    accuracy = (learner.predict(X) == Y).all(axis=1).mean()
    assert learner.score(X, 2 * Y - 1) == learner.score(X, Y) == accuracy > 0.4
    assert_array_equal(*(cross_val_score(learner, X, labels, cv=2) for labels in (Y, 2 * Y - 1)))
