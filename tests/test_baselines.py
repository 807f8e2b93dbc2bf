"""MLSF, REEL, ECC, Rank-SVM, ML-DT, LSF-CC and ML-kNN, each against something independent of it."""

import copy
import csv
import json
from itertools import combinations

import numpy as np
import pytest
from helpers import ROOT, STOCK_SMO, problem, public, shared
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, sparse
from scipy.special import entr
from sklearn.base import clone
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression
from sklearn.model_selection import KFold
from sklearn.svm import SVC

from lflc_weka import ECC, LSFCC, MLDT, MLSF, REEL, LflcError, MLkNN, RankSVM, load_dataset, measure
from lflc_weka.features import LIFTMap
from lflc_weka.learners import files, mlsf
from lflc_weka.learners.core.training import Examples
from lflc_weka.learners.lsfcc import correlations
from lflc_weka.learners.proximal.least_squares import LeastSquares
from lflc_weka.learners.rank_svm import best_thresholds
from lflc_weka.learners.resolver import resolve
from lflc_weka.svm.ranking import solve_ranking

X, Y = problem(150, labels=5)
NEW = problem(seed=1)[0]
LOGISTIC = LogisticRegression(solver="newton-cholesky", tol=1e-9)
PLAIN = {"scale": "none", "random_state": 0}


def line_above(parents, label):
    """The label's ancestors, from the root."""
    return [] if parents[label] < 0 else [*line_above(parents, parents[label]), parents[label]]


def slow_chain(features, labels, new, columns_of, ancestors_of):
    """Each label's probabilities from a logistic regression on its columns and its ancestors' predictions."""

    def probability(label):
        columns, ancestors = columns_of(label), ancestors_of(label)
        model = clone(LOGISTIC).fit(np.column_stack([features[:, columns], labels[:, ancestors]]), labels[:, label])
        guesses = [probability(ancestor) > 0.5 for ancestor in ancestors]
        return model.predict_proba(np.column_stack([new[:, columns], *guesses]))[:, 1]

    return np.column_stack([probability(label) for label in range(labels.shape[1])])


def average_precision(truth, prediction):
    return measure(truth, prediction.scores, prediction.labels).overall["average_precision"]


@pytest.mark.parametrize("name", ["cal500", "medical"])
def test_mlsf_selects_as_its_authors_program_does(name):
    theirs = np.load(shared(f"golden/successors/{name}.npz"))
    groups = np.arange(theirs["Y"].shape[1]) % theirs["mlsf_V"].shape[1]
    squares = LeastSquares(theirs["X"], mlsf.group_targets(theirs["Y"], groups))
    assert_allclose(mlsf.selection_weights(squares, gamma=0.01, rho=1), theirs["mlsf_V"], atol=1e-9)


def test_mlsfs_affinity_by_hand():
    labels = np.array([[1, 1, 0], [1, 0, 0], [0, 1, 0]], bool)
    rows = np.array([[0.0, 0], [6, 0], [0, 8]])
    link = 0.8 / 3 + 0.2 * np.exp(-5)
    for features in (rows, sparse.csr_matrix(rows)):
        assert_allclose(mlsf.label_affinity(features, labels, 0.8), [[0, link, 0], [link, 0, 0], [0, 0, 0]])


def test_mlsf_chains_each_group_of_labels_on_its_own_features():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(400, 6))
    sides = features[:, 0] > 0
    causes = np.repeat(np.column_stack([sides, ~sides]), 3, axis=1)
    labels = (causes & (features[:, [1, 1, 1, 2, 2, 2]] + rng.normal(size=(400, 6)) > 0)).astype(int)
    learner = MLSF(group_size=3, gamma=25, rho=100, base=LOGISTIC, **PLAIN).fit(features, labels)
    network = learner.model_.predictor
    parents = network.forests[0]
    chains = [sorted([*line_above(parents, label), label]) for label in range(6) if label not in parents]
    assert sorted(chains) == [[0, 1, 2], [3, 4, 5]]
    assert [network.feature_map.columns(label).tolist() for label in (0, 3)] == [[0, 1], [0, 2]]
    expected = slow_chain(features, labels, NEW, network.feature_map.columns, lambda k: line_above(parents, k))
    assert_allclose(learner.predict_proba(NEW), expected, atol=1e-6)


