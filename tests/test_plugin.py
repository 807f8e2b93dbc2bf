"""The plugin inside the real Weka, MEKA and MULAN."""

import gzip
import json
import os
import re
import shutil
import sys

import numpy as np
import psutil
import pytest
from helpers import ROOT, lflc, lflc_json, public, run, shared, wait_until, write_toy
from numpy.testing import assert_allclose

from lflc_weka import LFLC, LIFT, LFLCPlus, MLkNN, load_dataset, measure
from lflc_weka.bridge.hosts import java_command, meka_classpath
from lflc_weka.bridge.jvm import weka_jars
from lflc_weka.evaluation.assignments import parse_parameters
from lflc_weka.evaluation.registry import MEASURES, PAPER_MEASURES
from lflc_weka.evaluation.weka_order import JavaRandom
from lflc_weka.learners.resolver import resolve
from lflc_weka.reports.result_files import read_results

MEKA_LFLC = "meka.classifiers.multilabel.LFLC"
LOGISTIC = "weka.classifiers.functions.Logistic -R 1"
FIXTURES = ROOT / "tests" / "fixtures"
RIDGE = """
import numpy as np
from sklearn.base import BaseEstimator

class Ridge(BaseEstimator):
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, Y):
        self.weights_ = np.linalg.solve(X.T @ X + self.alpha * np.eye(X.shape[1]), X.T @ (2 * Y - 1))
        return self

    def predict_proba(self, X):
        return 1 / (1 + np.exp(-X @ self.weights_))
"""
ENDLESS = """
import pathlib, time
from sklearn.base import BaseEstimator

class Endless(BaseEstimator):
    def fit(self, X, Y):
        pathlib.Path("started").touch()
        time.sleep(1000)

    def predict_proba(self, X):
        raise NotImplementedError
"""


@pytest.fixture(scope="module")
def jar(tmp_path_factory):
    lflc("plugin", "build", "-o", path := tmp_path_factory.mktemp("a folder") / "the plugin.jar")
    return str(path)


@pytest.fixture(scope="module")
def meka(jar, meka_home):
    """Runs a class of MEKA's or the plugin's."""

    def run_class(main, *arguments, **options):
        return run(*java_command([jar, meka_classpath(meka_home)], main), *arguments, **options)

    return run_class


@pytest.fixture(scope="module")
def driver(jar, meka_home, tmp_path_factory):
    """Runs a program of tests/java, and gives the JSON value on each line that it prints."""
    if not shutil.which("javac"):
        pytest.skip("compiling the drivers needs a JDK")
    classpath = [jar, meka_classpath(meka_home), str(tmp_path_factory.mktemp("classes"))]
    sources = (ROOT / "tests" / "java").glob("*.java")
    run("javac", "-proc:none", "-cp", os.pathsep.join(classpath), "-d", classpath[-1], *sources)

    def run_driver(main, *arguments, **options):
        printed = run(*java_command(classpath, main), *arguments, timeout=300, **options).stdout
        return [json.loads(line) for line in printed.splitlines()]

    return run_driver


def unpacked(name, folder):
    (folder / f"{name}.arff").write_bytes(gzip.decompress(shared(f"data/{name}.arff.gz").read_bytes()))
    return folder / f"{name}.arff"


def printed_scores(text):
    return np.array([row.split() for row in re.findall(r"^\| +\d+ \[[^]]*\] \[([^]]*)\]", text, re.MULTILINE)], float)


def scores_of(learner, data, rows=None):
    """What a learner that is trained in Python, on some of the rows, gives to them all."""
    return learner.fit(data if rows is None else data.take(np.array(rows))).predict_proba(data)


def test_mekas_command_line_with_a_split_and_a_saved_model(meka, driver, tmp_path):
    file = unpacked("music", tmp_path)
    model = tmp_path / "a model"
    expected = scores_of(LFLC(random_state=1), public("music"), range(400))
    printed = meka(MEKA_LFLC, "-t", file, "-split-number", 400, "-verbosity", 8, "-d", model).stdout
    assert_allclose(printed_scores(printed), expected[400:], atol=5.1e-4)
    # MEKA 1.9.7's own -l trains the loaded model again.
    assert_allclose(driver("StoredModelDriver", file, model)[0], expected, atol=1e-7)


def test_mekas_cross_validation(meka, tmp_path):
    data = public("music")
    printed = meka(MEKA_LFLC, "-t", unpacked("music", tmp_path), "-x", 3, "-verbosity", 8).stdout
    rows = np.arange(len(data.Y))
    expected = [
        LFLC(random_state=1).fit(data.take(np.delete(rows, test))).predict_proba(data.take(test))
        for test in np.array_split(rows, 3)
    ]
    assert_allclose(printed_scores(printed), np.vstack(expected), atol=5.1e-4)


