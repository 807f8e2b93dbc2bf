"""`lflc report`."""

from dataclasses import replace
from pathlib import Path

import click

from lflc_weka.cli import options
from lflc_weka.errors import LflcError, suggestion
from lflc_weka.evaluation.measure_names import choose_measures


@click.command()
@click.argument("sources", metavar="[LABEL=]SOURCE...", nargs=-1, required=True)
@click.option(
    "-o", "--output", type=options.NEW_FOLDER, help="Where to write. By default the first experiment's folder."
)
@options.measures
@click.option(
    "--control", metavar="LEARNER", help="The learner that the others are tested against. By default the first."
)
@click.option("--alpha", type=options.Share(), default=0.05, help="The significance level.")
@click.option("--rename", metavar="OLD=NEW", multiple=True, help="Rename a data set or an algorithm.")
@options.form("table", "markdown", "latex")
def report(
    sources: tuple[str, ...],
    output: Path | None,
    measures: str | None,
    control: str | None,
    alpha: float,
    rename: tuple[str, ...],
    form: str,
) -> None:
    """Make tables, tests and plots from saved results.

    A source is an experiment's folder, or a result file of Weka's Experimenter or MEKA; a label goes before its
    learners' names. This writes report.html, report.md, report.tex and figures/.
    """
    from lflc_weka.reports.comparison import Comparison
    from lflc_weka.reports.render import render, write_report
    from lflc_weka.reports.result_files import read_results
    from lflc_weka.reports.sections import report_sections
    from lflc_weka.reports.terminal import print_sections

    if not all("=" in pair for pair in rename):
        raise click.UsageError("--rename takes OLD=NEW.")
    names, results, paths = dict(pair.split("=", 1) for pair in rename), [], []
    seen = set[str]()
    for source in sources:
        label, _, name = ("", "", source) if Path(source).exists() or "=" not in source else source.partition("=")
        paths.append(Path(name))
        for result in read_results(paths[-1]):
            seen |= {result.dataset, result.scheme}
            scheme = f"{label} {names.get(result.scheme, result.scheme)}".strip()
            results.append(replace(result, dataset=names.get(result.dataset, result.dataset), scheme=scheme))
    if unknown := sorted(names.keys() - seen):
        raise LflcError(f"No data set or algorithm is called {unknown[0]!r}{suggestion(unknown[0], seen)}")
    chosen = choose_measures(measures or "paper")
    if not any(name in result.measures for result in results for name in chosen):
        raise LflcError("There is no finished result with these measures to report")
    sections = report_sections(Comparison(results), chosen, control, alpha)
    title = "Multi-label learners compared"
    if folder := output or next((path for path in paths if path.is_dir()), None):
        write_report(folder, title, sections)
    if form == "table":
        print_sections(sections)
    else:
        click.echo(render("md" if form == "markdown" else "tex", title, sections), nl=False)
    click.echo(
        f"Wrote {folder / 'report.html'}, .md and .tex" if folder else "Give -o DIR for the page, LaTeX and figures.",
        err=True,
    )