def test_mlsf_ranks_the_patterns_of_a_group_too_large_for_a_float():
    labels = np.zeros((3, 70), bool)
    labels[1:, -1] = labels[2, 0] = True
    assert mlsf.group_targets(labels, np.zeros(70, int)).ravel().tolist() == [0, 0.5, 1]


def test_reel_adds_the_distances_that_a_lasso_picks():
    learner = REEL(base=LOGISTIC, min_weight=0.1, **PLAIN).fit(X, Y)
    enriched = learner.model_.predictor.feature_map
    lift = LIFTMap(random_state=enriched.random_state).fit(X, Y)
    distances = [lift.transform(X, label) for label in range(5)]
    for label in range(5):
        others = np.hstack(distances[:label] + distances[label + 1 :])
        lasso = Lasso(1 / (2 * len(X)), fit_intercept=False, tol=1e-8, max_iter=10**6, precompute=True)
        picked = abs(lasso.fit(others, Y[:, label]).coef_) >= 0.1
        assert picked.any()
        assert_allclose(enriched.transform(X, label), np.hstack([distances[label], others[:, picked]]))


def test_reels_last_step_sums_over_labels_that_nearly_agree():
    labels = np.column_stack([Y[:, 0], Y[:, 0], Y[:, 1]])
    own = REEL(base="native", **PLAIN).fit(X, labels).predict_proba(NEW)
    summed = own[:, [0]] + own[:, [1]]
    expected = np.hstack([np.where(abs(summed - 0.5) > 0.4, summed, own[:, :2]), own[:, 2:]])
    assert_allclose(REEL(base="native", propagate=True, **PLAIN).fit(X, labels).decision_function(NEW), expected)


@pytest.mark.parametrize(("name", "scale"), [("emotions", "range"), ("medical", "none")])
def test_reel_falls_short_of_its_paper_by_less_than_a_deviation(name, scale):
    with open(shared("papers/reel.csv"), encoding="utf-8") as stream:
        cells = {(row["dataset"], row["method"], row["measure"]): row for row in csv.DictReader(stream)}
    published = cells[name, "REEL", "average precision"]
    data = public(name)
    precisions = []
    for train, test in KFold(10, shuffle=True, random_state=0).split(data.Y):
        learner = REEL(base="native", scale=scale, random_state=0).fit(data.take(train))
        precisions.append(average_precision(data.Y[test], learner.predict_all(data.take(test))))
    assert np.mean(precisions) > float(published["mean"]) - float(published["std"])


def test_ecc_is_the_mean_of_chains_in_different_orders():
    learner = ECC(n_chains=4, bootstrap=False, base=LOGISTIC, **PLAIN).fit(X, Y)
    orders = [network.forests[0] for network in learner.model_.predictor.chains]
    assert len(np.unique(orders, axis=0)) > 2
    chains = [
        slow_chain(X, Y, NEW, lambda label: slice(None), lambda label, parents=parents: line_above(parents, label))
        for parents in orders
    ]
    assert_allclose(learner.predict_proba(NEW), np.mean(chains, axis=0), atol=1e-6)


def test_ecc_agrees_with_mulans_as_well_as_with_itself():
    """The two draw different samples and orders, so they can agree only as two seeds do."""
    folder = ROOT / "tests" / "fixtures" / "mulan"
    theirs = json.loads((folder / "recorded.json").read_text())["ecc_smo"]
    train = load_dataset(folder / "parity-train.arff", folder / "parity.xml")
    test = load_dataset(folder / "parity-test.arff", like=train)
    runs = [ECC(base=STOCK_SMO, scale="none", random_state=seed).fit(train).predict_all(test) for seed in range(4)]
    among_ours = np.mean([abs(one.probabilities - other.probabilities) for one, other in combinations(runs, 2)])
    from_theirs = np.mean([abs(run.probabilities - theirs["confidences"]) for run in runs])
    assert from_theirs < 1.25 * among_ours
    assert np.mean([run.labels == theirs["bipartitions"] for run in runs]) > 0.93
    assert_array_equal(runs[0].labels, runs[0].probabilities.round(9) >= 0.5)


