"""`lflc train`."""

from pathlib import Path
from typing import Any

import click

from lflc_weka.cli import options
from lflc_weka.cli.progress import progress
from lflc_weka.cli.reading import load_data, reading
lazy from lflc_weka.data.output import atomic_file, protect_others
lazy from lflc_weka.evaluation.assignments import options_text
lazy from lflc_weka.learners.files import save_model
lazy from lflc_weka.reports.evaluation import fallback_notes


@click.command()
@click.argument("path", metavar="DATA", type=options.FILE)
@click.option("-o", "--output", required=True, type=options.NEW_FILE, help="The model file to write.")
@options.algorithm
@options.learning
@reading
@options.join
def train(path: Path, output: Path, join: Path | None, **given: Any) -> None:
    """Fit a learner on all rows, and save the model."""
    recipe = options.recipe_starting_java(given)
    options.protect_data(output, path, join, given["xml"])
    protect_others(output, b"model.json")
    if recipe.name:
        raise click.UsageError("name= is the name in tables of results, and a model has none.")
    data = load_data([path, join] if join else path, given)

    # The file is opened first, so that a path that cannot be written does not cost the training.
    with atomic_file(output, binary=True) as stream, progress(f"{recipe.scheme} on {data.name}"):
        trained = recipe.train(data, given["seed"], given["jobs"] or -1)
        save_model(stream, trained.learner, trained.model)

    for note in fallback_notes([trained.model.fallbacks], data.label_names):
        click.echo(note, err=True)
    row_count, label_count = data.Y.shape
    details = f"{row_count:,} rows, {len(data.schema.features):,} features, {label_count:,} labels"
    if trained.tuned:
        details += f"; tuned {options_text(trained.tuned)}"
    click.echo(f"Saved {recipe.scheme} to {output} ({details})", err=True)
