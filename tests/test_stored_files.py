"""What users stored must open. The files in fixtures/ were written by a release, and are never regenerated."""

import csv
import json
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import lflc, problem
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from lflc_weka import LIFT, LflcError, load, load_dataset
from lflc_weka.learners import model_file
from lflc_weka.reports.result_files import read_results
from lflc_weka.state import KINDS

FIXTURES = Path(__file__).with_name("fixtures")
MODELS = sorted(FIXTURES.glob("models-*/*.lflc"))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_model_predicts_as_it_did(path, request, monkeypatch):
    if path.stem == "mulan-br":
        monkeypatch.setenv("MEKA_HOME", str(request.getfixturevalue("meka_home")))
    recorded = json.loads(path.with_name("predictions.json").read_text())[path.stem]
    learner = load(path, trust=len(zipfile.ZipFile(path).namelist()) > 2)
    _, probabilities, labels = learner.predict_all(load_dataset(FIXTURES / recorded["data"]).take(np.arange(5)))
    assert_allclose(probabilities, recorded["probabilities"], atol=1e-9)
    assert labels.tolist() == recorded["labels"]
    assert learner.get_params()["random_state"] == 1


def test_every_kind_of_record_is_in_a_stored_model():
    manifests = "".join(zipfile.ZipFile(path).read("model.json").decode() for path in MODELS)
    assert [kind for kind in KINDS if f'"kind": "{kind}"' not in manifests] == []


def test_a_stored_experiment_opens_whole(tmp_path):
    folder = shutil.copytree(FIXTURES / "experiment-1", tmp_path / "experiment")
    with open(folder / "results.csv") as stream:
        recorded = [(row["Key_Scheme"], float(row["Ranking_loss"])) for row in csv.DictReader(stream)]
    assert [(result.scheme, result.measures["ranking_loss"]) for result in read_results(folder)] == recorded
    assert len(recorded) == 4 and "Win/tie/loss" in lflc("report", folder).stdout


def test_a_cut_or_altered_model_is_refused(tmp_path):
    content, rng = (FIXTURES / "models-1" / "lflc.lflc").read_bytes(), np.random.default_rng(0)
    for place in [0, len(content) - 1, *rng.integers(len(content), size=50)]:
        for damaged in (content[:place], content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]):
            (tmp_path / "model").write_bytes(damaged)
            with pytest.raises(LflcError, match=r"model: .*not an lflc-weka model file"):
                load(tmp_path / "model")


def test_a_model_from_a_later_release_is_refused_by_name(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "VERSION", 99)
        LIFT().fit(*problem()).save(tmp_path / "model")
    with pytest.raises(LflcError, match="version 99, which needs a newer"):
        load(tmp_path / "model")


def test_nothing_is_unpickled_without_trust(tmp_path, monkeypatch):
    X, Y = problem()
    (learner := LIFT(base=LogisticRegression()).fit(X, Y)).save(tmp_path / "model")
    assert (load(tmp_path / "model", trust=True).predict_proba(X) == learner.predict_proba(X)).all()
    monkeypatch.setattr(pickle, "loads", pytest.fail)
    with pytest.raises(LflcError, match="trust=True"):
        load(tmp_path / "model")
