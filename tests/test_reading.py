"""Files as users bring them."""

import bz2
import io
import json
import lzma
import random
import sys
import warnings

import numpy as np
import pytest
from helpers import DIGITS, ROOT, lflc_json, refusal, run, shared
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits

from lflc_weka import LflcError, load_dataset
from lflc_weka.bridge.jvm import java_class
from lflc_weka.data import limits
from lflc_weka.data.arff_reader import read_arff
from lflc_weka.data.table import Attribute
from lflc_weka.data.writers import write_arff_header, write_arff_matrix, write_arff_rows
from lflc_weka.numerics.matrices import to_dense

CASES = sorted(path.parent.name for path in (ROOT.parent / "shared" / "inputs").glob("*/expect.json")) or ["base"]
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
CSV = "id,size,soil,a,b\nr1,1.5,clay,1,0\nr2,-2.25,loam,0,1\nr3,,sand,1,1\nr4,1000,clay,0,0\n"


def read_by_weka(path):
    return java_class("weka.core.converters.ConverterUtils$DataSource").read(str(path))


def case_file(case):
    return next(path for path in shared(f"inputs/{case}").glob("data.*") if path.suffix != ".xml")


def saved(folder, content, name="data.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("case", CASES)
def test_each_kind_of_input(case):
    expected = json.loads(shared(f"inputs/{case}/expect.json").read_bytes())
    if "error_mentions" in expected:
        message = refusal("info", case_file(case))
        assert "data." in message and any(word.lower() in message.lower() for word in expected["error_mentions"])
        return
    facts = lflc_json("info", case_file(case))
    assert (facts["instances"], list(facts["labels"].items())) == (12, list(expected["labels"].items()))
    X, base = (to_dense(load_dataset(case_file(name)).X) for name in (case, "base"))
    if case == "missing_features":
        base[1, 0] = base[4, 3:] = base[7, 2] = np.nan
    if case == "date_attribute":
        assert X[0, 0] == 1610668800000
        X = X[:, 1:]
    assert_array_equal(X, base)
    assert base[3].tolist() == [3.25, 2, 0, 0, 0, 1]


def test_the_locale_changes_nothing():
    script = """if True:
        import sys
        from lflc_weka.cli.main import main
        for path in sys.argv[1:]:
            main(["info", path, "--format", "json"], standalone_mode=False)"""
    files = [case_file(case) for case in CASES if not case.startswith("bad_")]
    assert len({run(sys.executable, "-c", script, *files, env=env).stdout for env in (ASCII_LOCALE, {})}) == 1
    assert (
        "Frequency"
        in run(sys.executable, "-m", "lflc_weka", "info", case_file("non_ascii_names"), env=ASCII_LOCALE).stdout
    )


@pytest.mark.parametrize(("suffix", "compress"), [("bz2", bz2.compress), ("xz", lzma.compress)])
def test_compressed_files(toy, suffix, compress):
    content = compress(toy.read_bytes())
    packed = saved(toy.parent, content, f"toy.arff.{suffix}")
    assert load_dataset(packed).checksum() == load_dataset(toy).checksum()
    packed.write_bytes(content[:-20])
    assert "cannot be read" in refusal("info", packed)


@pytest.mark.parametrize(
    "content",
    [
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", "\t"),
        "\ufeff" + CSV.replace("\n", "\r\n"),
        "Garden plots,,,,\n,,,,\n" + CSV.replace("r3", ",,,,\n\nr3") + ",,,,\n",
        "sep=;\n" + CSV.replace(",", ";"),
        CSV.upper(),
        CSV.replace(",", ", ").replace("\n", ",\n"),
        CSV.replace("1000,clay", "1000,Clay").replace("1,0\n", "TRUE,no\n").replace(",,", ",NA,"),
    ],
    ids=["semicolons", "tabs", "windows", "title", "sep line", "upper case", "spaces", "spellings"],
)
def test_csv_as_spreadsheets_save_it(tmp_path, content):
    data = load_dataset(saved(tmp_path, content), labels="a,b")
    assert_array_equal(data.X, [[1.5, 1, 0, 0], [-2.25, 0, 1, 0], [np.nan, 0, 0, 1], [1000, 1, 0, 0]])
    assert data.Y.tolist() == [[1, 0], [0, 1], [1, 1], [0, 0]] and len(data.identifiers) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CSV.replace("loam", "Löss").encode("cp1252"), "line 3: the text is not UTF-8"),
        (CSV.encode("utf-16"), "not UTF-8"),
        (CSV.replace("clay,0,0", "clay,0"), "line 5: the row has 4 values"),
        (CSV.replace("clay,0,0", "clay,0,2"), "multi-target"),
        ("", "is empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unclear_csv_is_refused_with_its_cause(tmp_path, content, cause):
    assert cause in refusal("info", saved(tmp_path, content), "--labels", -2)


def test_row_numbers_and_titles_are_not_features(tmp_path):
    rows = "".join(f"{i},{100 + i},title {i or 1},{i % 3 or ''},{i % 2}\n" for i in range(20))
    facts = lflc_json("info", saved(tmp_path, "Unnamed: 0,userId,title,grid,a\n" + rows), "--labels", "a")
    assert facts["identifiers"] == ["Unnamed: 0", "userId", "title"] and facts["missing_feature_values"] == 7


def test_a_declared_label_that_becomes_a_feature_is_named(toy):
    with pytest.warns(UserWarning, match="count as features: 'c, d'"):
        load_dataset(toy, labels="a,b")


def test_two_spellings_of_a_letter_are_one_value(tmp_path):
    data = load_dataset(saved(tmp_path, "soil,a\nl\u00f6ss,1\nlo\u0308ss,0\nclay,1\n"), labels=-1)
    assert data.X.tolist() == [[1], [1], [0]]


def random_table(seed):
    rng = random.Random(seed)

    def words(count):
        return [
            "".join(rng.choices(" ,%{}?@=ab\\'\"é香\t\n", k=rng.randrange(5))) + str(i or "?") for i in range(count)
        ]

    attributes = [
        Attribute(name, "nominal", tuple(words(3))) if rng.random() < 0.5 else Attribute(name) for name in words(6)
    ]
    numbers = [np.nan, 0, 0.1, -1e-30, 12345678.9, 1 / 3]
    return attributes, np.array(
        [[rng.choice([0, 1, 2, np.nan] if a.values else numbers) for a in attributes] for _ in range(8)]
    )


def read_table(path):
    table = read_arff(path)
    return table.attributes, np.vstack([to_dense(block.values) for block in table.blocks])


@pytest.mark.parametrize("seed", range(30))
def test_what_we_write_is_read_back_by_us_and_by_weka(tmp_path, seed):
    attributes, values = random_table(seed)
    path = tmp_path / "ours.arff"
    with open(path, "w", encoding="utf-8", newline="") as stream:
        write_arff_header(stream, "a 'relation'", attributes)
        cells = [[a.values[int(x)] if a.values and x == x else x for a, x in zip(attributes, row)] for row in values]
        write_arff_rows(stream, cells)
    wekas = read_by_weka(path)
    assert [wekas.attribute(i).name() for i in range(6)] == [attribute.name for attribute in attributes]
    assert_array_equal([row.toDoubleArray() for row in wekas], values)
    for source in (path, saved(tmp_path, str(wekas), "wekas.arff")):
        found, read = read_table(source)
        assert found == attributes and np.allclose(read, values, atol=0 if source == path else 1e-6, equal_nan=True)


@pytest.mark.parametrize("seed", range(10))
def test_sparse_rows_round_trip_and_stay_sparse(tmp_path, seed):
    table = sparse.random(20, 8, 0.15, "csr", random_state=seed)
    path = tmp_path / "sparse.arff"
    with open(path, "w") as stream:
        write_arff_matrix(stream, "r", [Attribute(f"x{i}") for i in range(8)], table)
    (block,) = read_arff(path).blocks
    assert (block.values != table).nnz == 0
    assert_array_equal([row.toDoubleArray() for row in read_by_weka(path)], table.toarray())


@pytest.mark.parametrize("storage", [np.asarray, np.asfortranarray, sparse.csr_matrix])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_numbers_of_every_size_are_written_exactly(tmp_path, monkeypatch, storage, dtype):
    monkeypatch.setattr(limits, "BLOCK_ROWS", 7)
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(40, 6)) * 10.0 ** rng.integers(-30, 30, (40, 6))).astype(dtype)
    values[rng.random(values.shape) < 0.3] = 0
    values[7:15] = 0
    values[0] = [np.nan, -0.0, 5e-324, 2.0**63, 1e10, 0.1]
    path = tmp_path / "numbers.arff"
    with open(path, "w") as stream:
        write_arff_matrix(stream, "r", [Attribute(f"x{i}") for i in range(6)], storage(values))
    assert_array_equal([row.toDoubleArray() for row in read_by_weka(path)], values)
    assert_array_equal(read_table(path)[1], values)


