"""What each column becomes: labels, tags, numbers, dates, categories, texts or identifiers."""

import csv
import io
import random
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import lflc, lflc_json, refusal, shared, write_toy
from numpy.testing import assert_array_equal
from scipy import sparse

from lflc_weka import BR, LflcError, load, load_dataset
from lflc_weka.data import csv_reader
from lflc_weka.data.frames import from_frames, labels_of

NAN = np.nan


@pytest.fixture
def table(tmp_path):
    """Writes columns as a CSV file, with a 0/1 label `a` unless that or `tags` is given."""

    def write(name="data.csv", delimiter=",", **columns):
        rows = len(next(iter(columns.values())))
        if not {"a", "tags"} & set(columns):
            columns["a"] = [row % 2 for row in range(rows)]
        with open(tmp_path / name, "w", encoding="utf-8", newline="") as stream:
            csv.writer(stream, delimiter=delimiter).writerows([columns, *zip(*columns.values())])
        return tmp_path / name

    return write


def kinds(data):
    return {feature.name: feature.kind for feature in data.schema.features}


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.50", "1,000", "7"], [1234.5, 1000, 7]),
        (["1.234,50", "1.000", "0,5"], [1234.5, 1000, 0.5]),
        (["$5", "-$1,200", "($3.50)"], [5, -1200, -3.5]),
        (["1 234,5 €", "\u22122 €", "N/A"], [1234.5, -2, NAN]),
        (["1'234.5", "12,34,567", "1e3"], [1234.5, 1234567, 1000]),
        (["12%", "0.5 %", ""], [0.12, 0.005, NAN]),
        (["12%", "(5%)", "-5%"], [0.12, -0.05, -0.05]),
        (["1.234", "2.500", "?"], [1.234, 2.5, NAN]),
        (["USD 1,200.50", "7 USD", "#DIV/0!"], [1200.5, 7, NAN]),
        ([" $1,200.00 ", " $(537.15)", " $-   ", " $-   ", " $   5.00 "], [1200, -537.15, 0, 0, 5]),
        ([" 1.200,00 € ", " -   € ", "(2,50) €"], [1200, 0, -2.5]),
        (["100元", "2.5元"], [100, 2.5]),
        (["0:01", "1:00 PM", "12:00 am", ""], [60_000, 13 * 3_600_000, 0, NAN]),
        (["0:00:01.5", "1 days 00:00:00"], [1500, 86_400_000]),
    ],
)
def test_spellings_of_numbers(table, cells, numbers):
    assert_array_equal(load_dataset(table(x=cells), labels="a").X.ravel(), numbers)


def test_other_columns_and_the_training_data_settle_a_doubtful_number(table):
    assert load_dataset(table(x=["1,234", "5"], y=["0.5", "2"]), labels="a").X[0, 0] == 1234
    assert load_dataset(table(delimiter="\t", x=["1.234", "5"], y=["0,5", "2"]), labels="a").X[0, 0] == 1234
    train = load_dataset(table(x=["1,234.5", "5"]), labels="a")
    assert load_dataset(table(x=["2,500"]), like=train).X.tolist() == [[2500]]


def test_a_decimal_comma_in_training_counts_without_thousands_separators(table):
    train = load_dataset(table(delimiter=";", x=["7804,50", "5"]), labels="a")
    assert load_dataset(table(delimiter=";", x=["1.906"]), like=train).X.tolist() == [[1906]]
    assert load_dataset(table(x=["1,906"]), like=train).X.tolist() == [[1.906]]
    assert load_dataset(table(x=["1.906", "2.5"]), like=train).X.tolist() == [[1.906], [2.5]]
    with pytest.raises(LflcError, match=r"line 2: '1\.906' in 'x' has a '\.' that could mark decimals or thousands"):
        load_dataset(table(x=["1.906"]), like=train)


@pytest.mark.parametrize(
    ("trained", "later", "warning"),
    [
        (["", "12%"], [12], "had % signs in training"),
        (["1,5%", "12%"], ["12"], "had % signs in training"),
        (["5%", "12%"], ["5%", "12"], "had % signs in training"),
        (["0", "12%"], ["12%", "0"], None),
        ([5, 12], ["0", "12%"], "has % signs"),
        ([5, 12], ["12%"], "has % signs"),
        ([5, 12], pd.to_timedelta([5], "D"), "holds times or durations"),
        (pd.to_timedelta([5, 12], "D"), [5], "held times or durations"),
        (pd.to_timedelta([5, 12], "D"), ["0:30"], None),
        (["5%", "12%"], ["150%"], None),
        (["5%", "12%"], [0.12], None),
        (["5%", "12%"], [NAN], None),
    ],
)
def test_a_change_of_unit_is_named_by_a_saved_model(tmp_path, recwarn, trained, later, warning):
    BR(base="native").fit(pd.DataFrame({"x": trained}), [[0, 1], [1, 0]]).save(tmp_path / "model")
    load(tmp_path / "model").predict(pd.DataFrame({"x": later}))
    said = [str(found.message) for found in recwarn if "'x'" in str(found.message)]
    assert [warning in text for text in said] == [True] * bool(warning)


