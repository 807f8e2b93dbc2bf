"""The means with their ranks: a table for each measure, and one for each data set."""

import numpy as np

from lflc_weka.evaluation.significance import ranks
from lflc_weka.numerics.matrices import Array
from lflc_weka.reports.comparison import Analysis, Criterion, tally
from lflc_weka.reports.document import Section, TextTable, bold_if, decimals_to_part, number, with_spread
from lflc_weka.reports.sections.setup import split_count

MARKS = {"win": " •", "tie": "", "loss": " ◦"}


def by_measure(analysis: Analysis) -> Section:
    note = (
        "Each entry is the mean ± standard deviation over the splits, and the rank. Equal means share their mean rank, "
        "and the best are bold. The average rank is over the data sets that every learner finished."
    )
    return Section("Results", [note], [_measure_table(analysis, criterion) for criterion in analysis.criteria])


def by_dataset(analysis: Analysis) -> Section:
    note = "The same entries, with each learner's average rank over the measures that every learner has."
    tables = [_dataset_table(analysis, dataset) for dataset in analysis.comparison.datasets]
    return Section("Results by data set", [note], tables)


def _measure_table(analysis: Analysis, criterion: Criterion) -> TextTable:
    comparison = analysis.comparison
    table = TextTable(
        f"{criterion.heading}: mean ± standard deviation (rank).",
        ["Data set", *(comparison.names[learner] for learner in comparison.learners)],
        [[dataset, *_entries(analysis, dataset, criterion)] for dataset in comparison.datasets],
        name=f"results-{criterion.name}",
    )
    rank_table = ranks(comparison.means(criterion), criterion.lower_is_better)
    table.footer.append(["Average rank", *_average_ranks(rank_table)])

    outcomes = {
        rival: comparison.outcomes(analysis.control, rival, criterion, analysis.alpha, corrected=True)
        for rival in analysis.rivals
    }
    if any(outcomes.values()):
        tallies = [tally(outcomes[learner]) if learner in outcomes else "" for learner in comparison.learners]
        table.footer.append(["Win/tie/loss", *tallies])
        table.caption += (
            f" • marks a significant win of {analysis.control_name} and ◦ a loss, by the corrected resampled t-test "
            f"at the level {analysis.alpha:g}."
        )
    return table


def _dataset_table(analysis: Analysis, dataset: str) -> TextTable:
    comparison = analysis.comparison
    learners = comparison.learners
    present = [place for place, learner in enumerate(learners) if comparison.finished(dataset, learner)]
    columns = []
    rank_table = []
    for criterion in analysis.criteria:
        entries = _entries(analysis, dataset, criterion)
        columns.append([entries[place] for place in present])
        means = [comparison.summary(dataset, learners[place], criterion).mean for place in present]
        rank_table.append(ranks(means, criterion.lower_is_better))
    names = [comparison.names[learners[place]] for place in present]
    return TextTable(
        f"{dataset} ({split_count(comparison, [dataset])})",
        ["Learner", *(criterion.heading for criterion in analysis.criteria), "Average rank"],
        [list(row) for row in zip(names, *columns, _average_ranks(np.array(rank_table)))],
        name=f"dataset-{dataset}",
    )


def _entries(analysis: Analysis, dataset: str, criterion: Criterion) -> list[str]:
    """One for each learner."""
    comparison = analysis.comparison
    summaries = [comparison.summary(dataset, learner, criterion) for learner in comparison.learners]
    means = [summary.mean for summary in summaries]
    digits = decimals_to_part(means)
    learner_ranks = ranks(means, criterion.lower_is_better)
    entries = []
    for learner, summary, rank in zip(comparison.learners, summaries, learner_ranks):
        if np.isnan(rank):
            was_measured = any(criterion.name in result.measures for result in comparison.finished(dataset, learner))
            entries.append("undefined" if was_measured else "-")
            continue
        test = comparison.paired(dataset, analysis.control, learner, criterion, analysis.alpha)
        mark = MARKS[test.outcome] if test else ""
        text = f"{with_spread(summary.mean, summary.std, digits)} ({rank:g}){mark}"
        entries.append(bold_if(rank == np.nanmin(learner_ranks), text))
    return entries


def _average_ranks(rank_table: Array) -> list[str]:
    """Of each column. A row in which some learner has no rank would tilt the average, and is left out."""
    complete = rank_table[~np.isnan(rank_table).any(axis=1)]
    if not len(complete):
        return ["-"] * rank_table.shape[1]
    averages = complete.mean(axis=0)
    return [bold_if(average == averages.min(), number(average, 2)) for average in averages]
