"""`lflc predict`."""

from pathlib import Path
from typing import Any

import click

from lflc_weka.cli import options
from lflc_weka.cli.reading import DATA_OR_PIPE, reading, reading_arguments
from lflc_weka.errors import LflcError
lazy from lflc_weka.data.output import protect_inputs
lazy from lflc_weka.learners.files import read_model
lazy from lflc_weka.reports.predictions import predict_file
lazy from lflc_weka.rules import parse_threshold


@click.command()
@click.argument("model_path", metavar="MODEL", type=options.FILE)
@click.argument("path", metavar="DATA", type=DATA_OR_PIPE)
@click.option(
    "-o",
    "--output",
    type=options.NEW_FILE,
    help="A .csv, .tsv, .arff, .jsonl or .parquet file. By default CSV is printed.",
)
@click.option("--probabilities", is_flag=True, help="Give each label's probability instead of the labels.")
@click.option("--top-k", type=click.IntRange(1), metavar="K", help="Give the K best labels and their probabilities.")
@click.option("--threshold", metavar="RULE", help="A number, top:K or f1, instead of the model's own rule.")
@options.trust
@options.jobs
@reading
def predict(
    model_path: Path,
    path: Path,
    output: Path | None,
    probabilities: bool,
    top_k: int | None,
    threshold: str | None,
    **given: Any,
) -> None:
    """Predict the labels of new rows. DATA may be - for standard input.

    Columns are matched to the training data by name, and label columns may be absent. Identifiers are carried
    through. --xml, --labels, --text and --nominal are needed only by a model that was fitted on bare arrays.
    """
    forms = {"--probabilities": probabilities, "--top-k": top_k, "--threshold": threshold is not None}
    chosen = [name for name, is_given in forms.items() if is_given]
    if len(chosen) > 1:
        raise LflcError(f"{' and '.join(chosen)} each ask for another form of output; give one of them")

    if output:
        protect_inputs(output, [model_path, given["xml"]])
    _, model = read_model(model_path, given["trust"])
    if threshold is not None:
        model = model.with_threshold(parse_threshold(threshold))
    count = predict_file(
        model,
        path,
        output,
        probabilities=probabilities,
        top_k=top_k,
        n_jobs=given["jobs"] or -1,
        **reading_arguments(given),
    )
    if output:
        click.echo(f"Wrote {count:,} rows to {output}", err=True)
