"""The plugin inside the real Weka, MEKA and MULAN."""

import gzip
import json
import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import ROOT, lflc, lflc_json, public, run, shared, wait_until
from numpy.testing import assert_allclose

from lflc_weka import LFLC, LIFT, LFLCPlus, load_dataset
from lflc_weka.bridge.hosts import java_command, meka_classpath
from lflc_weka.bridge.jvm import weka_jars
from lflc_weka.evaluation.measure_names import MEASURES
from lflc_weka.reports.result_files import read_results

MEKA_LFLC = "meka.classifiers.multilabel.LFLC"
LOGISTIC = "weka.classifiers.functions.Logistic -R 1"
needs_jdk = pytest.mark.skipif(not shutil.which("javac"), reason="running a .java file needs a JDK")


@pytest.fixture(scope="module")
def jar(tmp_path_factory):
    lflc("plugin", "build", "-o", path := tmp_path_factory.mktemp("a folder") / "the plugin.jar")
    return str(path)


@pytest.fixture
def meka(jar, meka_home):
    return lambda main, *arguments, **options: run(
        *java_command([jar, meka_classpath(meka_home)], main), *arguments, **options
    )


def unpacked(name, folder):
    (folder / f"{name}.arff").write_bytes(gzip.decompress(shared(f"data/{name}.arff.gz").read_bytes()))
    return folder / f"{name}.arff"


def printed_scores(text):
    return np.array([row.split() for row in re.findall(r"^\| +\d+ \[[^]]*\] \[([^]]*)\]", text, re.MULTILINE)], float)


@needs_jdk
def test_mekas_command_line_with_a_split_and_a_saved_model(meka, tmp_path):
    file, data, model = unpacked("music", tmp_path), public("music"), tmp_path / "a model"
    expected = LFLC(random_state=1).fit(data.take(np.arange(400))).predict_proba(data)
    printed = meka(MEKA_LFLC, "-t", file, "-split-number", 400, "-verbosity", 8, "-d", model).stdout
    assert_allclose(printed_scores(printed), expected[400:], atol=5.1e-4)
    # MEKA 1.9.7's own -l trains the loaded model again.
    printed = meka(str(Path(__file__).with_name("SavedModelDriver.java")), model, file).stdout
    assert_allclose(printed_scores(printed), expected, atol=5.1e-4)


def test_mekas_cross_validation(meka, tmp_path):
    data, printed = public("music"), meka(MEKA_LFLC, "-t", unpacked("music", tmp_path), "-x", 3, "-verbosity", 8).stdout
    rows = np.arange(len(data.Y))
    expected = [
        LFLC(random_state=1).fit(data.take(np.delete(rows, test))).predict_proba(data.take(test))
        for test in np.array_split(rows, 3)
    ]
    assert_allclose(printed_scores(printed), np.vstack(expected), atol=5.1e-4)


@needs_jdk
@pytest.mark.parametrize(
    ("name", "options", "learner"),
    [
        ("LFLC", '-trees 2 -S 5 -P "scale=none C=2"', LFLC(n_trees=2, random_state=5, scale="none", C=2)),
        ("LIFT", f'-ratio 0.3 -B "{LOGISTIC}"', LIFT(ratio=0.3, base=LOGISTIC, random_state=1)),
        ("LflcWeka", "-A lflc-plus", LFLCPlus(random_state=1)),
    ],
    ids=["LFLC", "LIFT", "LflcWeka"],
)
def test_a_model_outlives_its_worker_ignores_true_labels_and_leaves_no_process(meka, toy, name, options, learner):
    printed = meka(str(Path(__file__).with_name("MekaDriver.java")), toy, name, options).stdout
    round_trips, before, after, worker = map(json.loads, printed.splitlines())
    assert round_trips and before == after
    assert_allclose(before, learner.fit(load_dataset(toy)).predict_proba(load_dataset(toy)), atol=1e-7)
    wait_until(lambda: all(p.status() == "zombie" for p in psutil.process_iter() if p.pid == worker))