@pytest.mark.parametrize("as_matrix", [np.asarray, sparse.csr_matrix])
def test_rank_svm_finds_the_optimum_of_its_primal_problem(as_matrix):
    features, labels = problem(14, features=2, labels=3, seed=3)
    features += 1
    relevant = labels.astype(bool)
    irrelevant = ~relevant
    irrelevant[::4, 0] = False
    pairs = np.argwhere(relevant[:, :, None] & irrelevant[:, None, :])
    rows, high, low = pairs.T
    costs = 2.0 / np.bincount(rows)[rows]

    def margins(unknowns):
        scores = features @ unknowns[:6].reshape(2, 3) + unknowns[6:9]
        return scores[rows, high] - scores[rows, low]

    best = optimize.minimize(
        lambda unknowns: unknowns[:6] @ unknowns[:6] / 2 + costs @ unknowns[9:],
        np.zeros(9 + len(pairs)),
        bounds=[(None, None)] * 9 + [(0, None)] * len(pairs),
        constraints={"type": "ineq", "fun": lambda unknowns: margins(unknowns) + unknowns[9:] - 1},
        options={"ftol": 1e-12, "maxiter": 500},
    )
    ranker = solve_ranking(as_matrix(features), relevant, irrelevant, 2.0, np.random.default_rng(0), tolerance=1e-7)
    hinges = np.maximum(1 - margins(np.append(ranker.weights, ranker.biases)), 0)
    assert ranker.converged and len(pairs) > 5
    assert_allclose(ranker.weights.ravel(), best.x[:6], atol=1e-4)
    assert (ranker.weights**2).sum() / 2 + costs @ hinges == pytest.approx(best.fun, rel=1e-4)


def test_rank_svm_on_one_label_is_a_binary_svm():
    scores = RankSVM(C=0.5, **PLAIN).fit(X, Y[:, :1]).decision_function(NEW)
    binary = SVC(C=1, kernel="linear").fit(X, Y[:, 0])
    assert np.corrcoef(scores.ravel(), binary.decision_function(NEW))[0, 1] > 0.999
    assert ((scores.ravel() > 0) == binary.predict(NEW)).mean() > 0.9


def test_rank_svm_subtracts_the_regression_of_each_rows_best_threshold():
    relevant = Y.astype(bool)
    ranker = solve_ranking(X, relevant, ~relevant, 1.0, np.random.default_rng(0), tolerance=1e-6)
    scores = X @ ranker.weights + ranker.biases
    targets = []
    for row, truth in zip(scores, relevant):
        rising = np.sort(row)
        candidates = [rising[0] - 0.1, *(rising[1:] + rising[:-1]) / 2, rising[-1] + 0.1]
        targets.append(min(candidates, key=lambda threshold: ((row >= threshold) != truth).sum()))
    assert_allclose(best_thresholds(scores, relevant, ~relevant), targets)
    # The scores sum to a constant, so all but one say everything.
    thresholds = LinearRegression().fit(scores[:, 1:], targets).predict(scores[:, 1:])
    assert_allclose(RankSVM(**PLAIN).fit(X, Y).decision_function(X), scores - thresholds[:, None], atol=0.1)


@pytest.mark.parametrize("density", [1, 0.15], ids=["dense", "sparse"])
def test_ml_dt_takes_the_split_with_the_least_summed_entropy(density):
    features = X * (np.random.default_rng(0).random(X.shape) < density)

    def entropy(rows):
        shares = Y[rows].mean(axis=0)
        return len(rows) * (entr(shares) + entr(1 - shares)).sum()

    def leaves(rows, depth):
        splits = []
        for column in features[rows].T if depth else ():
            splits += [(rows[column <= value], rows[column > value]) for value in np.unique(column)]
        splits = [split for split in splits if min(map(len, split)) >= 8]
        if not splits or not entropy(rows):
            return [rows]
        low, high = min(splits, key=lambda split: sum(map(entropy, split)))
        return leaves(low, depth - 1) + leaves(high, depth - 1)

    probabilities = MLDT(min_leaf=8, max_depth=3, smoothing=0, **PLAIN).fit(features, Y).predict_proba(features)
    expected = leaves(np.arange(len(Y)), depth=3)
    assert len(expected) > 3
    for rows in expected:
        assert_allclose(probabilities[rows], np.tile(Y[rows].mean(axis=0), (len(rows), 1)))


