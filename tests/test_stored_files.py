"""What users stored must open. The files in fixtures/ were written by a release, and are never regenerated."""

import csv
import json
import pickle
import random
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import lflc, problem
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from lflc_weka import LIFT, LflcError, load, load_dataset
from lflc_weka.learners import files
from lflc_weka.persistence import container, model_file
from lflc_weka.reports.result_files import read_results
from lflc_weka.state import KINDS

FIXTURES = Path(__file__).with_name("fixtures")
MODELS = sorted(FIXTURES.glob("models-*/*.lflc"))


def model_id(path):
    return f"{path.parent.name}/{path.stem}"


def recorded_for(path):
    return json.loads(path.with_name("predictions.json").read_text())[path.stem]


@pytest.mark.parametrize("path", MODELS, ids=model_id)
def test_a_stored_model_predicts_as_it_did(path, request, monkeypatch):
    if path.stem == "mulan-br":
        monkeypatch.setenv("MEKA_HOME", str(request.getfixturevalue("meka_home")))
    recorded = recorded_for(path)
    learner = load(path, trust=len(zipfile.ZipFile(path).namelist()) > 2)
    rows = load_dataset(FIXTURES / recorded["data"], like=None if path.stem == "data-frame" else learner.schema_)
    rows = rows.take(np.arange(5))
    _, probabilities, labels = learner.predict_all(rows.X if path.stem == "data-frame" else rows)
    assert_allclose(probabilities, recorded["probabilities"], atol=1e-9)
    assert labels.tolist() == recorded["labels"]
    assert learner.get_params()["random_state"] == 1


@pytest.mark.parametrize("folder", ["models-1", "models-2"])
def test_a_base_from_an_earlier_scikit_learn_can_be_fitted_again(folder):
    learner = load(FIXTURES / folder / "sklearn-base.lflc", trust=True)
    X = np.arange(40.0)[:, None]
    Y = np.column_stack([X < 20, X < 10])
    assert clone(learner).fit(X, Y).predict([[0], [39]]).tolist() == [[1, 1], [0, 0]]


def test_every_kind_of_record_is_in_a_stored_model():
    current = FIXTURES.glob(f"models-{model_file.VERSION}/*.lflc")
    manifests = "".join(zipfile.ZipFile(path).read("model.json").decode() for path in current)
    assert [kind for kind in KINDS if f'"kind": "{kind}"' not in manifests] == []


@pytest.mark.parametrize(("name", "warnings"), [("units-unrecorded", 0), ("units", 1)])
def test_only_a_model_that_records_its_units_checks_them(name, warnings, recwarn):
    learner = load(FIXTURES / "models-2" / f"{name}.lflc")
    learner.predict(pd.DataFrame({"share": ["12%"], "wait": ["0:05"]}))
    assert not recwarn
    learner.predict(pd.DataFrame({"share": [12], "wait": ["0:05"]}))
    assert len(recwarn) == warnings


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


def test_a_version_1_subclass_is_still_the_subclass_and_saves_again(tmp_path):
    old = load(FIXTURES / "models-1" / "lift-subclass.lflc", trust=True)
    old.save(tmp_path / "model")
    again = load(tmp_path / "model", trust=True)
    data = load_dataset(FIXTURES / "toy.arff")
    assert again.describe() == "my LIFT with r = 0.3" and (again.predict(data) == old.predict(data)).all()


def opened(content):
    manifest, archive = container.unpack(content)
    return manifest, {name: archive.read(name) for name in archive.namelist() if name != "model.json"}


def places_in(node, path=()):
    """The path to every value in a tree of JSON."""
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places_in(child, (*path, key))


def holder_of(tree, path):
    for key in path[:-1]:
        tree = tree[key]
    return tree


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("name", "ending", "value"),
    [
        ("lift-mlf", ("feature_map", "fields", "n_neighbours"), 0),
        ("lflc", ("ratio",), -1),
        ("lflc", ("cooccurrence", "shape", 0), 500_000_000),
        ("br", ("fill", "shape", 0), 1),
        ("br", ("weights", "shape", 0), 6),
    ],
    ids=str,
)
def test_a_resealed_file_with_impossible_state_is_refused(version, name, ending, value):
    manifest, entries = opened((FIXTURES / f"models-{version}" / f"{name}.lflc").read_bytes())
    paths = [
        path
        for path in places_in(manifest)
        if tuple(str(key).rstrip("_") for key in path[-len(ending) :]) == tuple(map(str, ending))
    ]
    holder_of(manifest, paths[0])[paths[0][-1]] = value
    with pytest.raises(LflcError, match="is not a valid model file"):
        files.loads(container.pack(manifest, entries))


ODD_VALUES = [None, True, -1, 0, 1, 2, 7, 10**9, 0.5, 1e300, "", "<i8", "<f4", "linear", [], [0], {}, {"float": "nan"}]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("path", [path for path in MODELS if len(zipfile.ZipFile(path).namelist()) == 2], ids=model_id)
def test_an_altered_field_is_refused_or_still_gives_a_whole_prediction(path):
    manifest, entries = opened(path.read_bytes())
    places = list(places_in(manifest))
    model = files.loads(path.read_bytes())[1]
    rows = load_dataset(FIXTURES / recorded_for(path)["data"], like=None if path.stem == "data-frame" else model.schema)
    rng = random.Random(model_id(path))
    refused = 0
    for _ in range(60):
        altered = json.loads(json.dumps(manifest))
        place = rng.choice(places)
        holder = holder_of(altered, place)
        if rng.random() < 0.15:
            del holder[place[-1]]
        elif type(holder[place[-1]]) is int and rng.random() < 0.5:
            holder[place[-1]] += rng.choice([-8, -1, 1, 8])
        else:
            holder[place[-1]] = rng.choice(ODD_VALUES)
        try:
            prediction = files.loads(container.pack(altered, entries))[1].predict(rows)
        except LflcError:
            refused += 1
        else:
            assert prediction.scores.shape == (len(rows.Y), model.label_count), place
    assert refused > 30
