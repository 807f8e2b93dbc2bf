"""transform and explain, and what holds for all commands, as a user types them."""

import csv
import io
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from helpers import COMMAND, DIGITS, STOCK_SMO, lflc, refusal, run, wait_until, write_toy
from numpy.testing import assert_allclose, assert_array_equal

from lflc_weka import BR, LIFT, explain_row, load, load_dataset
from lflc_weka.bridge import jvm


def as_weka_loads(path):
    jvm.start()
    from weka.core.converters import Loader

    return Loader(classname="weka.core.converters.ArffLoader").load_file(str(path)).jobject


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.fixture
def model(toy):
    lflc("train", toy, "-o", toy.with_suffix(".lflc"))
    return toy.with_suffix(".lflc")


def test_without_java_the_error_names_the_way_out(toy):
    script = """if True:
        import jpype
        def missing(*_, **__): raise jpype.JVMNotFoundException("none")
        jpype.startJVM = missing
        import lflc_weka.__main__"""
    message = run(sys.executable, "-c", script, "evaluate", toy, status=1).stderr
    assert "apt install" in message and "--base native" in message and "Traceback" not in message
    assert "Hamming loss" in run(sys.executable, "-c", script, "evaluate", toy, "--base", "native").stdout


def test_commands_load_nothing_that_they_do_not_need(toy):
    def imported(*arguments):
        return run(sys.executable, "-X", "importtime", "-m", "lflc_weka", *arguments).stderr

    assert "numpy" not in imported("--help")
    assert not any(name in imported("info", toy) for name in ("jpype", "numba", "sklearn"))
    evaluating = imported("evaluate", toy, "--repeats", "1")
    assert not any(name in evaluating for name in ("matplotlib", "pandas", "sklearn"))


def test_no_command_overwrites_its_input(toy, model):
    before, link = (toy.read_bytes(), model.read_bytes()), toy.with_name("link.arff")
    link.symlink_to(toy)
    for command in (
        ["train", toy, "-o", link],
        ["predict", model, toy, "-o", toy],
        ["predict", model, toy, "-o", model],
    ):
        assert "will not be overwritten" in refusal(*command)
    other = write_toy(toy.with_name("other.arff"))
    assert "will not be overwritten" in refusal("train", toy, "-o", other)
    lflc("train", toy, "-o", model)
    assert "not an empty folder" in refusal("transform", toy, "-o", toy.parent)
    assert before == (toy.read_bytes(), model.read_bytes())


def test_transform_writes_what_the_learner_sees_under_safe_names(tmp_path):
    names = ("../up", "A", "a", "positive_1")
    train, test = (write_toy(tmp_path / f"{seed}.arff", seed=seed, labels=names) for seed in (0, 1))
    lflc("transform", train, "--test", test, "-a", "lift", "-o", folder := tmp_path / "out")
    learner, listing = LIFT(random_state=1).fit(load_dataset(train)), rows_of((folder / "labels.csv").read_text())[1:]
    assert len({path.name.lower() for path in folder.iterdir()}) == 9 and len(list(tmp_path.iterdir())) == 3
    for label, (name, file) in enumerate(listing):
        wekas = as_weka_loads((folder / file).with_suffix(".test.arff"))
        data = load_dataset(test)
        features = learner.model_.predictor.feature_map.transform(learner.model_.encode(data), label)
        assert_allclose([row.toDoubleArray() for row in wekas], np.column_stack([features, data.Y[:, label]]))
        assert wekas.attribute(wekas.numAttributes() - 1).name() == name == names[label]


