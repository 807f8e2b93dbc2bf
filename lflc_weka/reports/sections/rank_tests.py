"""Tests over the data sets, after Demšar (2006): Friedman's with what follows it, and Wilcoxon's."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from lflc_weka.evaluation.significance import Friedman, friedman_test, holm, wilcoxon_test
from lflc_weka.numerics.matrices import Array
from lflc_weka.reports.comparison import Analysis, Criterion
from lflc_weka.reports.document import Picture, Section, TextTable, bold_if, number, p_value_text
from lflc_weka.reports.protocols import grouped
from lflc_weka.reports.rank_diagrams import bonferroni_dunn_diagram, nemenyi_diagram

Tests = Mapping[Criterion, Friedman]


def rank_tests(analysis: Analysis) -> Section:
    section = Section("Tests over the data sets")
    comparison = analysis.comparison
    if len(comparison.learners) < 2 or len(comparison.datasets) < 2:
        return section
    tests = {}
    for criterion in analysis.criteria:
        means = comparison.means(criterion)
        complete_datasets = np.count_nonzero(~np.isnan(means).any(axis=1))
        if complete_datasets >= 2:
            tests[criterion] = friedman_test(means, criterion.lower_is_better, analysis.alpha)
    if tests:
        section.notes += _friedman_notes(analysis)
        section.tables += [_average_ranks(analysis, tests), _friedman(tests), _holm(analysis, tests)]
        section.pictures += _diagrams(analysis, tests)
    section.notes.append(_wilcoxon_note(analysis))
    section.tables.append(_wilcoxon(analysis))
    return section


def _friedman_notes(analysis: Analysis) -> list[str]:
    notes = [
        "Friedman's test is on the data sets that every learner finished, with Iman and Davenport's F. The critical "
        f"differences (CD) at the level {analysis.alpha:g} are Nemenyi's for all pairs and Bonferroni-Dunn's for one "
        "control."
    ]
    by_algorithm = grouped(analysis.comparison.examples.values(), lambda result: result.scheme)
    notes += [
        f"{len(variants)} variants of {algorithm} are ranked as rivals, which moves the others' ranks and widens the "
        "critical differences. Select one of them to compare methods."
        for algorithm, variants in by_algorithm.items()
        if len(variants) > 1 and len(by_algorithm) > 1
    ]
    return notes


def _wilcoxon_note(analysis: Analysis) -> str:
    note = "Wilcoxon's signed-rank test looks at two learners alone, on the data sets that both finished."
    datasets = len(analysis.comparison.datasets)
    # That of a learner that is ahead on every data set.
    least_p_value = len(analysis.rivals) * 2 * 0.5**datasets
    if least_p_value > analysis.alpha:
        note += f" {datasets} data sets are too few for it to reach the level {analysis.alpha:g} here."
    return note


def _average_ranks(analysis: Analysis, tests: Tests) -> TextTable:
    comparison = analysis.comparison
    rows = [[comparison.names[learner]] for learner in comparison.learners]
    for test in tests.values():
        for row, rank in zip(rows, test.mean_ranks):
            row.append(bold_if(rank == test.mean_ranks.min(), number(rank, 2)))
    return TextTable("Average rank", ["Learner", *(criterion.title for criterion in tests)], rows, name="average-ranks")


def _friedman(tests: Tests) -> TextTable:
    header = ["Measure", "Data sets", "χ²", "p", "F", "p of F", "Nemenyi CD", "Bonferroni-Dunn CD"]
    rows = [
        [
            criterion.title,
            str(test.datasets),
            number(test.chi_square, 2),
            p_value_text(test.chi_square_p),
            number(test.f_statistic, 2),
            p_value_text(test.f_p),
            number(test.nemenyi, 2),
            number(test.bonferroni_dunn, 2),
        ]
        for criterion, test in tests.items()
    ]
    return TextTable("Friedman test", header, rows, name="friedman")


def _holm(analysis: Analysis, tests: Tests) -> TextTable:
    control = analysis.comparison.learners.index(analysis.control)
    p_values = {criterion: np.delete(test.holm(control), control) for criterion, test in tests.items()}
    return _p_value_table(analysis, "Average ranks", p_values, name="holm")


def _wilcoxon(analysis: Analysis) -> TextTable:
    comparison = analysis.comparison
    p_values = {}
    for criterion in analysis.criteria:
        control_means = comparison.learner_means(analysis.control, criterion)
        raw = [wilcoxon_test(control_means, comparison.learner_means(rival, criterion)) for rival in analysis.rivals]
        p_values[criterion] = holm(raw)
    return _p_value_table(analysis, "Wilcoxon's signed-rank test", p_values, name="wilcoxon")


def _p_value_table(analysis: Analysis, test: str, p_values: Mapping[Criterion, Array], name: str) -> TextTable:
    """``p_values`` has one for each rival."""
    rows = [[analysis.comparison.names[rival]] for rival in analysis.rivals]
    for column in p_values.values():
        for row, p_value in zip(rows, column):
            row.append(bold_if(p_value <= analysis.alpha, p_value_text(p_value)))
    caption = f"{test} against {analysis.control_name}: p-values with Holm's correction. Significant ones are bold."
    return TextTable(caption, ["Against", *(criterion.title for criterion in p_values)], rows, name=name)


def _diagrams(analysis: Analysis, tests: Tests) -> list[Picture]:
    comparison = analysis.comparison
    names = [comparison.names[learner] for learner in comparison.learners]
    control = comparison.learners.index(analysis.control)
    pictures = []
    for criterion, test in tests.items():
        all_pairs = Picture(
            f"cd-{criterion.name}",
            f"{criterion.title}: average ranks. Nemenyi's test does not part the learners that a bar joins.",
            partial(nemenyi_diagram, names, test.mean_ranks, test.nemenyi),
        )
        one_control = Picture(
            f"bonferroni-dunn-{criterion.name}",
            f"{criterion.title}: average ranks. The Bonferroni-Dunn test parts {analysis.control_name} from the "
            "learners outside the bar.",
            partial(bonferroni_dunn_diagram, names, test.mean_ranks, test.bonferroni_dunn, control),
        )
        pictures += [all_pairs, one_control]
    return pictures
