"""`lflc reproduce`."""

from pathlib import Path
from typing import Any

import click

from lflc_weka.cli import options
from lflc_weka.cli.experiment import say_outcome
from lflc_weka.cli.progress import progress
lazy from lflc_weka.reports.reproduction import reproduce as run_paper
lazy from lflc_weka.reports.terminal import print_sections


@click.command()
@click.argument("paper", type=click.Choice(["lflc", "lift-variants"]))
@click.option("--data-dir", type=options.FOLDER, help="Where the data sets are. By default the cache of `lflc fetch`.")
@click.option("-o", "--output", required=True, type=options.NEW_FOLDER, help="The experiment's folder.")
@click.option(
    "-d", "--dataset", "datasets", metavar="NAME", multiple=True, help="Only this data set: the paper's, or any file."
)
@options.learners("Only this learner. One from outside the paper is set against the best published figures.")
@click.option(
    "--sensitivity/--no-sensitivity",
    default=None,
    help="Vary LFLC's r and t. By default that is done without -a, on data sets of under 5,000 rows.",
)
@options.repeats("Repetitions of the paper's split. By default 10.")
@options.base
@options.seed
@options.jobs
@options.scheduler
@click.pass_context
def reproduce(context: click.Context, paper: str, output: Path, jobs: int | None, **given: Any) -> None:
    """Rerun a paper, beside its published figures.

    It runs on whichever of the paper's data sets are at hand, resumes like an experiment, and writes a report.
    """
    with progress("Trials") as show_progress:
        done = run_paper(paper, output, n_jobs=jobs, progress=show_progress, **given)
    say_outcome(done.results)
    print_sections(done.summary)
    click.echo(f"Wrote {output / 'report.html'}", err=True)
    context.exit(1 if done.results.failures else 0)
