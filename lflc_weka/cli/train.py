"""`lflc train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lflc_weka.cli import options
from lflc_weka.cli.progress import progress

if TYPE_CHECKING:
    pass


@click.command()
@click.argument("path", metavar="DATA", type=options.FILE)
@click.option("-o", "--output", required=True, type=options.NEW_FILE, help="The model file to write.")
@options.algorithm
@options.learning
@options.reading
def train(path: Path, output: Path, **given: Any) -> None:
    """Fit a learner on all rows, and save the model."""
    options.warm_up_java(given)
    from lflc_weka.data.output import atomic_file, protect_others
    from lflc_weka.learners import model_file

    options.protect_inputs(output, path, given["xml"])
    protect_others(output, b"model.json")
    data, recipe = (
        options.training_data(path, given["xml"], given["labels"], given["identifiers"]),
        options.recipe(given),
    )
    # The file is opened first, so that a path that cannot be written does not cost the training.
    with atomic_file(output, binary=True) as stream, progress(f"{recipe.algorithm} on {data.name}"):
        learner = recipe.fit(data, given["seed"], given["jobs"] or -1)
        stream.write(model_file.dumps(learner))
    tuned = "".join(f"; tuned {name}={getattr(learner, name)}" for name in recipe.tune)
    size = f"{len(data.Y):,} rows, {len(data.schema.features):,} features, {data.Y.shape[1]:,} labels"
    click.echo(f"Saved {recipe.algorithm} to {output} ({size}{tuned})", err=True)
