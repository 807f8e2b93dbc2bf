"""`lflc experiment`."""

import shlex
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from lflc_weka.cli import options
from lflc_weka.cli.progress import progress
from lflc_weka.cli.reading import reading
lazy from lflc_weka.evaluation.assignments import parse_grid
lazy from lflc_weka.experiments.plan import Plan
lazy from lflc_weka.experiments.results import Results
lazy from lflc_weka.experiments.runner import failure_lines

NOT_SETTINGS = ("parameters", "base", "threshold", "tune", "jobs", "scheduler")


@click.command()
@click.argument("paths", metavar="DATA... | FILE.toml", nargs=-1, required=True, type=options.FILE)
@click.option("-o", "--output", type=options.NEW_FOLDER, help="The experiment's folder.")
@options.learners('A learner, perhaps with its own parameters: "br hard=true name=BR", "mine.py:Mine tune:depth=2,4".')
@options.learning
@reading
@options.splitting
@options.scheduler
@options.hosts
@click.pass_context
def experiment(context: click.Context, paths: tuple[Path, ...], algorithms: tuple[str, ...], **given: Any) -> None:
    """Run a grid of data sets, learners and splits.

    -p NAME=V1,V2 tries each value, on the learners that have the parameter; --train-fraction, --hide-labels and
    --flip-labels also take several. Each result is kept, and a second run adds only the missing ones. A learner may
    also be any scikit-learn estimator, a MEKA command line, or mulan:NAME.
    """
    # Only what was typed is passed on, since a default must not override the TOML file.
    typed = [name for name in given if context.get_parameter_source(name) is not ParameterSource.DEFAULT]
    settings = {name: given[name] for name in typed if name not in NOT_SETTINGS}
    plan = Plan.of(paths, algorithms, options.parameter_grid(given), parse_grid(given["tune"]), settings)
    if "output" not in plan.settings:
        raise click.UsageError("Give the experiment's folder with -o.")

    with progress("Trials") as report:
        results = plan.run(plan.settings["output"], given["jobs"], given["scheduler"], report)
    say_outcome(results)
    click.echo(f"Next: lflc report {shlex.quote(str(results.folder))}", err=True)
    context.exit(1 if results.failures else 0)


def say_outcome(results: Results) -> None:
    for line in failure_lines(results.failures):
        click.echo(f"Error: {line}", err=True)
    counts = f"{results.ran} trials ran, {results.reused} were reused, {len(results.failures)} failed"
    click.echo(f"{counts}. See {results.folder / 'results.arff'}", err=True)
