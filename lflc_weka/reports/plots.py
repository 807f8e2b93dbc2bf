"""The figures of a report."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from lflc_weka.numerics.matrices import Array
from lflc_weka.reports.drawing import literal, new_figure

Curve = tuple[Array, ...]
"""The parameter's values, and the means and deviations there."""


def cliques(sorted_ranks: Array, difference: float) -> list[tuple[int, int]]:
    """The longest runs of learners whose average ranks lie within the critical difference."""
    ends = np.searchsorted(sorted_ranks, sorted_ranks + difference, side="left") - 1
    return [(i, int(end)) for i, end in enumerate(ends) if end > i and (i == 0 or end > ends[i - 1])]


def critical_difference_diagram(names: Sequence[str], mean_ranks: Array, difference: float) -> Figure:
    order, k = np.argsort(mean_ranks, kind="stable"), len(names)
    bars, half, margin = cliques(mean_ranks[order], difference), (k + 1) // 2, 0.06 * (k - 1)
    first_name = 0.9 + 0.4 * len(bars)
    figure, axes = new_figure(4.6, 0.28 * (first_name + half + 2.5))
    axes.set(xlim=(1 - margin, k + margin), ylim=(first_name + half - 0.4, -2.4))
    axes.axis("off")
    line = {"color": "black", "linewidth": 0.8, "clip_on": False}
    axes.plot([1, k], [0, 0], **line)
    for rank in range(1, k + 1, 1 + k // 20):
        axes.plot([rank, rank], [0, -0.2], **line)
        axes.text(rank, -0.3, str(rank), ha="center", va="bottom", fontsize=9)
    axes.plot([1, 1 + difference], [-1.5, -1.5], marker="|", **line)
    axes.text(1 + difference / 2, -1.65, f"CD = {difference:.2f}", ha="center", va="bottom", fontsize=9)
    for place, learner in enumerate(order):
        left, rank = place < half, mean_ranks[learner]
        height, edge = first_name + (place if left else k - 1 - place), 1 - margin if left else k + margin
        axes.plot([rank, rank, edge], [0, height, height], **line)
        label = literal(f"{names[learner]} ({rank:.2f}) " if left else f" ({rank:.2f}) {names[learner]}")
        axes.text(edge, height, label, ha="right" if left else "left", va="center", fontsize=9)
    for row, (first, last) in enumerate(bars):
        axes.plot(mean_ranks[order[[first, last]]], [0.45 + 0.4 * row] * 2, color="black", linewidth=3)
    return figure


def sensitivity_plot(parameter: str, curves: Mapping[str, Mapping[str, Curve]]) -> Figure:
    """A panel for each measure, with a line for each data set."""
    columns = min(len(curves), 3)
    rows = -(-len(curves) // columns)
    figure, panels = new_figure(2.9 * columns, 2.4 * rows, nrows=rows, ncols=columns, squeeze=False)
    for axes in panels.flat[len(curves) :]:
        axes.remove()
    for axes, (measure, lines) in zip(panels.flat, curves.items()):
        handles = [
            axes.errorbar(*curve, marker="osD^v<>Ph*"[i % 10], markersize=4, capsize=2, linewidth=1)
            for i, curve in enumerate(lines.values())
        ]
        values = np.unique(np.concatenate([curve[0] for curve in lines.values()]))
        if values[0] > 0 and values[-1] >= 50 * values[0]:
            axes.set_xscale("log")
        elif len(values) <= 7:
            axes.set_xticks(values)
        axes.set(xlabel=literal(parameter), ylabel=measure)
        axes.spines[["top", "right"]].set_visible(False)
    figure.tight_layout()
    # Matplotlib hides a legend entry that starts with an underscore.
    labels = [literal(f" {name}") for name in lines]
    figure.legend(
        handles, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=min(len(labels), 5), frameon=False
    )
    return figure
