"""`lflc crosscheck`, `lflc plugin` and `lflc doctor`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from lflc_weka.cli import options
from lflc_weka.cli.progress import progress
from lflc_weka.cli.reading import load_data, reading
lazy from lflc_weka.bridge import jvm
lazy from lflc_weka.experiments import crosscheck as checking
lazy from lflc_weka.experiments.json_files import json_ready
lazy from lflc_weka.plugin import package
lazy from lflc_weka.plugin.doctor import examine
lazy from lflc_weka.reports.crosscheck import crosscheck_table
lazy from lflc_weka.reports.terminal import print_table

weka_home = click.option(
    "--weka-home", type=options.NEW_FOLDER, help="Weka's home. By default WEKA_HOME or ~/wekafiles."
)


@click.command()
@click.argument("path", metavar="DATA", type=options.FILE)
@click.option("--folds", type=click.IntRange(2), default=3, help="MULAN's own folds.")
@options.hosts
@options.seed
@options.jobs
@reading
@options.form("table", "json")
@click.pass_context
def crosscheck(context: click.Context, path: Path, folds: int, form: str, **given: Any) -> None:
    """Check our learners against the Java ones.

    Stock Weka is always checked, and MEKA and MULAN if you say where they are. A check fails, and the exit status is
    1, if a row's scores differ by more than the tolerance for a reason other than a tie or a known fault of MULAN.
    """
    jvm.start_early()
    data = load_data(path, given)
    classpath = options.classpath(given)
    with progress("Checks") as report:
        checks = checking.crosscheck(data, folds, classpath, given["seed"], given["jobs"] or -1, report)
    if form == "json":
        records = [asdict(check) | {"verdict": check.verdict} for check in checks]
        click.echo(json.dumps(json_ready(records), indent=2))
    else:
        print_table(crosscheck_table(checks, data.name, folds))
        click.echo("".join(f"\n{check.name}: {check.note}" for check in checks if check.note))
    if not classpath:
        click.echo("To check against MEKA and MULAN too, give --meka-home or --classpath.", err=True)
    context.exit(int(any(check.verdict == "FAIL" for check in checks)))


@click.group()
def plugin() -> None:
    """Build or install the Weka, MEKA and MULAN plugin.

    Both record the Python that runs this command.
    """


@plugin.command()
@click.option(
    "-o",
    "--output",
    required=True,
    type=options.NEW_FILE,
    help="FILE.zip for a Weka package, or FILE.jar for a class path.",
)
def build(output: Path) -> None:
    """Write the plugin to a file."""
    package.build(output)
    click.echo(f"Wrote {output}", err=True)


@plugin.command()
@weka_home
@options.meka_home
def install(weka_home: Path | None, meka_home: Path | None) -> None:
    """Install the plugin for Weka, and in a MEKA folder if one is given."""
    for path in package.install(weka_home, meka_home):
        click.echo(f"Wrote {path}", err=True)


@click.command()
@weka_home
@options.hosts
@click.pass_context
def doctor(context: click.Context, weka_home: Path | None, **given: Any) -> None:
    """Say what was found, and what is missing.

    The exit status is 1 if Java or a library does not work, or if every run would have to compile its code again.
    """
    findings = list(examine(weka_home, options.classpath(given)))
    for finding in findings:
        click.echo(f"{finding.subject:<10}{finding.state:<10}{finding.detail}")
    context.exit(int(any(finding.is_fault for finding in findings)))
