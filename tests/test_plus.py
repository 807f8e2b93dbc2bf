"""lflc-plus: each part against a plain version of it, and the whole against what it must and must not learn."""

import json
import re
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, problem, public, run, shared
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from lflc_weka import LflcError, LFLCPlus, load, load_dataset, measure
from lflc_weka.learners.core.training import Examples
from lflc_weka.learners.files import dumps, loads
from lflc_weka.learners.plus import kernel_ridge, learner, least_squares, peak_memory, stacking
from lflc_weka.learners.plus.bins import bin_columns
from lflc_weka.learners.plus.kernel_ridge import KERNELS, choose_mixtures, fit_kernel_ridge
from lflc_weka.learners.plus.linear_map import linear_map
from lflc_weka.learners.plus.logistic import fit_logistic
from lflc_weka.learners.plus.merged import merge_copies
from lflc_weka.learners.plus.plan import EFFORTS, make_plan
from lflc_weka.learners.plus.trees import Schedule, fit_trees
from lflc_weka.learners.plus.triangle import Triangle
from lflc_weka.numerics.matrices import to_dense
from lflc_weka.numerics.twins import twin_groups

FIXTURES = ROOT / "tests" / "fixtures"
STORAGES = pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"])


def plus(**parameters):
    return LFLCPlus(**{"random_state": 0, "n_jobs": 1, **parameters})


def average_precision(Y, scores):
    return measure(Y, scores, scores > 0).overall["average_precision"]


def merged_rows(X, Y):
    return merge_copies(X, Y == 1, None, twin_groups(X))


def words(rows, seed=0):
    """Sparse counts, and labels that some of the words decide."""
    rng = np.random.default_rng(seed)
    X = sparse.csr_matrix(rng.poisson(0.1, (rows, 80)).astype(float))
    return X, (X @ rng.normal(size=(80, 4)) + rng.normal(size=(rows, 4)) > 1).astype(int)


def rules(rows, seed=0):
    """Label j is a rule on the columns 3 j to 3 j + 2, among sixty."""
    X = np.random.default_rng(seed).normal(size=(rows, 60))
    Y = (X[:, 0:12:3] > 0.3) & (abs(X[:, 1:12:3]) > 0.6) | (X[:, 2:12:3] > 1.5)
    return X, Y.astype(int)


@pytest.mark.parametrize("size", [1, 256, 600])
def test_the_triangle_solves_as_numpy_does(size):
    rng = np.random.default_rng(0)
    roots = rng.normal(size=(size, 30))
    matrix = roots @ roots.T / 30 + np.eye(size)
    triangle = Triangle(size, 2)
    for span, panel in zip(triangle.spans, triangle.panels):
        panel[:] = matrix[span, : span.stop]
    factor = triangle.factorise()
    inverse = np.linalg.inv(matrix)
    vectors = rng.normal(size=(size, 3)).astype(np.float32)
    assert_allclose(factor.solve(vectors), inverse @ vectors, atol=1e-4)
    assert_allclose(factor.diagonal(), np.diag(inverse), rtol=1e-4)
    assert_allclose(factor.quadratic_forms(vectors.T), np.diag(vectors.T @ inverse @ vectors), rtol=1e-4)


def plain_kernel(rows, centres, mixture):
    base = np.exp(-cdist(rows, centres, "sqeuclidean") / cdist(centres, centres, "sqeuclidean").mean())
    return mixture[0] * base + mixture[1] * base**4


def plain_regression(kernel, centre_rows, Y, weights, penalty, kept):
    """From the rows ``kept``, in double precision: a function of kernel values, less the means of those rows."""
    targets = Y[kept] - np.average(Y[kept], axis=0, weights=weights[kept])
    if len(centre_rows) == len(Y):
        solution = np.linalg.solve(kernel[kept][:, kept] + np.diag(penalty / weights[kept]), targets)
        return lambda values: values[:, kept] @ solution
    means = np.average(kernel[kept], axis=0, weights=weights[kept])
    weighted = (kernel[kept] - means).T * weights[kept]
    solution = np.linalg.solve(weighted @ (kernel[kept] - means) + penalty * kernel[centre_rows], weighted @ targets)
    return lambda values: (values - means) @ solution


