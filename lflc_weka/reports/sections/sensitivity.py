"""The effect of the parameters that an experiment varies: curves for one, and heat maps for two."""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import combinations
from math import prod
from typing import Any, NamedTuple

import numpy as np

from lflc_weka.evaluation.assignments import options_text, value_text
from lflc_weka.experiments.results import Result
from lflc_weka.reports.comparison import Analysis, Comparison
from lflc_weka.reports.document import Picture, Section, TextTable, mean_entries
from lflc_weka.reports.plots import Curve, GridAxis, HeatPanel, curve_plot, heat_map
from lflc_weka.reports.protocols import grouped


class Sweep(NamedTuple):
    """Learners that differ in the ``varied`` parameters alone. ``points`` has the learner at each of their values."""

    method: str
    varied: tuple[str, ...]
    points: Mapping[tuple[Any, ...], str]

    def values(self, side: int) -> list[Any]:
        """Numbers in order of size, and other values as they were given."""
        values = list(dict.fromkeys(point[side] for point in self.points))
        return sorted(values) if all(map(_is_number, values)) else values

    @property
    def is_full_grid(self) -> bool:
        sizes = [len(self.values(side)) for side in range(len(self.varied))]
        return min(sizes) > 1 and prod(sizes) == len(self.points)


def sensitivity(analysis: Analysis) -> Section:
    section = Section("Sensitivity")
    mapped = set[str]()
    for sweep in _sweeps(analysis.comparison, size=2):
        mapped.update(sweep.points.values())
        section.pictures += [_heat_map(analysis, sweep, dataset) for dataset in analysis.comparison.datasets]
    for sweep in _sweeps(analysis.comparison, size=1):
        is_numeric = all(map(_is_number, sweep.values(0)))
        if is_numeric and not mapped.issuperset(sweep.points.values()):
            section.tables.append(_sweep_table(analysis, sweep))
            section.pictures.append(_curves(analysis, sweep))
    return section


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _sweeps(comparison: Comparison, size: int) -> Iterator[Sweep]:
    """Every full grid over ``size`` parameters."""
    examples = [comparison.examples[learner] for learner in comparison.learners]
    for variants in grouped(examples, lambda result: result.scheme).values():
        differing = _differing_parameters(variants)
        for varied in combinations(differing, size):
            setting_them = [result for result in variants if result.parameters.keys() >= set(varied)]
            for members in grouped(setting_them, partial(_other_settings, varied=varied)).values():
                points = {tuple(_coordinate(member, name) for name in varied): member.learner for member in members}
                fixed = [name for name in differing if name not in varied]
                sweep = Sweep(_method_name(members[0], fixed), varied, points)
                if sweep.is_full_grid:
                    yield sweep


def _differing_parameters(variants: list[Result]) -> list[str]:
    names = dict.fromkeys(name for result in variants for name in result.parameters)
    return [name for name in names if len({repr(result.parameters.get(name)) for result in variants}) > 1]


def _other_settings(result: Result, varied: tuple[str, ...]) -> str:
    others = {name: value for name, value in result.parameters.items() if name not in varied}
    return json.dumps([others, result.tune], sort_keys=True)


def _coordinate(result: Result, parameter: str) -> Any:
    value = result.parameters[parameter]
    return value if _is_number(value) else value_text(value)


def _method_name(result: Result, fixed: list[str]) -> str:
    method = result.display_name or result.scheme
    settings = options_text({name: result.parameters[name] for name in fixed if name in result.parameters})
    return f"{method} ({settings})" if settings else method


def _sweep_table(analysis: Analysis, sweep: Sweep) -> TextTable:
    comparison = analysis.comparison
    parameter = sweep.varied[0]
    values = sweep.values(0)
    rows = []
    for criterion in analysis.criteria:
        for dataset in comparison.datasets:
            means = [comparison.summary(dataset, sweep.points[value,], criterion).mean for value in values]
            if not np.isnan(means).all():
                rows.append([criterion.heading, dataset, *mean_entries(means, criterion.lower_is_better)])
    return TextTable(
        f"{sweep.method}: the mean at each value of {parameter}",
        ["Measure", "Data set", *map(value_text, values)],
        rows,
        text_columns=2,
        name=f"sensitivity-{parameter}-{sweep.method}",
    )


def _curves(analysis: Analysis, sweep: Sweep) -> Picture:
    comparison = analysis.comparison
    parameter = sweep.varied[0]
    values = sweep.values(0)
    panels: dict[str, dict[str, Curve]] = {}
    for criterion in analysis.criteria:
        panels[criterion.heading] = {}
        for dataset in comparison.datasets:
            summaries = [comparison.summary(dataset, sweep.points[value,], criterion) for value in values]
            panels[criterion.heading][dataset] = Curve(values, *zip(*summaries))
    return Picture(
        f"sensitivity-{parameter}-{sweep.method}",
        f"{sweep.method}: the effect of {parameter}, as mean ± standard deviation.",
        partial(curve_plot, parameter, panels),
    )


def _heat_map(analysis: Analysis, sweep: Sweep, dataset: str) -> Picture:
    first, second = sweep.varied
    grid = [[sweep.points[row, column] for column in sweep.values(1)] for row in sweep.values(0)]
    panels = []
    for criterion in analysis.criteria:
        means = [[analysis.comparison.summary(dataset, learner, criterion).mean for learner in row] for row in grid]
        panels.append(HeatPanel(criterion.heading, np.array(means), criterion.lower_is_better))
    rows = GridAxis(first, [value_text(value) for value in sweep.values(0)])
    columns = GridAxis(second, [value_text(value) for value in sweep.values(1)])
    return Picture(
        f"heat-map-{first}-{second}-{sweep.method}-{dataset}",
        f"{sweep.method} on {dataset}: a heat map of the means over {first} and {second}. Darker is better.",
        partial(heat_map, rows, columns, panels),
    )
