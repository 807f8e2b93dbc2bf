"""Each format against an independent reader or writer, and damaged files of each."""

import gzip
import io
import json
import pickle
import random
import re
import struct
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
from helpers import ROOT, lflc, refusal, shared
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from lflc_weka import LflcError, load_dataset
from lflc_weka.data import limits, workbook_formulas
from lflc_weka.data.statistics import describe
from lflc_weka.numerics.matrices import to_dense

CASES = sorted(path.parent.name for path in (ROOT.parent / "shared" / "field-inputs").glob("*/expect.json")) or ["keel"]

RNG = np.random.default_rng(0)
X = RNG.normal(size=(30, 5)).round(3) * (RNG.random((30, 5)) < 0.7)
Y = (RNG.random((30, 3)) < 0.4).astype(int)
FRAME = pd.DataFrame(np.hstack([X, Y]), columns=list("pqrstabc")).astype(dict.fromkeys("abc", int))
SPARSE_X = sparse.csr_matrix(X)


def libsvm_text(first_index=1, rows=slice(None)):
    stream = io.BytesIO()
    dump_svmlight_file(X[rows], Y[rows], stream, zero_based=first_index == 0, multilabel=True)
    return stream.getvalue()


def matlab(**variables):
    return lambda path: scipy.io.savemat(path, variables, do_compression=True)


def in_pieces(name, matrix):
    return {f"{name}_{piece}": getattr(matrix, piece) for piece in ("data", "indices", "indptr", "shape")}


WRITERS = {
    "whole.mat": matlab(data=X, target=Y.T, name="a text"),
    "signs.mat": matlab(dataset=X, **{"class": 2 * Y.T - 1}),
    "sparse.mat": matlab(X=SPARSE_X, Y=sparse.csc_matrix(Y)),
    "sparse-signs.mat": matlab(data=SPARSE_X, target=2 * Y.T - 1),
    "unpacked.mat": lambda path: scipy.io.savemat(path, {"data": X, "target": Y.astype(np.uint8), "notes": {"a": 1}}),
    "version-4.mat": lambda path: scipy.io.savemat(path, {"data": X, "target": Y.T}, format="4"),
    "turned.mat": matlab(data=X.T, target=Y.T.astype(bool)),
    "parts.mat": matlab(train_data=X[:20], train_target=Y[:20].T, test_data=X[20:], test_target=Y[20:].T),
    "dense.npz": lambda path: np.savez(path, X=X, y=Y),
    "parts.npz": lambda path: np.savez_compressed(path, X_train=X[:20], Y_train=Y[:20], X_test=X[20:], Y_test=Y[20:]),
    "sparse.npz": lambda path: np.savez(path, **in_pieces("X", SPARSE_X), Y=Y),
    "from-one.svm": lambda path: path.write_bytes(libsvm_text()),
    "from-zero": lambda path: path.write_bytes(libsvm_text(0)),
    "packed.txt.gz": lambda path: path.write_bytes(gzip.compress(libsvm_text())),
    "extreme.txt": lambda path: path.write_bytes(b"30 5 3\n" + libsvm_text(0)),
    "table.parquet": FRAME.to_parquet,
    "table.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "table.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2),
    "table.csv": lambda path: FRAME.to_csv(path, index=False),
    "table-quoted.csv": lambda path: FRAME.to_csv(path, sep=";", decimal=",", quoting=1),
    "table-bare.csv": lambda path: FRAME.to_csv(path, index=False, header=False),
    "table-bare-ends.csv": lambda path: path.write_text(FRAME.to_csv(index=False, header=False).replace("\n", ",\n")),
    "table-numbered.csv": lambda path: FRAME.set_axis(range(8), axis=1).to_csv(path, index=False),
}


def written(folder, name):
    WRITERS[name](folder / name)
    return folder / name


def loaded(path):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return load_dataset(path, labels=-3 if path.name.startswith("table") else None)


@pytest.mark.filterwarnings("ignore:.*has no header")
@pytest.mark.parametrize("case", CASES)
def test_each_form_that_the_field_publishes(case):
    folder = shared(f"field-inputs/{case}")
    expected = json.loads((folder / "expect.json").read_bytes())
    path = next(path for path in folder.glob(expected.get("file", "data.*")) if path.suffix != ".xml")
    if "error_mentions" in expected:
        assert expected["error_mentions"][0] in refusal("info", path)
        return
    result = lflc("info", path, *expected.get("args", []), "--format", "json")
    facts = json.loads(result.stdout)
    assert facts["instances"] == expected["instances"]
    assert list(facts["labels"].values()) == list(expected["labels"].values())
    assert expected.get("any_label_names") or list(facts["labels"]) == list(expected["labels"])
    assert all(word in result.stderr for word in expected.get("warning_mentions", []))


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_data(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "BLOCK_ROWS", 7)
    data = loaded(written(tmp_path, name))
    assert_allclose(to_dense(data.X), X, rtol=1e-14)
    assert_array_equal(data.Y, Y)
    assert data.given_train == (20 if name.startswith("parts") else None)
    assert sparse.issparse(data.X) == name.startswith(("sparse", "from", "packed", "extreme"))


