"""`lflc predict`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lflc_weka.cli import options
from lflc_weka.errors import LflcError, file_error

if TYPE_CHECKING:
    from lflc_weka.learners.base import MultiLabelLearner


@click.command()
@click.argument("model", type=options.FILE)
@click.argument("path", metavar="DATA", type=options.FILE)
@click.option("-o", "--output", type=options.NEW_FILE, help="A .csv, .tsv or .arff file. By default CSV is printed.")
@click.option("--probabilities", is_flag=True, help="Give each label's probability instead of 0 or 1.")
@click.option("--top-k", type=click.IntRange(1), metavar="K", help="Give the K best labels and their probabilities.")
@click.option("--threshold", metavar="RULE", help="A number or top:K, instead of the model's own rule.")
@options.trust
@options.jobs
@options.reading
def predict(model: Path, path: Path, output: Path | None, probabilities: bool, top_k: int | None, **given: Any) -> None:
    """Predict the labels of new rows.

    Columns are matched to the training data by name, and label columns may be absent. Identifiers are carried
    through. --xml and --labels are needed only by a model that was fitted on bare arrays.
    """
    from lflc_weka.data.dataset import own_schema, stream_dataset
    from lflc_weka.data.output import atomic_file
    from lflc_weka.learners.catalog import load
    from lflc_weka.reports.predictions import write_predictions

    form = (output.suffix.lower()[1:] if output else "") or "csv"
    if output:
        options.protect_inputs(output, path, model, given["xml"])
    if output and form not in ("csv", "tsv", "txt", "arff"):
        raise file_error(output, None, "must end in .csv, .tsv or .arff")
    learner = load(model, given["trust"]).set_params(n_jobs=given["jobs"] or -1)
    if given["threshold"] is not None:
        _set_rule(learner, given["threshold"])
    schema = learner.schema_ or own_schema(path, given["xml"], given["labels"], given["identifiers"])
    if (width := len(schema.column_names)) != learner.n_features_in_:
        raise file_error(
            path,
            None,
            f"has {width} feature columns, but the model, fitted without names, needs {learner.n_features_in_}",
        )
    typed = [name.strip() for name in (given["labels"] or "").split(",")]
    if not learner.schema_ and typed != list(schema.labels) and set(typed) == set(schema.labels):
        message = f"has the labels in the order {', '.join(schema.labels)}, and --labels has another"
        raise file_error(path, None, f"{message}. A model fitted without names needs the columns as in training")
    labels = schema.labels if len(schema.labels) == len(learner.classes_) else _names(learner)[0]
    with atomic_file(output) if output else nullcontext(sys.stdout) as stream:
        parts = stream_dataset(path, schema, given["identifiers"])
        count = write_predictions(stream, form, learner, labels, parts, probabilities, top_k)
    if output:
        click.echo(f"Wrote {count:,} rows to {output}", err=True)


def _set_rule(learner: "MultiLabelLearner", text: str) -> None:
    from lflc_weka.evaluation.recipe import parse_value
    from lflc_weka.learners.parameters import check_parameters
    from lflc_weka.learners.thresholds import fixed_rule

    check_parameters({"threshold": (threshold := parse_value("threshold", text))})
    if threshold is not None and not fixed_rule(threshold):
        raise LflcError(f"{threshold} is learned from the training rows; give it to `lflc train`")
    learner.rule_ = None if threshold is None else fixed_rule(threshold)


def _names(learner: "MultiLabelLearner") -> tuple[list[str], list[str]]:
    if learner.schema_:
        return list(learner.schema_.labels), learner.schema_.column_names
    return [f"label_{i}" for i in learner.classes_], [f"x{i}" for i in range(learner.n_features_in_)]
