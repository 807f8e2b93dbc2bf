"""The label trees and the label correlations as pictures."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from lflc_weka.numerics.matrices import Array
from lflc_weka.reports.drawing import literal, new_figure
from lflc_weka.reports.label_trees import walk_tree

MAX_INCHES = 60
MAX_NAMED_LABELS = 200


def trees_picture(trees: Array, names: Sequence[str], correlations: Array) -> Figure:
    """Each label has a row of its own, so that long names cannot collide."""
    walks = [list(walk_tree(parents)) for parents in trees]
    columns = 2 + max(len(lasts) + 0.33 * (len(names[label]) + 8) for walk in walks for label, lasts in walk)
    width, height = min(0.25 * columns * len(trees), MAX_INCHES), min(0.28 * len(names) + 0.5, MAX_INCHES)
    figure, panels = new_figure(width, height, ncols=len(trees), squeeze=False)
    for number, (axes, parents, walk) in enumerate(zip(panels[0], trees, walks), 1):
        places = {label: (len(lasts), row) for row, (label, lasts) in enumerate(walk)}
        for label, (x, y) in places.items():
            text = names[label]
            if (parent := parents[label]) >= 0:
                correlation = correlations[label, parent]
                colour, text = "tab:red" if correlation >= 0 else "tab:blue", f"{text} ({correlation:+.2f})"
                axes.plot(
                    [x - 1, x - 1, x], [places[parent][1], y, y], color=colour, linewidth=0.6 + 2 * abs(correlation)
                )
            axes.text(x + 0.4, y, literal(text), va="center", fontsize=min(8, 40 * height / len(names)))
        axes.scatter(*zip(*places.values()), color="black", s=12, zorder=3)
        axes.set(xlim=(-0.5, columns), ylim=(len(names), -1))
        axes.set_title(f"Tree {number}", loc="left", fontsize=10)
        axes.axis("off")
    return figure


def heat_map(names: Sequence[str], correlations: Array) -> Figure:
    side = float(np.clip(0.16 * len(names), 4, 24))
    figure, axes = new_figure(side * 1.2, side)
    figure.colorbar(axes.imshow(correlations, cmap="RdBu_r", vmin=-1, vmax=1), label="Pearson correlation", shrink=0.8)
    if len(names) <= MAX_NAMED_LABELS:
        axes.set_xticks(range(len(names)), list(map(literal, names)), rotation=90, fontsize=7)
        axes.set_yticks(range(len(names)), list(map(literal, names)), fontsize=7)
    return figure
