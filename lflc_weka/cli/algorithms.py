"""`lflc algorithms`."""

import json

import click

from lflc_weka.cli import options
lazy from lflc_weka.experiments.json_files import json_ready
lazy from lflc_weka.learners.registry import LEARNERS
lazy from lflc_weka.learners.resolver import resolve
lazy from lflc_weka.reports.algorithms import description, print_algorithms


@click.command()
@click.argument("name", required=False)
@options.form("table", "json")
def algorithms(name: str | None, form: str) -> None:
    """List the learners, their papers and their parameters."""
    learners = {key: resolve(key) for key in ([name] if name else LEARNERS)}
    if form == "json":
        click.echo(json.dumps(json_ready({key: description(learner) for key, learner in learners.items()}), indent=2))
    else:
        print_algorithms(learners)
