"""A model's label trees and label correlations as pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lflc_weka.data.output import protect_inputs, protect_others, write_text
from lflc_weka.model import Model
from lflc_weka.numerics.matrices import Array
from lflc_weka.reports.drawing import literal, new_figure, save_figure
from lflc_weka.reports.label_trees import correlations_of, model_trees_text, trees_dot, trees_of, walk_tree

MAX_INCHES = 60
MAX_NAMED_LABELS = 200
PICTURE_MARK = "Written by lflc explain"
TEXT_MARKS = {"trees.txt": "Tree 1 (each label with", "trees.dot": "digraph trees {"}
MARK_BYTES = 2**28
"""A PDF file names its creator at its end."""


def write_pictures(model: Model, folder: Path, protected: Sequence[Path | None] = ()) -> list[str]:
    """Write the heat map and any trees, but over no ``protected`` or foreign file. Returns the files' names."""
    trees = trees_of(model)
    correlations = correlations_of(model)
    texts = {}
    figures = {"correlations": heat_map(model.label_names, correlations)}
    if len(trees):
        texts = {"trees.txt": model_trees_text(model), "trees.dot": trees_dot(model)}
        figures["trees"] = trees_picture(trees, model.label_names, correlations)
    pictures = {f"{stem}.{suffix}": figure for stem, figure in figures.items() for suffix in ("png", "pdf")}
    for name in (*texts, *pictures):
        protect_inputs(folder / name, protected)
        protect_others(folder / name, TEXT_MARKS.get(name, PICTURE_MARK).encode(), MARK_BYTES)
    for name, text in texts.items():
        write_text(folder / name, text)
    for name, figure in pictures.items():
        save_figure(figure, folder / name, PICTURE_MARK)
    return [*texts, *pictures]


def trees_picture(trees: Array, names: Sequence[str], correlations: Array) -> Figure:
    """Each label has a row of its own, so that long names cannot collide."""
    depths = [{label: len(lasts) for label, lasts in walk_tree(parents)} for parents in trees]
    columns = 2 + max(depth + 0.33 * (len(names[label]) + 8) for tree in depths for label, depth in tree.items())
    width = min(0.25 * columns * len(trees), MAX_INCHES)
    height = min(0.28 * len(names) + 0.5, MAX_INCHES)
    figure, panels = new_figure(width, height, ncols=len(trees), squeeze=False)
    font_size = min(8, 40 * height / len(names))
    for number, (axes, parents, tree) in enumerate(zip(panels[0], trees, depths), 1):
        places = {label: (depth, row) for row, (label, depth) in enumerate(tree.items())}
        for label, (x, y) in places.items():
            text = names[label]
            if parents[label] >= 0:
                correlation = correlations[label, parents[label]]
                text += f" ({correlation:+.2f})"
                _draw_edge(axes, places[parents[label]], (x, y), correlation)
            axes.text(x + 0.4, y, literal(text), va="center", fontsize=font_size)
        axes.scatter(*zip(*places.values()), color="black", s=12, zorder=3)
        axes.set(xlim=(-0.5, columns), ylim=(len(names), -1))
        axes.set_title(f"Tree {number}", loc="left", fontsize=10)
        axes.axis("off")
    return figure


def _draw_edge(axes: Any, parent: tuple[int, int], child: tuple[int, int], correlation: float) -> None:
    colour = "tab:red" if correlation >= 0 else "tab:blue"
    corners = [parent, (parent[0], child[1]), child]
    axes.plot(*zip(*corners), color=colour, linewidth=0.6 + 2 * abs(correlation))


def heat_map(names: Sequence[str], correlations: Array) -> Figure:
    side = float(np.clip(0.16 * len(names), 4, 24))
    figure, axes = new_figure(side * 1.2, side)
    image = axes.imshow(correlations, cmap="RdBu_r", vmin=-1, vmax=1)
    figure.colorbar(image, label="Pearson correlation", shrink=0.8)
    if len(names) <= MAX_NAMED_LABELS:
        texts = [literal(name) for name in names]
        axes.set_xticks(range(len(names)), texts, rotation=90, fontsize=7)
        axes.set_yticks(range(len(names)), texts, fontsize=7)
    return figure
