"""Each label's part in the measures that are means over the labels."""

import numpy as np

from lflc_weka.evaluation.measures import mean_and_std
from lflc_weka.experiments.results import Result
from lflc_weka.reports.comparison import Analysis, Comparison, Criterion
from lflc_weka.reports.document import Section, TextTable, mean_entries


def per_label(analysis: Analysis) -> Section:
    comparison = analysis.comparison
    tables = [
        _table(comparison, dataset, criterion) for dataset in comparison.datasets for criterion in analysis.criteria
    ]
    note = "The mean over the splits in which a label's value is defined. The best are bold."
    return Section("Results by label", [note], [table for table in tables if table.rows])


def _table(comparison: Comparison, dataset: str, criterion: Criterion) -> TextTable:
    learners = [learner for learner in comparison.learners if comparison.finished(dataset, learner)]
    columns = [_label_means(comparison.finished(dataset, learner), criterion) for learner in learners]
    rows = [
        [label, *mean_entries([column.get(label, np.nan) for column in columns], criterion.lower_is_better)]
        for label in columns[0]
    ]
    return TextTable(
        f"{criterion.heading} on {dataset}, label by label",
        ["Label", *(comparison.names[learner] for learner in learners)],
        rows,
        name=f"labels-{criterion.name}-{dataset}",
    )


def _label_means(results: list[Result], criterion: Criterion) -> dict[str, float]:
    splits = [result.per_label.get(criterion.name, {}) for result in results]
    return {label: mean_and_std([split.get(label) for split in splits])[0] for label in splits[0]}