def test_a_published_matlab_file_is_what_scipy_reads():
    path = shared("data/water-quality.mat")
    data = load_dataset(path)
    own = scipy.io.loadmat(path)
    assert_array_equal(data.X, np.vstack([own["train_data"], own["test_data"]]))
    assert_array_equal(data.Y, np.hstack([own["train_target"], own["test_target"]]).T > 0)
    assert data.given_train == 752


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"weights": X}, "holds 'weights', but no features and labels"),
        ({"data": X, "target": Y[:9]}, "sizes of its matrices do not agree"),
        ({"data": "text", "target": Y}, "'data' is not a matrix of real numbers"),
        ({"data": X, "target": Y - np.eye(30, 3)}, "'-1' as well as '0'"),
        ({"data": X, "target": 2 * Y}, "multi-target"),
        ({"data": sparse.csc_matrix((500_000_000, 3)), "target": Y}, "limit of"),
    ],
)
def test_matlab_files_that_are_no_data_set(tmp_path, variables, cause):
    scipy.io.savemat(tmp_path / "data.mat", variables)
    assert cause in refusal("info", tmp_path / "data.mat")


def test_a_matlab_file_on_which_scipy_would_crash(tmp_path):
    path = written(tmp_path, "unpacked.mat")
    doubles = struct.pack("<II", 9, X.nbytes)
    path.write_bytes(path.read_bytes().replace(doubles, struct.pack("<II", 200, X.nbytes)))
    assert "damaged" in refusal("info", path)


def test_libsvm_files_agree_on_columns_that_one_of_them_does_not_use(tmp_path):
    (tmp_path / "train.svm").write_text("1,2 1:5 3:7\n3 2:1 0:4 # out of order\n \n2\n  \n")
    (tmp_path / "test.svm").write_text("3,9 2:6 8:1\n")
    data = load_dataset(tmp_path / "train.svm", test=tmp_path / "test.svm")
    assert data.X.toarray().tolist() == [[0, 5, 0, 7], [4, 0, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 6, 0]]
    assert data.label_names == ["label_1", "label_2", "label_3", "label_9"]
    assert data.Y.tolist() == [[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1]]


def test_very_many_labels_stay_sparse(tmp_path):
    rows = [f"{row},{30_000 + row} {row % 7}:1" for row in range(2000)]
    (tmp_path / "wide.txt").write_text("\n".join(["2000 7 32000", *rows]))
    data = load_dataset(tmp_path / "wide.txt")
    assert sparse.issparse(data.Y) and data.take([5]).Y.indices.tolist() == [5, 30_005]
    assert describe(data)["cardinality"] == 2
    assert data.checksum() != data.take(np.arange(2000)[::-1]).checksum()


def test_a_clus_graph_and_keels_unused_columns(tmp_path):
    header = "@relation r\n@attribute x numeric\n@attribute class hierarchical root/a,root/b,a/c,b/c,c/d\n@data\n"
    (tmp_path / "graph.arff").write_text(header + "1,d\n2,b\n3,?\n")
    assert_array_equal(load_dataset(tmp_path / "graph.arff").Y, [[1, 1, 1, 1], [0, 1, 0, 0], [np.nan] * 4])
    attributes = "".join(f"@attribute {name} real [0, 9]\n" for name in "xyab")
    (tmp_path / "keel.dat").write_text(f"@relation r\n{attributes}@inputs y\n@outputs a, b\n@data\n1, <null>, 1, 0\n")
    data = load_dataset(tmp_path / "keel.dat")
    assert np.isnan(data.X).tolist() == [[True]] and list(data.left_out) == ["x"]


def test_wekas_csv_has_apostrophes_and_backslashes(tmp_path):
    (tmp_path / "weka.csv").write_text("note,size,'is it'\n'cook\\'s, 5\\% \\\"x\\\"\\nend',?,1\nplain,2,0\n")
    data = load_dataset(tmp_path / "weka.csv", labels="is it", text="note")
    assert data.texts == {"note": ['cook\'s, 5% "x"\nend', "plain"]}
    assert_array_equal(data.X, [[np.nan], [2]])


def test_a_workbooks_table_is_found_behind_its_notes(tmp_path):
    workbook = openpyxl.load_workbook(written(tmp_path, "table.xlsx"))
    workbook.create_sheet("Notes", 0).append(["Made by", "us"])
    workbook.save(tmp_path / "notes.xlsx")
    with pytest.warns(UserWarning, match="'Sheet1' is read, not 'Notes'"):
        assert_array_equal(load_dataset(tmp_path / "notes.xlsx", labels=-3).Y, Y)


