"""Rerun a paper, and set our figures beside its own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from lflc_weka.data.downloads import cache_folder
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.protocol import EvaluationProtocol
from lflc_weka.experiments.grid import Entry
from lflc_weka.experiments.paper_data import PaperData, paper_data
from lflc_weka.experiments.paper_runs import STUDY_CENTRE, Contestant, contestants, study_contestants
from lflc_weka.experiments.published import PAPERS
from lflc_weka.experiments.results import Result, Results
from lflc_weka.experiments.runner import run_entries
from lflc_weka.reports.comparison import Analysis, Comparison, Criterion
from lflc_weka.reports.document import Section
from lflc_weka.reports.render import Report
from lflc_weka.reports.report import DEFAULT_ALPHA, DEFAULT_ROPE, measured, report_sections
from lflc_weka.reports.sections.sensitivity import sensitivity as sensitivity_section
from lflc_weka.reports.versus_papers import Rerun, paper_sections

# Unless it is asked for, the sensitivity study leaves out the data sets with this many rows or more.
LARGE_ROWS = 5000


class Reproduction(NamedTuple):
    """``summary`` has the sections about the paper, which open the full ``report``."""

    results: Results
    summary: list[Section]
    report: Report


def reproduce(
    paper: str,
    output: str | PathLike[str],
    *,
    data_dir: str | PathLike[str] | None = None,
    datasets: Sequence[str] = (),
    algorithms: Sequence[str] = (),
    sensitivity: bool | None = None,
    repeats: int | None = None,
    base: str | None = None,
    seed: int = 1,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int, str], None] | None = None,
) -> Reproduction:
    """Run a paper's experiment on whichever of its data sets are at hand, and write a report.

    Parameters
    ----------
    paper : "lflc" or "lift-variants"
    output : path
        The experiment's folder. Results that it holds are reused.
    data_dir : path, optional
        Where the data sets are. By default the cache of ``lflc fetch``.
    datasets : list of str, optional
        Only these: the paper's names, or any data files.
    algorithms : list of str, optional
        Only these, each perhaps with parameters. One from outside the paper is set against the best published figures.
    sensitivity : bool, optional
        Vary LFLC's r and t. By default that is done if no algorithm is named, on data sets of under 5,000 rows.
    repeats, base, seed, n_jobs, scheduler, progress
        As in `experiment`.

    Returns
    -------
    Reproduction
        The folder's ``results``, the ``summary`` that the command prints, and the whole ``report``.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     done = reproduce("lflc", folder, datasets=["arff/digits.arff"], algorithms=["llsf"], repeats=1)
    >>> done.summary[0].notes[-1]
    'digits is not in this paper.'
    """
    if paper not in PAPERS:
        raise LflcError(f"The paper must be {' or '.join(PAPERS)}, not {paper!r}")
    if sensitivity and paper != "lflc":
        raise LflcError("The sensitivity study is of LFLC, and belongs to the paper lflc")
    chosen = contestants(PAPERS[paper], algorithms)
    if base and not sensitivity and not any(contestant.has_base for contestant in chosen):
        raise LflcError("None of these learners takes a base learner")

    folder = Path(data_dir) if data_dir else cache_folder()
    found, missing = paper_data(PAPERS[paper], datasets, folder)
    if not found:
        raise LflcError(
            f"None of the paper's data sets is in {folder}. Missing data sets: {', '.join(missing)}. "
            "`lflc fetch` says where to get them. To use other files there, name them as data sets"
        )
    if sensitivity is None and paper == "lflc" and not algorithms:
        studied = [dataset for dataset in found if dataset.data.Y.shape[0] < LARGE_ROWS]
    else:
        studied = found if sensitivity else []

    protocol = EvaluationProtocol(repeats=repeats, seed=seed)
    entries = [_entry(dataset, protocol, chosen, base) for dataset in found]
    entries += [_entry(dataset, protocol, study_contestants(), base) for dataset in studied]
    results = run_entries(entries, Path(output), "paper", n_jobs, scheduler, progress)

    ours = _results_of(results, found, protocol, chosen, base)
    if not any(result.measures for result in ours):
        reasons = dict.fromkeys(failure.reason for failure in results.failures)
        raise LflcError(f"Every run failed: {'; '.join(reasons)}")
    ours, criteria = measured(ours, "paper")
    rerun = Rerun(paper, Comparison(ours), criteria, chosen, found, missing, protocol, base)
    summary = paper_sections(rerun)
    summary += _study(_results_of(results, studied, protocol, study_contestants(), base), criteria)
    sections = [*summary, *report_sections(ours, criteria, control=ours[0].learner)]
    report = Report(f"A rerun of {PAPERS[paper].title}", sections)
    report.write(Path(output))
    return Reproduction(results, summary, report)


def _entry(dataset: PaperData, protocol: EvaluationProtocol, chosen: Sequence[Contestant], base: str | None) -> Entry:
    recipes = [contestant.recipe(dataset, base) for contestant in chosen]
    return Entry(dataset.name, dataset.data, [protocol], recipes, dataset.files)


def _results_of(
    results: Results,
    datasets: Sequence[PaperData],
    protocol: EvaluationProtocol,
    chosen: Sequence[Contestant],
    base: str | None,
) -> list[Result]:
    """Pick these runs out of all that the folder holds.

    Each is named as its contestant is, without the paper's settings. Those differ between the data sets that are cut
    and the others, and would make two learners of one.
    """
    runs = protocol.splitter().runs
    picked = []
    for dataset in datasets:
        for contestant in chosen:
            conditions = (dataset.name, str(contestant.recipe(dataset, base)), protocol.kind, protocol.seed, "paper")
            naming: dict[str, Any] = {
                "scheme": contestant.algorithm,
                "options": contestant.options,
                "parameters": contestant.parameters,
            }
            picked += [
                replace(result, **naming)
                for result in results
                if (result.dataset, result.learner, result.protocol, result.seed, result.source) == conditions
                and result.run <= runs
            ]
    return picked


def _study(results: Sequence[Result], criteria: Sequence[Criterion]) -> list[Section]:
    if not any(result.measures for result in results):
        return []
    # With both parameters spelled out, LFLC as published lies on both curves.
    comparison = Comparison([replace(result, parameters=STUDY_CENTRE | result.parameters) for result in results])
    section = sensitivity_section(Analysis(comparison, criteria, comparison.learners[0], DEFAULT_ALPHA, DEFAULT_ROPE))
    section.title = "Sensitivity to r and t"
    section.notes.append(
        "The paper's r is ratio, and its t is n_trees. Its own figures for this study are lost from our copy."
    )
    return [section]
