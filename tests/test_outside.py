"""Other people's estimators, base learners and feature maps, through the one resolver."""

import sys
from functools import partial

import numpy as np
import pytest
from helpers import COMMAND, lflc, problem, refusal, run
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVR

from lflc_weka import LIFT, LflcError, MLkNN, OutsideLearner, load, load_dataset
from lflc_weka.learners.resolver import resolve

X, Y = problem(120)
NEW = problem(seed=1)[0]

METHOD = """
import numpy as np
from sklearn.base import BaseEstimator
from lflc_weka.features import FeatureMap
from sharpness import SHARPNESS

class Nearest(BaseEstimator):
    def __init__(self, kernel="linear", scale=1.0):
        self.kernel = kernel
        self.scale = scale

    def fit(self, X, Y):
        self.rows_, self.labels_ = X / self.scale, Y
        return self

    def predict_proba(self, X):
        weights = np.exp(-SHARPNESS * ((X[:, None] - self.rows_) ** 2).sum(axis=2))
        return weights @ self.labels_ / weights.sum(axis=1, keepdims=True)

class Squares(FeatureMap):
    def fit(self, X, Y):
        return self

    def transform(self, X, label):
        return np.hstack([X, X**2])
"""


@pytest.fixture
def method(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "sharpness", raising=False)
    (tmp_path / "sharpness.py").write_text("SHARPNESS = 4\n")
    (tmp_path / "mine.py").write_text(f"# {tmp_path.name}{METHOD}")
    return tmp_path / "mine.py"


def adapted(estimator, labels=Y):
    return OutsideLearner(estimator=estimator, scale="none", random_state=0).fit(X, labels)


def test_a_forest_is_itself_also_with_a_constant_label():
    labels = np.column_stack([Y, np.zeros(len(Y), int), np.ones(len(Y), int)])
    forest = RandomForestClassifier(5, random_state=0).fit(X, labels)
    _, probabilities, predicted = adapted(RandomForestClassifier(5), labels).predict_all(NEW)
    assert_allclose(probabilities[:, :4].T, [part[:, 1] for part in forest.predict_proba(NEW)[:4]])
    assert (probabilities[:, 4:] == [0, 1]).all()
    assert_array_equal(predicted, forest.predict(NEW))


def test_a_single_target_estimator_is_fitted_for_each_label():
    plain = MultiOutputClassifier(LogisticRegression()).fit(X, Y)
    assert_allclose(adapted(LogisticRegression()).predict_proba(NEW).T, [p[:, 1] for p in plain.predict_proba(NEW)])
    assert_allclose(adapted(SVR()).decision_function(NEW)[:, 2], SVR().fit(X, Y[:, 2]).predict(NEW))


def test_one_label_gives_one_column():
    assert adapted(RandomForestClassifier(5), Y[:, :1]).predict_proba(NEW).shape == (80, 1)


def test_a_regressor_predicts_from_one_half():
    scores, _, labels = adapted(Ridge()).predict_all(NEW)
    assert_allclose(scores, Ridge().fit(X, Y).predict(NEW))
    assert_array_equal(labels, scores >= 0.5)


def test_a_users_parameters_are_not_checked_as_ours(method):
    learner = resolve(f"{method}:Nearest", {"kernel": "rbf", "scale": 2.0, "threshold": "f1"})
    assert (learner.estimator.kernel, learner.estimator.scale, learner.scale) == ("rbf", 2.0, "robust")
    with pytest.raises(LflcError, match=r"mine.py:Nearest has no parameter 'kernal' \(did you mean 'kernel'"):
        resolve(f"{method}:Nearest", {"kernal": "rbf"})


def test_an_edit_to_the_file_or_to_one_that_it_imports_changes_the_identity(method):
    identities = [resolve(f"{method}:Nearest").identity() for _ in range(2)]
    method.with_name("sharpness.py").write_text("SHARPNESS = 5\n")
    identities.append(resolve(f"{method}:Nearest").identity())
    method.write_text(method.read_text().replace("** 2", "** 4"))
    identities.append(resolve(f"{method}:Nearest").identity())
    assert identities[0] == identities[1] != identities[2] != identities[3]