def test_a_frames_numbers_and_dates_do_not_stand_for_each_other():
    days = pd.DataFrame({"x": pd.to_datetime([None, "2024-01-01"])})
    numbers = pd.DataFrame({"x": [None, 20240101]})
    dated = from_frames(days)
    with pytest.raises(LflcError, match="row 2: '20240101' in 'x' is not a date"):
        from_frames(numbers, like=dated.schema)
    with pytest.raises(LflcError, match=r"row 2: '2024-01-01.* in 'x' is a date"):
        from_frames(days, like=from_frames(numbers).schema)
    assert_array_equal(from_frames(pd.DataFrame({"x": dated.X[:, 0] + 1}), like=dated.schema).X, dated.X + 1)


@pytest.mark.parametrize(
    "cell",
    [
        *("2025-01-13 14:05", "2025/01/13 14:05:00", "13 Jan 2025 2:05 PM", "January 13th, 2025 14:05"),
        *("13.01.2025 14:05", "1/13/25 2:05 pm", "13/01/2025 15:05+01:00", "Mon, 13-JAN-25 14:05 GMT"),
        *("2025/01/13 10:05:00 PM GMT+8", "Mon Jan 13 14:05:00 +0000 2025", "13.01.25 14:05"),
    ],
)
def test_spellings_of_dates(table, cell):
    data = load_dataset(table(day=[cell, "NA"]), labels="a")
    assert_array_equal(data.X.ravel(), [datetime(2025, 1, 13, 14, 5, tzinfo=UTC).timestamp() * 1000, NAN])


@pytest.mark.parametrize("cell", ["1970-02", "Feb 1970", "1970年2月"])
def test_a_month_is_its_first_day(table, cell):
    assert load_dataset(table(month=[cell, cell]), labels="a").X[0, 0] == 31 * 86_400_000


@pytest.mark.parametrize(
    "choices",
    [
        ["18-24", "25-34", "65+"],
        ["0", "1", "2", "3+"],
        ["1", "2", "3", "not sure"],
        ["1.2.3", "10.0.0.1", "2023/24"],
        ["00501", "02134", "10001"],
    ],
)
def test_choices_and_codes_made_of_digits_are_categories(table, choices):
    data = load_dataset(table(x=choices * 5), labels="a")
    assert data.feature_names == [f"x={choice}" for choice in choices]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([f"{row}.5 kg" for row in range(30)] * 2, "line 2: '0.5 kg' in 'x' is not a number; a unit belongs in"),
        ([*range(30), *["-"] * 40], "line 32: '-' in 'x' is not a number; a missing value is an empty cell"),
    ],
)
def test_amounts_do_not_become_many_categories(table, cells, cause):
    with pytest.raises(LflcError, match=cause):
        load_dataset(table(x=cells), labels="a")
    assert kinds(load_dataset(table(x=cells), labels="a", nominal="x")) == {"x": "nominal"}
    with pytest.raises(LflcError, match="give it a categorical dtype"):
        from_frames(pd.DataFrame({"x": map(str, cells)}))


def test_info_names_the_widest_categories(table):
    seats = [f"{row}{letter}" for row in range(1, 31) for letter in "ABC"] * 2
    terms = {f"term{column}": ["36 months", "60 months"] * 90 for column in range(6)}
    path = table(**terms, seat=seats, x=range(180))
    assert lflc_json("info", path, "--labels", "a")["category_columns"] == dict.fromkeys(terms, 2) | {"seat": 90}
    shown = lflc("info", path, "--labels", "a", "--format", "csv").stdout
    assert "seat (90), term0 (2), term1 (2), term2 (2), term3 (2) and 2 more" in shown


def test_serial_numbers_are_carried_as_written(table):
    rows = range(20)
    carried = {
        "Ticket No": [str(100 + row) for row in rows],
        "编号": [str(row) for row in rows],
        "account": [f"{row:06}" for row in rows],
        "phone": [f"555-010-{row:04}" for row in rows],
    }
    sizes = {"hour": [f"{row:02}" for row in rows], "Room No": [row % 4 for row in rows], "NO": rows}
    data = load_dataset(table(**carried, **sizes), labels="a")
    assert data.identifiers == carried and kinds(data) == dict.fromkeys(sizes, "numeric")


def test_a_code_is_found_after_a_spreadsheet_dropped_its_zeros(table):
    train = load_dataset(table(zip=["00501", "02134", "10001"]), labels="a")
    assert load_dataset(table(zip=["2134", "501.0"]), like=train).X.tolist() == [[0, 1, 0], [1, 0, 0]]


