"""Decision rules that replace a learner's own."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from lflc_weka.numerics.matrices import Array
from lflc_weka.state import stored


def is_threshold(value: Any) -> bool:
    if isinstance(value, str):
        return bool(re.fullmatch(r"top:[1-9]\d{0,8}|pcut1|per-label", value.lower()))
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1


def ranking(scores: Array) -> Array:
    """Each row's labels, best first. On a tie the later label comes first, as in MULAN."""
    return np.argsort(scores, axis=1, kind="stable")[:, ::-1]


@stored("cutoff-rule")
@dataclass(frozen=True)
class Cutoff:
    """Predict a label whose probability is at least its cutoff."""

    cutoffs: Array

    def apply(self, scores: Array, probabilities: Array) -> Array:
        return probabilities >= self.cutoffs


@stored("top-rule")
@dataclass(frozen=True)
class Top:
    count: int

    def apply(self, scores: Array, probabilities: Array) -> Array:
        chosen = np.zeros(scores.shape, bool)
        np.put_along_axis(chosen, ranking(scores)[:, : self.count], True, axis=1)
        return chosen


def fixed_rule(threshold: float | str) -> Cutoff | Top | None:
    """The rule, unless it has to be learned."""
    if not isinstance(threshold, str):
        return Cutoff(np.array([float(threshold)]))
    return Top(int(threshold[4:])) if threshold.lower().startswith("top:") else None


def fit_rule(threshold: float | str, Y: Array, held_out: Callable[[], Array]) -> Cutoff | Top:
    """``held_out`` computes out-of-fold probabilities for the training rows, if the rule needs them."""
    if rule := fixed_rule(threshold):
        return rule
    if str(threshold).lower() == "pcut1":
        return Cutoff(np.array([pcut1(held_out(), float(Y.sum(axis=1).mean()))]))
    return Cutoff(np.array([best_f1_cutoff(p, y) for p, y in zip(held_out().T, Y.T)]))


def pcut1(probabilities: Array, cardinality: float) -> float:
    """MEKA's PCut1: the one cutoff at which the rows get ``cardinality`` labels on average."""
    ordered = np.sort(probabilities, axis=None)
    place = len(ordered) - int(cardinality * len(probabilities) + 0.5)
    place = max(min(place, len(ordered) - 2), 0)
    return max(float(ordered[place : place + 2].mean()), 1e-5)


def best_f1_cutoff(probabilities: Array, y: Array) -> float:
    """The cutoff with the highest F1, half way between two scores. A label with no positives keeps 0.5."""
    if not y.any():
        return 0.5
    order = np.argsort(-probabilities, kind="stable")
    ordered = np.append(probabilities[order], 0.0)
    f1 = 2 * np.cumsum(y[order]) / (np.arange(1, len(y) + 1) + y.sum())
    # A cutoff cannot part equal scores, and a score of 0 is no evidence for a label.
    last = np.where(ordered[:-1] > ordered[1:], f1, -1).argmax()
    return float(ordered[last : last + 2].mean()) if ordered[0] > 0 else 0.5
