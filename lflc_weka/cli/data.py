"""`lflc info` and `lflc fetch`."""

import json
import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from lflc_weka.cli import options
from lflc_weka.cli.reading import DATA_OR_PIPE, load_data, reading
from lflc_weka.errors import LflcError
lazy from lflc_weka.data import downloads
lazy from lflc_weka.data.statistics import describe
lazy from lflc_weka.data.writers import write_csv_rows
lazy from lflc_weka.reports.document import TextTable, number
lazy from lflc_weka.reports.terminal import print_table

MOST_CATEGORY_COLUMNS = 5


@click.command()
@click.argument("path", metavar="DATA", type=DATA_OR_PIPE)
@reading
@options.form("table", "json", "csv")
def info(path: Path, form: str, **given: Any) -> None:
    """Describe a data set and its labels.

    A duplicate row has the same features as an earlier one. A label's imbalance is the most frequent label's count
    divided by its own. A category column is shown with its number of categories.
    """
    facts = describe(load_data(path, given))
    if form == "json":
        click.echo(json.dumps(facts, indent=2))
    elif form == "csv":
        summary = _summary(facts)
        values = [_text(value) if isinstance(value, list | dict) else value for value in summary.values()]
        write_csv_rows(sys.stdout, [list(summary), values])
    else:
        _print_tables(facts)


def _summary(facts: dict[str, Any]) -> dict[str, Any]:
    """The facts that have one value for the whole data set."""
    return {name: value for name, value in facts.items() if name != "imbalance"} | {"labels": len(facts["labels"])}


def _print_tables(facts: dict[str, Any]) -> None:
    summary = _summary(facts)
    title = summary.pop("name")
    properties = [
        [name.replace("_", " ").capitalize(), _text(value)] for name, value in summary.items() if value is not None
    ]
    print_table(TextTable(title, ["Property", "Value"], properties))
    click.echo()
    labels = [
        [label, str(count), number(count / facts["instances"]), number(facts["imbalance"][label], 1)]
        for label, count in facts["labels"].items()
    ]
    print_table(TextTable("", ["Label", "Rows", "Frequency", "Imbalance"], labels))


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return _categories_text(value)
    if isinstance(value, list):
        return ", ".join(value) or "none"
    return str(value) if isinstance(value, int | str) else number(value)


def _categories_text(counts: dict[str, int]) -> str:
    """The columns with the most categories come first, since those are the likeliest to be misread."""
    widest = sorted(counts, key=lambda name: -counts[name])[:MOST_CATEGORY_COLUMNS]
    shown = ", ".join(f"{name} ({counts[name]})" for name in widest) or "none"
    return shown if len(widest) == len(counts) else f"{shown} and {len(counts) - len(widest):,} more"


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("-o", "--output", type=options.NEW_FOLDER, help="Copy the files here. By default they stay in the cache.")
@click.option(
    "--base-url", envvar="LFLC_DATA_URL", metavar="URL", help="A mirror that has each file under its source's path."
)
@click.pass_context
def fetch(context: click.Context, names: tuple[str, ...], output: Path | None, base_url: str | None) -> None:
    """Download public data sets, and print their paths.

    Without a name, list them, and say where to get the papers' other data sets.
    """
    if names:
        for name in names:
            click.echo(downloads.fetch(name, output, base_url))
        return
    if output or context.get_parameter_source("base_url") == ParameterSource.COMMANDLINE:
        raise LflcError(f"Name the data sets to fetch: {', '.join(downloads.catalogue())}")
    click.echo(f"Can be fetched: {', '.join(downloads.catalogue())}")
    for name, place in downloads.ELSEWHERE.items():
        click.echo(f"{name} is {place}")
