"""A model's label trees as text and as DOT. A tree is each label's parent, with -1 for a root."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lflc_weka.errors import LflcError
from lflc_weka.model import Model
from lflc_weka.numerics.matrices import Array
from lflc_weka.reports.terminal import printable
from lflc_weka.trees import label_correlations


def trees_of(model: Model) -> Array:
    """The model's trees, which are none if its labels have no ancestors."""
    forests = getattr(model.predictor, "forests", np.empty((0, model.label_count), int))
    return forests[(forests >= 0).any(axis=1)]


def correlations_of(model: Model) -> Array:
    return label_correlations(model.summary.cooccurrence, model.summary.rows)


def walk_tree(parents: Array) -> Iterator[tuple[int, list[bool]]]:
    """Each label, depth first, with whether it and each of its ancestors below the root is a last child."""
    children = defaultdict(list)
    for label, parent in enumerate(parents.tolist()):
        children[parent].append(label)
    stack = [(root, list[bool]()) for root in reversed(children[-1])]
    while stack:
        label, lasts = stack.pop()
        yield label, lasts
        stack += [(child, [*lasts, child == children[label][-1]]) for child in reversed(children[label])]


def model_trees_text(model: Model) -> str:
    """Empty if the model has no trees."""
    trees = trees_of(model)
    if not len(trees):
        return ""
    names = [printable(name) for name in model.label_names]
    correlations = correlations_of(model)
    lines = []
    for number, parents in enumerate(trees, 1):
        lines.append(f"Tree {number} (each label with its correlation to its parent)")
        for label, lasts in walk_tree(parents):
            if not lasts:
                lines.append(names[label])
                continue
            indent = "".join("    " if last else "│   " for last in lasts[:-1])
            branch = "└── " if lasts[-1] else "├── "
            lines.append(f"{indent}{branch}{names[label]} ({correlations[label, parents[label]]:+.2f})")
        lines.append("")
    return "\n".join(lines)


def trees_dot(model: Model) -> str:
    trees = trees_of(model)
    if not len(trees):
        raise LflcError("This model has no label trees to draw")
    names = [_dot_text(name) for name in model.label_names]
    correlations = correlations_of(model)
    lines = ["digraph trees {", "  rankdir=LR; node [shape=box];"]
    for number, parents in enumerate(trees, 1):
        lines.append(f'  subgraph cluster_{number} {{ label="Tree {number}";')
        for label, parent in enumerate(parents):
            lines.append(f'    t{number}_{label} [label="{names[label]}"];')
            if parent >= 0:
                edge = f"t{number}_{parent} -> t{number}_{label}"
                lines.append(f'    {edge} [label="{correlations[label, parent]:.2f}"];')
        lines.append("  }")
    return "\n".join([*lines, "}", ""])


def _dot_text(name: str) -> str:
    return printable(name).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
