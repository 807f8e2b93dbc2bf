"""From saved results to a paper's tables, tests and figures."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from lflc_weka.errors import LflcError
from lflc_weka.evaluation.registry import MEASURES, choose_measures
from lflc_weka.evaluation.significance import check_alpha, check_rope
from lflc_weka.experiments.results import Result, remeasure
from lflc_weka.reports.comparison import Analysis, Comparison, Criterion
from lflc_weka.reports.document import Section
from lflc_weka.reports.protocols import comparable_groups
from lflc_weka.reports.render import Report
from lflc_weka.reports.sections import SECTIONS
from lflc_weka.reports.sections.learning_curves import learning_curves
from lflc_weka.reports.sections.setup import setup
from lflc_weka.reports.selection import find_control, find_datasets, find_learners, shown_names
from lflc_weka.reports.sources import open_sources, renamed, with_distinct_datasets

TITLE = "Multi-label learners compared"
DEFAULT_ALPHA = 0.05
DEFAULT_ROPE = 0.01


def report(
    *sources: Any,
    output: str | PathLike[str] | None = None,
    measures: Any = "paper",
    learners: str | Iterable[str] = (),
    datasets: str | Iterable[str] = (),
    control: str | None = None,
    alpha: float = DEFAULT_ALPHA,
    rope: float = DEFAULT_ROPE,
    threshold: float | str | None = None,
    per_label: bool = False,
    rename: Mapping[str, str] | None = None,
) -> Report:
    """Make tables, statistical tests and figures from saved results. Nothing is trained.

    Parameters
    ----------
    *sources : Results, path, list or dict
        What `experiment` returned, an experiment's folder, or a result file of Weka's Experimenter or MEKA. In a
        dictionary of sources, each key goes before the names of its source's learners.
    output : path, optional
        Where to write the report. By default the first experiment's folder; without one, nothing is written.
    measures : str or list, default "paper"
        "paper" (six), "all", names between commas, or a list of names and functions
        ``f(truth, scores, predicted)``. Those that the results lack are worked out from the stored scores.
    learners : list of str, optional
        Only these, in this order. Each is a shown name, or an algorithm with some of its parameters.
    datasets : list of str, optional
        Only these, in this order.
    control : str, optional
        The learner that the others are tested against. By default the first that was run.
    alpha : float, default 0.05
        The significance level.
    rope : float, default 0.01
        The Bayesian test's region of practical equivalence, in the measures' units.
    threshold : float or str, optional
        Decide the labels anew from the stored scores: a probability, "top:K" or "f1".
    per_label : bool, default False
        Add a table of the labels for each measure that is a mean over them.
    rename : dict, optional
        New names for data sets and learners.

    Returns
    -------
    Report

    Examples
    --------
    >>> from lflc_weka.experiments.results import Result
    >>> results = [
    ...     Result("scene", "mine", "", 1, 1, 1204, 1203, {"coverage": 0.0702}),
    ...     Result("scene", "theirs", "", 1, 1, 1204, 1203, {"coverage": 0.0704}),
    ... ]
    >>> report(results).tables["results-coverage"].rows
    [['scene', '0.0702 (1)', '0.0704 (2)']]
    """
    check_alpha(alpha)
    check_rope(rope)
    opened = open_sources(sources)
    every_result = renamed([result for source in opened for result in source.results], rename or {})
    results = _selected(every_result, _listed(learners), _listed(datasets))
    if not any(result.measures for result in results):
        raise LflcError("There is no finished result to report")

    finished = {result.learner for result in results if result.measures}
    in_order_run = list(dict.fromkeys(result.learner for result in every_result if result.learner in finished))
    control = in_order_run[0] if control is None else find_control(control, every_result, in_order_run)

    results, notes = with_distinct_datasets(results)
    results, criteria = measured(results, measures, threshold, per_label)
    if threshold is not None:
        notes.append(f"Labels are decided from the stored scores by the threshold {threshold}.")

    made = Report(TITLE, report_sections(results, criteria, control, alpha, rope, notes))
    folder = output or next((source.folder for source in opened if source.folder), None)
    if folder:
        made.write(Path(folder))
    return made


def report_sections(
    results: Sequence[Result],
    criteria: Sequence[Criterion],
    control: str,
    alpha: float = DEFAULT_ALPHA,
    rope: float = DEFAULT_ROPE,
    notes: Sequence[str] = (),
) -> list[Section]:
    """The setup, and then the same sections for each protocol."""
    names = shown_names(results)
    groups = comparable_groups([result for result in results if result.measures])
    comparisons = {group.title: Comparison(group.results, names) for group in groups}
    sections = [setup(results, comparisons, notes), learning_curves(comparisons.values(), criteria)]
    for protocol, comparison in comparisons.items():
        own_control = control if control in comparison.learners else comparison.learners[0]
        analysis = Analysis(comparison, criteria, own_control, alpha, rope)
        for make_section in SECTIONS:
            section = make_section(analysis)
            if len(comparisons) > 1:
                section.qualify(protocol)
            sections.append(section)
    return [section for section in sections if section.tables or section.pictures]


def measured(
    results: Sequence[Result], measures: Any, threshold: float | str | None = None, per_label: bool = False
) -> tuple[list[Result], list[Criterion]]:
    """The results with the measures that are asked for, and those of the measures that some result has."""
    chosen = choose_measures(measures)
    if threshold is not None and not any(measure.needs == "labels" for measure in chosen.values()):
        raise LflcError("The threshold changes none of these measures. Add one of label sets, such as example_f1")
    # Another tool's file may lack some of the standard measures. It then has gaps in the tables.
    is_standard = threshold is None and not per_label and all(name in MEASURES for name in chosen)
    if not is_standard:
        results = remeasure(results, chosen, threshold=threshold, per_label=per_label)

    present = {name for result in results for name in result.measures}
    criteria = [Criterion(name, measure.lower_is_better) for name, measure in chosen.items() if name in present]
    if not criteria:
        raise LflcError("There is no finished result with these measures to report")
    return list(results), criteria


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _selected(results: list[Result], learners: list[str], datasets: list[str]) -> list[Result]:
    """The results of these learners on these data sets, in that order. An empty list stands for all."""
    chosen_learners = find_learners(learners, results)
    chosen_datasets = [name.casefold() for name in find_datasets(datasets, results)]
    if chosen_datasets:
        results = [result for result in results if result.dataset.casefold() in chosen_datasets]
        results.sort(key=lambda result: chosen_datasets.index(result.dataset.casefold()))
    if chosen_learners:
        results = [result for result in results if result.learner in chosen_learners]
        results.sort(key=lambda result: chosen_learners.index(result.learner))
    return results
