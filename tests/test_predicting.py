"""`lflc predict`, and the files that commands write."""

import csv
import io
import json
import os
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.io.arff
from helpers import COMMAND, lflc, refusal, run, write_toy
from numpy.testing import assert_allclose, assert_array_equal

from lflc_weka import MLkNN, load, load_dataset
from lflc_weka.data import csv_reader, limits
from lflc_weka.data.output import atomic_file, atomic_folder, write_text
from lflc_weka.reports.predictions import predict_file

NEW_ROWS = "key,x0,x1,x2,x3,colour\nk1,2,2,2,2,red\nk2,-2,-2,-2,-2,blue\n"


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.fixture
def model(toy):
    lflc("train", toy, "-a", "mlknn", "-o", toy.with_suffix(".lflc"))
    return toy.with_suffix(".lflc")


@pytest.fixture
def new(tmp_path):
    (tmp_path / "new.csv").write_text(NEW_ROWS)
    return tmp_path / "new.csv"


def test_predictions_in_each_form(toy, model, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_ROWS", 7)
    expected = load(model).predict_all(load_dataset(toy))
    header, *labels = rows_of(lflc("predict", model, toy).stdout)
    assert header == list("abcd")
    assert_array_equal(np.array(labels, int), expected.labels)
    probabilities = rows_of(lflc("predict", model, toy, "--probabilities").stdout)[1:]
    assert_allclose(np.array(probabilities, float), expected.probabilities, atol=1e-9)
    top = rows_of(lflc("predict", model, toy, "--top-k", 2).stdout)[1:]
    assert [float(row[1]) for row in top] == expected.probabilities.max(axis=1).tolist()
    cut = rows_of(lflc("predict", model, toy, "--threshold", 0.2).stdout)[1:]
    assert_array_equal(np.array(cut, int), expected.probabilities >= 0.2)


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        (".arff", lambda path: pd.DataFrame(scipy.io.arff.loadarff(path)[0]).astype(int)),
        (".tsv", lambda path: pd.read_csv(path, sep="\t")),
        (".jsonl", lambda path: pd.read_json(path, lines=True)),
        (".parquet", pd.read_parquet),
    ],
)
def test_each_output_format_is_read_by_others_and_replaced_by_us(toy, model, monkeypatch, suffix, read):
    monkeypatch.setattr(limits, "BLOCK_ROWS", 7)
    output = toy.with_name("out" + suffix)
    output.touch()
    for options in (["--top-k", 1], ["--probabilities"], []):
        lflc("predict", model, toy, "-o", output, *options)
    assert_array_equal(read(output), load(model).predict(load_dataset(toy)))


def test_a_data_file_is_never_replaced(toy, model, new):
    frame = pd.read_csv(new).assign(a=1, b=0, c=0, d=1)
    others = [toy.with_name(name) for name in ("train.csv", "other.csv", "train.jsonl", "train.parquet", "train.arff")]
    frame.to_csv(others[0], index=False)
    frame.rename(columns={"x0": "renamed"}).to_csv(others[1], index=False)
    frame.to_json(others[2], orient="records", lines=True)
    frame.to_parquet(others[3])
    write_toy(others[4])
    for output in (*others, new, model):
        before = output.read_bytes()
        assert "will not be overwritten" in refusal("predict", model, new, "-o", output)
        assert output.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "truth"),
    [
        ("truth.csv", "key,a,b,c,d\nk1,1,0,0,1\nk2,1,0,0,1\n"),
        ("truth.tsv", "a\tb\tc\td\n1\t0\t0\t1\n"),
        ("truth.jsonl", '{"id": 1, "a": 1, "b": 0, "c": 0, "d": 1}\n'),
    ],
)
def test_true_labels_are_never_replaced_even_where_predictions_once_were(model, new, name, truth):
    output = new.with_name(name)
    for options in (["--probabilities"], ["--top-k", 1], []):
        output.write_text(truth)
        assert "may hold true labels" in refusal("predict", model, new, "-o", output, *options)
        assert output.read_text() == truth and not list(new.parent.glob("*.partial"))
        output.unlink()
        lflc("predict", model, new, "-o", output)


