"""Predictions as CSV or ARFF, written a block at a time."""

from collections.abc import Iterable, Sequence
from typing import IO

import numpy as np

from lflc_weka.data.dataset import Dataset
from lflc_weka.data.table import Attribute
from lflc_weka.data.writers import distinct_names, write_arff_header, write_arff_rows, write_csv_rows
from lflc_weka.learners.base import MultiLabelLearner
from lflc_weka.learners.thresholds import ranking


def write_predictions(
    stream: IO[str],
    form: str,
    learner: MultiLabelLearner,
    labels: Sequence[str],
    parts: Iterable[Dataset],
    probabilities: bool,
    top: int | None,
) -> int:
    """Identifiers come first. Then 0/1 or a probability for each label, or the ``top`` labels with theirs."""
    if top:
        places = range(1, min(top, len(labels)) + 1)
        columns = [
            a
            for i in places
            for a in (Attribute(f"label_{i}", "nominal", tuple(labels)), Attribute(f"probability_{i}"))
        ]
    else:
        columns = [Attribute(label) if probabilities else Attribute(label, "nominal", ("0", "1")) for label in labels]
    count, delimiter = 0, "\t" if form == "tsv" else ","
    for part in parts:
        prediction = learner.predict_checked(part.X)
        if top:
            best, rows = ranking(prediction.scores)[:, :top], np.empty((len(part.lines), len(columns)), object)
            rows[:, ::2] = np.array(labels, object)[best]
            rows[:, 1::2] = np.take_along_axis(prediction.probabilities, best, axis=1)
        else:
            rows = prediction.probabilities if probabilities else prediction.labels
        carried = distinct_names([*(column.name for column in columns), *(name or "id" for name in part.identifiers)])[
            len(columns) :
        ]
        lines = ([*(texts[i] for texts in part.identifiers.values()), *row.tolist()] for i, row in enumerate(rows))
        if form == "arff":
            if not count:
                relation = "predictions" if top or probabilities else f"predictions: -C -{len(labels)}"
                write_arff_header(stream, relation, [*(Attribute(name, "string") for name in carried), *columns])
            write_arff_rows(stream, lines)
        else:
            write_csv_rows(stream, [] if count else [[*carried, *(column.name for column in columns)]], delimiter)
            write_csv_rows(stream, lines, delimiter)
        count += len(rows)
    return count
