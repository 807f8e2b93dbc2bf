"""`lflc evaluate` and `lflc score`."""

from pathlib import Path
from typing import Any

import click

from lflc_weka.cli import options
from lflc_weka.cli.progress import progress
from lflc_weka.cli.reading import load_data, reading
lazy from lflc_weka.evaluation import trial
lazy from lflc_weka.evaluation.measures import measure_model
lazy from lflc_weka.evaluation.protocol import protocols_of
lazy from lflc_weka.evaluation.registry import Measure, choose_measures, require_per_label
lazy from lflc_weka.experiments.sources import data_paths
lazy from lflc_weka.learners.files import read_model
lazy from lflc_weka.reports.evaluation import evaluation_notes, evaluation_summary, print_summary, score_summary
lazy from lflc_weka.rules import parse_threshold

measuring = options.together(
    options.measures,
    click.option(
        "--per-label", is_flag=True, help="Also give each label's value of the measures that average over labels."
    ),
    options.form("table", "json", "csv", "mulan"),
)


@click.command()
@click.argument("path", metavar="DATA", type=options.FILE)
@options.algorithm
@options.learning
@reading
@options.splitting
@measuring
def evaluate(path: Path, form: str, **given: Any) -> None:
    """Measure one learner on one data set.

    By default LFLC, on ten random halves as in the papers. --format mulan prints all of MULAN's measures in its
    convention and layout.
    """
    recipe = options.recipe_starting_java(given)
    measures = _measures(given, form)
    protocol, *others = protocols_of(given, has_test_file=given["test"] is not None)
    if others:
        raise click.UsageError("This command takes one share. `lflc experiment` tries several, for a curve.")
    data = load_data(data_paths(path, given["test"], given["join"]), given, test=given["test"])

    with progress(f"{recipe.scheme} on {data.name}") as report:
        evaluation = trial.evaluate(
            recipe,
            data,
            protocol,
            measures,
            _convention(given, form),
            given["jobs"] or -1,
            report,
            timed=form == "json",
        )
    summary = evaluation_summary(evaluation, per_label=given["per_label"] or form == "mulan")
    print_summary(summary, measures, form)
    for note in evaluation_notes(evaluation):
        click.echo(note, err=True)


@click.command()
@click.argument("model_path", metavar="MODEL", type=options.FILE)
@click.argument("path", metavar="DATA", type=options.FILE)
@click.option(
    "--threshold", metavar="RULE", help="Decide by this instead of the model's rule: a probability, top:K or f1."
)
@options.convention
@measuring
@reading
@options.trust
@options.jobs
def score(model_path: Path, path: Path, form: str, **given: Any) -> None:
    """Measure a saved model on labelled data.

    The columns are matched to the model's by name. Labels that are unknown in a row are skipped. Only a model
    that was fitted on bare arrays needs the options that say how to read the columns.
    """
    measures = _measures(given, form)
    convention = _convention(given, form)
    _, model = read_model(model_path, given["trust"])
    if given["threshold"] is not None:
        model = model.with_threshold(parse_threshold(given["threshold"]))
    data = load_data(path, given, like=model.schema, scored=True)
    measured = measure_model(model, data, measures, convention, given["jobs"] or -1)
    summary = score_summary(model_path.name, data, measured, convention, given["per_label"] or form == "mulan")
    print_summary(summary, measures, form)


def _measures(given: options.Options, form: str) -> dict[str, Measure]:
    default = "all" if form == "mulan" or given["per_label"] else "paper"
    measures = choose_measures(given["measures"] or default)
    if given["per_label"]:
        require_per_label(measures)
    return measures


def _convention(given: options.Options, form: str) -> str:
    return given["convention"] or ("mulan" if form == "mulan" else "paper")
