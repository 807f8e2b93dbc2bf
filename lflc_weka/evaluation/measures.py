"""All measures of a prediction, and scorers for scikit-learn's searches."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lflc_weka.errors import LflcError
from lflc_weka.evaluation.label_measures import auc, label_aucs, precision_measures
from lflc_weka.evaluation.measure_names import CONVENTIONS, MEASURES, PAPER_MEASURES, check_measure
from lflc_weka.evaluation.row_measures import row_measures
from lflc_weka.evaluation.set_measures import set_measures
from lflc_weka.numerics.matrices import Array, Matrix, to_dense

LOG_LOSS_CLIP = 1e-8


class Measured(NamedTuple):
    """An undefined value is NaN. ``per_label`` holds the measures that are means over the labels."""

    overall: dict[str, float]
    per_label: dict[str, Array]


def measure(
    truth: Matrix,
    scores: Array,
    predicted: Array | None = None,
    *,
    probabilities: Array | None = None,
    names: Iterable[str] = PAPER_MEASURES,
    convention: str = "paper",
) -> Measured:
    """Measure scores and label sets against the true labels; all have the shape (n, q).

    Without ``predicted``, a label is predicted from a score of 0.5. ``probabilities`` are for the log loss, if the
    scores are something else. ``names`` may be ``"all"``.

    Examples
    --------
    >>> measure([[1, 0, 0]], [[0.4, 0.6, 0.1]], names=["ranking_loss", "average_precision"]).overall
    {'ranking_loss': 0.5, 'average_precision': 0.5}
    """
    if convention not in CONVENTIONS:
        raise LflcError(f"The convention must be one of {', '.join(CONVENTIONS)}, not {convention!r}")
    truth, scores = to_dense(truth), np.ascontiguousarray(scores, dtype=float)
    predicted = scores >= 0.5 if predicted is None else to_dense(predicted)
    if not ((predicted == 0) | (predicted == 1) | (predicted == -1)).all():
        raise LflcError("The predictions must be 0 or 1. The order is: true labels, scores, predictions")
    predicted = predicted == 1
    if truth.ndim != 2 or not truth.shape == scores.shape == predicted.shape:
        raise LflcError(
            f"The labels, scores and predictions must share one (n, q) shape, not {truth.shape} and {scores.shape}"
        )
    if np.isnan(scores).any() or (truth.dtype.kind == "f" and np.isnan(truth).any()):
        raise LflcError("Scores and true labels must not be NaN")
    truth = np.ascontiguousarray(truth == 1)
    found: dict[str, Any] = {"hamming_loss": (truth != predicted).mean()} | row_measures(truth, scores, convention)
    result = Measured({}, {})
    for name in MEASURES if names == "all" else map(check_measure, [names] if isinstance(names, str) else names):
        if name == "macro_auc":
            found[name] = label_aucs(truth, scores, convention)
        elif name == "micro_auc":
            found[name] = auc(truth.ravel(), scores.ravel(), convention)
        elif name == "log_loss":
            p = np.clip(scores if probabilities is None else probabilities, LOG_LOSS_CLIP, 1 - LOG_LOSS_CLIP)
            found[name] = -np.log(np.where(truth, p, 1 - p)).sum(axis=1).mean()
        elif name not in found:
            found |= (
                precision_measures(truth, scores) if "mean_" in name else set_measures(truth, predicted, convention)
            )
        if np.ndim(found[name]):
            result.per_label[name] = found[name]
        result.overall[name] = (
            _over_labels(name, found[name], convention) if np.ndim(found[name]) else float(found[name])
        )
    return result


def _over_labels(name: str, values: Array, convention: str) -> float:
    # The papers skip a label whose value is undefined. MULAN does so only in these two means.
    if convention == "paper" or name.startswith("mean_"):
        values = values[~np.isnan(values)]
    if not len(values):
        return np.nan
    return float(np.exp(np.log(values).mean()) if name.startswith("geometric") else values.mean())


def mean_and_std(values: Sequence[float | None], convention: str = "paper") -> tuple[float, float]:
    """Over the defined values. The deviation is the sample's, or the population's as in MULAN; NaN for one value."""
    defined = np.array(values, dtype=float)
    defined = defined[~np.isnan(defined)]
    std = defined.std(ddof=0 if convention == "mulan" else 1) if len(defined) > 1 else np.nan
    return float(defined.mean()) if len(defined) else np.nan, float(std)


def _score(estimator: Any, X: Matrix, y: Matrix, *, name: str, convention: str) -> float:
    scores = estimator.decision_function(X)
    probabilities = estimator.predict_proba(X) if name == "log_loss" else None
    predicted = None if name in ("ranking_loss", "one_error", "coverage", "average_precision") else estimator.predict(X)
    value = measure(y, scores, predicted, probabilities=probabilities, names=[name], convention=convention).overall[
        name
    ]
    return -value if MEASURES[name].lower_is_better else value


def scorer(name: str, convention: str = "paper") -> Any:
    """A ``scoring`` argument for scikit-learn. Losses are negated, so that greater is always better."""
    return partial(_score, name=check_measure(name), convention=convention)
