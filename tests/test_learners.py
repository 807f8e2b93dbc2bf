"""What is particular to each learner, against plain versions built from scikit-learn."""

from itertools import combinations

import numpy as np
import pytest
from helpers import problem
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multioutput import ClassifierChain
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from lflc_weka import BR, CC, CLR, LFLC, LIFT, LLSF, LP, LabelSpecific, LflcError, LFLCPlus, measure
from lflc_weka.features import FeatureMap
from lflc_weka.learners.kernel_ridge import KERNELS, fit_kernel_ridge, fit_space
from lflc_weka.learners.thresholds import best_f1_cutoff, pcut1
from lflc_weka.numerics.matrices import to_dense, unit_rows

X, Y = problem(150, labels=5)
NEW = problem(seed=1)[0]
LOGISTIC = {"base": LogisticRegression(solver="newton-cholesky", tol=1e-9), "scale": "none", "random_state": 0}


def test_lflc_averages_recursive_predictions_over_its_trees():
    learner = LFLC(ancestors="observed", **LOGISTIC).fit(X, Y)
    features = learner.model_.feature_map.transform

    def probability(parents, label):
        line = [label]
        while parents[line[0]] >= 0:
            line.insert(0, parents[line[0]])
        predicted = [probability(parents, above) > 0.5 for above in line[:-1]]
        model = clone(LOGISTIC["base"]).fit(np.column_stack([features(X, label), Y[:, line[:-1]]]), Y[:, label])
        return model.predict_proba(np.column_stack([features(NEW, label), *predicted]))[:, 1]

    each = [[probability(parents, label) for label in range(5)] for parents in learner.model_.forests]
    assert len(each) == 3
    assert_allclose(learner.predict_proba(NEW), np.mean(each, axis=0).T, atol=1e-5)


def test_predicted_ancestors_do_not_hand_a_label_its_twin():
    noise = np.random.default_rng(0).integers(2, size=(150, 1))
    spreads = {
        reading: abs(
            CC(ancestors=reading, random_state=0).fit(X, noise[:, [0, 0]]).predict_proba(NEW)[:, 1] - 0.5
        ).mean()
        for reading in ("observed", "predicted")
    }
    assert spreads["observed"] > 0.4 and spreads["predicted"] < 0.15


def test_a_chain_equals_scikit_learns():
    order = [3, 0, 4, 1, 2]
    theirs = ClassifierChain(LOGISTIC["base"], order=order).fit(X, Y).predict_proba(NEW)
    assert_allclose(CC(order=order, **LOGISTIC).fit(X, Y).predict_proba(NEW), theirs, atol=1e-6)


def svc(rows, classes):
    return SVC(kernel="linear", tol=1e-6).fit(rows, classes).predict(NEW)


def test_hard_br_and_clr_vote_as_libsvm_does():
    relevant = np.column_stack([svc(X, y) for y in Y.T])
    votes = relevant.copy()
    for a, b in combinations(range(5), 2):
        differ = Y[:, a] != Y[:, b]
        wins = svc(X[differ], Y[differ, a]) if 0 < Y[differ, a].mean() < 1 else Y[differ, a][0]
        votes[:, a], votes[:, b] = votes[:, a] + wins, votes[:, b] + 1 - wins
    assert_array_equal(BR(hard=True, scale="none").fit(X, Y).predict_proba(NEW), relevant)
    assert (CLR(scale="none").fit(X, Y).predict_proba(NEW) == votes / 5).mean() > 0.99


def test_label_powerset_votes_as_libsvm_does_and_has_a_limit():
    assert (LP(scale="none").fit(X, Y[:, :2]).predict(NEW) @ [1, 2] == svc(X, Y[:, :2] @ [1, 2])).mean() > 0.95
    with pytest.raises(LflcError, match="label sets, past the limit of 3"):
        LP(max_label_sets=3).fit(X, Y)


@pytest.mark.parametrize("rows", [150, 5], ids=["tall", "wide"])
def test_llsf_without_its_correlation_term_is_the_lasso(rows):
    weights = LLSF(alpha=0, beta=0.1, max_iter=3000, scale="none").fit(X[:rows], Y[:rows]).model_.weights
    lasso = Lasso(0.1 / rows, fit_intercept=False, tol=1e-12, max_iter=10**6).fit(unit_rows(X[:rows]), Y[:rows])
    assert_allclose(weights, lasso.coef_.T, atol=1e-4)


@pytest.mark.parametrize("base", [GaussianNB(), LinearSVC(), "weka.classifiers.trees.J48 -M 5"], ids=str)
@pytest.mark.parametrize("cls", [LFLC, CLR, LP])
def test_other_base_learners(cls, base):
    assert (cls(base=base, random_state=0).fit(X, Y).predict(X) == Y).mean() > 0.7


