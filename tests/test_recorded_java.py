"""Our learners, measures and splits against outputs recorded from MULAN, MEKA and Weka."""

import csv
import json

import numpy as np
import pytest
from helpers import ROOT, STOCK_SMO, lflc, lflc_json, public, shared
from numpy.testing import assert_allclose, assert_array_equal

from lflc_weka import BR, CC, CLR, MLkNN, RAkEL, load_dataset, measure
from lflc_weka.evaluation.registry import MEASURES
from lflc_weka.evaluation.splits import Splitter, weka_holdout
from lflc_weka.evaluation.weka_order import JavaRandom

DATASETS = ["emotions", "flags", "medical"]
STOCK = {"base": STOCK_SMO, "scale": "none"}
LEARNERS = {
    "br_smo": BR(**STOCK),
    "br_smo_calibrated": BR(base=f"{STOCK_SMO} -M", scale="none"),
    "cc_smo": CC(**STOCK),
    "clr_smo": CLR(**STOCK),
    "mlknn": MLkNN(scale="range"),
}


def table(name):
    return np.loadtxt(shared(f"golden/mulan/{name}.csv"), delimiter=",", skiprows=1, encoding="utf-8")


def recorded(dataset, learner):
    return table(f"{dataset}/{learner}.confidences"), table(f"{dataset}/{learner}.bipartitions")


def nan_if_null(values):
    return np.array(values, dtype=float)


@pytest.mark.parametrize("name", ["br_smo", "cc_smo", "clr_smo", "mlknn"])
def test_predictions_and_measures_equal_mulans_on_our_own_file(name):
    """The one comparison that needs nothing from outside the repository. fixtures/mulan/Record.java made it."""
    folder = ROOT / "tests" / "fixtures" / "mulan"
    theirs = json.loads((folder / "recorded.json").read_text())[name]
    train = load_dataset(folder / "parity-train.arff", folder / "parity.xml")
    test = load_dataset(folder / "parity-test.arff", like=train)
    prediction = LEARNERS[name].fit(train).predict_all(test)
    assert_allclose(prediction.probabilities, theirs["confidences"], atol=1e-6)
    assert_array_equal(prediction.labels, theirs["bipartitions"])

    measured = measure(test.Y, prediction.probabilities, prediction.labels, names="all", convention="mulan")
    ours = {MEASURES[key].mulan: value for key, value in measured.overall.items()}
    assert len(theirs["measures"]) == 21
    assert {key: ours[key] for key in theirs["measures"]} == pytest.approx(theirs["measures"], abs=1e-9)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("dataset", DATASETS)
def test_predictions_equal_mulans(dataset, name):
    prediction = LEARNERS[name].fit(public(f"{dataset}-train")).predict_all(public(f"{dataset}-test").X)
    confidences, bipartitions = recorded(
        dataset, "clr_smo_counterfix" if (dataset, name) == ("medical", "clr_smo") else name
    )
    assert_allclose(prediction.probabilities, confidences, atol=1e-6)
    assert_array_equal(prediction.labels, bipartitions)


@pytest.mark.parametrize("dataset", ["emotions", "flags"])
def test_rakel_equals_mulans_apart_from_tied_votes(dataset):
    with open(shared(f"golden/mulan/{dataset}/rakel_lp_smo.labelsets.csv")) as stream:
        subsets = [list(map(int, row[1:4])) for row in list(csv.reader(stream))[1:]]
    learner = RAkEL(subsets=subsets, **STOCK).fit(public(f"{dataset}-train"))
    model = learner.model_
    X = public(f"{dataset}-test").X
    tied = np.zeros((len(X), model.label_count), bool)
    for subset, member in zip(model.predictor.subsets, model.predictor.members):
        support = np.sort(member.support(model.encode(X), 1))
        tied[:, subset] |= np.isclose(support[:, -1], support[:, -2])[:, None]
    confidences, bipartitions = recorded(dataset, "rakel_lp_smo")
    assert (~tied).mean() > 0.5
    assert_allclose(learner.predict_proba(X)[~tied], confidences[~tied], atol=1e-9)
    assert_array_equal(learner.predict(X)[~tied], bipartitions[~tied])


@pytest.mark.parametrize("dataset", DATASETS)
def test_all_28_measures_equal_mulans(dataset):
    for learner, theirs in json.loads(shared("golden/mulan/measures.json").read_text())[dataset].items():
        ours = measure(table(f"{dataset}/truth"), *recorded(dataset, learner), names="all", convention="mulan")
        overall = {MEASURES[name].mulan: value for name, value in ours.overall.items()}
        per_label = {MEASURES[name].mulan: values for name, values in ours.per_label.items()}
        assert overall.keys() == theirs["measures"].keys() and per_label.keys() == theirs["per_label"].keys()
        for name, value in theirs["measures"].items():
            assert_allclose(overall[name], nan_if_null(value), rtol=0, atol=1e-9, err_msg=f"{learner}: {name}")
        for name, values in theirs["per_label"].items():
            assert_allclose(per_label[name], nan_if_null(values), rtol=0, atol=1e-9, err_msg=f"{learner}: {name}")


@pytest.mark.parametrize("convention", ["mulan", "meka"])
def test_edge_cases_of_the_measures(convention):
    for case, entry in json.loads(shared("golden/measure_edge_cases.json").read_text()).items():
        ours = measure(entry["truth"], entry["scores"], convention=convention).overall
        for name, value in entry[convention].items():
            assert_allclose(ours[name], nan_if_null(value), rtol=0, atol=1e-9, err_msg=f"{case}: {name}")


def test_mulans_folds():
    theirs = table("emotions.cv10.folds")
    for split in Splitter(folds=10, method="mulan").splits(public("emotions").Y):
        assert_array_equal(split.test, theirs[theirs[:, 0] == split.fold - 1, 1])


def test_wekas_random_splits():
    theirs = json.loads(shared("golden/weka/emotions.random_split_50.json").read_text())
    for split in Splitter(repeats=3, method="weka").splits(public("emotions").Y):
        assert {"train": split.train.tolist(), "test": split.test.tolist()} == theirs["class_last_label"][
            str(split.run)
        ]
        train, test = weka_holdout(593, 0.5, JavaRandom(split.run), None)
        assert {"train": train, "test": test} == theirs["class_numeric"][str(split.run)]


def test_format_mulan_prints_what_mulan_prints():
    files = [shared("data/emotions-train.arff.gz"), "--test", shared("data/emotions-test.arff.gz")]
    printed = lflc("evaluate", *files, "-a", "br", "--base", STOCK_SMO, "-p", "scale=none", "--format", "mulan").stdout
    assert printed.strip() == shared("golden/mulan/text/emotions.br_smo.toString.txt").read_text("utf-8").strip()


def test_cross_validation_gives_mulans_figures_in_each_fold():
    options = ["-a", "br", "--base", STOCK_SMO, "-p", "scale=none", "--folds", 10, "--split", "mulan"]
    ours = lflc_json(
        "evaluate", shared("data/emotions.arff.gz"), *options, "--convention", "mulan", "--measures", "all"
    )
    theirs = table("emotions.br_smo.cv10.fold_measures")[:, 1:]
    assert_allclose(np.transpose([figures["values"] for figures in ours["measures"].values()]), theirs, atol=1e-9)