def test_a_column_that_was_empty_in_training_may_hold_anything_later(table):
    train = table("train.csv", x=[1, 2], notes=["", ""], size=["", ""])
    later = table("later.csv", x=[3], notes=["call back"], size=[7])
    with pytest.warns(UserWarning, match="'notes' is empty in the training data"):
        assert_array_equal(load_dataset(train, labels="a", test=later).X[2], [3, NAN, 7])


def test_lists_of_words_are_text_and_lists_of_numbers_are_named_as_such():
    frame = pd.DataFrame({"seen": [["tv", "web"], ["web"], []], "vector": [[0.1, 2], [3, 4], [5, 6]], "a": [0, 1, 1]})
    data = load_dataset(frame, labels="a")
    assert kinds(data) == {"seen": "text"} and "lists of numbers" in data.left_out["vector"]
    with pytest.raises(LflcError, match="lazy frame"):
        from_frames(pl.LazyFrame({"x": [1]}))


@pytest.mark.parametrize(
    "both",
    [
        *(f"退款{separator}登录" for separator in "\uff0c\u3001\uff1b/+\t"),
        *('c("退款", "登录")', '"退款","登录"'),
    ],
)
def test_further_ways_to_write_two_tags(table, both):
    data = load_dataset(table(x=[1, 2, 3], tags=[both, "退款", "登录"]), labels="tags")
    assert data.label_names == ["退款", "登录"] and data.Y.tolist() == [[1, 1], [1, 0], [0, 1]]
    assert labels_of([both], data.label_names)[0].tolist() == [[1, 1]]


@pytest.mark.parametrize(
    ("cells", "names", "Y"),
    [
        (["1 2", "2", "3"], ["1", "2", "3"], [[1, 1, 0], [0, 1, 0], [0, 0, 1]]),
        (["CI/CD", "C++", "CI"], ["CI/CD", "C++", "CI"], np.eye(3)),
        (["u,v", "u\uff0cw", "v"], ["u", "v", "w"], [[1, 1, 0], [1, 0, 1], [0, 1, 0]]),
        (["u;v", "NaN", "None"], ["u", "v"], [[1, 1], [NAN, NAN], [0, 0]]),
        (['"u, v",w', "w", '"u, v"'], ["u, v", "w"], [[1, 1], [0, 1], [1, 0]]),
        (
            ['w, "u; v"', '12" pipe,3" nail', "w"],
            ["w", "u; v", '12" pipe', '3" nail'],
            [[1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 0, 0]],
        ),
        (["EU;NA", "NA", "EU"], ["EU", "NA"], [[1, 1], [0, 1], [1, 0]]),
    ],
)
def test_what_is_a_tag(table, cells, names, Y):
    data = load_dataset(table(x=[1, 2, 3], tags=cells), labels="tags")
    assert data.label_names == names
    assert_array_equal(data.Y, Y)


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["[0, 1, 0]", "[1, 1, 0]", "?"], ["label_0", "label_1", "label_2"]),
        (["[0. 1. 0.]", "[1. 1. 0.]", "?"], ["label_0", "label_1", "label_2"]),
        (['{"u": 0, "v": 1, "w": 0}', "{'v': True, 'u': True, 'w': False}", "?"], ["u", "v", "w"]),
    ],
)
def test_a_cell_that_marks_every_label_is_no_list_of_tags(table, cells, names):
    data = load_dataset(table(x=[1, 2, 3], tags=cells), labels="tags")
    assert data.label_names == names
    assert_array_equal(data.Y, [[0, 1, 0], [1, 1, 0], [NAN] * 3])
    assert load_dataset(table(x=[1], tags=cells[:1]), like=data).Y.tolist() == [[0, 1, 0]]
    with pytest.raises(LflcError, match=r"line 3: .* must mark each label"):
        load_dataset(table(x=[1, 2], tags=[cells[0], cells[0].replace("1.", "1").replace("1", "null")]), labels="tags")


def test_lists_of_the_numbers_0_and_1_may_be_tags(table):
    assert load_dataset(table(x=[1, 2], tags=["[0, 1]", "[1]"]), labels="tags").Y.tolist() == [[1, 1], [0, 1]]


def test_a_survey_ticks_a_choice_by_its_name_which_may_have_a_comma(table):
    path = table(**{"x": [1, 2], "TV, cable": ["TV, cable", ""], "a": ["", "a"]})
    data = load_dataset(path, labels="TV, cable,a")
    assert data.Y.tolist() == [[1, 0], [0, 1]]
    assert load_dataset(path, labels="a,TV, cable", like=data).Y.tolist() == data.Y.tolist()


def test_a_repeated_header_is_refused(table):
    path = table(note=["my card does not work", "note", "I cannot sign in today"], tags=["u", "tags", "v"])
    assert "line 3: the header is repeated" in refusal("info", path, "--labels", "tags")


