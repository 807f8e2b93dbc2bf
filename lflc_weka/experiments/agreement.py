"""The record of one comparison with Java, and the known causes that may account for a difference."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from lflc_weka.evaluation.measures import measure
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.prediction import Prediction

SCORE_TOLERANCE = 1e-6


class Excuse(NamedTuple):
    """The rows whose difference, if they have one, is shown to have this cause."""

    rows: Array | np.bool_ = np.False_
    cause: str = ""


NO_EXCUSE = Excuse()


@dataclass
class Check:
    """One comparison. ``ours`` and ``java`` hold a figure for each fold, and the counts are of rows.

    ``largest`` is the largest difference that is left unexplained.
    """

    name: str
    figure: str = "average precision"
    tolerance: float = SCORE_TOLERANCE
    ours: list[float] = field(default_factory=list)
    java: list[float] = field(default_factory=list)
    compared: int = 0
    explained: int = 0
    unexplained: int = 0
    largest: float = 0.0
    note: str = ""

    @property
    def verdict(self) -> str:
        if not self.compared:
            return "skipped"
        return "FAIL" if self.unexplained else "pass"

    def add(self, differences: Array, excuse: Excuse = NO_EXCUSE) -> None:
        differs = ~(differences <= self.tolerance)  # NaN differs too
        is_explained = differs & excuse.rows
        self.compared += len(differences)
        self.explained += int(is_explained.sum())
        self.unexplained += int((differs & ~is_explained).sum())
        self.largest = max(self.largest, float(differences[~is_explained].max(initial=0)))
        if is_explained.any():
            self.note = excuse.cause

    def add_figures(self, truth: Matrix, ours: Array, java: Array) -> None:
        self.ours.append(_average_precision(truth, ours))
        self.java.append(_average_precision(truth, java))


def _average_precision(truth: Matrix, scores: Array) -> float:
    return measure(truth, scores, names=["average_precision"]).overall["average_precision"]


class Fold(NamedTuple):
    """Both sides' predictions on one fold, with our predictor and its encoded test rows."""

    predictor: Any
    training_labels: Array
    X: Matrix
    ours: Prediction
    java: Prediction


def rakel_ties(fold: Fold) -> Excuse:
    """Rows where each of Java's scores is one that some way of breaking our tied votes gives."""
    shape = fold.java.probabilities.shape
    least = np.zeros(shape)
    most = np.zeros(shape)
    asked = np.zeros(shape)
    for subset, member in zip(fold.predictor.subsets, fold.predictor.members):
        support = member.support(fold.X, 1)
        is_leading = support >= support.max(axis=1, keepdims=True) - 1e-12
        least[:, subset] += ~(is_leading @ ~member.label_sets)
        most[:, subset] += is_leading @ member.label_sets
        asked[:, subset] += 1
    votes = (fold.java.probabilities * asked).round()
    is_possible = ((least <= votes) & (votes <= most)).all(axis=1)
    has_tie = (least < most).any(axis=1)
    return Excuse(is_possible & has_tie, "tied votes, which MULAN breaks at random")


def clr_fault(fold: Fold) -> Excuse:
    """Rows where Java's scores are exactly ours without the pairs that its fault drops."""
    first_empty = _first_pair_without_rows(fold.training_labels)
    if first_empty is None:
        return NO_EXCUSE
    votes = fold.predictor.relevance.predict(fold.X, 1).labels.astype(float)
    pairs = fold.predictor.pairs
    for contests, bank in zip(pairs.contests, pairs.banks):
        for (first, second), wins in zip(contests.tolist(), bank.wins(fold.X).T):
            if (first, second) < first_empty:
                votes[:, first] += wins
                votes[:, second] += ~wins
    shares = votes / votes.shape[1]
    is_same = (abs(shares - fold.java.probabilities) <= SCORE_TOLERANCE).all(axis=1)
    return Excuse(is_same, "MULAN's CLR fault: it drops every pair after the first with no training rows")


def _first_pair_without_rows(Y: Array) -> tuple[int, int] | None:
    for first, second in combinations(range(Y.shape[1]), 2):
        if (Y[:, first] == Y[:, second]).all():
            return first, second
    return None


def even_odds(fold: Fold) -> Excuse:
    """Rows with the same scores, whose decisions differ only where a score is one half."""
    has_same_score = abs(fold.ours.probabilities - fold.java.probabilities) <= SCORE_TOLERANCE
    has_same_decision = fold.ours.labels == fold.java.labels
    is_tie = abs(fold.ours.probabilities - 0.5) <= SCORE_TOLERANCE
    rows = (has_same_score & (has_same_decision | is_tie)).all(axis=1)
    return Excuse(rows, "a tie at a posterior of 0.5, where MULAN tosses a coin")