@STORAGES
@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
@pytest.mark.parametrize("centre_count", [70, 25], ids=["exact", "centres"])
@pytest.mark.parametrize("separate", [True, False], ids=["separate", "mixed"])
def test_the_regressions_and_their_leave_one_out_values(monkeypatch, storage, distance, centre_count, separate):
    monkeypatch.setattr(kernel_ridge, "CHUNK_ROWS", 32)
    X, Y = problem(90, features=12)
    copies = np.r_[0:70, 0:10, 0:3]
    merged = merged_rows(storage(X[copies]), Y[copies])
    weights = np.bincount(copies) * 70 / len(copies)
    centre_rows = np.arange(centre_count)
    held_out = np.array([0, 5, 60])
    mixtures = choose_mixtures(1, list(KERNELS), separate)
    model, left_out = fit_kernel_ridge(merged, [distance], mixtures, centre_rows, held_out, 1)
    placed = to_dense(model.distances[0].space.place(storage(X)))
    for mixture, predicted, values in zip(mixtures[:, 0], model.predict(storage(X[70:])), left_out, strict=True):
        kernel = plain_kernel(placed, placed[centre_rows], mixture)
        setting = (kernel[:70], centre_rows, Y[:70], weights, 0.3 ** mixture[1])
        assert_allclose(predicted, plain_regression(*setting, np.arange(70))(kernel[70:]), atol=3e-3)
        for row, row_values in zip(held_out, values):
            without_row = plain_regression(*setting, np.delete(np.arange(70), row))
            assert_allclose(row_values, without_row(kernel[[row]])[0], atol=3e-3)


def test_a_linear_map_gives_one_row_what_it_gives_many_and_loses_little_in_16_bits():
    rng = np.random.default_rng(0)
    weights = rng.normal(size=(200, 19)).astype(np.float32)
    rows = rng.random((9, 200))
    full = linear_map(weights, rows[0])
    short = full.shortened(rows.mean(axis=0))
    assert short.weights.dtype == np.int16
    assert_allclose(full.apply(rows), (rows - rows[0]) @ weights, atol=1e-12)
    assert_allclose(short.apply(rows), full.apply(rows), atol=1e-3)
    for mapping in (full, short):
        assert_allclose(mapping.apply(rows[3:4]), mapping.apply(rows)[3:4], atol=1e-12)


@pytest.mark.parametrize("block_rows", [None, 100])
def test_a_large_model_in_16_bits_predicts_as_in_32(monkeypatch, block_rows):
    X, Y = words(300)
    expected = plus(block_rows=block_rows).fit(X, Y).predict_proba(X)
    monkeypatch.setattr(kernel_ridge, "MANY_WEIGHTS", 0)
    monkeypatch.setattr(stacking, "MANY_LABELS", 0)
    model = plus(block_rows=block_rows).fit(X, Y)
    assert model.model_.predictor.ridge.maps[0].weights.dtype == np.int16
    assert_allclose(model.predict_proba(X), expected, atol=2e-3)


def test_bounded_logistic_regression_finds_what_a_general_optimiser_does():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(3, 400))
    truth = (np.array([2, -1, -1]) @ inputs + rng.logistic(size=400) > 0).astype(float)
    weights = rng.integers(0, 3, 400).astype(float)

    def loss(coefficients):
        log_odds = coefficients @ inputs + 4
        return weights @ (np.logaddexp(0, log_odds) - truth * log_odds) + coefficients @ coefficients / 2

    expected = minimize(loss, np.zeros(3), bounds=[(0, None), (0, None), (None, None)]).x
    assert expected[1] == 0
    assert_allclose(
        fit_logistic(inputs, truth, weights, 4.0, np.ones(3), np.array([0, 0, -np.inf])), expected, atol=2e-3
    )