def test_new_dates_keep_the_order_of_the_training_data(table):
    train = load_dataset(table(day=["02/01/1970", "13/01/1970"]), labels="a")
    assert load_dataset(table(day=["03/01/1970"]), like=train).X.tolist() == [[2 * 86_400_000]]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["7", "1,234"], "line 3: '1,234' in 'x' has a ',' that could mark decimals or thousands"),
        (["1.5", "2.5", "3,5"], "line 4: '3,5' in 'x' has another decimal mark"),
        (["$5", "€5"], "line 3: '€5' in 'x' is in another currency"),
        (["1", "2", "9.5kg"], "line 4: '9.5kg' in 'x' is not a number"),
        (["1:02:03", "59:10"], "line 3: '59:10' in 'x' could be hours and minutes, or minutes and seconds"),
        (["01/02/2025", "03/04/2025"], "line 2: '01/02/2025' in 'x' could have its day or its month first"),
        (["13/02/2025", "02/13/2025"], "line 3: '02/13/2025' in 'x' is not a valid date with the day first"),
        (["2025-02-28", "2025-02-30"], "line 3: '2025-02-30' in 'x' is not a valid date"),
    ],
)
def test_doubtful_cells_are_refused_unless_the_column_is_named(table, cells, cause):
    assert cause in refusal("info", table(x=cells), "--labels", "a")
    assert kinds(load_dataset(table(x=cells), labels="a", nominal="x")) == {"x": "nominal"}


def test_a_file_of_texts_and_tags_with_no_header_keeps_its_first_row(tmp_path):
    (tmp_path / "bare.csv").write_text("my card was charged twice,billing;refund\nthe invoice is not right,billing\n")
    with pytest.warns(UserWarning, match="has no header"):
        assert load_dataset(tmp_path / "bare.csv", labels=-1).Y.tolist() == [[1, 1], [1, 0]]


def test_a_row_of_totals_is_refused(table):
    path = table(name_=["p", "q", "Total"], x=[2, 3, 5], tags=["u;v", "u", ""])
    assert "line 4: the last row holds the totals" in refusal("info", path, "--labels", "tags")


def test_only_an_empty_cell_or_a_question_mark_is_a_missing_category(table):
    data = load_dataset(table(region=["NA", "null", "EU", "", "?"]), labels="a")
    assert data.feature_names == ["region=EU", "region=NA", "region=null"]
    assert_array_equal(data.X, [[0, 1, 0], [0, 0, 1], [1, 0, 0], [NAN] * 3, [NAN] * 3])
    assert load_dataset(table(region=["NA"]), like=data).X.tolist() == [[0, 1, 0]]


@pytest.mark.parametrize("copies", [1, 2])
def test_each_column_of_a_table_of_tickets_gets_its_role(table, copies):
    rng = random.Random(0)
    rows = range(3003)
    columns = {
        "ticket_id": [f"T{row}" for row in rows],
        "customer": [f"C{row % 1001}" for row in rows],
        "shop_id": [row % 3 for row in rows],
        "text": [" ".join(rng.choices(["my", "card", "fails", "again", "help", "now"], k=6)) for _ in rows],
        "chinese": ["".join(rng.choices("无法登录账单退款", k=9)) for _ in rows],
        "team": [rng.choice(["first line support", "back office"]) for _ in rows],
        "urgent": [rng.choice(["x", ""]) for _ in rows],
    }
    data = load_dataset(table(**{name: cells * copies for name, cells in columns.items()}), labels="a")
    assert list(data.left_out) == ["ticket_id"] and data.schema.text_names == ["text", "chinese"]
    assert data.texts["text"] == columns["text"] * copies
    assert sparse.issparse(data.X) and [len(group) for group in data.nominal] == [1001, 3, 1, 1]
    assert data.column_values("urgent")[:3003].tolist() == [cell == "x" for cell in columns["urgent"]]


@pytest.mark.filterwarnings("error")
def test_a_new_value_of_a_wide_category_is_all_zeros_and_needs_no_warning(table):
    train = load_dataset(table(customer=[f"C{row % 150:03}" for row in range(450)]), labels="a")
    test = load_dataset(table(customer=["C007", "new", "?"]), like=train)
    assert test.X.nnz == test.X[0, 7] == 1
    assert_array_equal(test.column_values("Customer"), [7, NAN, NAN])


