"""How long the learners took."""

from math import floor, log10

import numpy as np

from lflc_weka.experiments.results import Result
from lflc_weka.reports.comparison import Analysis
from lflc_weka.reports.document import Section, TextTable, number

STEPS = {"fit_seconds": "training", "tune_seconds": "tuning", "predict_seconds": "prediction"}


def run_times(analysis: Analysis) -> Section:
    comparison = analysis.comparison
    section = Section("Run times", ["The median over the splits. Training is the final fit, without tuning."])
    for step, activity in STEPS.items():
        rows = [
            [dataset, *(_median_text(comparison.finished(dataset, learner), step) for learner in comparison.learners)]
            for dataset in comparison.datasets
        ]
        if any(getattr(result, step) > 0 for result in comparison.results):
            header = ["Data set", *(comparison.names[learner] for learner in comparison.learners)]
            section.tables.append(
                TextTable(f"Seconds of {activity} for a split", header, rows, name=f"seconds-{activity}")
            )
    untimed = {result.learner for result in comparison.results if result.tune and not result.tune_seconds > 0}
    section.notes += [
        f"The results of {comparison.names[learner]} do not record tuning apart, so its training includes it."
        for learner in comparison.learners
        if learner in untimed
    ]
    return section


def _median_text(results: list[Result], step: str) -> str:
    """The median, because one slow split, such as the first of a process, says nothing of the learner."""
    seconds = [getattr(result, step) for result in results if getattr(result, step) > 0]
    if not seconds:
        return "-"
    median = float(np.median(seconds))
    # At least two significant digits.
    return number(median, max(2, 1 - floor(log10(median))))