@pytest.mark.parametrize(
    ("command", "learner"),
    [
        ('LFLC -trees 2 -S 5 -P "scale=none C=2"', LFLC(n_trees=2, random_state=5, scale="none", C=2)),
        (f'LIFT -ratio 0.3 -B "{LOGISTIC}"', LIFT(ratio=0.3, base=LOGISTIC, random_state=1)),
        ("LflcWeka -A lflc-plus", LFLCPlus(random_state=1)),
    ],
    ids=["LFLC", "LIFT", "LflcWeka"],
)
def test_a_model_outlives_its_worker_ignores_true_labels_and_leaves_no_process(driver, toy, command, learner):
    round_trips, before, after, worker = driver("MekaDriver", toy, command)
    assert round_trips and before == after
    assert_allclose(before, scores_of(learner, load_dataset(toy)), atol=1e-7)
    wait_until(lambda: all(p.status() == "zombie" for p in psutil.process_iter() if p.pid == worker))


def test_models_that_release_0_1_serialised_predict_as_they_did(driver):
    recorded = {}
    for folder in (FIXTURES / "meka-1", FIXTURES / "hosts-1"):
        for name, entry in json.loads((folder / "predictions.json").read_text()).items():
            recorded[folder / f"{name}.model"] = entry["probabilities"]
    printed = driver("StoredModelDriver", FIXTURES / "toy.arff", *recorded)
    assert len(recorded) == 4
    assert_allclose(printed[::2], list(recorded.values()), atol=1e-9)
    assert "-ancestors predicted" in printed[1] and "Tree" in printed[1]


def altered(source, name, change_row, change_header=str):
    """A copy of an ARFF file whose rows have gone through ``change_row(number, line)``."""
    header, _, rows = source.read_text().partition("@data\n")
    lines = [change_row(number, line) for number, line in enumerate(rows.splitlines())]
    source.with_name(name).write_text(change_header(header) + "@data\n" + "\n".join(lines) + "\n")
    return source.with_name(name)


def with_a_note(number, line):
    opinion = "fast and friendly" if line.startswith("1") else "slow and rude"
    return f"{line},'the service on day {number} was {opinion} as usual'"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    toy = write_toy(tmp_path_factory.mktemp("files") / "toy.arff")
    return {
        "plain": toy,
        "whole": altered(toy, "whole.arff", lambda number, line: f"{line},{{{number % 3}}}"),
        "halves": altered(toy, "halves.arff", lambda number, line: f"{line},{{0.5}}"),
        "unknown": altered(toy, "unknown.arff", lambda number, line: line if number % 4 else "?" + line[1:]),
        "text": altered(toy, "text.arff", with_a_note, lambda header: header + "@attribute note string\n"),
    }


TRAININGS = {
    "BaggingML": ("plain", f"meta.BaggingML -I 2 -W {MEKA_LFLC}"),
    "EnsembleML": ("plain", f"meta.EnsembleML -I 2 -W {MEKA_LFLC}"),
    "RandomSubspaceML": ("plain", f"meta.RandomSubspaceML -I 3 -A 80 -W {MEKA_LFLC}"),
    "BaggingMLdup": ("plain", f"meta.BaggingMLdup -I 2 -W {MEKA_LFLC} -- -trees 1"),
    "SubsetMapper": ("plain", f"meta.SubsetMapper -W {MEKA_LFLC}"),
    "EM": ("plain", f"meta.EM -I 2 -W {MEKA_LFLC}"),
    "EM over ML-kNN": ("plain", "meta.EM -I 2 -W meka.classifiers.multilabel.LflcWeka -- -A mlknn"),
    "-W": ("plain", "LIFT -W weka.classifiers.functions.Logistic -- -R 1"),
    "whole weights": ("whole", "LFLC"),
    "equal fractions": ("halves", "LFLC"),
    "unknown labels": ("unknown", "LFLC"),
    "unknown labels refused": ("unknown", "LflcWeka -A lp"),
    "text": ("text", "LFLC"),
}


@pytest.fixture(scope="module")
def trained(driver, files):
    """The scores or the error of each training, from one run of Java."""
    arguments = [word for file, command in TRAININGS.values() for word in (files[file], command)]
    return dict(zip(TRAININGS, driver("TrainingDriver", *arguments), strict=True))