def test_an_arff_files_identifiers_texts_and_wide_categories(tmp_path):
    proteins = [f"P{row}" for row in range(20_000)]
    header = f"@relation 'r: -C 1'\n@attribute a {{0,1}}\n@attribute protein {{{','.join(proteins)}}}\n"
    header += f"@attribute family {{{','.join(proteins[:10_000])}}}\n@attribute note string\n@data\n"
    rows = [f"{row % 2},P{row},P{row // 2},'it was seen in row {row}'\n" for row in range(20_000)]
    (tmp_path / "genes.arff").write_text(header + "".join(rows))
    data = load_dataset(tmp_path / "genes.arff")
    assert kinds(data) == {"family": "nominal", "note": "text"} and data.identifiers == {"protein": proteins}
    assert data.X.indices.tolist() == [row // 2 for row in range(20_000)]
    assert "Left out of the features: 'protein'" in lflc("info", tmp_path / "genes.arff").stderr


def test_a_column_has_one_role(table):
    path = table(x=[1, 2], y=[3, 4])
    assert "has another role too" in refusal("info", path, "--labels", "a", "--id", "a")
    assert "has another role too" in refusal("info", path, "--labels", "a", "--id", "x", "--text", "x")
    assert "no column 'z', which was named as text" in refusal("info", path, "--labels", "a", "--text", "z")


@pytest.mark.parametrize(
    "spell",
    [
        *(separator.join for separator in (";", " | ", ", ", " ")),
        str,
        lambda tags: str(tags).replace("'", '"'),
        lambda tags: str(np.array(tags)),
        lambda tags: str(tuple(tags)),
        lambda tags: "".join(f"<{tag}>" for tag in tags),
    ],
)
def test_spellings_of_tags(table, spell):
    cells = [*map(spell, (["login", "bug"], ["Bug"], [], ["api", "login"], ["api"], ["bug", "api"])), "?"]
    data = load_dataset(table(x=range(7), tags=cells), labels="tags")
    assert data.label_names == ["login", "bug", "api"]
    assert_array_equal(data.Y, [[1, 1, 0], [0, 1, 0], [0, 0, 0], [1, 0, 1], [0, 0, 1], [0, 1, 1], [NAN] * 3])


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["feature request", "bug"], ["feature request", "bug"]),
        (["sun, moon;stars", "stars"], ["sun, moon", "stars"]),
        (["p;q", "q,p"], ["p", "q"]),
        (["1,2", "1"], ["1", "2"]),
        (["yes", "no"], ["tags"]),
    ],
)
def test_what_counts_as_a_tag(table, cells, names):
    assert load_dataset(table(x=[1, 2], tags=cells), labels=-1).label_names == names


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (["x", "", "X"], ["", "", ""], [[1, 0], [0, 0], [1, 0]]),
        (["1", "", "?"], ["", "1", ""], [[1, 0], [0, 1], [NAN, 0]]),
        (["1", "", "0"], ["1", "", "1"], [[1, 1], [NAN, NAN], [0, 1]]),
        (["", "", ""], ["", "", ""], [[NAN, NAN]] * 3),
    ],
)
def test_a_blank_label_means_no_only_where_nothing_else_does(table, a, b, expected):
    assert_array_equal(load_dataset(table(x=[1, 2, 3], a=a, b=b), labels="a,b").Y, expected)


def test_a_column_that_spells_out_the_labels_is_left_out_and_one_that_mentions_them_is_not(table):
    pairs = [(row % 2, row % 3 == 0) for row in range(60)]
    names = [["windy"] * windy + ["rainy"] * rainy for windy, rainy in pairs]
    path = table(
        summary=[" and ".join(row).title() for row in names],
        first=[row[0] if row else "none" for row in names],
        note=[f"it was {' '.join(row)} on day {day} of the trip" for day, row in enumerate(names)],
        a=[0] * 60,
        is_windy=[windy for windy, _ in pairs],
        is_rainy=[rainy for _, rainy in pairs],
    )
    assert list(load_dataset(path, labels=-3).left_out) == ["summary", "first"]
    assert list(load_dataset(path, labels=-3, nominal="first").left_out) == ["summary"]


def test_a_renamed_file_finds_its_xml_or_is_refused(tmp_path):
    renamed = tmp_path / "medical_training.arff.gz"
    renamed.write_bytes(shared("data/medical-train.arff.gz").read_bytes())
    assert "moved the first columns" in refusal("info", renamed)
    (tmp_path / "medical.xml").write_bytes(shared("data/medical.xml").read_bytes())
    assert load_dataset(renamed).checksum() == load_dataset(shared("data/medical-train.arff.gz")).checksum()
    assert "medical.xml and the relation's -C name different" in refusal("info", renamed.rename(tmp_path / "a.arff.gz"))


def test_two_files_are_joined_and_must_have_the_same_labels(tmp_path):
    train = write_toy(tmp_path / "train.arff", 20)
    test = write_toy(tmp_path / "test.arff", 10, seed=1)
    data = load_dataset([train, test])
    assert data.given_train == 20 and data.take(slice(20, None)).checksum() == load_dataset(test).checksum()
    with pytest.raises(LflcError, match="has labels that the training data lacks: 'e'"):
        load_dataset([train, write_toy(test, labels="abcde")])
    with pytest.raises(LflcError, match=r"lacks labels of the training data.*'d'"):
        load_dataset([train, write_toy(test, labels="abc")])


