"""The solver, Weka's SMO behind it, and the sigmoid, against LIBSVM, stock SMO and SciPy."""

import numpy as np
import pytest
from helpers import STOCK_SMO, problem, public
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_expit
from sklearn.svm import SVC

from lflc_weka import LIFT, LIFTMLF, measure
from lflc_weka.bridge import smo, stock
from lflc_weka.features import LIFTMap
from lflc_weka.learners.core.base_learners import Problem, SVMBase
from lflc_weka.numerics.twins import grouped_folds
from lflc_weka.svm.calibration import SLOPE_PENALTY, fit_sigmoid
from lflc_weka.svm.interface import Effort, Iterates
from lflc_weka.svm.newton import DenseSolver
from lflc_weka.svm.solver import solve
from lflc_weka.svm.working_set import WorkingSet, narrowed


def objective(Z, y, weights, bias, C=1.0):
    return weights @ weights / 2 + C * np.maximum(0, 1 - np.where(y, 1, -1) * (Z @ weights + bias)).sum()


def distances(seed, rows=200):
    X, Y = problem(rows, seed=seed)
    return LIFTMap(random_state=seed).fit(X, Y).transform(X, 0), Y[:, 0] == 1


def awkward(seed):
    """Tall, wide, sparse, repeated, rare and badly scaled problems."""
    rng = np.random.default_rng(seed)
    rows, width = rng.integers(4, 120), rng.integers(1, 150)
    Z = rng.normal(size=(rows, width)) * 10 ** rng.uniform(-2, 1.5, size=width if seed % 2 else 1)
    Z *= rng.random(Z.shape) < (0.1 if seed % 3 == 0 else 1)
    Z = Z[rng.integers(rows, size=rows)] if seed % 5 < 2 else Z
    y = Z[:, 0] + Z.std() * rng.normal(size=rows) > Z.std() * rng.uniform(0, 2)
    y[:2] = True, False
    return sparse.csr_matrix(Z) if seed % 3 == 0 else Z, y, 10 ** rng.uniform(-1, 1)


