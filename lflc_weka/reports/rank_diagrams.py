"""Demšar's diagrams of average ranks: Nemenyi's for all pairs, and Bonferroni-Dunn's for one control."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lflc_weka.numerics.matrices import Array
from lflc_weka.reports.drawing import literal, new_figure

# Heights are in lines of text, downward from the axis of ranks.
_INCHES_A_LINE = 0.28
_RULER_HEIGHT = -1.5
_FIRST_BAR_HEIGHT = 0.45
_BAR_SPACING = 0.4

_THIN: dict[str, Any] = {"color": "black", "linewidth": 0.8, "clip_on": False}
_THICK: dict[str, Any] = {"color": "black", "linewidth": 3, "clip_on": False}
_FONT_SIZE = 9


def cliques(sorted_ranks: Array, difference: float) -> list[tuple[int, int]]:
    """The first and last place of each longest run of learners whose ranks lie within the critical difference."""
    runs: list[tuple[int, int]] = []
    for first, rank in enumerate(sorted_ranks):
        last = int(np.searchsorted(sorted_ranks, rank + difference)) - 1
        is_inside_previous = bool(runs) and last <= runs[-1][1]
        if last > first and not is_inside_previous:
            runs.append((first, last))
    return runs


def nemenyi_diagram(names: Sequence[str], mean_ranks: Array, difference: float) -> Figure:
    """A bar joins the learners that the test does not part."""
    sorted_ranks = np.sort(mean_ranks)
    bars = [(sorted_ranks[first], sorted_ranks[last]) for first, last in cliques(sorted_ranks, difference)]
    return _diagram(names, mean_ranks, difference, bars, control=None)


def bonferroni_dunn_diagram(names: Sequence[str], mean_ranks: Array, difference: float, control: int) -> Figure:
    """The bar reaches one critical difference to each side of the control."""
    start = max(1, mean_ranks[control] - difference)
    end = min(len(names), mean_ranks[control] + difference)
    return _diagram(names, mean_ranks, difference, [(start, end)], control)


def _diagram(
    names: Sequence[str], mean_ranks: Array, difference: float, bars: list[tuple[float, float]], control: int | None
) -> Figure:
    count = len(names)
    on_the_left = (count + 1) // 2
    first_name_height = 0.9 + _BAR_SPACING * len(bars)
    lowest = first_name_height + on_the_left
    margin = 0.06 * (count - 1)

    figure, axes = new_figure(4.6, _INCHES_A_LINE * (lowest + 2.5))
    axes.set(xlim=(1 - margin, count + margin), ylim=(lowest - 0.4, _RULER_HEIGHT - 0.9))
    axes.axis("off")
    _draw_scale(axes, count, difference)
    for place, bar in enumerate(bars):
        height = _FIRST_BAR_HEIGHT + _BAR_SPACING * place
        axes.plot(bar, [height, height], **_THICK)

    for place, learner in enumerate(np.argsort(mean_ranks, kind="stable")):
        rank = mean_ranks[learner]
        if place < on_the_left:
            height = first_name_height + place
            edge = 1 - margin
            label = f"{names[learner]} ({rank:.2f}) "
        else:
            height = first_name_height + count - 1 - place
            edge = count + margin
            label = f" ({rank:.2f}) {names[learner]}"
        axes.plot([rank, rank, edge], [0, height, height], **_THIN)
        axes.text(
            edge,
            height,
            literal(label),
            ha="right" if place < on_the_left else "left",
            va="center",
            fontsize=_FONT_SIZE,
            fontweight="bold" if learner == control else "normal",
        )
    return figure


def _draw_scale(axes: Axes, count: int, difference: float) -> None:
    """The axis of ranks, and above it a ruler as long as the critical difference."""
    axes.plot([1, count], [0, 0], **_THIN)
    for rank in range(1, count + 1, 1 + count // 20):
        axes.plot([rank, rank], [0, -0.2], **_THIN)
        axes.text(rank, -0.3, str(rank), ha="center", va="bottom", fontsize=_FONT_SIZE)
    axes.plot([1, 1 + difference], [_RULER_HEIGHT, _RULER_HEIGHT], marker="|", **_THIN)
    label = f"CD = {difference:.2f}"
    axes.text(1 + difference / 2, _RULER_HEIGHT - 0.15, label, ha="center", va="bottom", fontsize=_FONT_SIZE)