def test_bagging_averages_fits_on_mekas_bootstrap_samples(trained, files):
    members = []
    for seed in (1, 2):
        random = JavaRandom(seed)
        drawn = sorted(random.below(60) for _ in range(60))
        members.append(scores_of(LFLC(random_state=seed), load_dataset(files["plain"]), drawn))
    assert_allclose(trained["BaggingML"], np.mean(members, axis=0), atol=1e-7)


def test_the_ensemble_averages_fits_on_mekas_subsets(trained, files):
    rows = list(range(60))
    members = []
    for member in range(2):
        rows = JavaRandom(1 + member).shuffled(rows)
        members.append(scores_of(LFLC(random_state=member), load_dataset(files["plain"]), rows[:40]))
    assert_allclose(trained["EnsembleML"], np.mean(members, axis=0), atol=1e-7)


@pytest.mark.parametrize("name", ["RandomSubspaceML", "BaggingMLdup", "SubsetMapper", "EM", "EM over ML-kNN"])
def test_other_meta_classifiers_learn(trained, files, name):
    assert isinstance(trained[name], list), trained[name]
    truth = load_dataset(files["plain"]).Y
    scores = np.array(trained[name])
    assert measure(truth, scores / scores.max(), names=["macro_auc"]).overall["macro_auc"] > 0.65


def test_a_weight_is_a_number_of_copies(trained, files):
    plain = load_dataset(files["plain"])
    copies = np.repeat(np.arange(60), np.arange(60) % 3)
    assert_allclose(trained["whole weights"], scores_of(LFLC(random_state=1), plain, copies), atol=1e-7)
    assert_allclose(trained["equal fractions"], scores_of(LFLC(random_state=1), plain), atol=1e-7)


def test_unknown_labels_reach_the_learner(trained, files):
    expected = scores_of(LFLC(random_state=1), load_dataset(files["unknown"]))
    assert_allclose(trained["unknown labels"], expected, atol=1e-7)
    assert "unknown" in trained["unknown labels refused"]


def test_a_string_attribute_is_text_as_in_the_commands(trained, files):
    data = load_dataset(files["text"])
    assert list(data.texts) == ["note"]
    assert_allclose(trained["text"], scores_of(LFLC(random_state=1), data), atol=1e-7)


def test_mekas_usual_option_names_the_base_learner(trained, files):
    assert_allclose(trained["-W"], scores_of(LIFT(base=LOGISTIC, random_state=1), load_dataset(files["plain"])))


def test_citations_capabilities_and_trees(driver, toy):
    lflc_paper, lift_paper, mlknn_paper, mulans, binary, numeric, untrained, description = driver(
        "DescribingDriver", toy
    )
    assert re.match(r"Wang, Liang, Sun, Chen, Deng \(2023\).*via label correlations. Journal of Jiangsu", lflc_paper)
    assert re.match(r"Zhang, Wu \(2015\). LIFT", lift_paper) and mulans == lift_paper
    assert re.match(r"Zhang, Zhou \(2007\)", mlknn_paper)
    assert binary and not numeric
    assert "No model built yet" in untrained
    assert description.count("Tree") == 3 and "ancestors=marginal" in description


def test_an_interrupt_ends_a_fit_and_its_worker(driver, toy):
    toy.with_name("endless.py").write_text(ENDLESS)
    error, scores = driver("InterruptingDriver", toy, "LflcWeka -A endless.py:Endless", "started", cwd=toy.parent)
    assert error.startswith("java.io.InterruptedIOException")
    assert_allclose(scores, scores_of(MLkNN(), load_dataset(toy)), atol=1e-7)


@pytest.mark.parametrize(
    ("algorithm", "parameters"),
    [("ridge.py:Ridge", "alpha=3"), ("sklearn.ensemble:RandomForestClassifier", "n_estimators=5")],
)
def test_an_outside_learner_is_saved_and_loaded_elsewhere(meka, driver, toy, algorithm, parameters, monkeypatch):
    monkeypatch.chdir(toy.parent)
    toy.with_name("ridge.py").write_text(RIDGE)
    data = load_dataset(toy)
    learner = resolve(algorithm, parse_parameters([parameters, "random_state=1"]))
    expected = learner.train(data).predict(data).probabilities

    options = ["-A", algorithm, "-P", parameters, "-t", toy, "-T", toy, "-d", "meka.model"]
    meka("meka.classifiers.multilabel.LflcWeka", *options)
    toy.with_name("ridge.py").unlink()
    scores, _ = driver("StoredModelDriver", toy, toy.with_name("meka.model"), cwd=toy.parent.parent)
    assert_allclose(scores, expected, atol=1e-7)


