"""Cutoffs that are learned from the out-of-fold probabilities of the training rows."""

from typing import NamedTuple

import numpy as np

from lflc_weka.numerics.matrices import Array
from lflc_weka.prediction import Prediction
from lflc_weka.rules import AtLeastOne, Cutoff, Rule

HALF_TRUST_POSITIVES = 30
"""A label with this many positive rows gets a cutoff half way between its own and the common one."""
MICRO_F1_SLACK = 0.01
MOST_ERRORS = 1.5
"""What a rise in macro F1 may cost: that much micro F1, and this many times the errors of the learner's own rule."""
COMMON_CUTOFFS = 20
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


def learn_cutoffs(threshold: str, held_out: Prediction, Y: Array, known: Array, own_rule: Rule) -> Cutoff:
    """``threshold`` is pcut1, per-label or precision:P. Only the ``known`` labels count."""
    probabilities = held_out.probabilities
    if threshold == "pcut1":
        return Cutoff(np.array([pcut1(probabilities[known], int(Y.sum()))]))
    columns = [(probabilities[rows, label], Y[rows, label]) for label, rows in enumerate(known.T)]
    if threshold == "per-label":
        own_cutoffs = np.array([best_f1_cutoff(own, y) for own, y in columns])
        return _per_label_rule(own_cutoffs, held_out, Y, known, isinstance(own_rule, AtLeastOne))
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


class Outcome(NamedTuple):
    macro_f1: float
    micro_f1: float
    errors: int

    @classmethod
    def of(cls, predicted: Array, Y: Array, known: Array) -> Outcome:
        hits = (predicted & Y).sum(axis=0)
        sizes = (predicted & known).sum(axis=0) + Y.sum(axis=0)
        macro_f1 = np.mean(2 * hits / np.maximum(sizes, 1))
        return cls(float(macro_f1), 2 * hits.sum() / max(sizes.sum(), 1), int(sizes.sum() - 2 * hits.sum()))


def _per_label_rule(own_cutoffs: Array, held_out: Prediction, Y: Array, known: Array, at_least_one: bool) -> Cutoff:
    """Each label's own cutoff, shrunk toward a common one: a few positive rows put it wherever they happen to lie.

    The common one is lowered from that with the best micro F1 as far as macro F1 gains, and the rest can afford.
    """
    plain = Outcome.of(held_out.labels == 1, Y, known)
    highest = best_f1_cutoff(held_out.probabilities[known], Y[known])
    best_common = highest
    best_macro_f1 = -1.0
    for common in np.linspace(highest, 0, COMMON_CUTOFFS, endpoint=False):
        # The labels' own cutoffs were fitted to these rows, so the common one is judged without them.
        found = Outcome.of(Cutoff(np.array([common]), at_least_one).apply(held_out), Y, known)
        is_affordable = found.micro_f1 >= plain.micro_f1 - MICRO_F1_SLACK and found.errors <= MOST_ERRORS * plain.errors
        if is_affordable and found.macro_f1 > best_macro_f1:
            best_common = common
            best_macro_f1 = found.macro_f1
    trust = Y.sum(axis=0) / (Y.sum(axis=0) + HALF_TRUST_POSITIVES)
    return Cutoff(trust * own_cutoffs + (1 - trust) * best_common, at_least_one)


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
