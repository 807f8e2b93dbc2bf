"""evaluate, train, predict, transform and explain, as a user types them."""

import csv
import io
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from helpers import COMMAND, DIGITS, STOCK_SMO, lflc, lflc_json, refusal, run, wait_until, write_toy
from numpy.testing import assert_allclose, assert_array_equal

from lflc_weka import LFLC, LIFT, load, load_dataset, measure
from lflc_weka.bridge import stock
from lflc_weka.data import arff_reader
from lflc_weka.learners.catalog import LEARNERS


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.fixture
def model(toy):
    lflc("train", toy, "-o", toy.with_suffix(".lflc"))
    return toy.with_suffix(".lflc")


def test_evaluate_prints_only_its_progress_and_its_table():
    done = run(*COMMAND, "evaluate", DIGITS, "--repeats", 2)
    assert done.stdout.startswith("lflc on digits, 50/50 x 2\n") and len(done.stdout.splitlines()) == 9
    assert all(line.startswith("lflc on digits: ") for line in done.stderr.splitlines())


def test_evaluate_on_a_test_file_is_the_estimator_with_seed_1(toy):
    test = write_toy(toy.with_name("test.arff"), 40, seed=1)
    scores, _, labels = LFLC(random_state=1).fit(load_dataset(toy)).predict_all(load_dataset(test))
    found = {name: figures["mean"] for name, figures in lflc_json("evaluate", toy, "--test", test)["measures"].items()}
    assert found == measure(load_dataset(test).Y, scores, labels).overall


def test_the_seed_and_not_the_jobs_decide(toy):
    one, two, other = (lflc("evaluate", toy, "--format", "csv", *o).stdout for o in (["-j1"], ["-j2"], ["--seed=2"]))
    assert one == two != other and len(rows_of(one)[1]) == 4 + 10


def test_tuning_and_figures_for_each_label(toy):
    found = lflc_json("evaluate", toy, "-a", "lift", "--folds", 2, "--tune", "ratio=0.1,0.5", "--per-label")
    assert len(found["measures"]) == 28 and list(found["per_label"]["macro_auc"]) == list("abcd")
    assert [chosen["ratio"] in (0.1, 0.5) for chosen in found["tuned"]] == [True, True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-a", "lyft"], "did you mean 'lift'"),
        (["-p", "ration=1"], "did you mean 'ratio'"),
        (["-p", "ratio=2"], "ratio must be a number above 0, up to 1"),
        (["-p", "ratio=0,1"], "write decimals with a point"),
        (["--base", "weka.classifiers.trees.J49"], "is not smo, native or a Weka classifier"),
        (["--base", "weka.classifiers.trees.J48 -wrong"], "-wrong"),
        (["--base", "weka.classifiers.trees.J48", "-p", "C=2"], "C is for the base learners smo and native"),
        (["--folds", 61], "too few"),
        (["--threshold", "top"], "top:K"),
    ],
)
def test_mistyped_options(toy, options, cause):
    assert cause in refusal("evaluate", toy, *options)


def test_algorithms_lists_every_learner_and_parameter():
    listing, text = lflc_json("algorithms"), lflc("algorithms").stdout
    assert list(listing) == list(LEARNERS) and "reconstruction" in listing["lf-lelc"]["summary"]
    assert all(f"\n{name} " in text for entry in listing.values() for name in entry["parameters"])


def test_without_java_the_error_names_the_way_out(toy):
    script = """if True:
        import jpype
        def missing(*_, **__): raise jpype.JVMNotFoundException("none")
        jpype.startJVM = missing
        import lflc_weka.__main__"""
    message = run(sys.executable, "-c", script, "evaluate", toy, status=1).stderr
    assert "apt install" in message and "--base native" in message and "Traceback" not in message
    assert "Hamming loss" in run(sys.executable, "-c", script, "evaluate", toy, "--base", "native").stdout