@pytest.mark.skipif(os.name == "nt", reason="uses a shell script")
def test_pythons_message_reaches_java(meka, toy):
    assert "lflc-weka: ratio must be a number" in meka(MEKA_LFLC, "-t", toy, "-ratio", 7, status=1).stderr
    dying = toy.with_name("dying python")
    dying.write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "import absent"\n')
    dying.chmod(0o755)
    message = meka(MEKA_LFLC, "-t", toy, env={"LFLC_PYTHON": str(dying)}, status=1).stderr
    assert "No module named 'absent'" in message.partition("stopped with status 1")[2]


@pytest.mark.skipif(not shutil.which("javac"), reason="running a .java file needs a JDK")
def test_mulan_cross_validates(meka):
    file = FIXTURES / "mulan" / "parity-train.arff"
    xml = FIXTURES / "mulan" / "parity.xml"
    printed = meka(str(ROOT / "plugins" / "examples" / "CrossValidate.java"), file, xml, 3).stdout
    theirs = {name: float(value) for name, value in re.findall(r"^(.*): ([\d.]+)$", printed, re.MULTILINE)}
    options = ["--xml", xml, "--folds", 3, "--split", "mulan", "--convention", "mulan"]
    ours = {MEASURES[name].mulan: f["mean"] for name, f in lflc_json("evaluate", file, *options)["measures"].items()}
    assert len(theirs) == 3 and theirs == pytest.approx({name: ours[name] for name in theirs}, abs=1e-9)


@pytest.fixture(scope="module")
def experimenter(tmp_path_factory):
    """Runs Weka's Experimenter from the command line, as docs/java.md does, with the plugin as a Weka package."""
    folder = tmp_path_factory.mktemp("weka")
    home = {"WEKA_HOME": str(folder / "weka home")}
    package = folder / "lflc-weka.zip"
    lflc("plugin", "build", "-o", package)
    run(*java_command(weka_jars(), "weka.core.WekaPackageManager"), "-offline", "-install-package", package, env=home)
    assert re.search("Plugin +found", lflc("doctor", "--weka-home", home["WEKA_HOME"]).stdout)

    def run_experiment(file, runs, producer, evaluator, output):
        command = [*java_command(weka_jars(), "weka.experiment.Experiment"), "-r", "-L", 1, "-U", runs, "-T", file]
        command += ["-D", f'weka.experiment.InstancesResultListener -O "{output}"', "-P", *producer.split()]
        command += ["-W", "weka.experiment.MultiLabelSplitEvaluator", "--", *evaluator]
        run(*command, env=home)
        return read_results(output)

    return run_experiment


def test_wekas_experimenter_gives_our_figures_on_its_splits(experimenter, tmp_path):
    file = tmp_path / "parity.arff"
    shutil.copy(FIXTURES / "mulan" / "parity-train.arff", file)
    producer = "weka.experiment.RandomSplitResultProducer -- -P 50"
    for name in ("lflc", "br"):
        results = experimenter(file, 2, producer, ["-A", name, "-X", FIXTURES / "mulan"], tmp_path / f"{name}.arff")
        ours = lflc_json("evaluate", file, "--labels", -5, "-a", name, "--split", "weka", "--repeats", 2)["measures"]
        for key, figures in ours.items():
            assert [result.measures[key] for result in results] == pytest.approx(figures["values"], abs=1e-6)
    assert "Win/tie/loss of" in lflc("report", tmp_path / "lflc.arff", tmp_path / "br.arff").stdout


def test_wekas_experimenter_cross_validates(experimenter, toy):
    producer = "weka.experiment.CrossValidationResultProducer -- -X 3"
    results = experimenter(toy, 1, producer, ["-A", "mlknn"], toy.with_name("results.arff"))
    assert [(result.fold, result.test_size) for result in results] == [(1, 20), (2, 20), (3, 20)]
    assert all(set(result.measures) == set(PAPER_MEASURES) for result in results)


def test_install_and_doctor(tmp_path, meka_home):
    assert re.search("Plugin +optional .*lflc plugin install", lflc("doctor", "--weka-home", tmp_path).stdout)
    (tmp_path / "meka" / "lib").mkdir(parents=True)
    shutil.copy(next(meka_home.rglob("meka*.jar")), tmp_path / "meka" / "lib")
    places = ["--weka-home", tmp_path, "--meka-home", tmp_path / "meka"]
    lflc("plugin", "install", *places)
    states = dict(line.split()[:2] for line in lflc("doctor", *places).stdout.splitlines())
    assert [states[name] for name in ("Weka", "Plugin", "MEKA", "MULAN")] == ["found", "found", "found", "optional"]
    assert (tmp_path / "meka" / "lib" / "lflc-weka.jar").exists()
