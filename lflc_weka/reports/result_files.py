"""Results as files: written for Weka's Analyse tab and for spreadsheets, and read from Weka's and MEKA's."""

import csv
import re
from collections.abc import Iterator, Sequence
from math import nan
from pathlib import Path
from typing import Any

from lflc_weka.data.arff_reader import read_arff
from lflc_weka.data.arff_syntax import split_values
from lflc_weka.data.output import atomic_file
from lflc_weka.data.table import Attribute
from lflc_weka.data.text import numbered_lines, plain_name
from lflc_weka.data.writers import write_arff_header, write_arff_rows, write_csv_rows
from lflc_weka.errors import file_error
from lflc_weka.evaluation.measure_names import MEASURES
from lflc_weka.experiments.results import Result
from lflc_weka.experiments.store import read_experiment
from lflc_weka.numerics.matrices import to_dense

# The Analyse tab finds these by name. Without the two sizes its corrected t-test silently becomes the plain one.
_KEYS = ["Key_Dataset", "Key_Run", "Key_Fold", "Key_Scheme", "Key_Scheme_options", "Key_Scheme_version_ID"]
_SIZES = ["Number_of_training_instances", "Number_of_testing_instances"]
_TIMES = ["Elapsed_Time_training", "Elapsed_Time_testing"]

Record = tuple[int, dict[str, Any]]


def write_results(path: Path, results: Sequence[Result]) -> None:
    """ARFF or CSV, by the suffix."""
    measures = [name for name in MEASURES if any(name in result.measures for result in results)]
    names = [*_KEYS, *_SIZES, *map(str.capitalize, measures), *_TIMES, "Convention"]
    rows = [
        [
            *(r.dataset, str(r.run), str(r.fold), r.scheme, r.options, "1", r.train_size, r.test_size),
            *(r.measures.get(name) for name in measures),
            *(r.fit_seconds, r.predict_seconds, r.source),
        ]
        for r in results
    ]
    with atomic_file(path) as stream:
        if path.suffix == ".csv":
            write_csv_rows(stream, [names, *rows])
            return
        attributes = [
            Attribute(name, "nominal", tuple(dict.fromkeys(column))) if isinstance(column[0], str) else Attribute(name)
            for name, column in zip(names, zip(*rows))
        ]
        write_arff_header(stream, "results", attributes)
        write_arff_rows(stream, rows)


def read_results(path: Path) -> list[Result]:
    """Read an experiment's folder, a result file of Weka's Experimenter, or one of MEKA's."""
    if path.is_dir():
        return read_experiment(path)
    results = []
    for line, record in _arff_records(path) if plain_name(path).suffix.lower() == ".arff" else _text_records(path):
        try:
            results.append(_from_meka(record) if "Classifier" in record else _from_weka(record))
        except KeyError as error:
            if any(name.endswith("-Mean") for name in record):
                raise file_error(
                    path, None, "holds MEKA's averages; give its KeyValuePairs or TabSeparated file"
                ) from None
            raise file_error(path, line, f"is not a result file of Weka or MEKA: it has no {error} column") from None
        except (ValueError, OverflowError) as error:
            raise file_error(path, line, str(error)) from None
    if not any(result.measures for result in results):
        raise file_error(path, None, "holds no multi-label measure, such as Hamming_loss")
    return results


def _arff_records(path: Path) -> Iterator[Record]:
    table = read_arff(path)
    for block in table.blocks:
        texts = [block.strings if a.kind == "string" else a.values for a in table.attributes]
        for line, row in zip(block.lines.tolist(), to_dense(block.values).tolist()):
            cells = ("" if x != x else names[int(x)] if names else x for names, x in zip(texts, row))
            yield line, {attribute.name: cell for attribute, cell in zip(table.attributes, cells)}


def _text_records(path: Path) -> Iterator[Record]:
    lines = [(number, text.rstrip("\n")) for number, text in numbered_lines(path) if text.strip(",;\t \n")]
    if not lines:
        raise file_error(path, None, "is empty")
    if "Classifier=" in lines[0][1]:
        for number, text in lines:
            yield number, dict(cell.split("=", 1) for cell in text.split("\t") if "=" in cell)
        return
    delimiter = max("\t,;", key=lines[0][1].count)

    def cells(text: str) -> list[str]:
        if delimiter == "\t":
            return [cell.strip() for cell in text.split("\t")]
        if "Date_time" in lines[0][1] and delimiter == ",":  # Weka's own CSV quotes as ARFF does
            return [cell or "" for cell in split_values(text)]
        return [re.sub(r"^'(?=[-=+@])", "", cell.strip()) for cell in next(csv.reader([text], delimiter=delimiter))]

    names: list[str] = []
    for number, text in lines:
        try:
            row = cells(text)
        except (ValueError, csv.Error) as error:
            raise file_error(path, number, str(error)) from None
        if names and len(row) != len(names):
            raise file_error(path, number, f"the row has {len(row)} values, but the header names {len(names)}")
        if names:
            yield number, dict(zip(names, row))
        names = names or row


def _number(value: Any) -> float:
    if value in (None, "", "?"):
        return nan
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        raise ValueError(f"{value!r} is not a number") from None


def _dataset_name(relation: Any) -> str:
    return re.split(r":\s*-|-weka\.filters", str(relation))[0].strip()


def _from_weka(record: dict[str, Any]) -> Result:
    if not record["Key_Dataset"] or not record["Key_Scheme"]:
        raise ValueError("the row names no data set or no scheme")
    by_name = {name.lower(): value for name, value in record.items()}
    train_size, test_size, fit, predict = (_number(record.get(name)) for name in (*_SIZES, *_TIMES))
    return Result(
        _dataset_name(record["Key_Dataset"]),
        str(record["Key_Scheme"]),
        str(record.get("Key_Scheme_options", "")),
        int(_number(record["Key_Run"])),
        int(_number(record.get("Key_Fold", 1))),
        train_size,
        test_size,
        {name: _number(by_name[name]) for name in MEASURES if name in by_name},
        fit,
        predict,
        str(record.get("Convention", "weka")),
    )


def _from_meka(record: dict[str, Any]) -> Result:
    scheme, _, options = record["Classifier"].partition(" ")
    if any(name.endswith("-Mean") for name in record):
        raise KeyError("Run")
    return Result(
        _dataset_name(record["Relation"]),
        scheme.replace("meka.classifiers.multilabel.", "MEKA "),
        options,
        int(_number(record.get("Run", 1))),
        int(_number(record.get("Fold", 1))),
        _number(record.get("Number of training instances")),
        _number(record.get("Number of test instances")),
        {
            name: _number(record[measure.meka])
            for name, measure in MEASURES.items()
            if measure.meka in record and measure.meka
        },
        _number(record.get("Build Time")),
        _number(record.get("Test Time")),
        "meka",
    )