def test_explain_finds_the_feature_and_the_twin_that_decide_a_label(tmp_path):
    X = np.random.default_rng(0).random((300, 4))
    table = np.column_stack([X, X[:, 2] > 0.7, X[:, 2] > 0.68, X[:, 0] > 0.5])
    np.savetxt(data := tmp_path / "data.csv", table, "%g", ",", header='p,q,r,s,high,$x^$ "y",other', comments="")
    lflc("train", data, "--labels", -3, "-o", model := tmp_path / "model")
    assert lflc("explain", model, "--label", "high").stdout.splitlines()[3].split()[1] == "r"
    assert f'$x^$ "y" ({np.corrcoef(table[:, 4:6].T)[0, 1]:+.2f})' in lflc("explain", model).stdout
    lflc("explain", model, "-o", tmp_path / "out")
    assert r'[label="$x^$ \"y\""]' in (tmp_path / "out" / "trees.dot").read_text()
    assert all((tmp_path / "out" / f"{name}.png").read_bytes()[1:4] == b"PNG" for name in ("trees", "correlations"))


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_inside_java_leaves_nothing(tmp_path):
    endless = "weka.classifiers.functions.MultilayerPerceptron -N 1000000"
    command = [*COMMAND, "train", DIGITS, "-a", "br", "--base", endless, "-o", tmp_path / "model"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: any(tmp_path.iterdir()))
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(2)
            process.send_signal(signal.SIGINT)
            assert (process.wait(60), process.stderr.read().strip()) == (130, "Interrupted.")
        finally:
            process.kill()
    assert not any(tmp_path.iterdir())


def test_a_weka_classifier_loads_only_when_trusted(toy):
    lflc("train", toy, "--base", f"{STOCK_SMO} -M", "-a", "br", "-o", model := toy.with_name("model"))
    assert "--trust" in refusal("predict", model, toy)
    expected = BR(base=f"{STOCK_SMO} -M").fit(load_dataset(toy)).predict_proba(load_dataset(toy))
    printed = run(*COMMAND, "predict", model, toy, "--trust", "--probabilities").stdout
    assert_array_equal(np.array(rows_of(printed)[1:], float), expected)


@pytest.fixture
def notes(tmp_path):
    """One label follows a word, and the other a number."""
    rng = np.random.default_rng(0)
    lines = ["id,note,size,soil,wet,big"]
    for number in range(300):
        is_wet = number % 2
        soil = rng.choice(["clay", "sand", "loam"])
        size = 9.5 if number == 1 else round(10 * rng.random(), 2)
        words = [*rng.choice([f"word{i}" for i in range(40)], 6), *["rain"] * is_wet]
        lines.append(f"n{number},{' '.join(words)},{size},{soil},{is_wet},{int(size > 7)}")
    (tmp_path / "notes.csv").write_text("\n".join(lines) + "\n")
    return tmp_path / "notes.csv"


@pytest.mark.parametrize("algorithm", ["lflc", "lflc-plus"])
def test_explain_names_the_word_and_the_column_that_raised_a_rows_labels(notes, algorithm):
    lflc("train", notes, "--labels", -2, "-a", algorithm, "-o", model := notes.with_name("model"))
    found = explain_row(load(model), load_dataset(notes, like=load(model).schema_), 1)
    assert {each.label: each.reasons[0][:2] for each in found} == {"wet": ("note", "rain"), "big": ("size", "9.5")}
    printed = lflc("explain", model, notes, "--row", 2, "--top", 1).stdout
    assert printed.startswith("Row 2, id n1. ") and "rain" in printed and "word" not in printed.replace("or word", "")
    assert "only 300 rows" in refusal("explain", model, notes, "--row", 301)


def test_explain_shows_each_labels_cutoff(toy):
    lflc("train", toy, "--threshold", "per-label", "-o", model := toy.with_name("model"))
    printed = lflc("explain", model).stdout.strip().splitlines()[-4:]
    assert [float(line.split()[-1]) for line in printed] == pytest.approx(load(model).model_.rule.cutoffs, abs=1e-3)


@pytest.mark.parametrize(
    "options", [["--label", "a", "--format", "dot"], ["--row", 1], ["--top", 3], ["--labels", 4]], ids=str
)
def test_explain_ignores_no_option(model, options):
    assert "go" in lflc("explain", model, *options, status=2).stderr
