"""Predict a file's rows, and write the predictions as they come."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from lflc_weka.data.choices import Choices, LabelChoice
from lflc_weka.data.loading import FilePath, as_names
from lflc_weka.data.output import protect_inputs
from lflc_weka.data.row_files import ROW_FILES, ZERO_OR_ONE, OutputRow, RowFile
from lflc_weka.data.streaming import RowStream
from lflc_weka.data.table import INTEGER, Attribute
from lflc_weka.data.writers import distinct_names
from lflc_weka.errors import LflcError, file_error
from lflc_weka.model import Model
from lflc_weka.prediction import Prediction
from lflc_weka.reports.prediction_files import TITLE, prediction_file
from lflc_weka.rules import ranking


def predict_file(
    model: Model | Any,
    path: FilePath,
    output: FilePath | None = None,
    *,
    probabilities: bool = False,
    top_k: int | None = None,
    identifiers: Sequence[str] = (),
    xml: FilePath | None = None,
    labels: LabelChoice = None,
    text: Sequence[str] = (),
    nominal: Sequence[str] = (),
    encoding: str | None = None,
    n_jobs: int | None = -1,
) -> int:
    """Write a row of predictions for each row of a file, as ``lflc predict`` does.

    Parameters
    ----------
    model : Model, or a fitted estimator
    path : path
        The rows, in any format that ``load_dataset`` reads. ``-`` is standard input.
    output : path, optional
        A .csv, .tsv, .arff, .jsonl or .parquet file, which is new, empty, or was written by an earlier call.
        By default CSV is printed.
    probabilities : bool
        Give each label's probability, and not 0 or 1, or the tags.
    top_k : int, optional
        Give this many of the best labels, and their probabilities.
    identifiers : list of str
        Further columns to carry through.
    xml, labels, text, nominal, encoding
        As in ``load_dataset``. Only a model that was fitted without names needs the first four.
    n_jobs : int
        Threads; -1 for every core.

    Returns
    -------
    int
        The number of rows written.

    Examples
    --------
    >>> import tempfile
    >>> from lflc_weka import MLkNN, load_dataset
    >>> model = MLkNN().fit(load_dataset("arff/digits.arff"))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     predict_file(model, "arff/digits.arff", f"{folder}/best.jsonl", top_k=2)
    1797
    """
    model = getattr(model, "model_", model)
    if top_k is not None and (probabilities or top_k < 1):
        raise LflcError("top_k must be at least 1, and gives its own probabilities")
    output = None if output is None else Path(output)
    writer = _writer_for(output, Path(path))
    names = (as_names(identifiers), as_names(text), as_names(nominal))
    choices = Choices(Path(xml) if xml else None, labels, *names, like=model.schema)
    rows = RowStream(Path(path), choices, model.label_count, encoding)
    _check_width(rows, model)
    label_names = model.summary.label_names or rows.schema.labels
    answers = _Answers(tuple(label_names), rows.schema.tag_column, probabilities, top_k)
    columns = [*_carried_columns(rows.carried, answers.columns), *answers.columns]
    written = [column.name for column in columns]
    destination = (
        nullcontext(sys.stdout)
        if output is None
        else prediction_file(output, writer, rows.schema, answers.labels, written)
    )
    blocks = _predicted_rows(model, rows, answers, len(columns), n_jobs)
    # A fault in the first rows is found before anything is printed.
    first = next(blocks)
    count = 0
    with destination as stream, closing(writer(stream, answers.title, columns)) as file:
        for block in chain([first], blocks):
            file.write(block)
            count += len(block)
    return count


@dataclass(frozen=True)
class _Answers:
    """The columns that follow the identifiers: the best labels, the probabilities, the tags, or 0 and 1."""

    labels: tuple[str, ...]
    tag_column: Attribute | None
    probabilities: bool
    top_k: int | None

    @property
    def columns(self) -> list[Attribute]:
        if self.top_k:
            places = range(1, min(self.top_k, len(self.labels)) + 1)
            return [column for place in places for column in self._ranked_columns(place)]
        if self.probabilities:
            return [Attribute(label) for label in self.labels]
        if self.tag_column:
            return [self.tag_column]
        return [Attribute(label, "nominal", ZERO_OR_ONE) for label in self.labels]

    def _ranked_columns(self, place: int) -> tuple[Attribute, Attribute]:
        return Attribute(f"label_{place}", "nominal", self.labels), Attribute(f"probability_{place}")

    @property
    def title(self) -> str:
        """ARFF's relation, in which MEKA finds the number of 0/1 labels."""
        return TITLE if self.top_k or self.probabilities or self.tag_column else f"{TITLE}: -C -{len(self.labels)}"

    def rows(self, prediction: Prediction) -> list[list[Any]]:
        names = np.array(self.labels, object)
        if self.top_k:
            best = ranking(prediction.scores)[:, : self.top_k]
            cells = np.empty((len(best), 2 * best.shape[1]), object)
            cells[:, ::2] = names[best]
            cells[:, 1::2] = np.take_along_axis(prediction.probabilities, best, axis=1)
            return cells.tolist()
        if self.probabilities:
            return prediction.probabilities.tolist()
        if self.tag_column:
            return [[names[chosen].tolist()] for chosen in prediction.labels.astype(bool)]
        return prediction.labels.tolist()


def _writer_for(output: Path | None, source: Path) -> type[RowFile]:
    if output is None:
        return ROW_FILES[".csv"]
    protect_inputs(output, [source])
    if output.suffix.lower() not in ROW_FILES:
        raise file_error(output, None, "must end in .csv, .tsv, .arff, .jsonl or .parquet")
    return ROW_FILES[output.suffix.lower()]


def _check_width(rows: RowStream, model: Model) -> None:
    width = sum(feature.width for feature in rows.schema.features)
    if width != model.feature_count:
        message = f"has {width} feature columns, but the model, fitted without names, needs {model.feature_count}"
        raise file_error(rows.path, None, message)


def _carried_columns(carried: Sequence[Attribute], answers: Sequence[Attribute]) -> list[Attribute]:
    """The identifiers, under names that no answer has."""
    names = distinct_names([*(column.name for column in answers), *(column.name or "id" for column in carried)])
    return [
        Attribute(name, "string", spelling=INTEGER if column.spelling == INTEGER else "")
        for name, column in zip(names[len(answers) :], carried)
    ]


def _predicted_rows(
    model: Model, rows: RowStream, answers: _Answers, width: int, n_jobs: int | None
) -> Iterator[list[OutputRow]]:
    """Blocks of output. A blank row of the file gets a blank row, so that the others stay beside their own."""
    blank = [None] * width
    for data, blanks_before in rows:
        for block, prediction in model.predict_blocks(data, n_jobs):
            written: list[OutputRow] = []
            for row, answer in enumerate(answers.rows(prediction), block.start):
                written.extend([blank] * blanks_before[row])
                written.append([*(texts[row] for texts in data.identifiers.values()), *answer])
            yield written