@pytest.mark.parametrize("seed", range(3))
def test_default_native_and_stock_smo_reach_one_objective(seed):
    Z, y = distances(seed)
    default, native = (SVMBase(1.0, through_weka).fit_plain(Problem(Z, y)) for through_weka in (True, False))
    cold = objective(Z, y, *stock.cold_smo(Z, y))
    assert objective(Z, y, default.weights, default.bias) == pytest.approx(cold, rel=1e-3)
    assert objective(Z, y, native.weights, native.bias) == pytest.approx(cold, rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_weka_solves_from_a_poor_start(seed):
    Z, y = distances(seed)
    poor = np.where(y, 1 / y.sum(), 1 / (~y).sum()) * 10
    best = solve(Z, y)
    finished = smo.finish(Z, y, poor, 1.0, 10**6)
    assert objective(Z, y, np.where(y, poor, -poor) @ Z, 0) > 2 * objective(Z, y, best.weights, best.bias)
    assert finished.steps > 100 > smo.finish(Z, y, best.alpha, 1.0, 10**6).steps
    assert objective(Z, y, *finished[:2]) == pytest.approx(objective(Z, y, best.weights, best.bias), rel=1e-3)


def test_the_default_model_is_the_one_that_weka_returns(monkeypatch):
    monkeypatch.setattr(smo, "finish", lambda Z, *_: smo.Finished(np.full(Z.shape[1], 7.0), 3.0, 0))
    step = LIFT(random_state=0).fit(*problem()).model_.predictor.steps[0]
    assert (step.model.weights == 7).all() and step.model.bias == 3


@pytest.mark.parametrize("seed", range(60))
def test_the_solution_closes_the_duality_gap(seed):
    Z, y, C = awkward(seed)
    solution = solve(Z, y, C)
    signed = np.where(y, solution.alpha, -solution.alpha)
    assert solution.alpha.min() >= 0 and solution.alpha.max() <= C and abs(signed.sum()) < 1e-8
    dual = solution.alpha.sum() - ((Z.T @ signed) ** 2).sum() / 2
    assert objective(Z, y, solution.weights, solution.bias, C) == pytest.approx(dual, rel=2e-3, abs=2e-3 * C * len(y))
    assert_allclose(solution.values, Z @ solution.weights + solution.bias, atol=1e-3)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("known_columns", [0, 3, 6], ids=["cold", "far start", "near start"])
def test_held_out_values_are_those_of_libsvm_on_the_other_folds(convert, known_columns):
    X, Y = problem(300)
    X = np.column_stack([X, np.arange(300) == 0])
    y = Y[:, 0] == 1
    folds = grouped_folds(np.arange(300), 5, np.random.default_rng(0), y)
    start = solve(convert(X[:, :known_columns]), y, folds=folds) if known_columns else None
    held_out = solve(convert(X), y, folds=folds, start=start).held_out
    for fold in range(5):
        values = SVC(kernel="linear").fit(X[folds != fold], y[folds != fold]).decision_function(X[folds == fold])
        assert abs(held_out[folds == fold] - values).mean() < 0.05 * values.std()


@pytest.mark.parametrize("seed", range(20))
def test_a_start_from_other_columns_does_not_change_the_optimum(seed):
    Z, y, C = awkward(seed)
    cold = solve(Z, y, C)
    warm = solve(Z, y, C, start=solve(Z[:, : 1 + Z.shape[1] // 2], y, C))
    reached = objective(Z, y, warm.weights, warm.bias, C)
    assert reached == pytest.approx(objective(Z, y, cold.weights, cold.bias, C), rel=2e-3, abs=2e-3 * C * len(y))


@pytest.mark.parametrize("shift", [0.0, 3.0], ids=["same columns", "a column that brings far rows in"])
def test_a_working_set_gives_the_solution_of_all_rows(shift):
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(2000, 5))
    y = Z[:, 0] + 0.3 * rng.normal(size=2000) > 2
    folds = grouped_folds(np.arange(2000), 5, rng, y)
    start = solve(Z, y, folds=folds)
    assert isinstance(narrowed(DenseSolver(Z, 2.0 * y - 1), start.values), WorkingSet)
    Z[:, 1] += shift * ((Z[:, 0] < 0) | y)
    solution = solve(Z, y, folds=folds, start=start)
    libsvm = SVC(kernel="linear", tol=1e-6)
    assert_allclose(solution.values, libsvm.fit(Z, y).decision_function(Z), atol=0.02)
    held_out = libsvm.fit(Z[folds != 0], y[folds != 0]).decision_function(Z[folds == 0])
    assert abs(solution.held_out[folds == 0] - held_out).mean() < 0.05 * held_out.std()


def test_held_out_values_hold_on_badly_scaled_features():
    errors = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        Z = rng.normal(size=(1200, 25)) * 10 ** rng.uniform(-1.5, 2, size=25)
        y = Z[:, 0] / Z[:, 0].std() + 0.1 * rng.normal(size=1200) > 2
        folds = grouped_folds(np.arange(1200), 5, rng, y)
        solution = solve(Z, y, folds=folds)
        fold = solve(Z[folds != 0], y[folds != 0])
        error = abs(solution.held_out - Z @ fold.weights - fold.bias)[folds == 0].mean()
        errors.append(0 if solution.is_flat else error / solution.values.std())
    assert max(errors) < 0.1


@pytest.mark.parametrize("far", [-3500.0, 3500.0])
def test_the_solver_returns_from_a_bias_far_from_the_optimum(far):
    rng = np.random.default_rng(0)
    Z = rng.gamma(2, 3, size=(900, 1)) + 0.3 * rng.normal(size=(900, 3))
    Z -= Z.mean(axis=0)
    y = Z[:, 0] - Z[:, 1] > 1
    iterates = Iterates(np.ones((1, 900)), np.zeros((1, 900)), np.zeros((1, 3)), np.full((1, 900), far))
    assert DenseSolver(Z, 2.0 * y - 1).optimise(iterates, Effort(sigma=40.0, tolerance=1e-4, trusts_alpha=False))
    assert_allclose(iterates.weights[0], SVC(kernel="linear", tol=1e-6).fit(Z, y).coef_[0], atol=0.01)


def test_the_sigmoid_maximises_platts_likelihood():
    rng = np.random.default_rng(0)
    y = rng.random(2000) < 0.3
    values = 3 * (y + rng.normal(size=2000)) - 5
    targets = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))

    def loss(line):
        z = line[0] * values + line[1]
        penalty = SLOPE_PENALTY * (line[0] * values.std()) ** 2 / 2
        return penalty - (targets * log_expit(z) + (1 - targets) * log_expit(-z)).sum()

    assert_allclose(fit_sigmoid(values, values, y), minimize(loss, [0, 0]).x, atol=1e-4)


def test_folds_that_contradict_the_model_give_the_prior():
    y = np.arange(100) < 20
    slope, offset = fit_sigmoid(-1.0 * y, 1.0 * y, y)
    assert 0 <= slope < 1e-5 and offset == pytest.approx(np.log(20 / 80), abs=1e-5)


def test_on_scene_the_default_measures_as_stock_smo_does():
    data, order = public("scene"), np.random.default_rng(0).permutation(2407)
    train, test, figures = data.take(order[:1204]), data.take(order[1204:]), []
    for base in ("smo", f"{STOCK_SMO} -N 2 -M -V 5"):
        scores, _, labels = LIFT(base=base, scale="none", random_state=0).fit(train).predict_all(test)
        figures.append(measure(test.Y, scores, labels).overall)
    assert figures[0] == pytest.approx(figures[1], abs=0.005)


def test_weka_settles_on_distances_in_the_hundreds():
    data = public("enron").take(np.arange(0, 1702, 2))
    assert (LIFTMLF(random_state=1).fit(data).predict(data) == data.Y).mean() > 0.9