def test_own_output_is_replaced_after_the_rows_change_and_the_folder_moves(model, new, tmp_path):
    lflc("predict", model, new, "-o", tmp_path / "first" / "out.csv")
    output = (tmp_path / "first").rename(tmp_path / "second") / "out.csv"
    new.write_text(NEW_ROWS.replace("k2", "k3"))
    lflc("predict", model, new, "-o", output)
    assert [row[0] for row in rows_of(output.read_text())] == ["key", "k1", "k3"]


def test_a_file_without_a_receipt_can_only_be_written_as_it_is(model, new):
    output = new.with_name("out.csv")
    output.write_bytes(lflc("predict", model, new).stdout.encode())
    lflc("predict", model, new, "-o", output)
    assert "may hold true labels" in refusal("predict", model, new, "-o", output, "--probabilities")


def test_corrected_arff_predictions_are_kept(model, new):
    output = new.with_name("out.arff")
    lflc("predict", model, new, "-o", output, "--probabilities")
    lflc("predict", model, new, "-o", output)
    text = output.read_text().rstrip()
    corrected = text[:-1] + {"0": "1", "1": "0"}[text[-1]] + "\n"
    output.write_text(corrected)
    assert "may hold true labels" in refusal("predict", model, new, "-o", output)
    assert output.read_text() == corrected


def test_a_bad_row_leaves_the_earlier_output_as_it_was(toy, model, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_ROWS", 7)
    output = toy.with_name("out.csv")
    output.write_text("a,b,c,d\n")
    toy.write_text(toy.read_text() + "1,1,1,1,oops,0,0,0,red\n")
    assert "line 72" in refusal("predict", model, toy, "-o", output)
    assert output.read_text() == "a,b,c,d\n" and not list(toy.parent.glob(".*"))


@pytest.mark.parametrize("batch", [1, 1000])
def test_a_blank_row_gets_a_blank_row(model, new, monkeypatch, batch):
    monkeypatch.setattr(csv_reader, "BATCH_CHARACTERS", batch)
    header, first, second = rows_of(lflc("predict", model, new).stdout)
    new.write_text(NEW_ROWS.replace("k2", ",,,,,\n\nk2") + "\n,,,,,\n")
    assert rows_of(lflc("predict", model, new).stdout) == [header, first, [""] * 5, [""] * 5, second]


def test_identifiers_stay_text_in_csv_and_exact_elsewhere(model, tmp_path):
    keys = ["=1+1", "007", "a\r=cmd()", " @sum", "-5"]
    numbers = [2**60 + row for row in range(5)]
    features = {"Colour": "red", "x3": 1, "x2": 1, "x1": 1, "x0": 1}
    rows = tmp_path / "rows.jsonl"
    rows.write_text("\n".join(json.dumps({"key": key, "n": n, **features}) for key, n in zip(keys, numbers)))
    for suffix in ("csv", "jsonl", "parquet"):
        assert predict_file(load(model), rows, tmp_path / f"out.{suffix}") == 5
    in_csv = rows_of((tmp_path / "out.csv").read_bytes().decode())
    assert [row[0] for row in in_csv] == ["key", "'=1+1", "007", "a\r=cmd()", "' @sum", "-5"]
    in_json = pd.DataFrame(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    for frame in (in_json, pd.read_parquet(tmp_path / "out.parquet")):
        assert frame["key"].tolist() == keys and frame["n"].tolist() == numbers


def test_tags_come_out_as_they_went_in_from_a_column_of_text(tmp_path):
    rows = [f"my card was charged {n} times,billing|refund\nI cannot sign in since {n},login\n" for n in range(20)]
    (tmp_path / "train.csv").write_text("text,tags\n" + "".join(rows))
    (tmp_path / "new.csv").write_text('text\n"charged twice, on my card"\ncannot sign in\n')
    lflc("train", tmp_path / "train.csv", "--labels", "tags", "-a", "mlknn", "-o", tmp_path / "model")
    assert lflc("predict", tmp_path / "model", tmp_path / "new.csv").stdout == "tags\nbilling|refund\nlogin\n"
    lflc("predict", tmp_path / "model", tmp_path / "new.csv", "-o", tmp_path / "out.parquet")
    assert list(map(list, pd.read_parquet(tmp_path / "out.parquet")["tags"])) == [["billing", "refund"], ["login"]]


@pytest.mark.skipif(os.name == "nt", reason="needs /dev/stdin")
def test_rows_can_be_piped(toy, model, new):
    new.write_text(NEW_ROWS + NEW_ROWS.partition("\n")[2] * 3000)
    for path, name in ((new, "-"), (toy, "/dev/stdin")):
        piped = run(*COMMAND, "predict", model, name, input=path.read_text())
        assert piped.stdout == lflc("predict", model, path).stdout


def test_a_model_fitted_on_a_frame_finds_its_columns_by_name(toy, tmp_path):
    data = load_dataset(toy)
    frame = pd.DataFrame(data.X[:, :4], columns=list("pqrs"))
    fitted = MLkNN().fit(frame, data.Y)
    fitted.save(tmp_path / "model")
    frame[list("qpsr")].join(pd.DataFrame(data.Y, columns=list("abcd"))).to_csv(tmp_path / "rows.csv", index=False)
    header, *rows = rows_of(lflc("predict", tmp_path / "model", tmp_path / "rows.csv", "--labels", -4).stdout)
    assert header == list("abcd")
    assert_array_equal(np.array(rows, int), fitted.predict(frame))


def test_a_model_without_names_refuses_labels_in_a_doubtful_order(toy):
    data = load_dataset(toy)
    bare = toy.with_name("bare")
    MLkNN().fit(data.X, data.Y).save(bare)
    assert lflc("predict", bare, toy, "--labels", "a,b,c,d").stdout.startswith("a,b,c,d\n")
    assert "--labels has another" in refusal("predict", bare, toy, "--labels", "b,a,c,d")
    assert "has 6 feature columns" in refusal("predict", bare, toy, "--id", "x0")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--probabilities", "--threshold", 0.3], "give one of them"),
        (["--top-k", 1, "--threshold", 0.3], "give one of them"),
        (["--top-k", 1, "--probabilities"], "give one of them"),
        (["--threshold", "per-label"], "learned from the training rows"),
        (["--labels", "a,b"], "The training data decides the labels"),
        (["--text", "colour"], "'colour' is not text"),
        (["--id", "kee"], "did you mean 'key'"),
    ],
)
def test_no_option_is_ignored(model, new, options, cause):
    assert cause in refusal("predict", model, new, *options)


