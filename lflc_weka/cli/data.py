"""`lflc info` and `lflc fetch`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from lflc_weka.cli import options


@click.command()
@click.argument("path", metavar="DATA", type=options.FILE)
@options.reading
@options.form("table", "json", "csv")
def info(path: Path, xml: Path | None, labels: str | None, identifiers: tuple[str, ...], form: str) -> None:
    """Describe a data set and its labels.

    A label's imbalance is the most frequent label's count divided by its own.
    """
    from lflc_weka.data.dataset import load_dataset
    from lflc_weka.data.statistics import describe
    from lflc_weka.data.writers import write_csv_rows
    from lflc_weka.reports.document import Table, number
    from lflc_weka.reports.terminal import print_table

    def text(value: Any) -> str:
        if isinstance(value, bool | list):
            return ", ".join(value) or "none" if isinstance(value, list) else "yes" if value else "no"
        return str(value) if isinstance(value, int | str) else number(value)

    facts = describe(load_dataset(path, xml, labels, identifiers=identifiers))
    if form == "json":
        click.echo(json.dumps(facts, indent=2))
        return
    counts, imbalance, facts["labels"] = facts["labels"], facts.pop("imbalance"), len(facts["labels"])
    if form == "csv":
        write_csv_rows(sys.stdout, [list(facts), [text(v) if isinstance(v, list) else v for v in facts.values()]])
        return
    name = facts.pop("name")
    print_table(
        Table(name, ["Property", "Value"], [[k.replace("_", " ").capitalize(), text(v)] for k, v in facts.items()])
    )
    click.echo()
    rows = [
        [label, str(count), number(count / facts["instances"]), number(imbalance[label], 1)]
        for label, count in counts.items()
    ]
    print_table(Table("", ["Label", "Rows", "Frequency", "Imbalance"], rows))


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("-o", "--output", type=options.NEW_FOLDER, help="Copy the files here. By default they stay in the cache.")
@click.option("--base-url", envvar="LFLC_DATA_URL", metavar="URL", help="A mirror of MULAN's data/multi-label folder.")
def fetch(names: tuple[str, ...], output: Path | None, base_url: str | None) -> None:
    """Download public data sets, and print their paths.

    Without a name, list them, and say where to get the papers' other data sets.
    """
    from lflc_weka.data import downloads

    if not names:
        click.echo(f"Can be fetched: {', '.join(downloads.catalogue())}")
        click.echo("\n".join(f"{name} is {place}" for name, place in downloads.ELSEWHERE.items()))
    for name in names:
        click.echo(downloads.fetch(name, output, base_url or downloads.BASE_URL))
