"""Measures of how each label ranks the rows."""

import numpy as np

from lflc_weka.evaluation.row_measures import as_meka_sees
from lflc_weka.numerics.matrices import Array

RECALL_LEVELS = np.arange(10) / 9


def auc(y: Array, scores: Array, convention: str) -> float:
    """The area under the ROC curve, with ties counted as one half. NaN if there is one class."""
    if convention == "meka":
        y, scores = as_meka_sees(y, scores)
    positives, negatives = scores[y], np.sort(scores[~y])
    if not len(positives) or not len(negatives):
        return np.nan
    beaten = negatives.searchsorted(positives, "left").sum() + negatives.searchsorted(positives, "right").sum()
    return float(beaten / (2 * len(positives) * len(negatives)))


def label_aucs(truth: Array, scores: Array, convention: str) -> Array:
    return np.array([auc(y, column, convention) for y, column in zip(truth.T.copy(), scores.T.copy())])


def precision_measures(truth: Array, scores: Array) -> dict[str, float | Array]:
    """Each label's average precision, plain and interpolated. On a tie the earlier row ranks first, as in MULAN."""
    plain, interpolated = np.full((2, truth.shape[1]), np.nan)
    for label in np.flatnonzero(truth.any(axis=0)):
        ranks = 1 + np.flatnonzero(truth[np.argsort(-scores[:, label], kind="stable"), label])
        found = np.arange(1, len(ranks) + 1)
        best_from_here = np.maximum.accumulate((found / ranks)[::-1])[::-1]
        plain[label] = (found / ranks).mean()
        interpolated[label] = best_from_here[np.searchsorted(found / len(ranks), RECALL_LEVELS)].mean()
    values = {"mean_average_precision": plain, "mean_average_interpolated_precision": interpolated}
    return {**values, **{f"geometric_{name}": value for name, value in values.items()}}