def test_lsf_cc_chains_each_label_on_the_best_of_its_list():
    learner = LSFCC(keep=0.5, min_kept=1, base=LOGISTIC, **PLAIN).fit(X, Y)
    relevance = abs(np.corrcoef(np.hstack([X, Y]).T))[6:]
    lists = [sorted(np.argsort(-row)[1:6]) for row in relevance]
    order = sorted(range(5), key=lambda label: -sum(6 + label in listed for listed in lists))
    expected = slow_chain(
        X,
        Y,
        NEW,
        lambda label: [column for column in lists[label] if column < 6],
        lambda label: [other for other in order[: order.index(label)] if 6 + other in lists[label]],
    )
    assert_allclose(learner.predict_proba(NEW), expected, atol=1e-6)


@pytest.mark.parametrize("as_matrix", [np.asarray, sparse.csr_matrix])
def test_lsf_ccs_relevance_leaves_unknown_labels_out(as_matrix):
    known = np.random.default_rng(0).random(Y.shape) < 0.6
    found = correlations(as_matrix(X), (Y > 0) & known, known)
    for label, rows in enumerate(known.T):
        assert_allclose(found[label], np.corrcoef(Y[rows, label], X[rows].T)[0, 1:])


@pytest.mark.parametrize("cls", [MLSF, REEL, MLDT])
def test_unknown_labels_are_refused_by_name_where_the_method_has_no_place_for_them(cls):
    with pytest.raises(LflcError, match="cannot learn from labels that are unknown"):
        cls().fit(X, np.where(X[:, :5] > 1, np.nan, Y))


def test_ml_knn_counts_copies_once_unless_it_follows_mulan_or_the_paper():
    rows = np.concatenate([np.arange(150), np.tile(np.arange(40), 4)])
    for settings, merges in [({}, True), ({"merge_copies": True}, True), ({"merge_copies": False}, False)]:
        assert len(MLkNN(**settings).fit(X[rows], Y[rows]).model_.predictor.labels) == (150 if merges else 310)
    assert len(MLkNN(scale="range").fit(X[rows], Y[rows]).model_.predictor.labels) == 310
    merged = MLkNN(scale="none", merge_copies=True).fit(X[rows], Y[rows])
    assert_array_equal(merged.predict_proba(NEW), MLkNN(scale="none").fit(X, Y).predict_proba(NEW))


def with_changed(record, path, change):
    """A copy of a record in which the field at the dotted path has been through ``change``."""
    name, _, rest = path.partition(".")
    changed = copy.copy(record)
    value = getattr(record, name)
    vars(changed)[name] = with_changed(value, rest, change) if rest else change(value)
    return changed


@pytest.mark.parametrize(
    ("name", "path", "change"),
    [
        ("llsf", "weights", lambda weights: weights[:, 1:]),
        ("llsf-dl", "B", lambda weights: weights[1:, 1:]),
        ("llsf-dl", "first_guess.weights", lambda weights: weights[1:]),
        ("lsml", "intercepts", lambda intercepts: intercepts[:1]),
        ("rank-svm", "biases", lambda biases: biases[:1]),
        ("ml-dt", "splits.children", lambda children: children[::-1].copy()),
        ("ml-dt", "splits.children", np.zeros_like),
        ("ml-dt", "splits.columns", lambda columns: columns - 6),
        ("ml-dt", "frequencies", lambda frequencies: frequencies + 1),
        ("ml-dt", "frequencies", lambda frequencies: frequencies[1:]),
        ("mlsf", "feature_map.kept", np.zeros_like),
        ("lsf-cc", "feature_map.kept", lambda kept: kept[1:]),
        ("reel", "feature_map.borrowed_", lambda borrowed: [places + 1000 for places in borrowed]),
        ("ecc", "chains", lambda chains: []),
        ("mlknn", "log_odds", lambda log_odds: np.tile(log_odds, (20, 1))),
        ("clr", "pairs.contests", lambda contests: [np.zeros_like(held) for held in contests]),
        ("lp", "rows", lambda rows: -rows),
        ("rakel", "subsets", lambda subsets: [[0, 0, 0]] * len(subsets)),
    ],
)
def test_a_model_that_no_fit_can_have_made_is_refused(name, path, change):
    learner = resolve(name, {"random_state": 0})
    model = learner.train(Examples(X, Y > 0))
    files.loads(files.dumps(learner, model))
    with pytest.raises(LflcError):
        files.loads(files.dumps(learner, with_changed(model, f"predictor.{path}", change)))
