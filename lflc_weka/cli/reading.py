"""The options that say how to read a data file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from lflc_weka.cli.options import FILE, Options, together
lazy from lflc_weka.data.choices import Choices
lazy from lflc_weka.data.dataset import Dataset
lazy from lflc_weka.data.loading import load_dataset, load_scored
lazy from lflc_weka.data.names import folded, listed
lazy from lflc_weka.data.schema import Schema

DATA_OR_PIPE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
MOST_NAMES = 20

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


def reading_arguments(given: Options) -> dict[str, Any]:
    """The ``reading`` options as arguments of ``load_dataset``."""
    names = ("xml", "labels", "identifiers", "text", "nominal", "encoding")
    return {name: given[name] for name in names if given.get(name)}


def load_data(
    path: Path | Sequence[Path],
    given: Options,
    like: Dataset | Schema | None = None,
    scored: bool = False,
    test: Path | None = None,
) -> Dataset:
    """Load files as the ``reading`` options say, and tell which columns are left out.

    With ``like``, the training data, the columns are matched to it. Rows that are ``scored`` must have its labels.
    """
    if given.get("xml") and given.get("labels"):
        click.echo(f"--labels decides which columns are the labels, and not {given['xml']}.", err=True)
    arguments = reading_arguments(given)
    if like is not None:
        schema = like.schema if isinstance(like, Dataset) else like
        # The options were meant for the training file, which may have identifiers that this one lacks.
        carried = set(map(folded, schema.identifiers))
        arguments["identifiers"] = [name for name in given.get("identifiers", ()) if folded(name) not in carried]
        encoding = arguments.pop("encoding", None)
        if scored:
            return load_scored(path, schema, encoding, Choices(**arguments))
        return load_dataset(path, encoding=encoding, like=schema, **arguments)
    data = load_dataset(path, test=test, **arguments)
    for reason in dict.fromkeys(data.left_out.values()):
        names = [name or "(no name)" for name, own in data.left_out.items() if own == reason]
        click.echo(f"Left out of the features: {listed(names, MOST_NAMES)} ({reason}).", err=True)
    return data