def test_help_and_info_load_nothing_that_they_do_not_need(toy):
    def imported(*arguments):
        return run(sys.executable, "-X", "importtime", "-m", "lflc_weka", *arguments).stderr

    assert "numpy" not in imported("--help")
    assert not any(name in imported("info", toy) for name in ("jpype", "numba", "sklearn"))


def test_a_command_that_needs_scipys_statistics_gets_them(toy):
    lflc("experiment", toy, "-a", "br", "-a", "mlknn", "--repeats", 3, "-o", folder := toy.with_name("out"))
    assert run(*COMMAND, "report", folder).stdout == lflc("report", folder).stdout


def test_predictions_in_each_form(toy, model, monkeypatch):
    monkeypatch.setattr(arff_reader, "BLOCK_ROWS", 7)
    expected = LFLC(random_state=1).fit(load_dataset(toy)).predict_all(load_dataset(toy))
    header, *labels = rows_of(lflc("predict", model, toy).stdout)
    assert header == list("abcd")
    assert_array_equal(np.array(labels, int), expected.labels)
    probabilities = rows_of(lflc("predict", model, toy, "--probabilities").stdout)[1:]
    assert_allclose(np.array(probabilities, float), expected.probabilities, atol=1e-9)
    top = rows_of(lflc("predict", model, toy, "--top-k", 2).stdout)[1:]
    assert [row[0] for row in top] == ["abcd"[i] for i in expected.scores.argmax(axis=1)]
    lflc("predict", model, toy, "-o", output := toy.with_name("out.arff"))
    assert_array_equal([row.toDoubleArray() for row in stock.load(output).jobject], expected.labels)


def test_predicting_an_unlabelled_csv_carries_identifiers_as_text(toy, model):
    data, new = load_dataset(toy), toy.with_name("new.csv")
    cells = [
        ["=1+1" if i == 0 else f"00{i}", ("red", "green", "blue")[x[4:].argmax()], *x[3::-1]]
        for i, x in enumerate(data.X)
    ]
    new.write_text("\n".join(";".join(map(str, row)) for row in [["key", "Colour", "x3", "x2", "x1", "x0"], *cells]))
    header, *rows = rows_of(lflc("predict", model, new).stdout)
    assert header == ["key", *"abcd"] and [row[0] for row in rows[:2]] == ["'=1+1", "001"]
    assert_array_equal(np.array(rows)[:, 1:].astype(int), load(model).predict(data))


def test_a_model_without_names_refuses_labels_in_a_doubtful_order(toy):
    data = load_dataset(toy)
    LIFT(random_state=0).fit(data.X, data.Y).save(model := toy.with_name("bare"))
    assert lflc("predict", model, toy, "--labels", "a,b,c,d").stdout.startswith("a,b,c,d\n")
    assert "--labels has another" in refusal("predict", model, toy, "--labels", "b,a,c,d")


def test_a_bad_row_leaves_the_earlier_output_as_it_was(toy, model, monkeypatch):
    monkeypatch.setattr(arff_reader, "BLOCK_ROWS", 7)
    toy.write_text(toy.read_text() + "1,1,1,1,oops,0,0,0,red\n")
    (output := toy.with_name("out.csv")).write_text("earlier")
    assert "line 72" in refusal("predict", model, toy, "-o", output)
    assert output.read_text() == "earlier" and not list(toy.parent.glob(".*"))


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
        wekas, data = stock.load((folder / file).with_suffix(".test.arff")).jobject, load_dataset(test)
        features = learner.model_.feature_map.transform(learner.scaler_.transform(data.X), label)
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
    expected = LEARNERS["br"](base=f"{STOCK_SMO} -M").fit(load_dataset(toy)).predict_proba(load_dataset(toy))
    printed = run(*COMMAND, "predict", model, toy, "--trust", "--probabilities").stdout
    assert_array_equal(np.array(rows_of(printed)[1:], float), expected)