def test_a_feature_can_be_carried_through_too(model, new):
    rows = rows_of(lflc("predict", model, new, "--id", "colour", "--labels", "a,b,c,d").stdout)
    assert [row[:2] for row in rows] == [["key", "colour"], ["k1", "red"], ["k2", "blue"]]


@pytest.mark.skipif(os.name == "nt", reason="needs locks on folders")
def test_what_a_killed_command_left_is_removed_and_what_is_being_written_is_not(tmp_path):
    script = """if True:
        import os, pathlib, sys
        from lflc_weka.data.output import atomic_file
        with atomic_file(pathlib.Path(sys.argv[1])):
            os._exit(9)"""
    (tmp_path / ".users.partial").touch()
    run(sys.executable, "-c", script, tmp_path / "killed", status=9)
    assert len(list(tmp_path.glob(".killed.*"))) == 1
    (tmp_path / "folder").mkdir()
    with atomic_file(tmp_path / "slow"), atomic_folder(tmp_path / "folder"):
        write_text(tmp_path / "quick", "")
    assert sorted(os.listdir(tmp_path)) == [".users.partial", "folder", "quick", "slow"]


def test_explain_replaces_only_its_own_files(toy, tmp_path):
    lflc("train", toy, "--base", "native", "-o", tmp_path / "model")
    command = ("explain", tmp_path / "model", "-o", tmp_path / "pictures")
    lflc(*command)
    lflc(*command)
    for name in ("trees.txt", "trees.dot", "trees.png", "correlations.pdf"):
        foreign = tmp_path / "pictures" / name
        foreign.write_text("my notes")
        assert f"{name}: was not written by this command" in refusal(*command)
        assert foreign.read_text() == "my notes"
        foreign.unlink()
