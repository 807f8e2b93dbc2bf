"""`lflc report`."""

from pathlib import Path
from typing import Any

import click

from lflc_weka.cli import options
lazy from lflc_weka.evaluation.assignments import parse_value
lazy from lflc_weka.reports.report import report as make_report
lazy from lflc_weka.reports.terminal import print_sections


@click.command()
@click.argument("sources", metavar="[LABEL=]SOURCE...", nargs=-1, required=True)
@click.option(
    "-o", "--output", type=options.NEW_FOLDER, help="Where to write. By default the first experiment's folder."
)
@options.measures
@click.option(
    "-a",
    "--algorithm",
    "--learner",
    "learners",
    metavar="LEARNER",
    multiple=True,
    help='Only this learner: a shown name, or an algorithm with parameters, as in "lift ratio=0.1".',
)
@click.option("-d", "--dataset", "datasets", metavar="NAME", multiple=True, help="Only this data set.")
@click.option(
    "--control", metavar="LEARNER", help="The learner that the others are tested against. By default the first run."
)
@click.option("--alpha", type=options.Share(), default=0.05, help="The significance level.")
@click.option("--rope", type=float, default=0.01, help="The Bayesian test's region of practical equivalence.")
@click.option("--threshold", metavar="RULE", help="Decide the labels anew from the stored scores: a number, top:K, f1.")
@click.option("--per-label", is_flag=True, help="Add tables of the labels, for the measures that are means over them.")
@click.option("--rename", metavar="OLD=NEW", multiple=True, help="Rename a data set or a learner.")
@options.form("table", "markdown", "latex")
def report(sources: tuple[str, ...], measures: str | None, rename: tuple[str, ...], form: str, **given: Any) -> None:
    """Make tables, tests and plots from saved results.

    A source is an experiment's folder, or a result file of Weka's Experimenter or MEKA; a label goes before its
    learners' names. This writes report.html, report.md, report.tex, tables/ and figures/.
    """
    if not all("=" in pair for pair in rename):
        raise click.UsageError("--rename takes OLD=NEW.")
    new_names = dict(pair.split("=", 1) for pair in rename)
    if given["threshold"] is not None:
        given["threshold"] = parse_value(given["threshold"])
    made = make_report(*map(_source, sources), measures=measures or "paper", rename=new_names, **given)

    if form == "table":
        print_sections(made.sections)
    else:
        click.echo(made.markdown() if form == "markdown" else made.latex(), nl=False)
    if made.folder:
        click.echo(f"Wrote {made.folder / 'report.html'}, .md and .tex, and a file for each table", err=True)
    else:
        click.echo("Give -o DIR for the page, LaTeX and figures.", err=True)


def _source(text: str) -> str | dict[str, str]:
    if Path(text).exists() or "=" not in text:
        return text
    label, _, path = text.partition("=")
    return {label: path}
