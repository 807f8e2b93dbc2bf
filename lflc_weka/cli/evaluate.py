"""`lflc evaluate` and `lflc algorithms`."""

import json
from pathlib import Path
from typing import Any

import click

from lflc_weka.cli import options
from lflc_weka.cli.progress import progress
from lflc_weka.evaluation.measure_names import choose_measures


@click.command()
@click.argument("path", metavar="DATA", type=options.FILE)
@options.algorithm
@options.learning
@options.reading
@options.splitting
@options.measures
@click.option(
    "--per-label", is_flag=True, help="Also give each label's value of the measures that average over labels."
)
@options.form("table", "json", "csv", "mulan")
def evaluate(path: Path, form: str, **given: Any) -> None:
    """Measure one learner on one data set.

    By default LFLC, on ten random halves as in the papers. --format mulan prints all of MULAN's measures in its
    convention and layout.
    """
    names = choose_measures(given["measures"] or ("all" if form == "mulan" or given["per_label"] else "paper"))
    convention = given["convention"] or ("mulan" if form == "mulan" else "paper")
    options.warm_up_java(given)
    data = options.training_data(path, given["xml"], given["labels"], given["identifiers"])
    data, protocol = options.with_protocol(data, given["test"], given)
    recipe = options.recipe(given)
    from lflc_weka.evaluation.trial import run_trials
    from lflc_weka.reports.evaluation import print_summary, summarise

    with progress(f"{recipe.algorithm} on {data.name}") as report:
        trials = run_trials(recipe, data, protocol, names, convention, given["jobs"] or -1, report)
    heading = {"dataset": data.name, "learner": str(recipe), "protocol": str(protocol), "seed": protocol.seed}
    print_summary(
        heading | summarise(trials, data.label_names, convention, given["per_label"] or form == "mulan"), form
    )


@click.command()
@click.argument("name", required=False)
@options.form("table", "json")
def algorithms(name: str | None, form: str) -> None:
    """List the learners, their papers and their parameters."""
    from lflc_weka.evaluation.recipe import options_text
    from lflc_weka.learners.catalog import LEARNERS, learner_class
    from lflc_weka.learners.parameters import PARAMETERS
    from lflc_weka.reports.document import Table
    from lflc_weka.reports.terminal import print_table

    chosen = {name: learner_class(name)} if name else LEARNERS
    listing: dict[str, dict[str, Any]] = {
        key: {
            "class": cls.__name__,
            "summary": (cls.__doc__ or "").splitlines()[0],
            "citation": cls.citation,
            "parameters": cls().get_params(),
        }
        for key, cls in chosen.items()
    }
    if form == "json":
        click.echo(json.dumps(listing, indent=2))
        return
    for key, entry in listing.items():
        click.echo(f"{click.style(key, bold=True)} ({entry['class']})\n  {entry['summary']}\n  {entry['citation']}")
        click.echo(f"  {options_text(entry['parameters'])}\n")
    used = {parameter for entry in listing.values() for parameter in entry["parameters"]}
    rows = [[key, meaning, allowed.text] for key, (meaning, allowed) in PARAMETERS.items() if key in used]
    print_table(Table("Set with -p NAME=VALUE", ["Parameter", "Meaning", "Values"], rows, 3))
