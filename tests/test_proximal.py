"""LLSF and its successors, against their authors' outputs and against slow, obvious versions."""

import numpy as np
import pytest
from helpers import problem, public, shared
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import Lasso, Ridge
from sklearn.metrics import jaccard_score
from sklearn.preprocessing import normalize

from lflc_weka import CLML, LLSF, LLSFDL, LSML, LflcError, measure
from lflc_weka.learners.proximal.least_squares import LeastSquares
from lflc_weka.learners.proximal.problems import LSMLProblem
from lflc_weka.learners.proximal.solver import minimise

X, Y = problem(150, labels=5)
X += 2


def recorded(name):
    return np.load(shared(f"golden/successors/{name}.npz"))


def with_ones(rows):
    return np.column_stack([rows, np.ones(len(rows))])


def cosines(labels):
    columns = normalize(labels.T.astype(float))
    return columns @ columns.T


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("cal500", {"alpha": 4**5, "beta": 4**4, "gamma": 4**3, "rho": 10}),
        ("medical", {"alpha": 4**-1, "beta": 4**-2, "gamma": 4**-1, "rho": 0.1}),
    ],
)
def test_llsf_dl_equals_its_authors_program(name, settings):
    theirs = recorded(name)
    ours = LLSFDL(scale="none", **settings).fit(theirs["X"], theirs["Y"])
    assert_allclose(ours.model_.predictor.B, theirs["llsf_dl_B"], atol=1e-9)
    assert_allclose(ours.decision_function(theirs["X_test"]), theirs["llsf_dl_scores"], atol=1e-9)


@pytest.mark.parametrize("name", ["cal500", "medical"])
def test_lsml_equals_its_authors_program(name):
    theirs = recorded(name)
    scores = LSML(scale="none").fit(theirs["X"], theirs["Y"]).decision_function(theirs["X_test"])
    assert_allclose(scores, with_ones(theirs["X_test"]) @ theirs["lsml_W"], atol=1e-9)
    squares = LeastSquares(with_ones(theirs["X"]), theirs["Y"])
    correlations = minimise(LSMLProblem(squares, 100, 1e-5, 1e-3, 1e-5, ridge=1), max_iter=30)[1]
    assert_allclose(correlations, theirs["lsml_C"], atol=1e-9)


def test_clml_equals_its_authors_program():
    theirs = recorded("cal500")
    scores = CLML(scale="none").fit(theirs["X"], theirs["Y"]).decision_function(theirs["X_test"])
    assert_allclose(scores, theirs["X_test"] @ theirs["clml_W"], atol=1e-9)


@pytest.mark.parametrize("rows", [150, 5], ids=["tall", "wide"])
def test_llsf_without_its_correlation_term_is_the_lasso(rows):
    features = X[:rows] - 2
    ours = LLSF(alpha=0, beta=0.1, max_iter=3000, scale="none").fit(features, Y[:rows])
    lasso = Lasso(0.1 / rows, fit_intercept=False, tol=1e-12, max_iter=10**6).fit(normalize(features), Y[:rows])
    assert_allclose(ours.model_.predictor.weights, lasso.coef_.T, atol=1e-4)


@pytest.mark.parametrize(("alpha", "runs_away"), [(2**-5, False), (32, True)])
def test_llsf_solves_the_published_objective_or_else_its_convex_form(alpha, runs_away):
    W = LLSF(alpha=alpha, beta=0, max_iter=5000, scale="none").fit(X, Y).model_.predictor.weights
    R = alpha * (1 - cosines(Y))
    values, vectors = np.linalg.eigh(R)
    if runs_away:
        R = vectors @ np.diag(values.clip(0)) @ vectors.T
    rows = normalize(X)
    assert values.min() < 0
    assert_allclose(rows.T @ (rows @ W - Y) + W @ R, 0, atol=1e-3)


