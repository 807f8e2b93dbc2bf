"""The values that tuning chose."""

from collections import Counter

from lflc_weka.evaluation.assignments import value_text
from lflc_weka.experiments.results import Result
from lflc_weka.reports.comparison import Analysis
from lflc_weka.reports.document import Section, TextTable


def tuned_values(analysis: Analysis) -> Section:
    comparison = analysis.comparison
    rows = []
    for learner in comparison.learners:
        for parameter, tried in comparison.examples[learner].tune.items():
            candidates = ", ".join(map(value_text, tried))
            for dataset in comparison.datasets:
                chosen = _choices(comparison.finished(dataset, learner), parameter)
                if chosen:
                    rows.append([comparison.names[learner], parameter, candidates, dataset, chosen])
    table = TextTable(
        "The values chosen by cross-validation within the training rows, and on how many splits",
        ["Learner", "Parameter", "Tried", "Data set", "Chosen (splits)"],
        rows,
        text_columns=5,
        name="tuned-values",
    )
    return Section("Tuned values", tables=[table] if rows else [])


def _choices(results: list[Result], parameter: str) -> str:
    counts = Counter(value_text(result.tuned[parameter]) for result in results if parameter in result.tuned)
    return ", ".join(f"{value} ({count})" for value, count in counts.most_common())
