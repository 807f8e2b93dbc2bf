"""The measures, against scikit-learn's, hand-worked cases and slow obvious versions."""

import tracemalloc

import numpy as np
import pytest
from helpers import problem
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from lflc_weka import BR, LLSF, LflcError, measure, scorer
from lflc_weka.evaluation import answers
from lflc_weka.evaluation.conventions import CONVENTIONS

EVERY = "all,precision_at_2,recall_at_2,ndcg_at_3"


def random_answers(seed, rows=60, labels=6, decimals=12):
    rng = np.random.default_rng(seed)
    return (rng.random((rows, labels)) < 0.4).astype(int), rng.random((rows, labels)).round(decimals)


def mixed_rows(Y, scores):
    is_mixed = Y.any(axis=1) & ~Y.all(axis=1)
    return Y[is_mixed], scores[is_mixed]


def assert_same(first, second):
    assert first.overall == pytest.approx(second.overall, nan_ok=True, abs=1e-12)
    for name, values in first.per_label.items():
        assert_allclose(values, second.per_label[name], atol=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_the_measures_equal_scikit_learns_where_nothing_ties(seed):
    Y, scores = mixed_rows(*random_answers(seed))
    expected = {
        "hamming_loss": metrics.hamming_loss(Y, scores >= 0.5),
        "ranking_loss": metrics.label_ranking_loss(Y, scores),
        "one_error": np.mean([not y[s.argmax()] for y, s in zip(Y, scores)]),
        "coverage": (metrics.coverage_error(Y, scores) - 1) / 6,
        "average_precision": metrics.label_ranking_average_precision_score(Y, scores),
        "macro_auc": metrics.roc_auc_score(Y, scores),
        "micro_auc": metrics.roc_auc_score(Y, scores, average="micro"),
        "macro_f1": metrics.f1_score(Y, scores >= 0.5, average="macro"),
        "ndcg_at_1": metrics.ndcg_score(Y, scores, k=1),
        "ndcg_at_4": metrics.ndcg_score(Y, scores, k=4),
        "ndcg_at_100": metrics.ndcg_score(Y, scores),
    }
    assert measure(Y, scores, names=list(expected)).overall == pytest.approx(expected)


def test_precision_and_recall_at_k_by_hand():
    truth = [[1, 0, 1, 1], [0, 1, 0, 0], [0, 0, 0, 0]]
    found = measure(truth, [[0.9, 0.8, 0.7, 0.1]] * 3, names="precision_at_2,recall_at_2,precision_at_10").overall
    assert found == pytest.approx({"precision_at_2": 1 / 3, "recall_at_2": 2 / 3, "precision_at_10": 0.4 / 3})
    with pytest.raises(LflcError, match="K is a number from 1"):
        measure(truth, truth, names="precision_at_0")


def test_the_papers_skip_rows_and_labels_with_one_class():
    found = measure([[1, 0, 0], [0, 0, 0], [0, 1, 0]], [[0.2, 0.9, 0.1], [0.1, 0.2, 0.3], [0.3, 0.95, 0.1]]).overall
    assert (found["ranking_loss"], found["one_error"], found["average_precision"]) == (0.25, 0.5, 0.75)
    assert found["macro_auc"] == 0.75


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_storage_coding_and_blocks_do_not_matter(convention, monkeypatch):
    Y, scores = random_answers(0, decimals=1)
    how = {"names": EVERY, "convention": convention}
    expected = measure(Y, scores, **how)
    monkeypatch.setattr(answers, "BLOCK_CELLS", 13)
    for truth in (Y, Y == 1, 2 * Y - 1, sparse.csr_matrix(Y), sparse.coo_array(Y), Y.tolist()):
        assert_same(measure(truth, scores, sparse.csr_matrix(scores >= 0.5), **how), expected)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_weight_is_a_repeated_row(convention):
    Y, scores = random_answers(1, decimals=1)
    weights = np.random.default_rng(0).integers(4, size=len(Y))
    rows = np.repeat(np.arange(len(Y)), weights)
    how = {"names": EVERY, "convention": convention}
    assert_same(measure(sparse.csr_matrix(Y), scores, weights=weights, **how), measure(Y[rows], scores[rows], **how))


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix])
def test_unknown_cells_are_skipped(store):
    Y, scores = random_answers(2, decimals=1)
    known = np.random.default_rng(0).random(Y.shape) < 0.6
    known[0] = False
    known[:, 0] = False
    found = measure(store(np.where(known, Y, np.nan)), scores, names=EVERY).overall

    def mean_of_parts(name, parts):
        return np.nanmean([measure(y, s, names=name).overall[name] for y, s in parts if y.size])

    rows = [(y[k][None], s[k][None]) for y, s, k in zip(Y, scores, known)]
    columns = [(y[k][:, None], s[k][:, None]) for y, s, k in zip(Y.T, scores.T, known.T)]
    cells = [(Y[known][:, None], scores[known][:, None])]
    for name, value in found.items():
        if name.startswith(("macro_", "mean_")):
            assert value == pytest.approx(mean_of_parts(name, columns)), name
        elif name.startswith(("micro_", "hamming")):
            assert value == pytest.approx(mean_of_parts(name, cells)), name
        elif not name.startswith("geometric"):
            assert value == pytest.approx(mean_of_parts(name, rows)), name


