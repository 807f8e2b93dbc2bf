"""What was run, on what, and how: the opening of a report."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from textwrap import wrap

from lflc_weka.experiments.results import Result
from lflc_weka.reports.comparison import Comparison
from lflc_weka.reports.document import Section, TextTable, counted, number
from lflc_weka.reports.protocols import grouped
from lflc_weka.reports.selection import shown_names

# A Weka command line goes on in further rows, or it would shrink a LaTeX table past reading.
SETTINGS_WIDTH = 80


def setup(results: Sequence[Result], comparisons: Mapping[str, Comparison], notes: Sequence[str]) -> Section:
    """``results`` includes those that have not finished. ``comparisons`` has one for each protocol."""
    section = Section("Setup", list(notes))
    for protocol, comparison in comparisons.items():
        section.notes.append(_protocol_note(protocol, comparison))
        section.notes += _cautions(comparison)
    if len(comparisons) > 1:
        section.notes.append("Each protocol has its own tables and tests.")
    unfinished = sum(not result.measures for result in results)
    if unfinished:
        section.notes.append(f"{unfinished} of {len(results)} runs failed or have not finished, and are left out.")
    section.notes.append(_versions_note(results))
    section.tables = [_datasets(results), _learners(results)]
    return section


def split_count(comparison: Comparison, datasets: Iterable[str]) -> str:
    """Such as "10 splits", or "3 to 10 splits" where some learner has fewer."""
    counts = {len(comparison.finished(dataset, learner)) for dataset in datasets for learner in comparison.learners}
    counts.discard(0)
    most = counted(max(counts), "split")
    return most if len(counts) == 1 else f"{min(counts)} to {most}"


def _distinct(values: Iterable[object]) -> str:
    return ", ".join(dict.fromkeys(map(str, values)))


def _protocol_note(title: str, comparison: Comparison) -> str:
    results = comparison.results
    protocols = {result.protocol for result in results}
    protocol = protocols.pop() if len(protocols) == 1 else title
    seeds = _distinct("not recorded" if result.seed is None else result.seed for result in results)
    conventions = _distinct(result.source for result in results)
    splits = split_count(comparison, comparison.datasets)
    return f"Protocol: {protocol}, {splits}. Seed: {seeds}. Convention: {conventions}."


def _cautions(comparison: Comparison) -> list[str]:
    cautions = []
    if len({result.source for result in comparison.results}) > 1:
        cautions.append(
            "These results follow different conventions, which differ in ties, thresholds and splits. "
            "Paired tests are made only within one."
        )
    for dataset in comparison.datasets:
        learners = [learner for learner in comparison.learners if comparison.finished(dataset, learner)]
        if not all(comparison.shared_splits(dataset, *pair) for pair in combinations(learners, 2)):
            cautions.append(
                "Not all learners ran on the same splits. Two that share none get no paired test, and part of the "
                "gap between their means is chance."
            )
            break
    return cautions


def _versions_note(results: Sequence[Result]) -> str:
    found = grouped((pair for result in results for pair in result.versions.items()), key=lambda pair: pair[0])
    versions = [f"{package} {_distinct(version for _, version in pairs)}" for package, pairs in found.items()]
    return f"Versions: {'; '.join(versions) or 'not recorded'}."


def _datasets(results: Sequence[Result]) -> TextTable:
    header = ["Data set", "Instances", "Features", "Labels", "Cardinality", "Density", "Label sets"]
    rows = []
    for dataset, own in grouped(results, lambda result: result.dataset).items():
        statistics = next((result.statistics for result in own if result.statistics), None)
        if statistics is None:
            # Another tool's file tells only the sizes of the splits.
            instances = number(own[0].train_size + own[0].test_size, 0)
            rows.append([dataset, instances, *["-"] * (len(header) - 2)])
            continue
        counts = [str(statistics[name]) for name in ("instances", "features", "labels")]
        shares = [number(statistics[name]) for name in ("cardinality", "density")]
        rows.append([dataset, *counts, *shares, str(statistics["distinct_label_sets"])])
    return TextTable("The data sets", header, rows, name="datasets")


def _learners(results: Sequence[Result]) -> TextTable:
    examples = {result.learner: result for result in results}
    rows = []
    for learner, name in shown_names(results).items():
        example = examples[learner]
        first_line, *more_lines = wrap(example.options, SETTINGS_WIDTH, break_on_hyphens=False) or ["the defaults"]
        rows.append([name, example.scheme, first_line])
        rows += [["", "", line] for line in more_lines]
    return TextTable("The learners", ["Learner", "Algorithm", "Settings"], rows, text_columns=3, name="learners")