@STORAGES
def test_a_cells_bin_counts_the_limits_below_it(storage):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=500), rng.random(500) < 0.01, rng.poisson(1, 500) - 1, rng.random(500) + 1])
    binning = bin_columns(storage(X), np.ones(4, bool))
    bins = binning.bins
    assert sorted(binning.slot_columns[bins.first_slots[:-1]]) == [0, 1, 2, 3]
    for column, slots in enumerate(np.split(np.arange(bins.first_slots[-1]), bins.first_slots[1:-1])):
        entries = slice(*bins.column_starts[column : column + 2])
        found = np.full(500, bins.zero_bins[column])
        found[bins.column_rows[entries]] = bins.column_bins[entries]
        assert_array_equal(found, (X[:, binning.slot_columns[slots]] > binning.slot_limits[slots]).sum(axis=1))
        assert len(np.unique(found)) == len(slots)


def walk(trees, label, row):
    """Each tree's leaf value for one row, by following its splits."""
    for questions, sources, values in zip(trees.questions[label], trees.sources[label], trees.values[label]):
        leaf = 0
        for split, (question, source) in enumerate(zip(questions, sources)):
            if source == leaf and row[trees.columns[question]] > trees.limits[question]:
                leaf = split + 1
        yield float(values[leaf])


@STORAGES
def test_the_stored_trees_give_the_held_out_sums_of_training(storage):
    X, Y = rules(300)
    X[X < -1] = 0
    trees, held_out = fit_trees(merged_rows(storage(X), Y), Schedule(3, 2, 100), np.arange(20), 0, 1)
    predicted = trees.predict(storage(X[:20]))
    for row, label in np.ndindex(20, 4):
        by_fold = np.reshape(list(walk(trees, label, X[row])), (3, -1)).sum(axis=1)
        assert predicted[row, label] == pytest.approx(by_fold.sum())
        assert abs(3 * by_fold - held_out[row, label]).min() < 1e-4


def test_held_out_sums_know_nothing_of_a_rows_own_label():
    """With so many columns, screening on all rows would find some that fit any label."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 1000))
    Y = rng.random((200, 8)) < 0.3
    trees, held_out = fit_trees(merged_rows(X, Y), Schedule(3, 2, 1500), np.arange(200), 0, 1)
    assert np.corrcoef(trees.predict(X).ravel(), Y.ravel())[0, 1] > 0.7
    assert abs(np.corrcoef(held_out.ravel(), Y.ravel())[0, 1]) < 0.1


def test_each_label_finds_its_own_columns():
    X, Y = rules(1400)
    Y = np.column_stack([np.zeros(1400, int), Y])
    model = plus().fit(X[:700], Y[:700])
    kernels_alone = plus(trees=False).fit(X[:700], Y[:700])
    assert (model.predict(X[700:]) != Y[700:]).mean() < 0.02
    assert (kernels_alone.predict(X[700:]) != Y[700:]).mean() > 0.1
    for rule in range(4):
        columns, shares = model.model_.predictor.own_columns(rule + 1)
        assert sorted(columns[:3]) == [3 * rule, 3 * rule + 1, 3 * rule + 2]
        assert 0.7 < shares[:3].sum() <= shares.sum() <= 1 + 1e-9
    assert not len(model.model_.predictor.own_columns(0)[0])
    assert not len(kernels_alone.model_.predictor.own_columns(1)[0])


SETTINGS = [
    {"effort": "low"},
    {"block_rows": 100},
    {"distance": "cosine"},
    {"distance": "euclidean"},
    {"kernel": "wide"},
    {"kernel": "narrow"},
    {"trees": False},
    {"label_stage": False},
    {"row_stage": False},
    {"own_stage": False},
]


@pytest.mark.parametrize("parameters", [{}, *SETTINGS], ids=str)
def test_probabilities_are_calibrated_and_nothing_is_learned_from_noise(parameters):
    X, Y = problem(1000, labels=6)
    Y[:, 5] = np.random.default_rng(0).random(1000) < 0.2
    probabilities = plus(**parameters).fit(X[:300], Y[:300]).predict_proba(X[300:])
    assert measure(Y[300:, :5], probabilities[:, :5]).overall["macro_auc"] > 0.95
    assert abs(probabilities.mean() - Y[300:].mean()) < 0.03
    noise = np.random.default_rng(1).random(Y.shape) < 0.3
    assert plus(**parameters).fit(X[:300], noise[:300]).predict_proba(X[300:]).std() < 0.07


@pytest.mark.parametrize("parameters", SETTINGS, ids=str)
def test_every_setting_changes_the_model_and_survives_saving(parameters):
    X, Y = problem(150)
    changed = learner.LFLCPlus(random_state=0, **parameters)
    model = changed.train(Examples(X, Y == 1))
    scores = model.predict(X).scores
    assert not np.allclose(scores, plus().fit(X, Y).decision_function(X))
    assert_array_equal(loads(dumps(changed, model), False)[1].predict(X).scores, scores)


@pytest.mark.parametrize("block_rows", [300, 100])
def test_a_rows_own_label_is_not_seen_in_wide_sparse_data(block_rows):
    X = sparse.random(600, 3000, 0.005, "csr", random_state=0)
    Y = np.random.default_rng(0).random((600, 8)) < 0.3
    assert plus(block_rows=block_rows).fit(X[:300], Y[:300]).predict_proba(X[300:]).std() < 0.08


@pytest.mark.parametrize("block_rows", [None, 60])
def test_uneven_copies_teach_nothing_about_noise(block_rows):
    """Were a row's copy left in its fit, the held-out values would look perfect, and the model would be sure."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 20))
    Y = rng.random((500, 6)) < 0.3
    copies = np.repeat(np.arange(200), rng.integers(1, 5, 200))
    disagreeing = Y[copies] ^ (rng.random((len(copies), 6)) < 0.03)
    assert plus(block_rows=block_rows).fit(X[copies], disagreeing).predict_proba(X[200:]).std() < 0.08