def workbook_with(path, rows, replacements=()):
    """openpyxl stores no formula's result, so the replacements put them into its XML."""
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            for pattern, replacement in replacements:
                content = re.sub(pattern, replacement, content)
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("rows", "cell"),
    [
        ([["x", "a"], [1, 0], ["=A2+1", 1]], "A3"),
        ([["x", "a"], [1, "=A2>0"], [2, 1]], "B2"),
        ([["x", '="y"', "a"], [1, 2, 0]], "B1"),
        ([["=1", "=2"]], "A1"),
    ],
)
def test_a_formula_without_a_result_is_refused(tmp_path, monkeypatch, rows, cell):
    monkeypatch.setattr(workbook_formulas, "CHUNK_BYTES", 2)
    message = refusal("info", workbook_with(tmp_path / "sums.xlsx", rows), "--labels", "a")
    assert f"sums.xlsx, sheet 'Sheet', cell {cell}: the formula has no stored result" in message


def test_formulas_give_their_stored_results_and_a_title_needs_none(tmp_path):
    rows = [["=TODAY()"], ["x", "a"], [1, 0], ["=A3+1", 1], ['=""', 1]]
    results = [(rb"(A3\+1</f>)<v ?/>", rb"\1<v>2</v>"), (rb'r="A5"', b'r="A5" t="str"')]
    data = load_dataset(workbook_with(tmp_path / "sums.xlsx", rows, results), labels="a")
    assert_array_equal(data.X, [[1], [2], [np.nan]])


def test_json_lines_may_change_type_and_gain_keys(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_ROWS", 2)
    records = [{"x": 1, "tags": []}, {"x": 2, "tags": []}, {"x": 0.1, "late": 7, "tags": ["a, b", "c"]}]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, records)))
    data = load_dataset(tmp_path / "rows.jsonl", labels="tags")
    assert_array_equal(data.X, [[1, np.nan], [2, np.nan], [0.1, 7]])
    assert data.label_names == ["a, b", "c"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("new.mat", b"MATLAB 7.3 MAT-file, Platform", "MATLAB 7.3"),
        ("data.rda", gzip.compress(b"RDX3\n"), "R data"),
        ("data.csv", b"\xd0\xcf\x11\xe0", "old Excel"),
        ("data", pickle.dumps([1]), "pickle"),
        ("data.json", b'[{"a": 1}]', "one JSON array"),
        ("data.arff", b"PK\3\4", "zip archive"),
        ("data.arff", gzip.compress(b"@relation r"), "end its name in .gz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in refusal("info", tmp_path / name)


def test_an_archive_with_pickles_is_not_unpickled(tmp_path):
    np.savez(tmp_path / "objects.npz", X=np.array([{}], dtype=object), Y=Y)
    assert "Object arrays cannot be loaded" in refusal("info", tmp_path / "objects.npz")


@pytest.mark.parametrize(
    "name",
    ["whole.mat", "parts.mat", "dense.npz", "extreme.txt", "packed.txt.gz", "table.parquet", "table.xlsx"],
)
def test_a_cut_file_is_refused(tmp_path, name):
    path = written(tmp_path, name)
    content = path.read_bytes()
    for share in (0.1, 0.3, 0.5, 0.7, 0.9):
        path.write_bytes(content[: int(share * len(content))])
        with pytest.raises(LflcError, match=name):
            loaded(path)


@pytest.mark.parametrize("name", ["sparse.mat", "sparse.npz", "from-one.svm", "table.parquet", "table.jsonl"])
def test_a_damaged_file_loads_or_is_refused_by_name(tmp_path, name):
    rng = random.Random(name)
    path = written(tmp_path, name)
    original = path.read_bytes()
    messages = []
    for _ in range(60):
        content = bytearray(original)
        content[rng.randrange(len(content))] = rng.choice(b'\0\xff 9:,"{\n')
        path.write_bytes(content)
        try:
            loaded(path)
        except LflcError as error:
            messages.append(str(error))
    assert messages and all(message.startswith(str(path)) for message in messages)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_CELLS", "MAX_COLUMNS"])
@pytest.mark.parametrize(
    "name", ["whole.mat", "dense.npz", "from-one.svm", "table.parquet", "table.jsonl", "table.xlsx", "table.csv"]
)
def test_each_reader_keeps_the_limits(tmp_path, monkeypatch, name, limit):
    path = written(tmp_path, name)
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(LflcError, match="limit of"):
        loaded(path)


@pytest.mark.parametrize(("train", "test"), [("", "t"), ("_tr", "_te"), ("app", "gen")])
def test_a_matlab_file_keeps_its_test_part_under_the_short_names(tmp_path, train, test):
    X = np.arange(15.0).reshape(5, 3)
    Y = np.array([[1, 0], [0, 1], [1, 1], [0, 0], [1, 0]])
    scipy.io.savemat(tmp_path / "a.mat", {f"X{train}": X[:4], f"Y{train}": Y[:4], f"X{test}": X[4:], f"Y{test}": Y[4:]})
    data = load_dataset(tmp_path / "a.mat")
    assert data.given_train == 4 and data.X.tolist() == X.tolist() and data.Y.tolist() == Y.tolist()
