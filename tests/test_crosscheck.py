"""The live comparison with Weka, MEKA and MULAN."""

import numpy as np
import pytest
from helpers import STOCK_SMO, lflc, lflc_json, public, shared

from lflc_weka import CLR
from lflc_weka.experiments import crosscheck
from lflc_weka.learners import base_learners, mlknn
from lflc_weka.learners.base import Prediction
from lflc_weka.learners.binary import Foreign, Linear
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
    train, test = public("medical-train"), public("medical-test")
    learner = CLR(base=STOCK_SMO, scale="none").fit(train)
    faulty = np.loadtxt(shared("golden/mulan/medical/clr_smo.confidences.csv"), delimiter=",", skiprows=1)
    faulty[0, 0] += 1 / 45
    excused, note = crosscheck._clr_fault(learner, train, test, None, Prediction(faulty, faulty, None))
    assert "MULAN's CLR fault" in note and not excused[0] and excused[1:].all()


def test_java_learners_are_columns_of_an_experiment(toy, meka_home):
    learners = ["-a", "br", "-a", "mulan:br", "-a", f"meka.classifiers.multilabel.BR -W {STOCK_SMO}"]
    options = ["--base", STOCK_SMO, "-p", "scale=none", "--repeats", 1, "--meka-home", meka_home]
    lflc("experiment", toy, *learners, *options, "-o", toy.with_name("out"))
    ours, mulans, mekas = (result.measures["hamming_loss"] for result in read_results(toy.with_name("out")))
    assert ours == pytest.approx(mulans) == pytest.approx(mekas)