@pytest.mark.parametrize("noise", [0, 0.2])
def test_a_category_that_makes_rows_equal_is_still_learned(noise):
    """Were each value's rows held out together, as copies are, nothing would show that the category matters."""
    rng = np.random.default_rng(0)
    chances = np.where(rng.random((60, 4)) < 0.4, 1 - noise, noise)
    values = rng.integers(60, size=3000)
    Y = rng.random((3000, 4)) < chances[values]
    hidden = np.where(rng.random(Y.shape) < 0.2, np.nan, Y)
    probabilities = plus().fit(np.eye(60)[values], hidden).predict_proba(np.eye(60))
    assert abs(probabilities - chances).mean() < 0.01 + noise / 4


def test_uneven_copies_do_not_hurt_slashdot():
    data = public("slashdot")
    copies = np.repeat(np.arange(1000), np.random.default_rng(0).integers(1, 4, 1000))
    scores = []
    for rows in (np.arange(1000), copies):
        predicted = plus().fit(data.X[rows], data.Y[rows]).predict_all(data.X[1000:])
        scores.append(measure(data.Y[1000:], predicted.scores, predicted.labels, names="micro_f1").overall["micro_f1"])
    assert scores[1] > scores[0] - 0.02


@pytest.mark.parametrize("make", [problem, words])
@pytest.mark.parametrize("block_rows", [None, 300])
def test_threads_storage_and_other_rows_do_not_matter(make, block_rows):
    X, Y = make(600)
    model = plus(effort="low", block_rows=block_rows).fit(to_dense(X), Y)
    scores = model.decision_function(X)
    other = plus(effort="low", block_rows=block_rows, n_jobs=3).fit(sparse.csr_matrix(X), Y)
    assert_array_equal(other.decision_function(X), scores)
    assert_allclose(model.decision_function(X[7:8]), scores[7:8], atol=1e-9)


@pytest.mark.parametrize("make", [problem, words])
@pytest.mark.parametrize("scale", ["robust", "none"])
def test_idle_columns_and_the_order_of_columns_and_labels_do_not_matter(make, scale):
    X, Y = make(200)
    X = to_dense(X)
    nearly_constant = np.where(np.arange(200) % 2, 0.3, 0.1 + 0.2)
    changed = np.column_stack([np.full(200, 0.1), np.full(200, np.nan), nearly_constant, X[:, ::-1]])
    expected = plus(scale=scale).fit(X, Y).predict_proba(X)
    assert_allclose(plus(scale=scale).fit(changed, Y[:, ::-1]).predict_proba(changed)[:, ::-1], expected, atol=2e-3)


