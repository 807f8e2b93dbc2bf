"""The checks that every learner must pass."""

import pickle
import sys

import numpy as np
import pytest
import sklearn
from helpers import ESTIMATORS, problem, run
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from lflc_weka import LflcError, load, measure, scorer

X, Y = problem()
NEW = problem(seed=1)[0]

ONE_OUTPUT = [
    *("estimator_sparse_array", "estimator_sparse_matrix", "classifiers_one_label", "classifiers_train"),
    "decision_proba_consistency",
]
OTHER_CLASSES = ["estimators_dtypes", "classifier_data_not_an_array", "classifiers_classes", "fit2d_1feature"]
OTHER_CLASSES += [f"sample_weights_{name}" for name in ("pandas_series", "not_an_array", "shape", "not_overwritten")]
SHUFFLED_ROWS = [f"sample_weight_equivalence_on_{storage}_data" for storage in ("dense", "sparse")]
INAPPLICABLE = dict.fromkeys(ONE_OUTPUT, "wants predictions of shape (n,)")
INAPPLICABLE |= dict.fromkeys(OTHER_CLASSES, "has classes other than 0 and 1")
INAPPLICABLE |= dict.fromkeys(SHUFFLED_ROWS, "also shuffles the rows, which changes what a seed draws")
STEPS = {"non_transformer_estimators_n_iter": "max_iter is part of the method, not a limit on it"}
NO_LOG_ODDS = {"classifier_multioutput": "wants the sign of a score to decide"}
VOTES = {"classifiers_multilabel_output_format_predict_proba": "a share of the votes can be 0 or 1"}
ALSO_INAPPLICABLE = {
    "LP": NO_LOG_ODDS,
    "CLR": NO_LOG_ODDS | VOTES,
    "RAkEL": VOTES,
    "MLDT": NO_LOG_ODDS,
    **dict.fromkeys(["LLSF", "LLSFDL", "LSML", "CLML"], NO_LOG_ODDS | STEPS),
}


@pytest.fixture(params=ESTIMATORS)
def learner(request):
    return ESTIMATORS[request.param](random_state=0)


def assert_same(first, second):
    for ours, theirs in zip(first, second):
        assert_array_equal(ours, theirs)


@pytest.mark.skipif(sklearn.__version__.startswith("1.6."), reason="the checks of 1.6 use the classes 1 and 2")
def test_scikit_learns_checks(learner):
    reasons = INAPPLICABLE | ALSO_INAPPLICABLE.get(type(learner).__name__, {})
    expected = {f"check_{name}": reason for name, reason in reasons.items()}
    results = check_estimator(learner, expected_failed_checks=expected, on_skip=None, on_fail=None)
    assert {r["check_name"]: str(r["exception"])[:150] for r in results if r["status"] == "failed"} == {}
    assert sum(r["status"] == "passed" for r in results) > 40


def test_it_learns(learner):
    X, Y = problem(400)
    scores, probabilities, labels = learner.fit(X[:200], Y[:200]).predict_all(X[200:])
    assert scores.shape == probabilities.shape == labels.shape == (200, 4)
    assert probabilities.min() >= 0 and probabilities.max() <= 1
    figures = measure(Y[200:], scores, labels).overall
    assert figures["macro_auc"] > 0.8 and figures["hamming_loss"] < 0.35
    assert learner.citation


def test_a_seed_fixes_the_result_whatever_the_jobs(learner):
    X, Y = problem(300, labels=7)
    assert_same(*(clone(learner).set_params(n_jobs=jobs).fit(X, Y).predict_all(X) for jobs in (1, 3)))


@pytest.mark.parametrize("density", [0.1, 0.6])
def test_sparse_equals_dense(learner, density):
    X = sparse.random(80, 30, density, random_state=0, format="coo")
    dense = clone(learner).fit(X.toarray(), Y).predict_all(X.toarray())
    assert_same(dense, learner.fit(X, sparse.csr_matrix(Y)).predict_all(X))


def test_a_row_is_predicted_alike_alone_and_among_others(learner):
    together = learner.fit(X, Y).predict_proba(NEW)
    assert_allclose(np.vstack([learner.predict_proba(row[None]) for row in NEW[:5]]), together[:5], atol=1e-9)


def test_constant_labels_one_positive_and_repeated_rows(learner):
    awkward = np.column_stack([Y, np.zeros(80), np.ones(80), np.arange(80) == 3, Y[:, 0]])
    scores, _, labels = learner.fit(np.tile(X[:40] + 5, (2, 1)), awkward).predict_all(X + 5)
    assert np.isfinite(scores).all() and not labels[:, 4].any()
    assert labels[:, 5].mean() > 0.9 and labels[:, 6].mean() < 0.2


@pytest.mark.parametrize("labels", [0 * Y, Y[:, :1], Y[:, :2]], ids=["no positives", "one label", "two labels"])
def test_few_labels(learner, labels):
    predicted = learner.fit(X, labels).predict(X)
    assert predicted.shape == labels.shape and (predicted == labels).mean() >= 0.6


@pytest.mark.parametrize("rows", [X[:1], X[:2], 0 * X, np.nan * X, 1e90 * X], ids=["1", "2", "zero", "missing", "huge"])
def test_rows_that_teach_little(learner, rows):
    assert np.isfinite(learner.fit(rows, Y[: len(rows)]).decision_function(rows)).all()


def test_pipeline_search_and_cross_validation(learner):
    step = type(learner).__name__.lower()
    pipeline, grid = make_pipeline(StandardScaler(), learner), {f"{step}__scale": ["none", "range"]}
    search = GridSearchCV(pipeline, grid, scoring=scorer("ranking_loss"), cv=2, n_jobs=2, error_score="raise").fit(X, Y)
    assert -0.5 < search.best_score_ <= 0
    assert cross_val_predict(learner, X, Y, cv=2, method="predict_proba").shape == Y.shape


def test_bad_input_is_refused(learner):
    with pytest.raises(LflcError, match="only 0 and 1"):
        learner.fit(X, 2 * Y)
    with pytest.raises(LflcError, match="scale must be robust, range or none"):
        learner.set_params(scale="standard").fit(X, Y)


def test_saved_and_pickled_models_predict_alike_in_a_new_process_without_java(tmp_path):
    X = sparse.random(80, 30, 0.1, random_state=0).toarray()
    cases = {}
    for name, cls in ESTIMATORS.items():
        for kind, rows in (("sparse", X), ("dense", X + 1)):
            fitted = cls(random_state=0).fit(rows, Y)
            fitted.save(path := tmp_path / f"{name}-{kind}.lflc")
            cases[str(path)] = fitted, rows, fitted.predict_all(rows)
            assert load(path).get_params() == fitted.get_params()
    (tmp_path / "cases").write_bytes(pickle.dumps(cases))
    script = """if True:
        import pickle, sys, numpy, lflc_weka
        for path, (pickled, X, expected) in pickle.load(open(sys.argv[1], "rb")).items():
            for model in (pickled, lflc_weka.load(path)):
                assert all(map(numpy.array_equal, model.predict_all(X), expected)), path
        print("jpype" in sys.modules)"""
    assert run(sys.executable, "-c", script, tmp_path / "cases").stdout == "False\n"