def test_measures_hold_little_beside_their_input():
    rng = np.random.default_rng(0)
    Y = sparse.random(4000, 500, density=0.005, format="csr", random_state=rng, data_rvs=np.ones)
    scores = rng.random(Y.shape)
    tracemalloc.start()
    measure(Y, scores, names=EVERY)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * scores.size


def test_log_odds_are_cut_at_zero():
    X, Y = problem(200)
    for learner in (BR(base="native").fit(X, Y), OneVsRestClassifier(LinearSVC()).fit(X, Y)):
        scores = learner.decision_function(X)
        expected = measure(Y, scores, learner.predict(X), probabilities=expit(scores), names="all")
        assert_same(measure(Y, scores, names="all"), expected)


def test_scores_that_could_be_cut_at_either_point_are_refused():
    X, Y = problem(200)
    scores = LLSF().fit(X, Y).decision_function(X)
    with pytest.raises(LflcError, match=r"also need predicted=estimator.predict\(X\)"):
        measure(Y, scores)
    assert measure(Y, scores, names="macro_auc").overall["macro_auc"] == pytest.approx(metrics.roc_auc_score(Y, scores))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([[1, 0]], [[1, 0]], [[0.7, 0.2]]), "predictions must be 0 or 1"),
        (([[0.7, 0.2]], [[1, 0]]), "true labels must be 0 and 1"),
        (([[1, 0, -1]], [[1, 0, 0]]), "true labels must be 0 and 1"),
        (([[1, 0]], [[np.nan, 0]]), "must not be NaN"),
        (([[1, 0]], [[1, 0, 0]]), "share one"),
        (([1, 0], [1, 0]), "must have the shape"),
    ],
)
def test_bad_arrays_are_refused(arguments, cause):
    with pytest.raises(LflcError, match=cause):
        measure(*arguments)


def test_a_forests_list_of_arrays_with_constant_labels():
    X, Y = problem()
    Y[:, 0] = 0
    Y[:, 1] = 1
    forest = RandomForestClassifier(5, random_state=0).fit(X, Y)
    lists = forest.predict_proba(X)
    expected = measure(Y, np.column_stack([Y[:, :2], lists[2][:, 1], lists[3][:, 1]]), forest.predict(X))
    assert_same(measure(Y, lists, forest.predict(X)), expected)
    assert scorer("coverage")(forest, X, Y) == -expected.overall["coverage"]


@pytest.mark.parametrize(
    ("estimator", "method"),
    [
        (BR(base="native"), "predict_proba"),
        (make_pipeline(StandardScaler(), BR(base="native")), "decision_function"),
        (OneVsRestClassifier(LogisticRegression()), "predict_proba"),
        (OneVsRestClassifier(LinearSVC()), "decision_function"),
        (Ridge(), "predict"),
    ],
)
def test_a_scorer_takes_any_estimator_and_negates_losses(estimator, method):
    X, Y = problem()
    estimator.fit(X, Y)
    expected = metrics.roc_auc_score(Y, getattr(estimator, method)(X))
    assert scorer("macro_auc")(estimator, X, Y) == pytest.approx(expected)
    assert scorer("hamming_loss")(estimator, X, 2 * Y - 1) == -((estimator.predict(X) >= 0.5) != Y).mean() < 0


def test_a_users_function_is_a_measure():
    def missed(truth, scores, predicted):
        return (truth > predicted).sum()

    Y, scores = random_answers(3)
    assert measure(Y, scores, names=[missed]).overall == {"missed": ((Y == 1) & (scores < 0.5)).sum()}
    with pytest.raises(LflcError, match="must return a number, but failed with TypeError"):
        measure(Y, scores, names=[lambda truth, scores: 0])


def test_frames_are_matched_by_name_and_take_tags_and_unknown_labels():
    import pandas as pd

    scores = pd.DataFrame({"u": [0.9, 0.2, 0.8], "v": [0.1, 0.7, 0.6]})
    truth = pd.DataFrame({"v": [False, True, None], "u": [True, False, False]}, dtype="boolean")
    assert (
        measure(truth, scores, names="hamming_loss").overall
        == measure([[1, 0], [0, 1], [0, np.nan]], scores.to_numpy(), names="hamming_loss").overall
    )
    assert measure(["u", "v", "v;u"], scores, names="hamming_loss").overall == {"hamming_loss": 0}
    with pytest.raises(LflcError, match="only some have 'v', 'w'"):
        measure(truth, scores.rename(columns={"v": "w"}))