@pytest.mark.parametrize(("cls", "penalty"), [(LLSF, "gamma"), (LSML, "rho"), (CLML, "gamma")])
@pytest.mark.parametrize("features", [X, sparse.random(150, 400, 0.02, "csr", random_state=0)], ids=["tall", "wide"])
def test_the_start_is_ridge_regression(cls, penalty, features):
    scores = cls(max_iter=0, scale="none", **{penalty: 0.3}).fit(features, Y).decision_function(features)
    rows = normalize(sparse.csr_matrix(features)).toarray()
    rows = with_ones(rows) if cls is LSML else rows
    assert_allclose(scores, Ridge(0.3, fit_intercept=False).fit(rows, Y).predict(rows), atol=1e-9)


@pytest.mark.parametrize("cls", [LLSF, LLSFDL, LSML, CLML])
@pytest.mark.parametrize("rows", [150, 12], ids=["tall", "wide"])
def test_no_setting_makes_the_scores_run_away(cls, rows):
    features, labels = problem(200, features=20, labels=6)
    weights = [name for name in cls.declared() if name.startswith(("alpha", "beta", "lambda"))]
    rng = np.random.default_rng(0)
    for _ in range(25):
        settings = {name: float(rng.choice([0, 1e-3, 0.1, 1, 32, 1e3, 1e6, 1e15])) for name in weights}
        learner = cls(max_iter=int(rng.choice([30, 300])), **settings).fit(features[:rows], labels[:rows])
        assert abs(learner.decision_function(features[150:])).max() < 5, settings


def test_a_large_alpha_keeps_llsfs_accuracy_on_emotions():
    data = public("emotions")
    train, test = data.take(np.arange(0, 593, 2)), data.take(np.arange(1, 593, 2))
    precisions = []
    for alpha in (2**-5, 4, 32, 1024):
        scores, _, labels = LLSF(alpha=alpha).fit(train).predict_all(test)
        assert abs(scores).max() < 2
        precisions.append(measure(test.Y, scores, labels).overall["average_precision"])
    assert min(precisions) > precisions[0] - 0.02 > 0.73


@pytest.mark.parametrize("cls", [LLSF, LLSFDL, LSML, CLML])
def test_a_year_or_a_timestamp_beside_sparse_words_does_no_harm(cls):
    data = public("medical")
    rng = np.random.default_rng(0)
    years = rng.integers(2020, 2025, (len(data.Y), 1))
    timestamps = 1.7e9 + 1e7 * rng.random((len(data.Y), 1))
    precisions = []
    for extra in ([], [years], [timestamps]):
        features = sparse.hstack([data.X, *extra], format="csr")
        scores, _, labels = cls().fit(features[::2], data.Y[::2]).predict_all(features[1::2])
        precisions.append(measure(data.Y[1::2], scores, labels).overall["average_precision"])
    assert min(precisions) > precisions[0] - 0.015


def test_a_row_of_weights_near_zero_does_not_freeze_clml():
    features = np.column_stack([X, 1e-7 * X[:, 0]])
    start, end = (CLML(max_iter=steps, scale="none").fit(features, Y).decision_function(features) for steps in (0, 30))
    clean = CLML(scale="none").fit(X, Y).decision_function(X)
    assert abs(end - clean).max() < abs(start - clean).max() / 4


@pytest.mark.parametrize("cls", [LSML, CLML])
def test_the_tuned_threshold_has_the_best_training_accuracy(cls):
    scores, _, labels = cls().fit(X, Y).predict_all(X)
    cutoffs = np.linspace(0, scores.max(), 51)
    accuracies = [jaccard_score(Y, scores >= cutoff, average="samples", zero_division=1) for cutoff in cutoffs]
    assert_array_equal(labels, scores >= cutoffs[np.argmax(accuracies)])


def test_lsml_still_finds_the_positives_when_half_the_labels_are_unknown():
    features, labels = problem(800, labels=5)
    hidden = np.where(np.random.default_rng(0).random(labels.shape) < 0.5, np.nan, labels)
    accuracies = [(LSML().fit(features, given).predict(features) == labels).mean() for given in (labels, hidden)]
    assert accuracies[1] > accuracies[0] - 0.05


def test_what_rounding_would_ruin_is_refused():
    with pytest.raises(LflcError, match="alpha must be a number from 0 to 1e15"):
        LLSF(alpha=1e300).fit(X, Y)
    with pytest.raises(LflcError, match="lost in rounding"):
        LLSF(gamma=1e-300, scale="none").fit(np.tile(X, 3), Y)
