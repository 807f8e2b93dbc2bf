"""`lflc transform`."""

from pathlib import Path
from typing import Any

import click

from lflc_weka.cli import options
from lflc_weka.cli.progress import progress
from lflc_weka.cli.reading import load_data, reading
lazy from lflc_weka.reports.label_files import write_label_files


@click.command()
@click.argument("path", metavar="DATA", type=options.FILE)
@click.option("-o", "--output", required=True, type=options.NEW_FOLDER, help="A new or empty folder.")
@click.option("--test", type=options.FILE, help="A test file, matched to DATA by column name.")
@options.algorithm
@options.parameter
@options.seed
@options.jobs
@reading
def transform(path: Path, output: Path, test: Path | None, **given: Any) -> None:
    """Write each label's features as an ARFF file.

    The label is the last attribute. A test file is mapped by the training centres, into NAME.test.arff.
    """
    learner = options.recipe(given).build(given["seed"], given["jobs"] or -1)
    data = load_data(path, given)
    test_data = load_data(test, given, like=data) if test else None
    with progress(f"Features of {data.name}"):
        write_label_files(output, learner, data, test_data)
    click.echo(f"Wrote the files of {data.Y.shape[1]:,} labels to {output}", err=True)
