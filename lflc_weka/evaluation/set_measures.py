"""Measures of the predicted label sets."""

import numpy as np

from lflc_weka.numerics.matrices import Array


def set_measures(truth: Array, predicted: Array, convention: str) -> dict[str, float | Array]:
    """A measure that is a mean over labels comes as the array of the labels' values."""
    found: dict[str, float | Array] = {"subset_accuracy": (truth == predicted).all(axis=1).mean()}
    for scope, axis in (("example", 1), ("micro", None), ("macro", 0)):
        tp, fp, fn, tn = (
            cells.sum(axis=axis)
            for cells in (truth & predicted, ~truth & predicted, truth & ~predicted, ~truth & ~predicted)
        )
        # With no positives in truth or prediction, MULAN counts the answer as perfect.
        nothing = tp + fp + fn == 0
        values = {
            "precision": _ratio(tp, tp + fp, nothing),
            "recall": _ratio(tp, tp + fn, nothing),
            "f1": _ratio(2 * tp, 2 * tp + fp + fn, nothing & (convention != "meka" or scope != "macro")),
            "specificity": _ratio(tn, tn + fp, tn + fp + fn == 0),
        }
        if scope == "example":
            values["accuracy"] = _ratio(tp, tp + fp + fn, nothing)
        found |= {f"{scope}_{name}": value if scope == "macro" else value.mean() for name, value in values.items()}
    return found


def _ratio(part: Array, whole: Array, if_empty: Array) -> Array:
    return np.where(whole > 0, part / np.maximum(whole, 1), if_empty)
