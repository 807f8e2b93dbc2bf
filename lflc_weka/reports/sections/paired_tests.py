"""The control against each other learner: t-tests on each data set, and Bayesian tests."""

import numpy as np

from lflc_weka.evaluation.significance import Posterior, bayesian_signed_rank_test, bayesian_t_test
from lflc_weka.reports.comparison import Analysis, Criterion, tally, total
from lflc_weka.reports.document import Section, TextTable, bold_if, number, p_value_text


def paired_tests(analysis: Analysis) -> Section:
    notes = [
        f"Data sets on which {analysis.control_name} wins, ties and loses, at the level {analysis.alpha:g}.",
        "The corrected test allows for the overlap of the training sets, and is the default of Weka's Experimenter.",
    ]
    tables = [_tallies(analysis, corrected=False), _tallies(analysis, corrected=True), _p_values(analysis)]
    return Section("Paired tests", notes, [table for table in tables if table.rows])


def _tallies(analysis: Analysis, corrected: bool) -> TextTable:
    comparison = analysis.comparison
    rows = []
    for rival in analysis.rivals:
        outcomes = [
            comparison.outcomes(analysis.control, rival, criterion, analysis.alpha, corrected)
            for criterion in analysis.criteria
        ]
        if any(outcomes):
            rows.append([comparison.names[rival], *map(tally, outcomes), tally(total(outcomes))])
    test = "corrected resampled t-test" if corrected else "paired t-test"
    return TextTable(
        f"Win/tie/loss of {analysis.control_name}: {test}",
        ["Against", *(criterion.title for criterion in analysis.criteria), "Total"],
        rows,
        name="corrected-t-test" if corrected else "paired-t-test",
    )


def _p_values(analysis: Analysis) -> TextTable:
    comparison = analysis.comparison
    rows = []
    for rival in analysis.rivals:
        for dataset in comparison.datasets:
            tests = [
                comparison.paired(dataset, analysis.control, rival, criterion, analysis.alpha)
                for criterion in analysis.criteria
            ]
            if any(tests):
                entries = [f"{test.outcome} {p_value_text(test.p_value)}" if test else "-" for test in tests]
                rows.append([comparison.names[rival], dataset, *entries])
    return TextTable(
        f"Outcome for {analysis.control_name} and p-value: corrected resampled t-test",
        ["Against", "Data set", *(criterion.title for criterion in analysis.criteria)],
        rows,
        text_columns=2,
        name="corrected-t-test-p-values",
    )


def bayesian_tests(analysis: Analysis) -> Section:
    comparison = analysis.comparison
    rows = []
    for rival in analysis.rivals:
        posteriors = [_posterior(analysis, rival, criterion) for criterion in analysis.criteria]
        if not np.isnan(posteriors).all():
            rows.append([comparison.names[rival], *(_posterior_text(each, analysis.alpha) for each in posteriors)])
    test = "signed-rank test" if len(comparison.datasets) > 1 else "correlated t-test"
    note = (
        f"A difference within ±{analysis.rope:g} is in the region of practical equivalence. "
        f"An entry is bold if one of its probabilities is at least {1 - analysis.alpha:g}."
    )
    table = TextTable(
        f"Probabilities that {analysis.control_name} is better / equivalent within ±{analysis.rope:g} / worse: "
        f"Bayesian {test}",
        ["Against", *(criterion.title for criterion in analysis.criteria)],
        rows,
        name="bayesian",
    )
    return Section("Bayesian test", [note], [table] if rows else [])


def _posterior(analysis: Analysis, rival: str, criterion: Criterion) -> Posterior:
    comparison = analysis.comparison
    if len(comparison.datasets) == 1:
        pairs = comparison.pairs(comparison.datasets[0], analysis.control, rival, criterion)
        return bayesian_t_test(*pairs, analysis.rope, criterion.lower_is_better)
    control_means = comparison.learner_means(analysis.control, criterion)
    rival_means = comparison.learner_means(rival, criterion)
    return bayesian_signed_rank_test(control_means, rival_means, analysis.rope, criterion.lower_is_better)


def _posterior_text(posterior: Posterior, alpha: float) -> str:
    if np.isnan(posterior.better):
        return "-"
    return bold_if(max(posterior) >= 1 - alpha, " / ".join(number(probability, 2) for probability in posterior))
