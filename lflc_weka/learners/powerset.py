"""Label powerset: one multi-class problem, whose classes are the label sets."""

from dataclasses import dataclass
from math import ceil, log2
from typing import NamedTuple

import numpy as np

from lflc_weka.errors import LflcError
from lflc_weka.learners.core.base_learners import Base, BaseLearnerUser, ForeignBase
from lflc_weka.learners.core.binary import Foreign
from lflc_weka.learners.core.pairs import Pairs, PairsMemory, fit_pairs, pairs_memory
from lflc_weka.learners.core.parameters import learner, parameter, whole
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.numerics.threads import thread_count
from lflc_weka.prediction import Prediction
from lflc_weka.state import booleans, expect, integers, record, stored


@stored("powerset", label_sets=booleans("sets", None), rows=integers("sets"), classifier=record(Pairs, Foreign))
@dataclass(frozen=True)
class Powerset:
    """A multi-class classifier whose classes are the rows of ``label_sets``. Ties go to the set with more ``rows``."""

    label_sets: Array
    rows: Array
    classifier: Pairs | Foreign

    cuts_at_half = False

    def support(self, X: Matrix, n_jobs: int | None) -> Array:
        """Each label set's votes or probability, for each row."""
        if len(self.label_sets) == 1:
            return np.ones((X.shape[0], 1))
        if isinstance(self.classifier, Pairs):
            return self.classifier.votes(X, n_jobs)
        return self.classifier.class_scores(X)

    def winners(self, support: Array) -> Array:
        """Each row's best label set."""
        is_best = support == support.max(axis=1, keepdims=True)
        return self.label_sets[np.where(is_best, self.rows, 0).argmax(axis=1)]

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        """A label's score compares the best set that has it with the best set that lacks it."""
        support = self.support(X, n_jobs)
        leads = np.empty((len(support), self.label_sets.shape[1]))
        for label, has_it in enumerate(self.label_sets.T):
            leads[:, label] = support[:, has_it].max(axis=1, initial=0) - support[:, ~has_it].max(axis=1, initial=0)
        scores = 0.5 + leads / np.maximum(2 * support.max(axis=1, keepdims=True), 1e-300)
        return Prediction(scores, scores, self.winners(support))

    def check(self, features: int, labels: int) -> None:
        expect(len(self.label_sets) and self.label_sets.shape[1] == labels, f"a label set is of {labels} labels")
        expect((self.rows > 0).all(), "each label set has a training row")
        if isinstance(self.classifier, Pairs):
            self.classifier.check(features, len(self.label_sets))


class Classes(NamedTuple):
    """The distinct ``label_sets``, the one ``of_row`` each row, and how many rows each has."""

    label_sets: Array
    of_row: Array
    sizes: Array

    @classmethod
    def of(cls, Y: Array) -> Classes:
        packed = np.ascontiguousarray(np.packbits(Y, axis=1))
        keys = packed.view(f"S{packed.shape[1]}").ravel()
        _, first, of_row, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        return cls(Y[first], of_row, sizes)

    def membership(self) -> Array:
        return self.of_row[:, None] == np.arange(len(self.sizes))

    def in_mulans_order(self) -> Classes:
        """As a Java hash set lists their bit strings. Where Weka's SMO stops depends on that order."""
        hashes = np.zeros(len(self.sizes), np.uint32)
        for bits in self.label_sets.T:
            hashes = 31 * hashes + ord("0") + bits
        buckets = max(16, 2 ** ceil(log2(len(self.sizes) / 0.75)))
        first_rows = np.unique(self.of_row, return_index=True)[1]
        order = np.lexsort((first_rows, (hashes ^ hashes >> 16) % buckets))
        return Classes(self.label_sets[order], np.argsort(order)[self.of_row], self.sizes[order])


def fit_powerset(training: Training, Y: Array, base: Base, n_jobs: int | None) -> Powerset:
    """Our SVM is fitted for each two classes. Any other base learner gets the multi-class problem whole."""
    classes = Classes.of(Y)
    classifier: Pairs | Foreign
    if isinstance(base, ForeignBase) and len(classes.sizes) > 1:
        classes = classes.in_mulans_order()
        classifier = base.fit_classes(training.X, classes.of_row, training.nominal)
    else:
        classifier = fit_pairs(training, classes.membership(), base, n_jobs)
    return Powerset(classes.label_sets, classes.sizes, classifier)


def powerset_memory(X: Matrix, Y: Array, uses_java: bool) -> PairsMemory:
    return pairs_memory(X, Classes.of(Y).membership(), uses_java)


@learner
class LP(BaseLearnerUser):
    """Label powerset: one class for each label set seen in training.

    Examples
    --------
    >>> from lflc_weka import LP, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(200))
    >>> LP().fit(data).predict(data.X[1:2]).tolist()
    [[0, 1, 1, 0, 0, 0, 0]]
    """

    max_label_sets: int = parameter(500, whole(2), "Refuse data with more distinct label sets.")

    display_name = "LP"
    citation = "Tsoumakas and Katakis, Multi-label classification: an overview, IJDWM 3, 2007"

    def _learn(self, training: Training) -> Powerset:
        return fit_powerset(training, training.Y, self._base_learner(training.seed), self.n_jobs)

    def _memory(self, training: Training) -> float:
        # This runs before any fit, and the limit is a more useful refusal than the memory that passing it would take.
        count = len(Classes.of(training.Y).sizes)
        if count > self.max_label_sets:
            raise LflcError(
                f"The training rows have {count:,} label sets, past the limit of {self.max_label_sets:,}, and label "
                "powerset fits a classifier for every two. Use rakel, or raise max_label_sets"
            )
        needs = powerset_memory(training.X, training.Y, self.uses_java())
        return needs.kept + thread_count(self.n_jobs) * needs.working