def test_defaults_and_threads_are_no_part_of_the_identity():
    assert resolve("lift", {"ratio": 0.1, "C": 1, "n_jobs": 1}).identity()["parameters"] == {}
    assert resolve(LIFT(ratio=0.2)).identity() == resolve("lift", {"ratio": 0.2}).identity()


@pytest.mark.parametrize(
    "options",
    [
        ["-a", "{}:Nearest"],
        ["-a", "lflc", "-p", "feature_map={}:Squares"],
        ["--base", "sklearn.linear_model:LogisticRegression", "-p", "base__alpha=0.3"],
    ],
    ids=["learner", "map", "base"],
)
def test_a_saved_model_runs_a_users_code_only_when_trusted(toy, method, options):
    model = toy.with_name("model")
    lflc("train", toy, "-o", model, *(option.format(method) for option in options))
    expected = load(model, trust=True).predict(load_dataset(toy))
    assert (expected == load_dataset(toy).Y).mean() > 0.7
    method.unlink()
    assert "--trust" in refusal("predict", model, toy)
    printed = run(*COMMAND, "predict", model, toy, "--trust", cwd=toy.parent).stdout
    assert_array_equal(np.loadtxt(printed.splitlines()[1:], delimiter=","), expected)


def test_a_fault_in_a_users_code_is_reported_with_its_line(toy, method):
    assert "has no 'Neares' (did you mean 'Nearest'" in refusal("evaluate", toy, "-a", f"{method}:Neares")
    assert "give a feature map as feature_map" in refusal("evaluate", toy, "-a", f"{method}:Squares")
    method.write_text(method.read_text().replace("X / self.scale", "X / self.scales"))
    assert "mine.py, line 13" in refusal("evaluate", toy, "-a", f"{method}:Nearest")


def identity_of(estimator):
    return resolve(estimator).identity()


def test_one_feature_and_all_features_are_two_forests():
    assert identity_of(RandomForestClassifier(max_features=1)) != identity_of(RandomForestClassifier(max_features=1.0))


def test_lambdas_closures_and_partial_functions_are_told_apart():
    def power(exponent):
        return lambda distances: distances**exponent

    weights = [lambda d: d, lambda d: -d, power(1), power(2), partial(np.add, 1), partial(np.add, 2), power(1)]
    identities = [str(identity_of(KNeighborsClassifier(weights=each))) for each in weights]
    assert len(set(identities)) == 6 and identities[-1] == identities[2]


NOTEBOOK = """
from sklearn.linear_model import Ridge
POWER = 2
def raised(X): return [[x**POWER for x in row] for row in X]
class Mine(Ridge):
    @staticmethod
    def shift(): return 3
    def fit(self, X, Y): return super().fit(raised(X), Y + self.shift())
"""


def test_an_edit_in_a_notebook_changes_the_identity():
    def after(cells):
        names = {"__name__": "notebook"}
        exec(cells, names)
        return str(identity_of(names["Mine"]))

    edits = [NOTEBOOK.replace(old, new) for old, new in [("= 2", "= 4"), ("return 3", "return 5"), ("x**", "x*")]]
    assert len({after(cells) for cells in [NOTEBOOK, NOTEBOOK, *edits]}) == 4


def test_code_that_was_edited_but_not_reloaded_does_not_pass_for_the_new_code(method):
    identities = [identity_of(f"{method}:Nearest")]
    method.with_name("sharpness.py").write_text("SHARPNESS = 50\n")
    identities.append(identity_of(f"{method}:Nearest"))
    script = f"from lflc_weka.learners.resolver import resolve; print(resolve({f'{method}:Nearest'!r}).identity())"
    assert run(sys.executable, "-c", script).stdout.strip() not in map(str, identities)


def test_a_wrapper_for_many_labels_takes_one():
    assert adapted(MultiOutputClassifier(LogisticRegression()), Y[:, :1]).predict_proba(NEW).shape == (80, 1)


class Reversed(MLkNN):
    def predict(self, X):
        return 1 - super().predict(X)


def test_a_command_does_not_go_around_a_subclass_that_predicts_for_itself(toy):
    data = load_dataset(toy)
    Reversed().fit(data).save(toy.with_name("model"))
    assert load(toy.with_name("model"), trust=True).score(data) < 0.1
    assert "with its own predict" in refusal("predict", toy.with_name("model"), toy, "--trust")
