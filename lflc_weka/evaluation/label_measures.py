"""Measures of how each label ranks the rows, and the ways to average over labels."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lflc_weka.evaluation.answers import Answers, mean, shared
from lflc_weka.evaluation.conventions import MEKA_MISSING
from lflc_weka.numerics.matrices import Array

RECALL_LEVELS = np.arange(10) / 9


class Precisions(NamedTuple):
    """Each label's average precision; NaN for one with no positive."""

    plain: Array
    interpolated: Array


def _columns_for_auc(answers: Answers) -> Iterator[tuple[Array, Array]]:
    for relevant, scores in answers.label_columns():
        if answers.convention == "meka":
            present = scores != MEKA_MISSING
            yield relevant & present, np.where(present, scores, 0)
        else:
            yield relevant, scores


def _pairs_below(lower: Array, upper: Array) -> float:
    """The pairs in which the score from the sorted ``lower`` is below that from ``upper``. A tie is one half."""
    return float(lower.searchsorted(upper, "left").sum() + lower.searchsorted(upper, "right").sum()) / 2


def label_aucs(answers: Answers) -> Array:
    """Each label's area under the ROC curve; NaN for one with a single class."""
    areas = np.full(answers.label_count, np.nan)
    for label, (relevant, scores) in enumerate(_columns_for_auc(answers)):
        positives = scores[relevant]
        negatives = np.sort(scores[~relevant])
        if len(positives) and len(negatives):
            areas[label] = _pairs_below(negatives, positives) / (len(positives) * len(negatives))
    return areas


def micro_auc(answers: Answers) -> float:
    # Only the positives are held at once: they are few.
    positives = np.sort(np.concatenate([scores[relevant] for relevant, scores in _columns_for_auc(answers)]))
    pairs = 0
    misordered = 0.0
    for relevant, scores in _columns_for_auc(answers):
        negatives = np.sort(scores[~relevant])
        pairs += len(positives) * len(negatives)
        misordered += _pairs_below(positives, negatives)
    return (pairs - misordered) / pairs if pairs else np.nan


@shared
def _precisions(answers: Answers) -> Precisions:
    plain = np.full(answers.label_count, np.nan)
    interpolated = plain.copy()
    for label, (relevant, scores) in enumerate(answers.label_columns()):
        if not relevant.any():
            continue
        # On a tie the earlier row ranks first, as in MULAN.
        ranks = 1 + np.flatnonzero(relevant[np.argsort(-scores, kind="stable")])
        found = np.arange(1, len(ranks) + 1)
        precision = found / ranks
        best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
        plain[label] = precision.mean()
        interpolated[label] = best_from_here[np.searchsorted(found / len(ranks), RECALL_LEVELS)].mean()
    return Precisions(plain, interpolated)


def label_precisions(answers: Answers) -> Array:
    return _precisions(answers).plain


def interpolated_precisions(answers: Answers) -> Array:
    return _precisions(answers).interpolated


def macro_mean(values: Array, convention: str) -> float:
    """The papers skip a label whose value is undefined. In MULAN and MEKA it spoils the mean."""
    return mean_of_defined(values, convention) if convention == "paper" else mean(values)


def mean_of_defined(values: Array, convention: str) -> float:
    return mean(values[~np.isnan(values)])


def geometric_mean(values: Array, convention: str) -> float:
    return float(np.exp(macro_mean(np.log(values), convention)))