def test_a_matrix_is_written_with_whole_numbers_that_name_nominal_values():
    values = np.array([[-0.0, 1, np.nan], [0, 0, 0], [0.25, 1999999, -3]])
    for table, expected in (
        (values, "0,1,?\n0,0,0\n0.25,1999999,-3\n"),
        (sparse.csr_matrix(values), "{1 1,2 ?}\n{}\n{0 0.25,1 1999999,2 -3}\n"),
        (values[:0], ""),
    ):
        stream = io.StringIO()
        write_arff_matrix(stream, "r", [], table)
        assert stream.getvalue().partition("@data\n")[2] == expected


@pytest.mark.parametrize("case", ["base", "sparse_rows", "quoted_names", "date_attribute", "string_id", "csv"])
def test_mutated_files_load_or_are_refused_by_name(tmp_path, case):
    rng = random.Random(case)
    source = case_file(case)
    outcomes = set()
    pieces = [b"", b"\xff", b"\0", b"1e999", b"nan", b"@data", b"9" * 30, *(bytes([c]) for c in b"{}'\"\\,%?-\n <&")]
    for _ in range(250):
        files = {path.name: bytearray(path.read_bytes()) for path in (source, source.with_suffix(".xml"))}
        for content in rng.choices(list(files.values()), [5, 1], k=rng.randint(1, 3)):
            start = rng.randrange(len(content))
            content[start : start + rng.choice([0, 1, 1, 7])] = rng.choice(pieces)
        paths = [saved(tmp_path, content, name) for name, content in files.items()]
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                outcomes.add(bool(len(load_dataset(paths[0]).Y)))
        except LflcError as error:
            outcomes.add(str(error).startswith(str(tmp_path)) and "refused")
    assert outcomes == {True, "refused"}


