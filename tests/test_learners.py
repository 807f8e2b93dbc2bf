"""What is particular to each learner, against plain versions built from scikit-learn."""

from itertools import combinations, product

import numpy as np
import pytest
from helpers import problem, public
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.multioutput import ClassifierChain
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from lflc_weka import BR, CC, CLR, LFLC, LP, LabelSpecific, LflcError, LFLCPlus, MLkNN
from lflc_weka.features import FeatureMap, LIFTMap

X, Y = problem(150, labels=5)
NEW = problem(seed=1)[0]
LOGISTIC = {"base": LogisticRegression(solver="newton-cholesky", tol=1e-9), "scale": "none", "random_state": 0}


def test_lflc_averages_recursive_predictions_over_its_trees():
    learner = LFLC(ancestors="observed", **LOGISTIC).fit(X, Y)
    features = learner.model_.predictor.feature_map.transform

    def probability(parents, label):
        line = [label]
        while parents[line[0]] >= 0:
            line.insert(0, parents[line[0]])
        predicted = [probability(parents, above) > 0.5 for above in line[:-1]]
        model = clone(LOGISTIC["base"]).fit(np.column_stack([features(X, label), Y[:, line[:-1]]]), Y[:, label])
        return model.predict_proba(np.column_stack([features(NEW, label), *predicted]))[:, 1]

    each = [[probability(parents, label) for label in range(5)] for parents in learner.model_.predictor.forests]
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


def exact_marginal(probability, line):
    """The last label's probability, summed over every setting of the labels before it."""
    total = 0
    for setting in product((0, 1), repeat=len(line) - 1):
        weight = 1
        for depth, value in enumerate(setting):
            present = probability(line[: depth + 1], setting[:depth])
            weight = weight * (present if value else 1 - present)
        total = total + weight * probability(line, setting)
    return total


def test_marginal_ancestors_with_any_base_learner_equal_the_sum_over_all_settings():
    X, Y = problem(150, labels=6)

    def probability(line, setting):
        model = clone(LOGISTIC["base"]).fit(np.column_stack([X, Y[:, line[:-1]]]), Y[:, line[-1]])
        return model.predict_proba(np.column_stack([NEW, np.tile(setting, (len(NEW), 1))]))[:, 1]

    expected = [exact_marginal(probability, list(range(label + 1))) for label in range(6)]
    assert_allclose(CC(ancestors="marginal", **LOGISTIC).fit(X, Y).predict_proba(NEW).T, expected, atol=1e-6)


def test_the_default_lflc_averages_its_svms_over_their_ancestors():
    model = LFLC(scale="none", random_state=0).fit(X, Y).model_
    network = model.predictor

    def probability(line, setting):
        step = network.steps[line[-1]]
        features = network.feature_map.transform(NEW, step.label)
        return expit(step.model.log_odds(np.column_stack([features, np.tile(setting, (len(NEW), 1))])))

    each = [[exact_marginal(probability, [*network.steps[i].inputs, i]) for i in tree] for tree in network.outputs]
    assert max(len(step.inputs) for step in network.steps) >= 2
    assert_allclose(model.predict(NEW).probabilities, np.mean(each, axis=0).T, atol=1e-9)


def test_predicted_ancestors_are_out_of_fold_for_the_centres_too():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 300))
    twins = np.repeat(rng.random((200, 1)) < 0.2, 2, axis=1)
    seen = []

    class Recording(LogisticRegression):
        def fit(self, Z, y):
            if len(y) == 200 and np.isin(Z[:, -1], (0, 1)).all():
                seen.append(Z[y == 1, -1].mean())
            return super().fit(Z, y)

    LFLC(ancestors="predicted", ratio=0.5, base=Recording(max_iter=500), random_state=0).fit(X, twins)
    assert seen and max(seen) < 0.4


def test_a_label_whose_svm_leans_on_its_ancestors_keeps_its_own_ranking():
    data = public("yeast")
    learner = LFLC(scale="none", base="native", random_state=0).fit(data.X[::2], data.Y[::2])
    assert roc_auc_score(data.Y[1::2], learner.decision_function(data.X[1::2])) > 0.66


@pytest.mark.parametrize("empty_columns", [0, 30, 3000])
def test_a_label_with_w_0_gets_its_true_rates_from_the_ridge(empty_columns):
    rng = np.random.default_rng(0)
    flag = rng.random(2000) < 0.3
    y = rng.random(2000) < np.where(flag, 0.4, 0.02)
    X = np.column_stack([flag, np.zeros((2000, empty_columns))])
    learner = BR(random_state=0).fit(X, y[:, None])
    assert_allclose(learner.predict_proba(X)[:, 0], np.where(flag, y[flag].mean(), y[~flag].mean()), atol=0.02)
    assert learner.model_.fallbacks == {0: "ridge"}


def test_a_label_that_nothing_predicts_has_its_prior_and_is_named():
    noise = np.random.default_rng(0).random((150, 1)) < 0.1
    learner = BR(random_state=0).fit(X, np.hstack([Y[:, :1], noise]))
    assert learner.model_.fallbacks == {1: "prior"}
    assert_allclose(learner.predict_proba(NEW)[:, 1], noise.mean(), atol=1e-5)


def test_each_label_learns_from_the_rows_where_it_is_known():
    known = np.random.default_rng(0).random(Y.shape) < 0.6
    found = BR(**LOGISTIC).fit(X, np.where(known, Y, np.nan)).predict_proba(NEW)
    for label, rows in enumerate(known.T):
        plain = clone(LOGISTIC["base"]).fit(X[rows], Y[rows, label])
        assert_allclose(found[:, label], plain.predict_proba(NEW)[:, 1], atol=1e-6)


def test_another_map_goes_under_lflcs_trees():
    network = LFLC(feature_map=LIFTMap(max_centres=2), random_state=0).fit(X, Y).model_.predictor
    assert {len(step.model.weights) - len(step.inputs) for step in network.steps} == {2}
    assert any(step.inputs for step in network.steps)


@pytest.mark.parametrize("cls", [BR, LFLC, LFLCPlus, MLkNN])
@pytest.mark.parametrize(("categories", "repeats"), [(2, 30), (40, 20), (150, 12)])
def test_labels_that_follow_a_category_are_learned_from_its_equal_rows(cls, categories, repeats):
    X = np.tile(np.eye(categories), (repeats, 1))
    Y = np.column_stack([X[:, ::2].sum(axis=1), X[:, 1::2].sum(axis=1)])
    assert cls(random_state=0).fit(X, Y).score(X, Y) > (0.6 if cls is LFLC else 0.95)
