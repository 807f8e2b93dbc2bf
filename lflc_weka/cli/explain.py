"""`lflc explain`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from lflc_weka.cli import options
from lflc_weka.cli.reading import load_data, reading, reading_arguments
lazy from lflc_weka.learners.files import read_model
lazy from lflc_weka.model import Model
lazy from lflc_weka.reports import explanation, label_trees
lazy from lflc_weka.reports.document import TextTable
lazy from lflc_weka.reports.explanation import reason_tables
lazy from lflc_weka.reports.label_pictures import write_pictures
lazy from lflc_weka.reports.reasons import explain_row
lazy from lflc_weka.reports.terminal import print_table


@click.command()
@click.argument("model_path", metavar="MODEL", type=options.FILE)
@click.argument("path", metavar="[DATA]", type=options.FILE, required=False)
@click.option("--row", type=click.IntRange(1), metavar="N", help="Show what raised the labels of DATA's Nth row.")
@click.option("--label", metavar="NAME", help="Show this label's weightiest centres, or its own columns.")
@click.option("--top", type=click.IntRange(1), default=8, help="How many centres, columns or words to show.")
@click.option("-o", "--output", type=options.NEW_FOLDER, help="Write the trees and the correlation heat map here.")
@options.form("text", "dot")
@options.trust
@reading
@click.pass_context
def explain(context: click.Context, model_path: Path, path: Path | None, form: str, **given: Any) -> None:
    """Show what a model relies on: for all labels, for one, or for one row.

    Without options it shows the label trees, and each label's cutoff. Rows count from 1, without the header.
    --xml and --labels are needed only by a model that was fitted on bare arrays.
    """
    _check_usage(context, path, form, given)
    _, model = read_model(model_path, given["trust"])
    if path:
        _print(_row_tables(model, path, given))
    elif given["label"] is not None:
        label = model.label_index(given["label"])
        _print([*explanation.label_tables(model, label, given["top"]), explanation.labels_table(model, [label])])
    elif form == "dot":
        click.echo(label_trees.trees_dot(model), nl=False)
    else:
        click.echo(label_trees.model_trees_text(model))
        _print([explanation.labels_table(model)])
    if given["output"]:
        names = write_pictures(model, given["output"], protected=[model_path, path])
        click.echo(f"Wrote {', '.join(names)} to {given['output']}", err=True)


def _check_usage(context: click.Context, path: Path | None, form: str, given: dict[str, Any]) -> None:
    is_detailed = given["label"] is not None or given["row"] is not None
    if (path is None) != (given["row"] is None):
        raise click.UsageError("DATA and --row go together: lflc explain MODEL DATA --row N.")
    if form == "dot" and is_detailed:
        raise click.UsageError("--format dot draws the label trees, so it does not go with --label or --row.")
    if context.get_parameter_source("top") is not ParameterSource.DEFAULT and not is_detailed:
        raise click.UsageError("--top goes with --label or --row.")
    if path is None and reading_arguments(given):
        raise click.UsageError("The options for reading go with DATA.")


def _row_tables(model: Model, path: Path, given: dict[str, Any]) -> list[TextTable]:
    data = load_data(path, given, like=model.schema)
    row = given["row"] - 1
    tables = reason_tables(explain_row(model, data, row, given["top"], given["label"]))
    identity = "".join(f", {name} {texts[row]}" for name, texts in list(data.identifiers.items())[:1])
    tables[0].caption = f"Row {row + 1}{identity}. {tables[0].caption}"
    return tables


def _print(tables: list[TextTable]) -> None:
    for table in tables:
        print_table(table)
        click.echo()