def test_joined_files_give_what_one_file_of_all_their_rows_gives(table):
    columns = {
        "region": ["EU", "NA", "", "EU", "Asia", "na", "Africa", "EU"],
        "x": range(8),
        "tags": ["u", "v;u", "", "u", "w", "u;w", "z", "v"],
    }
    paths = [
        table(f"part{start}.csv", **{name: cells[start : start + 3] for name, cells in columns.items()})
        for start in (0, 3, 6)
    ]
    whole = load_dataset(table(**columns), labels="tags")
    joined = load_dataset(paths, labels="tags")
    assert joined.schema == whole.schema and joined.checksum() == whole.checksum()
    with pytest.warns(UserWarning, match="'Asia' is no value of 'region'"):
        tested = load_dataset(paths[0], labels="tags", test=paths[1])
    assert tested.given_train == 3
    assert_array_equal(tested.X[:, 0], [0, 1, NAN, 0, NAN, 1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "blank"), [("late", ""), ("late", "NA"), ("user_id", "")])
@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([f"please call me back about order {n}" for n in range(24)], "text"),
        (["EU", "Asia", "", "Africa"] * 6, "nominal"),
        (["x"] * 24, "nominal"),
        (["1,5", "2,25"] * 12, "numeric"),
        (["13/01/2025"] * 12 + ["02/01/2025"] * 12, "date"),
        ([f"k{n}" for n in range(48)], None),
    ],
)
def test_a_column_that_the_first_files_leave_empty_is_read_as_in_one_file(table, name, blank, cells, kind):
    rows = 4 + len(cells)
    columns = {"x": range(rows), name: [blank] * 4 + cells, "z": range(rows)}
    parts = [slice(0, 2), slice(2, 4), slice(4, 16), slice(16, rows)]
    paths = [table(f"{part.start}.csv", **{key: column[part] for key, column in columns.items()}) for part in parts]
    whole = load_dataset(table(**columns), labels="a")
    joined = load_dataset(paths, labels="a")
    assert name == "user_id" or kinds(joined).get(name) == kind
    assert joined.schema == whole.schema and joined.left_out == whole.left_out
    assert joined.texts == whole.texts and joined.identifiers == whole.identifiers
    assert_array_equal(joined.X, whole.X)


def test_a_column_that_is_filled_late_must_be_in_every_joined_file(table):
    paths = [table("1.csv", x=[1], user_id=[""]), table("2.csv", x=[2]), table("3.csv", x=[3, 4], user_id=["u", "u"])]
    with pytest.raises(LflcError, match=r"2\.csv: has no column 'user_id', a feature of .*3\.csv"):
        load_dataset(paths, labels="a")


def test_an_empty_column_of_a_frame_or_of_arff_takes_the_texts_that_follow(tmp_path):
    note = "my card was charged twice"
    for name, cell in (("first", "?"), ("second", f"'{note}'")):
        header = "@relation r\n@attribute a {0,1}\n@attribute x numeric\n@attribute note string\n@data\n"
        (tmp_path / f"{name}.arff").write_text(f"{header}1,2,{cell}\n")
    frames = [pd.DataFrame({"a": [1], "x": [2], "note": [cell]}) for cell in (None, NAN, note)]
    for first in (tmp_path / "first.arff", *frames[:2]):
        for second in (tmp_path / "second.arff", frames[2]):
            assert load_dataset([first, second], labels="a").texts == {"note": ["", note]}


def test_joined_files_keep_the_indices_and_declared_values_of_each(tmp_path):
    (tmp_path / "a.svm").write_text("0 1:1\n1 2:2\n")
    (tmp_path / "b.svm").write_text("2 0:3 4:5\n")
    data = load_dataset([tmp_path / "a.svm", tmp_path / "b.svm"])
    assert data.X.toarray().tolist() == [[0, 1, 0, 0, 0], [0, 0, 2, 0, 0], [3, 0, 0, 0, 5]]
    assert data.Y.tolist() == np.eye(3).tolist()
    for name, values, row in (("a", "sand,clay", "{0 1}"), ("b", "loam,sand", "1,loam")):
        header = f"@relation 'r: -C 1'\n@attribute y {{0,1}}\n@attribute soil {{{values}}}\n@data\n"
        (tmp_path / f"{name}.arff").write_text(header + row)
    data = load_dataset([tmp_path / "a.arff", tmp_path / "b.arff"])
    assert data.feature_names == ["soil=sand", "soil=clay", "soil=loam"]
    assert data.column_values("soil").tolist() == [0, 2]