@pytest.mark.parametrize("block_rows", [None, 2])
@pytest.mark.parametrize(
    "X",
    [np.ones((40, 3)), np.zeros((40, 3)), np.eye(40), np.arange(40.0)[:, None] % 2, np.arange(2.0)[:, None]],
    ids=["constant", "empty", "single words", "one flag", "two rows"],
)
def test_data_with_nothing_to_learn_gives_about_the_rates(X, block_rows):
    Y = np.column_stack([np.arange(len(X)) < len(X) / 2, np.ones(len(X)), np.zeros(len(X))])
    probabilities = plus(block_rows=block_rows).fit(X, Y).predict_proba(X)
    assert_allclose(probabilities, np.tile([0.5, 1, 0], (len(X), 1)), atol=0.1)


@pytest.mark.parametrize("rows", [40, 100, 1500])
@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_rounding_errors_are_not_learned_from(rows, rate):
    X = np.ones((rows, 3))
    Y = np.column_stack([np.arange(rows) < rate * rows, np.ones(rows)])
    assert plus().fit(X, Y).predict_proba(X[:1])[0, 0] == pytest.approx(rate, abs=0.01)


def test_many_centres_in_few_dimensions_can_be_solved_in_single_precision():
    rng = np.random.default_rng(0)
    X = rng.random((least_squares.CHUNK_ROWS * 2, 1))
    Y = np.column_stack([np.sin(8 * X) > 0, X > 0.5])
    assert (plus(effort="low", trees=False).fit(X, Y).predict(X) != Y).mean() < 0.03


def test_the_model_stops_growing_with_the_rows():
    sizes = [make_plan(rows, 80, EFFORTS["normal"], None)[2:] for rows in (20_000, 200_000)]
    assert sizes[0] == sizes[1]
    small = learner.LFLCPlus(effort="low", block_rows=100, random_state=0)
    data = (problem(rows) for rows in (500, 5000))
    lengths = [len(dumps(small, small.train(Examples(X, Y == 1)))) for X, Y in data]
    assert lengths[1] < 1.2 * lengths[0]


def test_every_row_gets_a_label_only_where_nearly_all_training_rows_have_one():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 5))
    Y = np.eye(6, dtype=int)[rng.integers(6, size=300)]
    assert plus().fit(X[:200], Y[:200]).predict(X[200:]).sum(axis=1).min() == 1
    Y[::4] = 0
    assert not plus().fit(X[:200], Y[:200]).predict(X[200:]).any()


def test_birds_keeps_its_rows_without_labels():
    data = load_dataset(shared("data/birds-train.arff.gz"))
    assert (plus(effort="low").fit(data).predict(data).sum(axis=1) == 0).mean() > 0.3


@pytest.mark.parametrize("block_rows", [None, 200])
def test_unknown_labels_are_not_taken_for_absent_ones(block_rows):
    X, Y = problem(1600, labels=6)
    hidden = np.where(np.random.default_rng(0).random((600, 6)) < 0.5, np.nan, Y[:600])
    hidden[:, 5] = np.nan
    predicted = plus(block_rows=block_rows).fit(X[:600], hidden).predict_all(X[600:])
    on_half_the_rows = plus(block_rows=block_rows).fit(X[:300], Y[:300, :5]).decision_function(X[600:])
    truth = Y[600:, :5]
    assert predicted.probabilities[:, :5].mean() == pytest.approx(truth.mean(), rel=0.1)
    assert average_precision(truth, predicted.scores[:, :5]) > average_precision(truth, on_half_the_rows) - 0.02
    assert not predicted.labels[:, 5].any()


