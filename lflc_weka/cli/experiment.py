"""`lflc experiment`."""

import shlex
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from lflc_weka.cli import options
from lflc_weka.cli.progress import progress
from lflc_weka.errors import LflcError

if TYPE_CHECKING:
    from lflc_weka.experiments.grid import Entry, LearnerGrid
    from lflc_weka.experiments.results import Result

scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run the cells on this Dask cluster.")


@click.command()
@click.argument("paths", metavar="DATA... | FILE.toml", nargs=-1, required=True, type=options.FILE)
@click.option("-o", "--output", type=options.NEW_FOLDER, help="The experiment's folder.")
@click.option(
    "-a",
    "--algorithm",
    "algorithms",
    metavar="NAME",
    multiple=True,
    help='A learner, perhaps with its own parameters: "br hard=true".',
)
@options.learning
@options.reading
@options.splitting
@scheduler
@options.hosts
@click.pass_context
def experiment(context: click.Context, paths: tuple[Path, ...], **given: Any) -> None:
    """Run a grid of data sets, learners and splits.

    -p NAME=V1,V2 tries each value, on the learners that have the parameter. Finished cells are kept, and a second
    run does only the missing ones. A learner may also be a MEKA command line, or mulan:NAME.
    """
    from lflc_weka.data.writers import distinct_names
    from lflc_weka.experiments.config import Source, read_config
    from lflc_weka.experiments.grid import Entry, LearnerGrid, recipes_of

    learners, shared, sources = list(map(_learner, given["algorithms"])), LearnerGrid("", *options.grids(given)), []
    reading = {"xml": given["xml"], "labels": given["labels"], "id": given["identifiers"], "test": given["test"]}
    for path in paths:
        if path.suffix.lower() != ".toml":
            sources.append(Source(path, **reading))
            continue
        config = read_config(path)
        sources += [
            source._replace(**{name: value for name, value in reading.items() if value}) for source in config.sources
        ]
        learners += config.learners
        shared = LearnerGrid(
            "", {**config.shared.parameters, **shared.parameters}, {**config.shared.tune, **shared.tune}
        )
        for option in (option for option in context.command.params if option.name in config.settings):
            if option.name and context.get_parameter_source(option.name) is ParameterSource.DEFAULT:
                given[option.name] = option.type_cast_value(context, config.settings[option.name])
    if not given["output"] or not sources:
        raise click.UsageError("Give the experiment's folder with -o." if sources else "The file names no data.")
    if given["test"] and len(sources) > 1:
        raise click.UsageError("--test fits one data set. For several, give each its test file in a TOML file.")
    recipes = recipes_of(learners or [LearnerGrid("lflc")], shared, given["tune_measure"], options.classpath(given))
    loaded = [options.with_protocol(options.training_data(*source[:4]), source.test, given) for source in sources]
    names = distinct_names(source.name or data.name for source, (data, _) in zip(sources, loaded))
    entries = [Entry(name, data, protocol, recipes) for name, (data, protocol) in zip(names, loaded)]
    inputs = [path for source in sources for path in (source.path, source.xml, source.test)]
    _, failed = _run(entries, inputs, given["output"], given["convention"] or "paper", given)
    click.echo(f"Next: lflc report {shlex.quote(str(given['output']))}", err=True)
    context.exit(int(failed))


def _learner(text: str) -> "LearnerGrid":
    from lflc_weka.evaluation.recipe import parse_grid
    from lflc_weka.experiments.grid import LearnerGrid

    if text.startswith("meka."):
        return LearnerGrid(text)
    try:
        name, *assignments = shlex.split(text)
    except ValueError:
        raise LflcError(f"-a {text!r} is empty or has an unclosed quote") from None
    return LearnerGrid(name.lower(), parse_grid(assignments))


def _run(
    entries: list["Entry"], inputs: list[Path | None], folder: Path, convention: str, given: options.Options
) -> tuple[list["Result"], bool]:
    from lflc_weka.data.output import protect_inputs
    from lflc_weka.experiments.runner import run_grid
    from lflc_weka.experiments.store import Store
    from lflc_weka.reports.result_files import write_results

    store, files = Store(folder), [folder / "results.arff", folder / "results.csv"]
    for file in files:
        protect_inputs(file, inputs)
    with store.locked():
        with progress("Cells") as report:
            summary = run_grid(entries, store, convention, given["jobs"], given["scheduler"], report)
        results, failures = store.results(), defaultdict(list)
        for file in files:
            write_results(file, results)
    for cell, reason in summary.failures:
        failures[f"{cell.recipe} on {cell.dataset}", reason].append(cell)
    for (place, reason), cells in failures.items():
        click.echo(f"Error: {place} failed on {len(cells)} split{'s' * (len(cells) > 1)}: {reason}", err=True)
    click.echo(
        f"{summary.ran} cells ran, {summary.reused} were reused, {len(summary.failures)} failed. See {files[0]}",
        err=True,
    )
    return results, bool(failures)
