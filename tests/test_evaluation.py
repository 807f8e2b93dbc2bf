"""Splits, protocols and tuning."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import problem, write_toy
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.model_selection import cross_val_score

from lflc_weka import LflcError, MLkNN, Splitter, load_dataset, scorer
from lflc_weka.evaluation.assignments import parse_grid
from lflc_weka.evaluation.protocol import EvaluationProtocol
from lflc_weka.evaluation.recipe import Recipe
from lflc_weka.evaluation.registry import MEASURES, choose_measures
from lflc_weka.evaluation.trial import evaluate, run_trial


@pytest.fixture
def data(tmp_path):
    return load_dataset(write_toy(tmp_path / "toy.arff", 200))


@pytest.mark.parametrize("method", ["random", "stratified", "mulan", "weka"])
def test_folds_test_each_row_once_whatever_the_storage(method):
    Y = problem(53)[1]
    splits = list(Splitter(folds=4, method=method).splits(Y))
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(53))
    assert all(sorted([*split.train, *split.test]) == list(range(53)) for split in splits)
    assert sorted(len(split.test) for split in splits) == [13, 13, 13, 14]
    assert_array_equal(next(Splitter(folds=4, method=method).splits(sparse.csr_matrix(Y))).test, splits[0].test)


def test_stratification_spreads_rare_labels_and_follows_its_seed():
    Y = np.random.default_rng(0).random((300, 10)) < 0.05
    first, again, other = ([s.test for s in Splitter(5, method="stratified", seed=i).splits(Y)] for i in (1, 1, 2))
    assert np.ptp([Y[rows].sum(axis=0) for rows in first], axis=0).max() <= 2
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_scikit_learn_gets_the_splits_of_evaluate(data):
    evaluation = evaluate(Recipe("mlknn"), data, EvaluationProtocol(repeats=3, seed=5), choose_measures("macro_auc"))
    learner = MLkNN(nominal=data.nominal)
    theirs = cross_val_score(learner, data.X, data.Y, cv=Splitter(repeats=3, seed=5), scoring=scorer("macro_auc"))
    assert theirs.tolist() == [trial.measured.overall["macro_auc"] for trial in evaluation.trials]


@pytest.mark.parametrize("method", ["random", "stratified"])
def test_scikit_learn_can_split_and_score_tags(method):
    X, Y = problem()
    tags = [["abcd"[label] for label in np.flatnonzero(y)] for y in Y]
    splitter = Splitter(folds=2, method=method)
    splits = list(splitter.split(X, tags))
    how = {"scoring": scorer("macro_auc"), "error_score": "raise"}
    expected = cross_val_score(MLkNN(), X, Y, cv=splits, **how)
    assert cross_val_score(MLkNN(), X, tags, cv=splitter, **how) == pytest.approx(expected)


@pytest.mark.parametrize("splitter", [Splitter(folds=5, repeats=2), Splitter(train_fraction=0.8)])
def test_a_group_stays_on_one_side(splitter):
    groups = np.random.default_rng(0).integers(60, size=400).astype(str)
    for train, test in splitter.split(groups[:, None], groups=groups):
        assert not set(groups[train]) & set(groups[test])
        assert len(train) + len(test) == 400
        assert 65 <= len(test) <= 95


@pytest.mark.parametrize("folds", [None, 3])
def test_ordered_splits_train_on_the_past_and_never_part_a_time(folds):
    times = np.random.default_rng(0).integers(40, size=400)
    splits = list(Splitter(folds, method="ordered").split(times[:, None], groups=times))
    assert all(times[train].max() < times[test].min() for train, test in splits)
    assert [len(train) for train, _ in splits] == pytest.approx([100, 200, 300] if folds else [200], abs=10)
    assert sum(map(len, splits[-1])) == 400


def test_a_learning_curves_training_sets_are_nested():
    small, large = (next(Splitter(train_fraction=share).splits(problem()[1])).train for share in (0.2, 0.6))
    assert set(small) < set(large)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"folds": 2, "train_fraction": 0.3}, "Give folds or train_fraction, not both"),
        ({"folds": 1}, "folds must be a whole number from 2"),
        ({"train_fraction": 1.5}, "train_fraction must be a number between 0 and 1"),
        ({"split": "given", "repeats": 2}, 'split="given" fix the split, so repeats does not apply'),
        ({"order_by": "x0", "repeats": 2}, "repeats does not apply"),
        ({"group_by": "x0", "split": "stratified"}, 'split="stratified" does not apply'),
    ],
)
def test_errors_name_pythons_arguments(settings, cause):
    with pytest.raises(LflcError, match=cause):
        EvaluationProtocol(**settings)


def test_hiding_and_flipping_change_a_share_of_the_training_cells(data):
    before = data.Y.copy()
    split = EvaluationProtocol().splits(data)[0]
    clean = data.Y[split.train]
    hiding = EvaluationProtocol(hide_labels=0.3)
    unknown = hiding.training_rows(data, split, accepts_unknown=True).Y
    assert np.isnan(unknown).mean() == 0.3
    assert ((unknown == clean) | np.isnan(unknown)).all()
    assert_array_equal(hiding.training_rows(data, split, accepts_unknown=False).Y, np.nan_to_num(unknown))
    flipped = EvaluationProtocol(flip_labels=0.1).training_rows(data, split, accepts_unknown=True).Y
    assert (flipped != clean).mean() == 0.1
    assert_array_equal(data.Y, before)


@pytest.mark.parametrize("algorithm", ["lflc", "lflc-plus"])
def test_nothing_is_learned_from_the_test_rows(algorithm, toy):
    data = load_dataset(toy)
    trainer = Recipe(algorithm, {"threshold": "pcut1"}, {"scale": ["none", "range"]}).trainer(1, 1)
    protocol = EvaluationProtocol()
    split = protocol.splits(data)[0]
    _, first = run_trial(trainer, data, protocol, split, MEASURES, "paper")
    others = split.test[1:]
    data.X[others, :4] *= 100
    data.Y[split.test] = 1 - data.Y[split.test]
    _, second = run_trial(trainer, data, protocol, split, MEASURES, "paper")
    assert_array_equal(first.scores[0], second.scores[0])
    assert_array_equal(first.labels[0], second.labels[0])


@pytest.mark.parametrize("name", ["average_precision", "hamming_loss"])
def test_tuning_finds_the_better_value(name, data):
    trained = Recipe("br", {}, {"top_features": [0.1, 1.0, 0.2]}, name).train(data, 1, 1)
    assert trained.tuned == {"top_features": 1}
    assert trained.learner.top_features == 1


def test_tuning_is_not_fooled_by_copies_of_rows(data):
    """Across parted copies one neighbour would be perfect, although a quarter of the labels are noise."""
    noisy = replace(data, Y=data.Y ^ (np.random.default_rng(0).random(data.Y.shape) < 0.25))
    copied = noisy.take(np.tile(np.arange(200), 3))
    recipe = Recipe("sklearn.neighbors:KNeighborsRegressor", tune={"n_neighbors": [1, 15]}, tune_measure="macro_auc")
    assert recipe.train(copied, 1, 1).tuned == {"n_neighbors": 15}


def test_tuning_folds_follow_the_groups_and_the_order(data):
    data.X[:, 0] = np.arange(200) // 10
    for split in EvaluationProtocol(group_by="x0").tuning_splits(data, 4):
        assert not set(data.X[split.train, 0]) & set(data.X[split.test, 0])
    ordered = EvaluationProtocol(order_by="x0").tuning_splits(data, 4)
    assert [data.X[split.train, 0].max() < data.X[split.test, 0].min() for split in ordered] == [True] * 4


def test_parameters_as_typed():
    typed = [
        "ratio=0.1,0.2",
        "max_centres=none",
        "hard=TRUE",
        "subsets=[[1,0],[0,1]],[[2]]",
        "hidden=(10,5),(3,)",
        "base=weka.A -R 1,2,smo,sklearn.svm:SVC",
        "name=1,5 Ours",
    ]
    assert parse_grid(typed) == {
        "ratio": [0.1, 0.2],
        "max_centres": [None],
        "hard": [True],
        "subsets": [[[1, 0], [0, 1]], [[2]]],
        "hidden": [(10, 5), (3,)],
        "base": ["weka.A -R 1,2", "smo", "sklearn.svm:SVC"],
        "name": ["1,5 Ours"],
    }
