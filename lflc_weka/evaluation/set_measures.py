"""Measures of the predicted label sets."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lflc_weka.evaluation.answers import Answers, mean, shared
from lflc_weka.numerics.matrices import Array, to_dense


class Counts(NamedTuple):
    """True and false positives and negatives among the known cells: of each row, or of each label."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @property
    def errors(self) -> Array:
        return self.fp + self.fn

    @property
    def known(self) -> Array:
        return self.tp + self.tn + self.errors

    @property
    def has_no_positive(self) -> Array:
        """Neither in truth nor in the prediction. MULAN counts that answer as perfect."""
        return self.tp + self.errors == 0


class Confusion(NamedTuple):
    """``rows`` leaves out those with no known label."""

    rows: Counts
    labels: Counts


Ratio = Callable[[Counts], Array]


@shared
def confusion(answers: Answers) -> Confusion:
    row_parts = []
    of_labels = np.zeros((4, answers.label_count), np.int64)
    for rows, relevant, known in answers.row_blocks():
        predicted = to_dense(answers.labels[rows]) == 1
        irrelevant = known & ~relevant
        cells = np.array([relevant & predicted, irrelevant & predicted, relevant & ~predicted, irrelevant & ~predicted])
        row_parts.append(cells.sum(axis=2, dtype=np.int32)[:, known.any(axis=1)])
        of_labels += cells.sum(axis=1, dtype=np.int32)
    return Confusion(Counts(*np.hstack(row_parts)), Counts(*of_labels))


def precision(counts: Counts) -> Array:
    return _ratio(counts.tp, counts.tp + counts.fp, counts.has_no_positive)


def recall(counts: Counts) -> Array:
    return _ratio(counts.tp, counts.tp + counts.fn, counts.has_no_positive)


def f1(counts: Counts) -> Array:
    return _ratio(2 * counts.tp, 2 * counts.tp + counts.errors, counts.has_no_positive)


def accuracy(counts: Counts) -> Array:
    return _ratio(counts.tp, counts.tp + counts.errors, counts.has_no_positive)


def specificity(counts: Counts) -> Array:
    return _ratio(counts.tn, counts.tn + counts.fp, counts.tn + counts.errors == 0)


def error_rate(counts: Counts) -> Array:
    return counts.errors / np.maximum(counts.known, 1)


def is_exact(counts: Counts) -> Array:
    return counts.errors == 0


def _ratio(part: Array, whole: Array, if_empty: Array) -> Array:
    return np.where(whole > 0, part / np.maximum(whole, 1), if_empty)


def example_based(ratio: Ratio, answers: Answers) -> float:
    """The mean of the rows' ratios."""
    return mean(ratio(confusion(answers).rows))


def micro(ratio: Ratio, answers: Answers) -> float:
    """The ratio of the counts over all cells."""
    totals = Counts(*np.sum(confusion(answers).labels, axis=1))
    return float(ratio(totals)) if totals.known else np.nan


def macro(ratio: Ratio, answers: Answers) -> Array:
    """Each label's ratio."""
    counts = confusion(answers).labels
    return np.where(counts.known > 0, ratio(counts), np.nan)


def macro_f1(answers: Answers) -> Array:
    values = macro(f1, answers)
    if answers.convention == "meka":
        counts = confusion(answers).labels
        values[counts.has_no_positive & (counts.known > 0)] = 0
    return values
