"""Cutoffs that are learned from the out-of-fold probabilities of the training rows."""

from typing import NamedTuple

import numpy as np

from lflc_weka.numerics.matrices import Array
from lflc_weka.rules import Cutoff

HALF_TRUST_POSITIVES = 30
"""A label with this many positive rows gets a cutoff half way between its own and the common one."""
NEVER = np.inf


class Candidates(NamedTuple):
    """Each cutoff that parts two probabilities, from the highest, with the rows that it predicts and those rightly."""

    cutoffs: Array
    predicted: Array
    hits: Array


def _candidates(probabilities: Array, y: Array) -> Candidates:
    order = np.argsort(-probabilities, kind="stable")
    falling = np.append(probabilities[order], 0.0)
    # A cutoff cannot part equal probabilities, and one of 0 is no evidence for a label.
    ends = np.flatnonzero(falling[:-1] > falling[1:])
    return Candidates((falling[ends] + falling[ends + 1]) / 2, ends + 1, np.cumsum(y[order])[ends])


def learn_cutoffs(threshold: str, probabilities: Array, Y: Array, known: Array) -> Cutoff:
    """``threshold`` is pcut1, per-label or precision:P. Only the ``known`` labels count."""
    if threshold == "pcut1":
        return Cutoff(np.array([pcut1(probabilities[known], int(Y.sum()))]))
    columns = [(probabilities[rows, label], Y[rows, label]) for label, rows in enumerate(known.T)]
    if threshold == "per-label":
        common = best_f1_cutoff(probabilities[known], Y[known])
        return Cutoff(np.array([_shrunk_f1_cutoff(own, y, common) for own, y in columns]))
    target = float(threshold.removeprefix("precision:"))
    common = precision_cutoff(probabilities[known], Y[known], target)
    return Cutoff(np.array([_label_precision_cutoff(own, y, target, common) for own, y in columns]))


def pcut1(probabilities: Array, positives: int) -> float:
    """MEKA's PCut1: the one cutoff that predicts as many labels as there are."""
    rising = np.sort(probabilities, axis=None)
    place = max(min(len(rising) - positives, len(rising) - 2), 0)
    return max(float(rising[place : place + 2].mean()), 1e-5)


def best_f1_cutoff(probabilities: Array, y: Array) -> float:
    """The cutoff with the highest F1, or 0.5 if none finds a positive row."""
    cutoffs, predicted, hits = _candidates(probabilities, y)
    if not hits.any():
        return 0.5
    return float(cutoffs[(hits / (predicted + y.sum())).argmax()])


def _shrunk_f1_cutoff(probabilities: Array, y: Array, common: float) -> float:
    """A few positive rows put a label's best cutoff wherever they happen to lie."""
    trust = y.sum() / (y.sum() + HALF_TRUST_POSITIVES)
    return float(trust * best_f1_cutoff(probabilities, y) + (1 - trust) * common)


def precision_cutoff(probabilities: Array, y: Array, target: float) -> float:
    """The lowest cutoff that would reach the precision with one more wrong row, since the search flatters it."""
    cutoffs, predicted, hits = _candidates(probabilities, y)
    reaching = cutoffs[hits >= target * (predicted + 1)]
    return float(reaching[-1]) if len(reaching) else NEVER


def _label_precision_cutoff(probabilities: Array, y: Array, target: float, common: float) -> float:
    """A label too rare to show the precision by itself takes the common cutoff, unless its rows speak against that."""
    own = precision_cutoff(probabilities, y, target)
    if own != NEVER:
        return own
    chosen = probabilities >= common
    return common if y[chosen].sum() >= target * chosen.sum() else NEVER
