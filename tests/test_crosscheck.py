"""The live comparison with Weka, MEKA and MULAN."""

import json

import numpy as np
import pytest
from helpers import ROOT, STOCK_SMO, lflc, lflc_json, public, refusal, shared
from numpy.testing import assert_allclose, assert_array_equal

from lflc_weka import CLR, load_dataset
from lflc_weka.bridge.hosts import meka_classpath
from lflc_weka.experiments import agreement
from lflc_weka.learners import mlknn
from lflc_weka.learners.core import base_learners
from lflc_weka.learners.core.binary import Foreign, Linear
from lflc_weka.learners.resolver import resolve
from lflc_weka.prediction import Prediction
from lflc_weka.reports.result_files import read_results


def verdicts(*arguments, status=0):
    return {
        check["name"]: check["verdict"] for check in lflc_json("crosscheck", *arguments, "--folds", 2, status=status)
    }


def test_flags_passes_every_check(meka_home):
    assert list(verdicts(shared("data/flags.arff.gz"), "--meka-home", meka_home).values()) == ["pass"] * 8


def test_a_wrong_svm_and_a_wrong_br_fail(toy, monkeypatch):
    assert list(verdicts(toy).values()) == ["pass", "pass"]
    monkeypatch.setattr(base_learners, "Linear", lambda weights, bias: Linear(0.8 * weights, bias))
    monkeypatch.setattr(Foreign, "log_odds", lambda self, Z, extra=None: np.full(Z.shape[0], -np.inf))
    assert list(verdicts(toy, status=1).values()) == ["FAIL", "FAIL"]


def test_a_wrong_mlknn_fails_against_mulan(toy, meka_home, monkeypatch):
    search = mlknn.nearest_neighbours
    monkeypatch.setattr(mlknn, "nearest_neighbours", lambda *given: search(*given)[:, 1:])
    found = verdicts(toy, "--meka-home", meka_home, status=1)
    assert [name for name, verdict in found.items() if verdict != "pass"] == ["mlknn / MULAN"]


def test_mulans_recorded_clr_fault_is_named_and_excuses_nothing_else():
    train = public("medical-train")
    model = CLR(base=STOCK_SMO, scale="none").train(train)
    faulty = np.loadtxt(shared("golden/mulan/medical/clr_smo.confidences.csv"), delimiter=",", skiprows=1)
    faulty[0, 0] += 1 / 45
    X = model.encode(public("medical-test"))
    java = Prediction(faulty, faulty, None)
    excused, note = agreement.clr_fault(agreement.Fold(model.predictor, train.Y, X, None, java))
    assert "MULAN's CLR fault" in note and not excused[0] and excused[1:].all()


def test_java_learners_are_columns_of_an_experiment(toy, meka_home):
    learners = ["-a", "br", "-a", "mulan:br", "-a", f"meka.classifiers.multilabel.BR -W {STOCK_SMO}"]
    options = ["--base", STOCK_SMO, "-p", "scale=none", "--repeats", 1, "--meka-home", meka_home]
    lflc("experiment", toy, *learners, *options, "-o", toy.with_name("out"))
    ours, mulans, mekas = (result.measures["hamming_loss"] for result in read_results(toy.with_name("out")))
    assert ours == pytest.approx(mulans) == pytest.approx(mekas)


@pytest.mark.parametrize("name", ["ecc", "homer"])
def test_a_mulan_learner_predicts_as_when_mulan_reads_the_files(name, meka_home):
    folder = ROOT / "tests" / "fixtures" / "mulan"
    theirs = json.loads((folder / "recorded.json").read_text())[f"{name}_smo"]
    train = load_dataset(folder / "parity-train.arff", folder / "parity.xml")
    model = resolve(f"mulan:{name}", {"classpath": meka_classpath(meka_home)}).train(train)
    prediction = model.predict(load_dataset(folder / "parity-test.arff", like=train))
    assert_allclose(prediction.probabilities, theirs["confidences"])
    assert_array_equal(prediction.labels, theirs["bipartitions"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-a", "mulan:homr"], "did you mean 'homer'"),
        (["-a", "mulan:br", "--base", "weka.classifiers.trees.J49"], "J49"),
        (["-a", "mulan:br", "--base", "native"], "must be a Weka class"),
        (["-a", "meka.classifiers.multilabel.Absent"], "Absent"),
    ],
)
def test_a_mistyped_java_learner_is_refused_before_the_run(options, cause, toy, meka_home):
    folder = toy.with_name("out")
    assert cause in refusal("experiment", toy, "-a", "br", *options, "--meka-home", meka_home, "-o", folder)
    assert not folder.exists()
