"""Read results: an experiment's folder or its results.csv and results.arff, or the files of Weka and MEKA."""

import csv
import re
from collections.abc import Iterator, Sequence
from math import nan
from pathlib import Path
from typing import Any, NamedTuple

from lflc_weka.data.arff_reader import read_arff
from lflc_weka.data.arff_syntax import split_values
from lflc_weka.data.text import numbered_lines, plain_name
from lflc_weka.errors import file_error
from lflc_weka.evaluation.assignments import parse_value
from lflc_weka.evaluation.registry import MEASURES, is_measure
from lflc_weka.experiments.results import Result
from lflc_weka.experiments.store import read_experiment
from lflc_weka.numerics.matrices import to_dense
from lflc_weka.reports.protocols import with_protocols

# A result file has a learner's parameters only as text.
_PLAIN_SETTING = re.compile(r"(?<!\S)(\w+)=([\w.+-]+)(?!\S)")


class ResultRow(NamedTuple):
    line: int
    values: dict[str, Any]


def read_results(path: Path) -> Sequence[Result]:
    """Every result has a protocol and a split's checksum, which are made up for files that do not record them."""
    if path.is_dir():
        return with_protocols(read_experiment(path), str(path.resolve()))
    is_arff = plain_name(path).suffix.lower() == ".arff"
    results = [_result(path, row) for row in (_arff_rows(path) if is_arff else _text_rows(path))]
    if not any(result.measures for result in results):
        raise file_error(path, None, "holds no multi-label measure, such as Hamming_loss")
    return with_protocols(results, str(path.resolve()))


def _result(path: Path, row: ResultRow) -> Result:
    if any(name.endswith("-Mean") for name in row.values):
        raise file_error(path, None, "holds MEKA's averages; give its KeyValuePairs or TabSeparated file")
    try:
        return _from_meka(row.values) if "Classifier" in row.values else _from_weka(row.values)
    except KeyError as error:
        raise file_error(path, row.line, f"is not a result file of Weka or MEKA: it has no {error} column") from None
    except (ValueError, OverflowError) as error:
        raise file_error(path, row.line, str(error)) from None


def _arff_rows(path: Path) -> Iterator[ResultRow]:
    table = read_arff(path)
    names = [attribute.name for attribute in table.attributes]
    for block in table.blocks:
        texts = [block.strings if attribute.kind == "string" else attribute.values for attribute in table.attributes]
        for line, numbers in zip(block.lines.tolist(), to_dense(block.values).tolist()):
            yield ResultRow(line, dict(zip(names, map(_arff_value, numbers, texts))))


def _arff_value(number: float, texts: Sequence[str]) -> str | float:
    """A nominal or string value is held as an index into its texts."""
    if number != number:
        return ""
    return texts[int(number)] if texts else number


def _text_rows(path: Path) -> Iterator[ResultRow]:
    lines = [(number, text.rstrip("\n")) for number, text in numbered_lines(path) if text.strip(",;\t \n")]
    if not lines:
        raise file_error(path, None, "is empty")
    first_line = lines[0][1]
    if "Classifier=" in first_line:
        for number, text in lines:
            yield ResultRow(number, dict(pair.split("=", 1) for pair in text.split("\t") if "=" in pair))
        return
    names: list[str] = []
    for number, text in lines:
        try:
            values = _split_line(text, first_line)
        except (ValueError, csv.Error) as error:
            raise file_error(path, number, str(error)) from None
        if not names:
            names = values
        elif len(values) == len(names):
            yield ResultRow(number, dict(zip(names, values)))
        else:
            raise file_error(path, number, f"the row has {len(values)} values, but the header names {len(names)}")


def _split_line(text: str, header: str) -> list[str]:
    delimiter = max("\t,;", key=header.count)
    if delimiter == "\t":
        return [value.strip() for value in text.split("\t")]
    if delimiter == "," and "Date_time" in header:
        # Weka's own CSV quotes as ARFF does.
        return [value or "" for value in split_values(text)]
    # Our own CSV puts an apostrophe before a text that a spreadsheet would run.
    return [re.sub(r"^'(?=[-=+@])", "", value.strip()) for value in next(csv.reader([text], delimiter=delimiter))]


def _number(value: Any) -> float:
    if value in (None, "", "?"):
        return nan
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        raise ValueError(f"{value!r} is not a number") from None


def _dataset_name(relation: Any) -> str:
    """Without MEKA's options, and the names of Weka's filters."""
    return re.split(r":\s*-|-weka\.filters", str(relation))[0].strip()


def _without_conditions(dataset: str, protocol: str) -> str:
    """Our files add the protocol, the seed or the convention to the name where they differ, for Weka's sake."""
    condition = rf"(?:{re.escape(protocol)}|seed \w+|\w+ convention)"
    return re.sub(rf" \({condition}(?:, {condition})*\)$", "", dataset) if protocol else dataset


def _from_weka(values: dict[str, Any]) -> Result:
    """From a row of Weka's Experimenter, or one of ours, which has the same columns and some more."""
    if not values["Key_Dataset"] or not values["Key_Scheme"]:
        raise ValueError("the row names no data set or no scheme")
    protocol = str(values.get("Protocol", ""))
    seed = _number(values.get("Seed"))
    measures = {name.lower(): _number(value) for name, value in values.items() if is_measure(name.lower())}
    has_failed = all(value != value for value in measures.values())
    options = str(values.get("Key_Scheme_options", ""))
    return Result(
        dataset=_without_conditions(_dataset_name(values["Key_Dataset"]), protocol),
        scheme=str(values["Key_Scheme"]),
        options=options,
        parameters={name: parse_value(text) for name, text in _PLAIN_SETTING.findall(options)},
        run=int(_number(values["Key_Run"])),
        fold=int(_number(values.get("Key_Fold", 1))),
        train_size=_number(values.get("Number_of_training_instances")),
        test_size=_number(values.get("Number_of_testing_instances")),
        measures={} if has_failed else measures,
        fit_seconds=_number(values.get("Elapsed_Time_training")),
        predict_seconds=_number(values.get("Elapsed_Time_testing")),
        tune_seconds=_number(values.get("Elapsed_Time_tuning", 0)),
        source=str(values.get("Convention", "weka")),
        name=str(values.get("Name", "")),
        protocol=protocol,
        seed=int(seed) if seed == seed else None,
        data_checksum=str(values.get("Data_checksum", "")),
        split_checksum=str(values.get("Split_checksum", "")),
    )


def _from_meka(values: dict[str, Any]) -> Result:
    scheme, _, options = values["Classifier"].partition(" ")
    present = {name: measure.meka for name, measure in MEASURES.items() if measure.meka and measure.meka in values}
    return Result(
        dataset=_dataset_name(values["Relation"]),
        scheme=scheme.replace("meka.classifiers.multilabel.", "MEKA "),
        options=options,
        run=int(_number(values.get("Run", 1))),
        fold=int(_number(values.get("Fold", 1))),
        train_size=_number(values.get("Number of training instances")),
        test_size=_number(values.get("Number of test instances")),
        measures={name: _number(values[column]) for name, column in present.items()},
        fit_seconds=_number(values.get("Build Time")),
        predict_seconds=_number(values.get("Test Time")),
        source="meka",
    )
