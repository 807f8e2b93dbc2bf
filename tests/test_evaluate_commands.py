"""evaluate, train, score and algorithms, as a user types them."""

import csv
import io
import re
import sys

import numpy as np
import pytest
from helpers import COMMAND, DIGITS, lflc, lflc_json, refusal, run, write_toy

from lflc_weka import LFLC, MLkNN, load, load_dataset, measure
from lflc_weka.learners.registry import LEARNERS


def means(summary):
    return {name: figures["mean"] for name, figures in summary["measures"].items()}


def header_and_rows(path):
    header, _, rows = path.read_text().partition("@data\n")
    return header + "@data\n", rows.splitlines()


def rewritten(path, name, change):
    header, rows = header_and_rows(path)
    path.with_name(name).write_text(header + "\n".join(change(rows)) + "\n")
    return path.with_name(name)


@pytest.fixture
def test_file(toy):
    return write_toy(toy.with_name("test.arff"), 40, seed=1)


def test_evaluate_prints_only_its_progress_and_its_table_and_loads_no_large_library():
    done = run(sys.executable, "-X", "importtime", *COMMAND[1:], "evaluate", DIGITS, "--repeats", 2)
    assert done.stdout.startswith("lflc on digits, 50/50 x 2\n")
    assert len(done.stdout.splitlines()) == 9
    imported = set(re.findall(r"^import time:.*\| +(\S+)$", done.stderr, re.MULTILINE))
    assert "numpy" in imported
    assert not imported & {"sklearn", "scipy.stats", "pandas", "pyarrow", "lightgbm"}
    assert all(line.startswith(("import time:", "lflc on digits: ", "Compiling")) for line in done.stderr.splitlines())


def test_java_starts_only_for_a_learner_that_needs_it(toy, monkeypatch):
    started = []
    monkeypatch.setattr("lflc_weka.bridge.jvm.start_early", lambda: started.append(True))
    for options in (["-a", "MLKNN"], ["-a", "br base=native"], ["-a", "sklearn.linear_model:Ridge"]):
        lflc("evaluate", toy, "--repeats", 1, *options)
    assert not started
    lflc("evaluate", toy, "--repeats", 1)
    assert started


def test_evaluate_on_a_test_file_is_the_estimator_with_seed_1(toy, test_file):
    test = load_dataset(test_file)
    scores, _, labels = LFLC(random_state=1).fit(load_dataset(toy)).predict_all(test)
    assert means(lflc_json("evaluate", toy, "--test", test_file)) == measure(test.Y, scores, labels).overall


def test_joined_files_are_one_file_unless_their_split_is_kept(toy, test_file):
    whole = rewritten(toy, "whole.arff", lambda rows: rows + header_and_rows(test_file)[1])
    joined = ["evaluate", toy, "--join", test_file, "-a", "mlknn"]
    assert means(lflc_json(*joined, "--folds", 3)) == means(lflc_json("evaluate", whole, "-a", "mlknn", "--folds", 3))
    tested = lflc_json("evaluate", toy, "--test", test_file, "-a", "mlknn")
    assert means(lflc_json(*joined, "--split", "given")) == means(tested)


def test_order_by_trains_on_the_earlier_half(toy):
    def by_x0(rows):
        return sorted(rows, key=lambda row: float(row.split(",")[4]))

    past = rewritten(toy, "past.arff", lambda rows: by_x0(rows)[:30])
    future = rewritten(toy, "future.arff", lambda rows: by_x0(rows)[30:])
    ordered = lflc_json("evaluate", toy, "-a", "llsf", "--order-by", "x0")
    assert ordered["protocol"] == "50/50, ordered by x0"
    assert means(ordered) == pytest.approx(means(lflc_json("evaluate", past, "--test", future, "-a", "llsf")))