@pytest.mark.skipif(os.name == "nt", reason="uses a shell script")
def test_pythons_message_reaches_java(meka, toy):
    assert "lflc-weka: ratio must be a number" in meka(MEKA_LFLC, "-t", toy, "-ratio", 7, status=1).stderr
    (dying := toy.with_name("dying python")).write_text(f'#!/bin/sh\nexec "{sys.executable}" -c "import absent"\n')
    dying.chmod(0o755)
    message = meka(MEKA_LFLC, "-t", toy, env={"LFLC_PYTHON": str(dying)}, status=1).stderr
    assert "No module named 'absent'" in message.partition("stopped with status 1")[2]


@needs_jdk
def test_mulan_cross_validates(meka, tmp_path):
    file, xml = unpacked("emotions", tmp_path), shared("data/emotions.xml")
    printed = meka(str(ROOT / "plugins" / "examples" / "CrossValidate.java"), file, xml, 3).stdout
    theirs = {name: float(value) for name, value in re.findall(r"^(.*): ([\d.]+)$", printed, re.MULTILINE)}
    options = ["--xml", xml, "--folds", 3, "--split", "mulan", "--convention", "mulan"]
    ours = {MEASURES[name].mulan: f["mean"] for name, f in lflc_json("evaluate", file, *options)["measures"].items()}
    assert len(theirs) == 3 and theirs == pytest.approx({name: ours[name] for name in theirs}, abs=1e-9)


def test_wekas_experimenter_runs_the_package_beside_br(tmp_path):
    home, file = {"WEKA_HOME": str(tmp_path / "weka home")}, unpacked("emotions", tmp_path)
    lflc("plugin", "build", "-o", package := tmp_path / "lflc-weka.zip")
    run(*java_command(weka_jars(), "weka.core.WekaPackageManager"), "-offline", "-install-package", package, env=home)
    assert re.search("Plugin +found", lflc("doctor", "--weka-home", home["WEKA_HOME"]).stdout)
    for name in ("lflc", "br"):
        listener = f'weka.experiment.InstancesResultListener -O "{tmp_path / name}.arff"'
        producer = ["-P", "weka.experiment.RandomSplitResultProducer", "--", "-P", 50]
        evaluator = [
            "-W",
            "weka.experiment.MultiLabelSplitEvaluator",
            "--",
            "-A",
            name,
            "-X",
            shared("data/emotions.xml"),
        ]
        main = java_command(weka_jars(), "weka.experiment.Experiment")
        run(*main, "-r", "-U", 2, "-T", file, "-D", listener, *producer, *evaluator, env=home)
        ours = lflc_json("evaluate", file, "--labels", -6, "-a", name, "--split", "weka", "--repeats", 2)["measures"]
        for measure, figures in ours.items():
            theirs = [result.measures[measure] for result in read_results(tmp_path / f"{name}.arff")]
            assert theirs == pytest.approx(figures["values"], abs=1e-6)
    assert "Win/tie/loss of lflc" in lflc("report", tmp_path / "lflc.arff", tmp_path / "br.arff").stdout


def test_install_and_doctor(tmp_path, meka_home):
    assert re.search("Plugin +optional .*lflc plugin install", lflc("doctor", "--weka-home", tmp_path).stdout)
    (tmp_path / "meka" / "lib").mkdir(parents=True)
    shutil.copy(next(meka_home.rglob("meka*.jar")), tmp_path / "meka" / "lib")
    places = ["--weka-home", tmp_path, "--meka-home", tmp_path / "meka"]
    lflc("plugin", "install", *places)
    states = dict(line.split()[:2] for line in lflc("doctor", *places).stdout.splitlines())
    assert [states[name] for name in ("Weka", "Plugin", "MEKA", "MULAN")] == ["found", "found", "found", "optional"]
    assert (tmp_path / "meka" / "lib" / "lflc-weka.jar").exists()
