"""The effect of the share of rows that is trained on."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from lflc_weka.reports.comparison import Comparison, Criterion
from lflc_weka.reports.document import Picture, Section, TextTable, number
from lflc_weka.reports.plots import Curve, curve_plot
from lflc_weka.reports.protocols import grouped

Stages = Mapping[float, Comparison]
"""The comparison at each training fraction, in order."""


def learning_curves(comparisons: Iterable[Comparison], criteria: Sequence[Criterion]) -> Section:
    section = Section("Learning curves")
    hold_outs = [comparison for comparison in comparisons if _fraction(comparison)]
    for conditions, members in grouped(hold_outs, _other_conditions).items():
        stages = {_fraction(comparison): comparison for comparison in sorted(members, key=_fraction)}
        datasets = dict.fromkeys(dataset for comparison in members for dataset in comparison.datasets)
        for dataset in datasets:
            learners = _learners_with_curves(stages, dataset)
            if learners:
                subject = f"{dataset}, {conditions}" if conditions else dataset
                curves = _curves(stages, dataset, learners, criteria)
                section.tables.append(_table(subject, curves, list(stages)))
                section.pictures.append(_picture(subject, curves))
    return section


def _fraction(comparison: Comparison) -> float:
    return comparison.results[0].train_fraction or 0.0


def _other_conditions(comparison: Comparison) -> str:
    """A protocol is written as its shares, and then the rest: "30/70, stratified"."""
    return comparison.results[0].protocol.partition(", ")[2]


def _learners_with_curves(stages: Stages, dataset: str) -> dict[str, str]:
    """Those that ran at two or more fractions, with their names."""
    names = next(iter(stages.values())).names
    return {
        learner: name
        for learner, name in names.items()
        if sum(bool(comparison.finished(dataset, learner)) for comparison in stages.values()) > 1
    }


def _curves(
    stages: Stages, dataset: str, learners: Mapping[str, str], criteria: Sequence[Criterion]
) -> dict[str, dict[str, Curve]]:
    """For each measure's heading, each learner's curve."""
    curves: dict[str, dict[str, Curve]] = {}
    for criterion in criteria:
        curves[criterion.heading] = {}
        for learner, name in learners.items():
            summaries = [comparison.summary(dataset, learner, criterion) for comparison in stages.values()]
            curves[criterion.heading][name] = Curve(list(stages), *zip(*summaries))
    return curves


def _table(subject: str, curves: Mapping[str, Mapping[str, Curve]], fractions: Sequence[float]) -> TextTable:
    rows = [
        [heading, name, *("-" if np.isnan(mean) else number(mean) for mean in curve.means)]
        for heading, of_learners in curves.items()
        for name, curve in of_learners.items()
    ]
    return TextTable(
        f"{subject}: the mean at each share of rows trained on",
        ["Measure", "Learner", *(f"{100 * fraction:g}%" for fraction in fractions)],
        rows,
        text_columns=2,
        name=f"learning-curve-{subject}",
    )


def _picture(subject: str, curves: Mapping[str, Mapping[str, Curve]]) -> Picture:
    return Picture(
        f"learning-curve-{subject}",
        f"{subject}: learning curves, as mean ± standard deviation.",
        partial(curve_plot, "Training fraction", curves),
    )
