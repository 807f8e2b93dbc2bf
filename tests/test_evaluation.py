"""Measures, splits, tuning and statistical tests."""

import numpy as np
import pytest
from helpers import problem, write_toy
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import metrics

from lflc_weka import BR, load_dataset, measure, scorer
from lflc_weka.evaluation.recipe import Recipe, parse_grid
from lflc_weka.evaluation.significance import friedman, paired_p_value, ranks
from lflc_weka.evaluation.splits import Protocol
from lflc_weka.evaluation.trial import run_trial


@pytest.mark.parametrize("seed", range(10))
def test_the_papers_measures_equal_scikit_learns_where_nothing_ties(seed):
    rng = np.random.default_rng(seed)
    Y, scores = rng.random((60, 6)) < 0.4, rng.random((60, 6))
    Y, scores = (part[Y.any(axis=1) & ~Y.all(axis=1)] for part in (Y, scores))
    assert measure(Y, scores).overall == pytest.approx(
        {
            "hamming_loss": metrics.hamming_loss(Y, scores >= 0.5),
            "ranking_loss": metrics.label_ranking_loss(Y, scores),
            "one_error": np.mean([not y[s.argmax()] for y, s in zip(Y, scores)]),
            "coverage": (metrics.coverage_error(Y, scores) - 1) / 6,
            "average_precision": metrics.label_ranking_average_precision_score(Y, scores),
            "macro_auc": metrics.roc_auc_score(Y, scores),
        }
    )


def test_the_papers_skip_rows_and_labels_with_one_class():
    found = measure([[1, 0, 0], [0, 0, 0], [0, 1, 0]], [[0.2, 0.9, 0.1], [0.1, 0.2, 0.3], [0.3, 0.95, 0.1]]).overall
    assert (found["ranking_loss"], found["one_error"], found["average_precision"]) == (0.25, 0.5, 0.75)
    assert found["macro_auc"] == 0.75


def test_swapped_scores_and_predictions_are_refused():
    with pytest.raises(ValueError, match="must be 0 or 1"):
        measure([[1, 0]], [[1, 0]], [[0.7, 0.2]])


def test_a_scorer_negates_losses():
    X, Y = problem()
    learner = BR().fit(X, Y)
    assert scorer("hamming_loss")(learner, X, Y) == -(learner.predict(X) != Y).mean() < 0
    assert scorer("macro_auc")(learner, X, Y) == pytest.approx(metrics.roc_auc_score(Y, learner.predict_proba(X)))


@pytest.mark.parametrize("splitter", ["random", "stratified", "mulan", "weka"])
def test_folds_test_each_row_once(splitter):
    splits = list(Protocol(folds=4, splitter=splitter).splits(problem(53)[1]))
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(53))
    assert all(sorted([*split.train, *split.test]) == list(range(53)) for split in splits)
    assert sorted(len(split.test) for split in splits) == [13, 13, 13, 14]


def test_stratification_spreads_rare_labels_and_follows_its_seed():
    Y = np.random.default_rng(0).random((300, 10)) < 0.05
    first, again, other = ([s.test for s in Protocol(5, splitter="stratified", seed=i).splits(Y)] for i in (1, 1, 2))
    assert np.ptp([Y[rows].sum(axis=0) for rows in first], axis=0).max() <= 2
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("algorithm", ["lflc", "lflc-plus"])
def test_nothing_is_learned_from_the_test_rows(algorithm, toy, monkeypatch):
    data, recipe = load_dataset(toy), Recipe(algorithm, {"threshold": "pcut1"}, {"scale": ["none", "range"]})
    split, fit, models = next(Protocol().splits(data.Y)), Recipe.fit, []
    monkeypatch.setattr(Recipe, "fit", lambda *given: models.append(fit(*given)) or models[-1])
    for _ in range(2):
        run_trial(recipe, data, split, [], "paper", 1, 1)
        data.X[split.test], data.Y[split.test] = 100 * data.X[split.test], 1 - data.Y[split.test]
    assert_array_equal(*(model.predict_all(data.X) for model in models))


@pytest.mark.parametrize("name", ["average_precision", "hamming_loss"])
def test_tuning_finds_the_better_value(name, tmp_path):
    data = load_dataset(write_toy(tmp_path / "toy.arff", 200))
    assert Recipe("br", {}, {"top_features": [0.1, 1.0, 0.2]}, name).fit(data, 1, 1).top_features == 1


def test_parameters_as_typed():
    typed = [
        "ratio=0.1,0.2",
        "scale=None",
        "max_centres=none",
        "hard=TRUE",
        "order=[1,0],[0,1]",
        "base=weka.A -R 1,2,smo",
    ]
    assert parse_grid(typed) == {
        "ratio": [0.1, 0.2],
        "scale": ["none"],
        "max_centres": [None],
        "hard": [True],
        "order": [[1, 0], [0, 1]],
        "base": ["weka.A -R 1,2", "smo"],
    }


def test_the_plain_t_test_is_scipys():
    a, b = np.random.default_rng(0).random((2, 10))
    assert paired_p_value(a, b) == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert paired_p_value(a, a) == 1


def test_friedman_gives_demsars_worked_example():
    """Demšar (2006), section 3.2.2: four kinds of C4.5 on 14 data sets. The test needs only the average ranks."""
    test = friedman(np.tile([3.143, 2.000, 2.893, 1.964], (14, 1)))
    found = test.chi_square, test.f_statistic, test.nemenyi, test.bonferroni_dunn
    assert_allclose(found, [9.28, 3.69, 1.25, 1.16], atol=0.01)
    assert (test.holm(0) < 0.05).tolist() == [False, True, False, True]


def test_friedman_equals_scipys():
    values = np.random.default_rng(0).random((9, 5))
    assert friedman(ranks(values, True)).chi_square_p == pytest.approx(stats.friedmanchisquare(*values.T).pvalue)
