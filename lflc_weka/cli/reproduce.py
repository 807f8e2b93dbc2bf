"""`lflc reproduce`."""

from pathlib import Path
from typing import Any

import click

from lflc_weka.cli import options
from lflc_weka.cli.experiment import _run, scheduler
from lflc_weka.errors import LflcError, suggestion


@click.command()
@click.argument("paper", type=click.Choice(["lflc", "lift-variants"]))
@click.option("--data-dir", type=options.FOLDER, help="Where the data sets are. By default the cache of `lflc fetch`.")
@click.option("-o", "--output", required=True, type=options.NEW_FOLDER, help="The experiment's folder.")
@click.option("-d", "--dataset", "datasets", metavar="NAME", multiple=True, help="Only this data set.")
@click.option("-a", "--algorithm", "algorithms", metavar="NAME", multiple=True, help="Only this learner.")
@options.repeats
@options.base
@options.seed
@options.jobs
@scheduler
@click.pass_context
def reproduce(context: click.Context, paper: str, data_dir: Path | None, output: Path, **given: Any) -> None:
    """Rerun a paper, beside its published figures.

    It runs on whichever of the paper's data sets are at hand, resumes like an experiment, and writes a report.
    """
    from lflc_weka.data.downloads import cache_folder
    from lflc_weka.evaluation.measure_names import PAPER_MEASURES
    from lflc_weka.evaluation.splits import Protocol
    from lflc_weka.experiments.published import PAPERS, find_data, paper_entry
    from lflc_weka.reports.comparison import Comparison
    from lflc_weka.reports.render import write_report
    from lflc_weka.reports.reproduction import reproduction_section
    from lflc_weka.reports.sections import report_sections
    from lflc_weka.reports.terminal import print_sections

    algorithms, names = (_among(given[key], getattr(PAPERS[paper], key)) for key in ("algorithms", "datasets"))
    folder = data_dir or cache_folder()
    found = {name: path for name in names if (path := find_data(name, folder))}
    absent = ", ".join(name for name in names if name not in found)
    missing = f"Missing data sets: {absent}. `lflc fetch` says where to get them."
    if not found:
        raise LflcError(f"None of the paper's data sets is in {folder}. {missing}")
    notes = [missing] * (len(found) < len(names))
    notes += [
        f"{name} is read from {path.name}."
        for name, path in found.items()
        if not path.name.lower().startswith(f"{name}.")
    ]
    protocol = Protocol(repeats=given["repeats"], seed=given["seed"])
    entries = [paper_entry(name, path, algorithms, protocol, given["base"]) for name, path in found.items()]
    results, failed = _run(entries, list(found.values()), output, "paper", given)
    comparison = Comparison(results)
    beside = reproduction_section(paper, comparison, [f"Protocol: {protocol}.", *notes])
    print_sections([beside])
    write_report(
        output, f"Reproduction of the {paper} paper", [beside, *report_sections(comparison, PAPER_MEASURES, None, 0.05)]
    )
    click.echo(f"Wrote {output / 'report.html'}", err=True)
    context.exit(int(failed))


def _among(chosen: tuple[str, ...], known: tuple[str, ...]) -> list[str]:
    for name in chosen:
        if name not in known:
            raise LflcError(f"{name!r} is not in this paper{suggestion(name, known)}. Choose from {', '.join(known)}")
    return [name for name in known if name in chosen or not chosen]
