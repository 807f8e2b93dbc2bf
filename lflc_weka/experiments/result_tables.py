"""Results as one table, for Weka's Analyse tab and for spreadsheets."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any

from lflc_weka.data.output import atomic_file
from lflc_weka.data.table import Attribute
from lflc_weka.data.writers import write_arff_header, write_arff_rows, write_csv_rows
from lflc_weka.evaluation.assignments import options_text
from lflc_weka.experiments.results import Result, learner_names

# The Analyse tab finds these by name. Without the two sizes its corrected t-test silently becomes the plain one.
KEYS = ["Key_Dataset", "Key_Run", "Key_Fold", "Key_Scheme", "Key_Scheme_options", "Key_Scheme_version_ID"]
SIZES = ["Number_of_training_instances", "Number_of_testing_instances"]
TIMES = ["Elapsed_Time_training", "Elapsed_Time_testing"]


def write_results(path: Path, results: Sequence[Result]) -> None:
    """ARFF or CSV, by the suffix."""
    columns = _columns(results)
    rows = [list(row) for row in zip(*columns.values())]
    with atomic_file(path) as stream:
        if path.suffix == ".csv":
            write_csv_rows(stream, [list(columns), *rows])
        else:
            write_arff_header(stream, "results", [_attribute(name, values) for name, values in columns.items()])
            write_arff_rows(stream, rows)


def _attribute(name: str, values: list[Any]) -> Attribute:
    if values and isinstance(values[0], str):
        return Attribute(name, "nominal", tuple(dict.fromkeys(values)))
    return Attribute(name)


def _columns(results: Sequence[Result]) -> dict[str, list[Any]]:
    measures = dict.fromkeys(name for result in results for name in result.measures)
    header = [*KEYS, *SIZES, *map(str.capitalize, measures), *TIMES, "Convention"]
    header += ["Name", "Protocol", "Seed", "Data_checksum", "Split_checksum", "Elapsed_Time_tuning", "Tuned"]
    names = learner_names(results)
    columns: dict[str, list[Any]] = {name: [] for name in header}
    for result, dataset in zip(results, _dataset_keys(results)):
        row = [
            *(dataset, str(result.run), str(result.fold), result.scheme, result.options, "1"),
            *(result.train_size, result.test_size),
            *(result.measures.get(name) for name in measures),
            *(result.fit_seconds, result.predict_seconds, result.source),
            *(names[result.learner], result.protocol, result.seed, result.data_checksum, result.split_checksum),
            *(result.tune_seconds, options_text(result.tuned)),
        ]
        for column, value in zip(columns.values(), row):
            column.append(value)
    return columns


def _dataset_keys(results: Sequence[Result]) -> list[str]:
    """Weka pairs results by data set, run and fold, so whatever else differs goes into the data set's name."""
    conditions = [(result.protocol, f"seed {result.seed}", f"{result.source} convention") for result in results]
    differs = [len(set(values)) > 1 for values in zip(*conditions)]
    if not any(differs):
        return [result.dataset for result in results]
    return [
        f"{result.dataset} ({', '.join(compress(condition, differs))})"
        for result, condition in zip(results, conditions)
    ]
