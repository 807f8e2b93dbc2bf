"""Curves and heat maps, with a panel for each measure."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lflc_weka.numerics.matrices import Array
from lflc_weka.reports.document import number
from lflc_weka.reports.drawing import literal, new_figure

_PANELS_IN_A_ROW = 3
# Matplotlib has ten colours, so with nine markers the first 90 curves all differ.
_MARKERS = "osD^v<>P*"
# Of a legend's entry.
_INCHES_A_MARKER = 0.6
_INCHES_A_LETTER = 0.08
# Values that span this factor get a logarithmic axis.
_WIDE_SPAN = 50
_MOST_TICKS = 7


class Curve(NamedTuple):
    positions: Sequence[float]
    means: Sequence[float]
    deviations: Sequence[float]


class GridAxis(NamedTuple):
    """One side of a heat map."""

    parameter: str
    values: Sequence[str]


class HeatPanel(NamedTuple):
    title: str
    means: Array
    lower_is_better: bool


def curve_plot(x_label: str, panels: Mapping[str, Mapping[str, Curve]]) -> Figure:
    """``panels`` has the same named curves for each measure's heading."""
    figure, all_axes = _panels(len(panels), width=2.9, height=2.4)
    for axes, (heading, curves) in zip(all_axes, panels.items()):
        handles: list[Any] = [
            axes.errorbar(*curve, marker=marker, markersize=4, capsize=2, linewidth=1)
            for curve, marker in zip(curves.values(), cycle(_MARKERS))
        ]
        positions = np.unique(np.concatenate([curve.positions for curve in curves.values()]))
        if positions[0] > 0 and positions[-1] >= _WIDE_SPAN * positions[0]:
            axes.set_xscale("log")
        elif len(positions) <= _MOST_TICKS and np.diff(positions).min() > np.ptp(positions) / _MOST_TICKS:
            axes.set_xticks(positions)
        axes.set(xlabel=literal(x_label), ylabel=literal(heading))
        axes.spines[["top", "right"]].set_visible(False)
    # Matplotlib hides a legend entry that starts with an underscore.
    labels = [literal(f" {name}") for name in curves]
    entry_width = _INCHES_A_MARKER + _INCHES_A_LETTER * max(map(len, labels))
    columns = int(np.clip(figure.get_figwidth() // entry_width, 1, len(labels)))
    figure.legend(handles, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns, frameon=False)
    return figure


def heat_map(rows: GridAxis, columns: GridAxis, panels: Sequence[HeatPanel]) -> Figure:
    """Darker is better, and each square shows its value."""
    width = max(2.6, 1.0 + 0.45 * len(columns.values))
    height = max(2.0, 1.0 + 0.3 * len(rows.values))
    figure, all_axes = _panels(len(panels), width, height)
    for axes, panel in zip(all_axes, panels):
        merit = _from_worst_to_best(panel)
        axes.imshow(merit, cmap="Blues", vmin=-0.1, vmax=1.15, aspect="auto", origin="lower")
        for (row, column), mean in np.ndenumerate(panel.means):
            if not np.isnan(mean):
                colour = "white" if merit[row, column] > 0.65 else "black"
                axes.text(column, row, number(mean), ha="center", va="center", fontsize=8, color=colour)
        axes.set_xticks(range(len(columns.values)), [literal(value) for value in columns.values], fontsize=8)
        axes.set_yticks(range(len(rows.values)), [literal(value) for value in rows.values], fontsize=8)
        axes.set(xlabel=literal(columns.parameter), ylabel=literal(rows.parameter))
        axes.set_title(literal(panel.title), fontsize=10)
    return figure


def _from_worst_to_best(panel: HeatPanel) -> Array:
    """The means, scaled to run from 0 to 1."""
    merit = -panel.means if panel.lower_is_better else panel.means
    defined = merit[~np.isnan(merit)]
    if not len(defined) or np.ptp(defined) == 0:
        return merit * 0
    return (merit - defined.min()) / np.ptp(defined)


def _panels(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    columns = min(count, _PANELS_IN_A_ROW)
    rows = ceil(count / columns)
    figure, grid = new_figure(width * columns, height * rows, nrows=rows, ncols=columns, squeeze=False)
    figure.set_layout_engine("tight")
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, list(grid.flat[:count])
