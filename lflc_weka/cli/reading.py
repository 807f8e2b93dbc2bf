"""The options that say how to read a data file."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lflc_weka.cli.options import FILE, Options, together

if TYPE_CHECKING:
    from lflc_weka.data.dataset import Dataset
    from lflc_weka.data.schema import Schema

reading = together(
    click.option("--xml", type=FILE, help="MULAN's label file. By default NAME.xml beside the data."),
    click.option(
        "--labels",
        metavar="N|NAMES",
        help="The first N columns, the last -N, names between commas, or one column of tags.",
    ),
    click.option(
        "--id", "identifiers", metavar="NAME", multiple=True, help="A column to carry along, not to learn from."
    ),
    click.option("--text", metavar="NAME", multiple=True, help="A column of free text."),
    click.option("--nominal", metavar="NAME", multiple=True, help="A column of categories."),
    click.option("--encoding", metavar="NAME", help="The encoding of a text file, such as cp1252. By default UTF-8."),
)


def load_data(path: Path, given: Options, like: "Dataset | Schema | None" = None) -> "Dataset":
    """Load a file as the ``reading`` options say, or to match the training data ``like``."""
    from lflc_weka.data.dataset import load_dataset

    if like is not None:
        return load_dataset(path, encoding=given.get("encoding"), like=like)
    data = load_dataset(
        path,
        given.get("xml"),
        given.get("labels"),
        identifiers=given.get("identifiers", ()),
        text=given.get("text", ()),
        nominal=given.get("nominal", ()),
        encoding=given.get("encoding"),
    )
    for name, reason in data.left_out.items():
        click.echo(f"Left out {name!r}: {reason}.", err=True)
    return data