def test_the_seed_and_not_the_jobs_decide(toy):
    one, two, other = (lflc("evaluate", toy, "--format", "csv", *o).stdout for o in (["-j1"], ["-j2"], ["--seed=2"]))
    assert one == two != other
    assert len(list(csv.reader(io.StringIO(one)))[1]) == 4 + 10


def test_tuning_and_figures_for_each_label(toy):
    found = lflc_json("evaluate", toy, "-a", "lift", "--folds", 2, "--tune", "ratio=0.1,0.5", "--per-label")
    assert len(found["measures"]) == 28
    assert list(found["per_label"]["macro_auc"]) == list("abcd")
    assert [chosen["ratio"] in (0.1, 0.5) for chosen in found["tuned"]] == [True, True]


def test_evaluate_counts_the_test_rows_with_a_twin_in_training(toy, test_file):
    leaky = rewritten(test_file, "leaky.arff", lambda rows: rows + header_and_rows(toy)[1][:7])
    assert "7 of 47 test rows have a twin in training" in lflc("evaluate", toy, "--test", leaky, "-a", "mlknn").stderr
    assert "twin" not in lflc("evaluate", toy, "--test", test_file, "-a", "mlknn").stderr


def test_labels_whose_svm_learned_nothing_are_named(tmp_path):
    x = np.random.default_rng(0).random(300)
    hopeless = np.arange(300) % 12 == 0
    data = tmp_path / "data.csv"
    np.savetxt(data, np.column_stack([x, x > 0.5, hopeless]), "%g", ",", header="x,easy,hopeless", comments="")
    for command in (["train", "-o", tmp_path / "model"], ["evaluate", "--repeats", 1]):
        said = lflc(*command, data, "--labels", -2, "-a", "br").stderr
        assert re.search(r"The SVM learned nothing for 1 of 2 labels.*: hopeless\.", said)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-a", "lyft"], "did you mean 'lift'"),
        (["-p", "ration=1"], "did you mean 'ratio'"),
        (["-p", "ratio=2"], "ratio must be a number above 0, up to 1"),
        (["-p", "ratio=0,1"], "write decimals with a point"),
        (["--base", "weka.classifiers.trees.J49"], "J49"),
        (["--base", "weka.classifiers.trees.J48 -wrong"], "-wrong"),
        (["--base", "weka.classifiers.trees.J48", "-p", "C=2"], "C is for the base learners smo and native"),
        (["--folds", 61], "too few"),
        (["--folds", 2, "--train-fraction", 0.2], "Give --folds or --train-fraction, not both"),
        (["--threshold", "top"], "top:K"),
        (["--split", "given"], "--split given needs data with a training and a test part"),
        (["--group-by", "colour", "--folds", 4], "3 distinct values are too few"),
        (["--order-by", "colour"], "holds categories, whose order is unclear"),
        (["--tune-measure", "coverage"], "nothing is tuned"),
        (["--tune", "name=Ours"], "'name' reaches no learner"),
        (["--tune-folds", 4], "nothing is tuned"),
        (["--tune", "threshold=0.3,0.5"], "such as --tune-measure micro_f1"),
        (["--per-label", "--measures", "coverage"], "None of the chosen measures has a value for each label"),
        (["-a", "lift ratio=0.2", "-p", "ratio=0.3"], "'ratio' reaches no learner"),
    ],
)
def test_an_option_that_is_wrong_or_would_do_nothing_is_refused(toy, options, cause):
    assert cause in refusal("evaluate", toy, *options)


@pytest.mark.parametrize("options", [["-a", "br", "-a", "lift"], ["--train-fraction", "0.2,0.4"], ["-j", 0]])
def test_evaluate_takes_one_value_of_each_option(toy, options):
    assert "Error" in lflc("evaluate", toy, *options, status=2).stderr