def test_an_identifier_named_for_scoring_must_be_a_column(table, tmp_path):
    path = table(x=range(30))
    lflc("train", path, "--labels", "a", "-a", "mlknn", "-o", tmp_path / "model.lflc")
    assert "has no column 'key'" in refusal("score", tmp_path / "model.lflc", path, "--id", "key")


def test_labels_without_names_keep_their_gaps():
    unnamed = pd.DataFrame([[1, None], [0, 1]], dtype="Int64")
    for Y in (unnamed, np.ma.masked_equal([[1, 9], [0, 1]], 9)):
        assert_array_equal(labels_of(Y)[0], [[1, NAN], [0, 1]])
    assert labels_of(np.array([0, 1]))[1] == ["label_0"]


def test_a_tag_that_only_the_test_file_has_counts_as_missed(table):
    train = table("train.csv", x=[0, 1] * 30, tags=["u", "v;w"] * 30)
    test = table("test.csv", x=[0, 1], tags=["u;new", "w;v"])
    found = lflc_json("evaluate", train, "--labels", "tags", "--test", test, "-a", "br", "--base", "native")
    assert found["measures"]["hamming_loss"]["mean"] == 1 / 8
    with pytest.warns(UserWarning, match="labels that the training data lacks: 'new'"):
        assert load_dataset(test, like=load_dataset(train, labels="tags")).Y.tolist() == [[1, 0, 0], [0, 1, 1]]


def test_duplicates_are_counted_by_features_and_texts(table):
    path = table(x=[1, 1, 1, 2], note=["p", "p", "q", "p"])
    assert lflc_json("info", path, "--labels", "a", "--text", "note")["duplicate_rows"] == 1


@pytest.mark.parametrize(
    "cells", [["T9", "T10", "T100"], ["-2", "0.5", "10"], ["31 Dec 2024", "2 Jan 2025", "1 Feb 2025"]]
)
def test_identifiers_sort_as_people_sort_them(table, cells):
    data = load_dataset(table(x=[1, 2, 3], key=cells), labels="a", identifiers="key")
    assert data.column_values("key").tolist() == [0, 1, 2]


@pytest.mark.parametrize("role", ["identifiers", "nominal"])
@pytest.mark.parametrize(
    "cells",
    [["T9", "T10", "T100"], ["2023-Q4", "2024-Q1", "2024-Q2"], ["31/12/2024", "02/01/2025", "01/02/2025"]],
)
def test_serials_and_dates_give_an_order(table, cells, role):
    data = load_dataset(table(x=[1, 2, 3], key=cells), labels="a", **{role: "key"})
    assert data.column_order("key").tolist() == [0, 1, 2]


def test_serials_within_one_year_give_an_order(table):
    path = table(x=[1, 2, 3], key=["INV-2024-04-002", "INV-2024-03-017", "INV-2024-11-001"])
    assert load_dataset(path, labels="a", identifiers="key").column_order("key").tolist() == [1, 0, 2]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["Jan-23", "Feb-23", "Mar-23"], "line 2: 'Jan-23' in 'key' is no number, full date or serial"),
        (["east", "north", "west"], "line 2: 'east' in 'key' is no number"),
        (["Q4 2023", "Q1 2024", "Q2 2024"], "line 2: 'Q4 2023' in 'key' is no number"),
        (["13/01/2023", "TBD", "2 Feb 2023"], "line 3: 'TBD' in 'key' is unlike the others, such as '13/01/2023'"),
        (["9", "10", "NA"], "line 4: 'NA' in 'key' is unlike the others"),
        (["01/02/2023", "02/01/2023", "03/01/2023"], "line 2: '01/02/2023' in 'key' could have its day or its month"),
    ],
)
def test_texts_that_give_no_order_are_refused_but_may_still_group(table, cells, cause):
    path = table(x=[1, 2, 3], key=cells)
    for role in ("--id", "--nominal"):
        assert cause in refusal("evaluate", path, "--labels", "a", role, "key", "--order-by", "key", "-a", "llsf")
    assert len(set(load_dataset(path, labels="a", identifiers="key").column_values("key"))) == 3


def test_whole_instance_weights_are_row_counts(toy):
    assert load_dataset(toy).row_counts() is None
    toy.write_text(toy.read_text().rstrip() + ",{3}\n")
    assert load_dataset(toy).row_counts().tolist() == [1] * 59 + [3]
    toy.write_text(toy.read_text().replace("{3}", "{0.5}"))
    with pytest.raises(LflcError, match=r"line 71: the instance weight 0\.5"):
        load_dataset(toy).row_counts()