def test_a_test_file_is_matched_by_names_and_values(tmp_path):
    train = load_dataset(saved(tmp_path, CSV), labels=-2)
    header = "@relation r\n@attribute b {no,yes}\n@attribute soil {sand,peat,clay}\n@attribute size real\n@data\n"
    with pytest.warns(UserWarning, match="'peat' is no value of 'soil'"):
        test = load_dataset(saved(tmp_path, header + "yes,clay,7\n?,peat,8\n", "test.arff"), like=train)
    assert_array_equal(test.X, [[7, 1, 0, 0], [8, np.nan, np.nan, np.nan]])
    assert_array_equal(test.Y, [[np.nan, 1], [np.nan, np.nan]])
    with pytest.raises(LflcError, match="has no column 'size', a feature of the training data"):
        load_dataset(saved(tmp_path, header.replace("size", "mass") + "yes,clay,7\n", "test.arff"), like=train)


@pytest.mark.parametrize(("limit"), ["MAX_BYTES", "MAX_LINE_LENGTH", "MAX_ROWS", "MAX_CELLS"])
def test_limits_on_size(toy, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 25)
    assert "limit of" in refusal("info", toy)


@pytest.mark.parametrize("value", ["1,", "'1' ", ","])
def test_a_row_with_far_too_many_values_is_refused_before_it_is_split(toy, value):
    toy.write_text(toy.read_text() + value * 100_000 + "1 % a comment\n")
    assert "line 72: the row has more values than the 9 attributes" in refusal("info", toy)


def test_reading_is_refused_when_it_passes_the_memory(toy, monkeypatch):
    monkeypatch.setattr(limits, "NEGLIGIBLE_BYTES", 0)
    monkeypatch.setenv("LFLC_MEMORY_GB", "1e-6")
    assert f"Reading {toy} needs about" in refusal("info", toy)


def test_xml_entities_and_deep_nesting_are_refused(toy):
    own = saved(toy.parent, "a", "own.txt")
    entity = f'<!DOCTYPE l [<!ENTITY e SYSTEM "{own.as_uri()}">]><labels><label name="a">&e;</label></labels>'
    for xml, cause in ((entity, "entity"), ('<label name="a">' * 300 + "</label>" * 300, "nested deeper")):
        saved(toy.parent, xml, "toy.xml")
        assert cause in refusal("info", toy)


def test_the_sample_holds_scikit_learns_digits():
    images, digits = load_digits(return_X_y=True)
    data = load_dataset(DIGITS)
    assert_array_equal(data.X, images)
    assert_array_equal(data.Y.sum(axis=1), np.array([6, 2, 5, 5, 4, 5, 6, 3, 7, 6])[digits])