@pytest.mark.parametrize(("make", "block_rows"), [(problem, None), (words, None), (words, 1000)])
def test_the_memory_estimate_covers_the_arrays(make, block_rows):
    X, Y = make(2500)
    fitted = learner.LFLCPlus(effort="low", block_rows=block_rows or 2500, n_jobs=1)
    training = fitted.encode(Examples(X, Y == 1))[1]
    fitted._learn(training.take(np.arange(50)))
    tracemalloc.start()
    fitted._learn(training)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < fitted._memory(training) - peak_memory.LIBRARY_BYTES < 2 * peak


def test_a_refusal_names_a_setting_that_fits(monkeypatch):
    X, Y = problem(12_000)
    monkeypatch.setenv("LFLC_MEMORY_GB", "0.35")
    with pytest.raises(LflcError, match="It would fit with") as refusal:
        plus().fit(X, Y)
    remedy = dict(re.findall(r"(\w+)=(\w+)", str(refusal.value)))
    settings = {name: int(text) if text.isdigit() else text for name, text in remedy.items()}
    assert plus(**settings).fit(X, Y).score(X, Y) > 0.5


@pytest.mark.parametrize("name", ["lflc-plus", "plus-sparse", "plus-blocks"])
def test_a_model_of_version_1_predicts_as_it_did_and_can_be_saved_again(name, tmp_path):
    recorded = json.loads((FIXTURES / "models-1" / "predictions.json").read_text("utf-8"))[name]
    data = load_dataset(FIXTURES / recorded["data"])
    load(FIXTURES / "models-1" / f"{name}.lflc").save(tmp_path / "model")
    predicted = load(tmp_path / "model").predict_all(data)
    assert_allclose(predicted.probabilities[:5], recorded["probabilities"], atol=1e-11)
    assert_array_equal(predicted.labels[:5], recorded["labels"])


ALTERATIONS = {
    "question": lambda p: replace(p, trees=replace(p.trees, questions=p.trees.questions + 10**6)),
    "column": lambda p: replace(p, trees=replace(p.trees, columns=p.trees.columns - 1)),
    "limits": lambda p: replace(p, trees=replace(p.trees, limits=p.trees.limits[1:])),
    "leaves": lambda p: replace(p, trees=replace(p.trees, values=p.trees.values[:, :, :7])),
    "number type": lambda p: replace(p, trees=replace(p.trees, limits=p.trees.limits.astype(np.float32))),
    "own column": lambda p: replace(p, trees=replace(p.trees, own_places=p.trees.own_places + 80)),
    "no trees": lambda p: replace(p, trees=None),
    "no stack": lambda p: replace(p, stack=None),
    "stage": lambda p: replace(p, stack=replace(p.stack, competes=False)),
    "mixing": lambda p: replace(p, stack=replace(p.stack, mixing=p.ridge.maps[0])),
    "weights": lambda p: replace(p, ridge=replace(p.ridge, maps=[p.stack.mixing] * 4)),
    "no kernel": lambda p: replace(p, ridge=replace(p.ridge, mixtures=0 * p.ridge.mixtures)),
    "fixed label": lambda p: replace(p, fixed=np.array([np.inf, 0, 0, 0])),
}


@pytest.mark.parametrize("alter", ALTERATIONS.values(), ids=list(ALTERATIONS))
def test_an_altered_model_is_refused_on_loading(alter):
    X, Y = words(100)
    fitted = learner.LFLCPlus(effort="low", random_state=0)
    model = fitted.train(Examples(X, Y == 1))
    assert loads(dumps(fitted, model), False)[1].predict(X).labels.any()
    content = dumps(fitted, replace(model, predictor=alter(model.predictor)))
    with pytest.raises(LflcError):
        loads(content, False)


def test_training_and_predicting_import_no_other_learning_library():
    script = """if True:
        import sys
        import numpy as np
        from lflc_weka.learners.core.training import Examples
        from lflc_weka.learners.plus.learner import LFLCPlus
        X = np.random.default_rng(0).normal(size=(60, 3))
        LFLCPlus().train(Examples(X, X > 0)).predict(X)
        print(*sorted({"sklearn", "lightgbm", "pandas", "scipy.stats"} & set(sys.modules)))"""
    assert not run(sys.executable, "-c", script).stdout.strip()