@pytest.mark.parametrize("learner", ["mulan:nonesuch", "br base=weka.classifiers.Nonesuch"])
def test_an_unknown_java_learner_fails_before_the_run(toy, learner, meka_home, monkeypatch):
    monkeypatch.setenv("MEKA_HOME", str(meka_home))
    assert "onesuch" in refusal("experiment", toy, "-a", "mlknn", "-a", learner, "-o", toy.with_name("out"))
    assert not toy.with_name("out").exists()


def test_mekas_place_is_needed_before_the_run_and_only_by_its_learners(toy):
    folder = toy.with_name("out")
    assert "MEKA_HOME" in refusal("experiment", toy, "-a", "mlknn", "-a", "mulan:br", "-o", folder)
    assert "none needs them" in refusal("experiment", toy, "--classpath", "meka.jar", "-o", folder)
    assert not folder.exists()


def test_score_measures_a_saved_model_as_evaluate_does(toy, test_file):
    model = toy.with_name("model")
    lflc("train", toy, "-o", model)
    for options in (["--measures", "all,ndcg_at_2"], ["--threshold", "top:2", "--convention", "mulan"]):
        evaluated = lflc_json("evaluate", toy, "--test", test_file, *options)
        assert means(lflc_json("score", model, test_file, *options)) == means(evaluated)
    assert "learned from the training rows" in refusal("score", model, test_file, "--threshold", "pcut1")


def test_score_skips_unknown_labels_and_counts_weights(toy, test_file):
    model = toy.with_name("model")
    lflc("train", toy, "-a", "mlknn", "-o", model)
    test = load_dataset(test_file)
    unknown = rewritten(test_file, "unknown.arff", lambda rows: ["?" + row[1:] for row in rows])
    wrong = load(model).predict(test) != test.Y
    assert means(lflc_json("score", model, unknown))["hamming_loss"] == pytest.approx(wrong[:, 1:].mean())
    weighted = rewritten(test_file, "weighted.arff", lambda rows: [rows[0] + ",{3}", *rows[1:]])
    repeated = rewritten(test_file, "repeated.arff", lambda rows: [rows[0], rows[0], *rows])
    assert means(lflc_json("score", model, weighted)) == means(lflc_json("score", model, repeated))


def test_score_counts_a_tag_that_the_model_lacks_as_missed(tmp_path):
    rows = [f"{x},{'low' if x < 20 else 'high;large'}" for x in range(40)]
    (tmp_path / "past.csv").write_text("\n".join(["x,tags", *rows]))
    (tmp_path / "new.csv").write_text("x,tags\n1,low;novel\n38,high;large\n")
    lflc("train", tmp_path / "past.csv", "--labels", "tags", "-a", "mlknn", "-o", tmp_path / "model")
    found = means(lflc_json("score", tmp_path / "model", tmp_path / "new.csv", "--measures", "all"))
    assert (found["micro_precision"], found["micro_recall"]) == (1, 0.75)


def test_score_checks_the_sizes_of_a_model_without_names(toy):
    data = load_dataset(toy)
    MLkNN().fit(data.X, data.Y[:, :3]).save(toy.with_name("bare"))
    assert "has 7 features and 3 labels, but" in refusal("score", toy.with_name("bare"), toy)


def test_algorithms_lists_every_learner_and_parameter():
    listing = lflc_json("algorithms")
    text = lflc("algorithms").stdout
    assert list(listing) == list(LEARNERS)
    assert "reconstruction" in listing["lf-lelc"]["summary"]
    assert all(f"\n{name} " in text for entry in listing.values() for name in entry["parameters"])


def test_without_java_the_error_names_the_way_out(toy):
    script = """if True:
        import jpype
        def missing(*_, **__): raise jpype.JVMNotFoundException("none")
        jpype.startJVM = missing
        import lflc_weka.__main__"""
    message = run(sys.executable, "-c", script, "evaluate", toy, status=1).stderr
    assert "apt install" in message
    assert "native" in message
    assert "Traceback" not in message
    assert "Hamming loss" in run(sys.executable, "-c", script, "evaluate", toy, "--base", "native").stdout
