"""Decision rules: the part of a model that turns scores into label sets."""

import re
from dataclasses import dataclass
from numbers import Real
from typing import Any, Protocol, runtime_checkable

import numpy as np

from lflc_weka.errors import LflcError
from lflc_weka.numerics.matrices import Array
from lflc_weka.prediction import Prediction
from lflc_weka.state import FLAG, expect, floats, stored, whole

Threshold = float | str
THRESHOLDS = "a number from 0 to 1, top:K, f1, pcut1, per-label or precision:P"

_WORDED = re.compile(r"top:[1-9]\d{0,8}|f1|pcut1|per-label|precision:0?\.\d*[1-9]\d*")


@runtime_checkable
class Rule(Protocol):
    def apply(self, prediction: Prediction) -> Array:
        """Each row's labels, as booleans."""

    def check(self, labels: int) -> None:
        """On loading: raise ``InvalidState`` unless the rule suits this many labels."""

    def describe(self) -> str:
        """Which labels it predicts, in words."""


class _ForAnyLabels:
    def check(self, labels: int) -> None:
        pass


@stored("own-rule")
@dataclass(frozen=True)
class OwnRule(_ForAnyLabels):
    def apply(self, prediction: Prediction) -> Array:
        return prediction.labels.astype(bool, copy=False)

    def describe(self) -> str:
        return "the labels that the method itself decides on"


@stored("at-least-one-rule")
@dataclass(frozen=True)
class AtLeastOne(_ForAnyLabels):
    def apply(self, prediction: Prediction) -> Array:
        return _or_best(prediction.labels.astype(bool), prediction.scores)

    def describe(self) -> str:
        return "the labels that the method itself decides on or, if there are none, the best one"


@stored("cutoff-rule", cutoffs=floats(None, infinite=True), at_least_one=FLAG)
@dataclass(frozen=True)
class Cutoff:
    """``cutoffs`` has one probability for all labels, or one for each."""

    cutoffs: Array
    at_least_one: bool = False

    def apply(self, prediction: Prediction) -> Array:
        chosen = prediction.probabilities >= self.cutoffs
        return _or_best(chosen, prediction.scores) if self.at_least_one else chosen

    def check(self, labels: int) -> None:
        expect(len(self.cutoffs) in (1, labels), "a rule has one cutoff, or one for each label")

    def describe(self) -> str:
        cutoff = f"{self.cutoffs[0]:.3g}" if len(self.cutoffs) == 1 else "their cutoff"
        otherwise = " or, if there are none, the best one" if self.at_least_one else ""
        return f"the labels whose probability is at least {cutoff}{otherwise}"


@stored("top-rule", count=whole(1))
@dataclass(frozen=True)
class Top(_ForAnyLabels):
    count: int

    def apply(self, prediction: Prediction) -> Array:
        chosen = np.zeros(prediction.scores.shape, bool)
        np.put_along_axis(chosen, ranking(prediction.scores)[:, : self.count], True, axis=1)
        return chosen

    def describe(self) -> str:
        return f"each row's {self.count} best labels"


@stored("f1-rule")
@dataclass(frozen=True)
class BestF1(_ForAnyLabels):
    """Each row's k best labels, with the k that maximises 2 (their probabilities' sum) / (k + the sum of all)."""

    def apply(self, prediction: Prediction) -> Array:
        order = ranking(prediction.scores)
        expected_hits = np.take_along_axis(prediction.probabilities, order, axis=1).cumsum(axis=1)
        sizes = np.arange(1, order.shape[1] + 1)
        expected_f1 = 2 * expected_hits / (sizes + expected_hits[:, -1:])
        best_size = sizes[expected_f1.argmax(axis=1)]
        chosen = np.zeros(order.shape, bool)
        np.put_along_axis(chosen, order, sizes <= best_size[:, None], axis=1)
        return chosen & (prediction.probabilities > 0)

    def describe(self) -> str:
        return "as many of each row's best labels as give the highest expected F1"


def _or_best(chosen: Array, scores: Array) -> Array:
    """Give each empty row of ``chosen`` its best label. Of equal scores the later is best, as in the ranking."""
    empty = np.flatnonzero(~chosen.any(axis=1))
    from_end = scores[empty, ::-1].argmax(axis=1)
    chosen[empty, -1 - from_end] = True
    return chosen


def ranking(scores: Array) -> Array:
    """Each row's labels, best first. On a tie the later label comes first, as in MULAN."""
    return np.argsort(scores, axis=1, kind="stable")[:, ::-1]


def is_threshold(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_WORDED.fullmatch(value.lower()))
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1


def checked_threshold(value: Any) -> Threshold:
    if not is_threshold(value):
        raise LflcError(f"threshold must be {THRESHOLDS}, not {value!r}")
    return value.lower() if isinstance(value, str) else float(value)


def parse_threshold(text: str) -> Threshold | None:
    """Read a threshold as it is typed. ``none`` stands for the learner's own rule."""
    text = text.strip()
    if text.lower() == "none":
        return None
    try:
        number = float(text)
    except ValueError:
        return checked_threshold(text)
    return checked_threshold(number)


def fixed_rule(threshold: Threshold) -> Rule | None:
    """The rule, unless it has to be learned from training rows."""
    threshold = checked_threshold(threshold)
    if not isinstance(threshold, str):
        return Cutoff(np.array([threshold]))
    if threshold.startswith("top:"):
        return Top(int(threshold.removeprefix("top:")))
    return BestF1() if threshold == "f1" else None