@pytest.mark.parametrize("seed", range(5))
def test_csv_cells_and_lines_are_the_csv_modules_wherever_a_batch_ends(table, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(csv_reader, "BATCH_CHARACTERS", rng.choice([1, 30, 200]))
    notes = ["".join(rng.choices('aaab ,;"\n\ré', k=rng.randrange(4))).strip() for _ in range(200)]
    path = table(x=range(200), note=notes)
    data = load_dataset(path, labels="a", text="note")
    reader = csv.reader(io.StringIO(path.read_bytes().decode(), newline=""))
    assert data.texts["note"] == notes
    assert data.lines.tolist() == [reader.line_num for _ in reader][1:]


def test_a_long_cell_and_another_encoding(table, tmp_path):
    path = table(note=['"Löss"\n' * 30_000 + "end", "short"])
    expected = load_dataset(path, labels="a", text="note").checksum()
    for encoding in ("cp1252", "utf-16"):
        (tmp_path / "other.csv").write_bytes(path.read_bytes().decode().encode(encoding))
        assert load_dataset(tmp_path / "other.csv", labels="a", text="note", encoding=encoding).checksum() == expected
    assert "not the name of an encoding" in refusal("info", path, "--encoding", "hex")


MIXED = {
    "size": [1.5, None, 3.0, 4.0],
    "paid": [True, False, True, True],
    "day": [datetime(1970, 1, day) for day in (1, 2, 3, 4)],
    "plan": ["free", "pro", None, "NA"],
}
MIXED_X = [[1.5, 1, 0, 1, 0, 0], [NAN, 0, 864e5, 0, 0, 1], [3, 1, 1728e5, NAN, NAN, NAN], [4, 1, 2592e5, 0, 1, 0]]
TAGS = [["u"], ["u", "v"], [], ["v"]]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(MIXED),
        pd.DataFrame(MIXED).convert_dtypes().astype({"plan": "category"}),
        pd.DataFrame(MIXED, dtype=object, index=list("wxyz")),
        pd.DataFrame(MIXED).astype({"size": "Sparse[float]"}),
        pl.DataFrame(MIXED),
        pl.DataFrame(MIXED).cast({"plan": pl.Categorical, "day": pl.Date}),
    ],
)
def test_frames_of_mixed_types(frame, tmp_path):
    data = from_frames(frame, TAGS)
    assert_array_equal(data.X, MIXED_X)
    assert data.Y.tolist() == [[1, 0], [1, 1], [0, 0], [0, 1]]
    assert_array_equal(from_frames(frame[list(MIXED)[::-1]], like=data.schema).X, MIXED_X)
    pd.DataFrame(MIXED).to_csv(tmp_path / "same.csv")
    assert_array_equal(load_dataset(tmp_path / "same.csv", like=data).X, MIXED_X)


@pytest.mark.parametrize("library", [pd, pl])
def test_labels_in_frames_and_series(library):
    data = load_dataset(library.DataFrame(MIXED | {"tags": TAGS}), labels="tags")
    assert labels_of(library.Series(["u", "v;u", None, "v"]))[0].tolist() == data.Y.tolist()
    matrix, names = labels_of(library.DataFrame({"v": [0.0, None], "u": [False, True]}), ["u", "v"])
    assert names == ["u", "v"]
    assert_array_equal(matrix, [[0, 0], [1, NAN]])
    with pytest.raises(LflcError, match="X has 4 rows and Y has 2"):
        from_frames(library.DataFrame(MIXED), [[0, 1], [1, 0]])


def test_a_frame_of_features_keeps_its_numbers_but_not_its_labels():
    frame = pd.DataFrame({"id": [7, 8], "a": [0, 1], "b": [1, 1]})
    with pytest.warns(UserWarning, match="is not learned from: it is a label"):
        assert from_frames(frame, frame[["a", "b"]]).feature_names == ["id"]


def test_a_frames_nan_among_tags_is_an_empty_cell(table):
    path = table(x=[1, 2, 3, 4], tags=["u;v", "", "NA", "?"])
    assert_array_equal(load_dataset(pd.read_csv(path), labels="tags").Y, [[1, 1], [0, 0], [0, 0], [NAN, NAN]])
    as_written = pd.read_csv(path, keep_default_na=False)
    assert_array_equal(load_dataset(as_written, labels="tags").Y, load_dataset(path, labels="tags").Y)


def test_score_names_the_tags_that_the_model_never_saw(table, tmp_path):
    train = table("train.csv", x=[0, 1] * 30, tags=["u", "v;w"] * 30)
    lflc("train", train, "--labels", "tags", "-a", "br", "--base", "native", "-o", tmp_path / "model")
    with pytest.warns(UserWarning, match="which count as missed: 'new'"):
        lflc("score", tmp_path / "model", table(x=[0, 1], tags=["u;new", "w;v"]))


def test_durations_named_as_categories_are_their_milliseconds():
    frame = pd.DataFrame({"x": pd.to_timedelta([1, 2, None], "s"), "a": [0, 1, 1]})
    assert load_dataset(frame, labels="a", nominal="x").schema.features[0].values == ("1000", "2000")