def test_a_users_own_feature_map():
    class Squares(FeatureMap):
        def fit(self, X, Y):
            return self

        def transform(self, X, label):
            return X[:, [label]] ** 2

    learner = LabelSpecific(feature_map=Squares(), scale="none", random_state=0).fit(X, abs(X) > 1)
    assert (learner.predict(NEW) == (abs(NEW) > 1)).mean() > 0.95


def test_a_text_pipeline():
    words = ["goal match", "vote party", "rain wind"]
    texts = [" ".join(["news", *np.array(words)[y == 1], f"w{i}"]) for i, y in enumerate(Y[:, :3])]
    pipeline = make_pipeline(TfidfVectorizer(), LFLC(random_state=0)).fit(texts, Y[:, :3])
    assert pipeline.predict(["news goal match w1"]).tolist() == [[1, 0, 0]]


def test_document_frequency_selection():
    counts = (np.arange(150)[:, None] < [9, 50, 3, 70, 8, 1, 60, 2, 5, 4]) * np.arange(1.0, 11)
    kept = BR(top_features=0.3).fit(sparse.csr_matrix(counts), Y).scaler_.kept
    assert kept.tolist() == [1, 3, 6]


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_matrix])
def test_kernel_ridge_and_its_leave_one_out_values(distance, convert):
    space, targets = fit_space(convert(X), distance), Y - Y.mean(axis=0)
    model, left_out = fit_kernel_ridge(space, convert(X), targets, list(KERNELS.values()))
    rows, new = (to_dense(space.place(convert(part))) for part in (X, NEW))
    for index, (sharpness, penalty) in enumerate(KERNELS.values()):
        plain = KernelRidge(penalty, kernel="rbf", gamma=sharpness / cdist(rows, rows, "sqeuclidean").mean())
        assert_allclose(model.predict(convert(NEW), 1)[index], plain.fit(rows, targets).predict(new), atol=1e-4)
        assert_allclose(left_out[index, :1], plain.fit(rows[1:], targets[1:]).predict(rows[:1]), atol=1e-4)


@pytest.mark.parametrize("parameters", [{}, {"block_rows": 100}, {"label_stage": False}, {"row_stage": False}], ids=str)
def test_lflc_plus_learns_calibrated_probabilities_and_nothing_from_noise(parameters):
    X, Y = problem(1000, labels=6)
    Y[:, 5] = np.random.default_rng(0).random(1000) < 0.2
    p = LFLCPlus(random_state=0, **parameters).fit(X[:300], Y[:300]).predict_proba(X[300:])
    assert measure(Y[300:, :5], p[:, :5]).overall["macro_auc"] > 0.95
    assert abs(p.mean() - Y[300:].mean()) < 0.03
    noise = np.random.default_rng(1).random(Y.shape) < 0.3
    assert LFLCPlus(random_state=0, **parameters).fit(X[:300], noise[:300]).predict_proba(X[300:]).std() < 0.07


@pytest.mark.parametrize("block_rows", [300, 100])
def test_lflc_plus_does_not_see_a_rows_own_label_in_wide_sparse_data(block_rows):
    X, Y = sparse.random(600, 3000, 0.005, "csr", random_state=0), np.random.default_rng(0).random((600, 8)) < 0.3
    p = LFLCPlus(block_rows=block_rows, random_state=0).fit(X[:300], Y[:300]).predict_proba(X[300:])
    assert p.std() < 0.08


def test_fixed_thresholds():
    p = LIFT(random_state=0).fit(X, Y).predict_proba(NEW)
    assert_array_equal(LIFT(threshold=0.2, random_state=0).fit(X, Y).predict(NEW), p >= 0.2)
    assert_array_equal(LIFT(threshold="top:2", random_state=0).fit(X, Y).predict(NEW), p >= np.sort(p)[:, [-2]])


def test_pcut1_meets_the_cardinality():
    p = np.random.default_rng(0).random((200, 6))
    assert (p >= pcut1(p, 2.5)).sum(axis=1).mean() == pytest.approx(2.5, abs=0.01)
    assert LIFT(threshold="pcut1", random_state=0).fit(X, Y).predict(X).mean() == pytest.approx(Y.mean(), abs=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_the_per_label_cutoff_has_the_best_f1(seed):
    p = np.random.default_rng(seed).random(60).round(1)
    y = np.random.default_rng(seed + 9).random(60) < p / 2
    assert f1_score(y, p >= best_f1_cutoff(p, y)) == pytest.approx(max(f1_score(y, p >= c) for c in p[p > 0]))


def test_per_label_thresholds_find_rare_labels():
    rare = np.random.default_rng(0).random((150, 3)) < 0.25 * (X[:, :3] > 0)
    own, tuned = (BR(threshold=rule, random_state=0).fit(X, rare).predict(X) for rule in (None, "per-label"))
    assert f1_score(rare, tuned, average="macro") > f1_score(rare, own, average="macro") + 0.1
