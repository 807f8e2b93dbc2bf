"""`lflc transform`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lflc_weka.cli import options
from lflc_weka.cli.progress import progress
from lflc_weka.errors import LflcError

if TYPE_CHECKING:
    pass


@click.command()
@click.argument("path", metavar="DATA", type=options.FILE)
@click.option("-o", "--output", required=True, type=options.NEW_FOLDER, help="A new or empty folder.")
@options.test
@options.algorithm
@options.parameter
@options.seed
@options.jobs
@options.reading
def transform(path: Path, output: Path, test: Path | None, **given: Any) -> None:
    """Write each label's features as an ARFF file.

    The label is the last attribute. A test file is mapped by the training centres, into NAME.test.arff.
    """
    from lflc_weka.data.dataset import load_dataset
    from lflc_weka.learners.label_specific import PerLabelLearner
    from lflc_weka.reports.label_files import write_label_files

    learner = options.recipe(given).build(given["seed"], given["jobs"] or -1)
    if not isinstance(learner, PerLabelLearner):
        raise LflcError(
            f"{given['algorithm']} has no one set of features for each label; try lflc, lift or a LIFT variant"
        )
    data = options.training_data(path, given["xml"], given["labels"], given["identifiers"])
    with progress(f"Features of {data.name}"):
        write_label_files(output, learner, data, load_dataset(test, like=data) if test else None)
    click.echo(f"Wrote the files of {data.Y.shape[1]:,} labels to {output}", err=True)
