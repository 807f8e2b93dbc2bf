"""Label powerset, and RAkEL's ensemble of small powersets."""

from dataclasses import dataclass
from itertools import combinations
from math import ceil, comb, log2

import numpy as np

from lflc_weka import state
from lflc_weka.errors import LflcError
from lflc_weka.learners.core.base_learners import Base, BaseLearnerUser, ForeignBase
from lflc_weka.learners.core.binary import Foreign
from lflc_weka.learners.core.pairs import Pairs, fit_pairs
from lflc_weka.learners.core.parameters import (
    GROUPS,
    learner,
    optional,
    parameter,
    whole,
)
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.numerics.seeds import generator
from lflc_weka.numerics.threads import thread_map
from lflc_weka.prediction import Prediction
from lflc_weka.state import (
    are_indices,
    booleans,
    expect,
    integers,
    list_of,
    record,
    stored,
)


@stored("powerset", label_sets=booleans("sets", None), rows=integers("sets"), classifier=record(Pairs, Foreign))
@dataclass(frozen=True)
class Powerset:
    """A multi-class classifier whose classes are the rows of ``label_sets``. Ties go to the set with more ``rows``."""

    label_sets: Array
    rows: Array
    classifier: Pairs | Foreign

    def support(self, X: Matrix, n_jobs: int | None) -> Array:
        return (
            self.classifier.votes(X, n_jobs) if isinstance(self.classifier, Pairs) else self.classifier.class_scores(X)
        )

    def winners(self, support: Array) -> Array:
        return self.label_sets[np.where(support == support.max(axis=1, keepdims=True), self.rows, -1).argmax(axis=1)]

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        """A label's score compares the best set that has it with the best set that lacks it."""
        support = self.support(X, n_jobs) + (len(self.label_sets) == 1)
        leads = [
            support[:, has].max(axis=1, initial=0) - support[:, ~has].max(axis=1, initial=0)
            for has in self.label_sets.T
        ]
        scores = 0.5 + np.column_stack(leads) / np.maximum(2 * support.max(axis=1, keepdims=True), 1e-300)
        return Prediction(scores, scores, self.winners(support))

    def check(self, features: int, labels: int) -> None:
        expect(len(self.label_sets) and self.label_sets.shape[1] == labels, f"a label set is of {labels} labels")
        if isinstance(self.classifier, Pairs):
            self.classifier.check(features, len(self.label_sets))


def fit_powerset(training: Training, Y: Array, base: Base, n_jobs: int | None) -> Powerset:
    label_sets, classes, rows = distinct_label_sets(Y)
    if isinstance(base, ForeignBase) and len(label_sets) > 1:
        order = _mulan_order(label_sets, classes)
        classifier = base.fit_classes(training.X, np.argsort(order)[classes], training.nominal)
        return Powerset(label_sets[order], rows[order], classifier)
    return Powerset(label_sets, rows, fit_pairs(training, classes[:, None] == np.arange(len(label_sets)), base, n_jobs))


def _mulan_order(label_sets: Array, classes: Array) -> Array:
    """MULAN lists the classes as a Java hash set of their bit strings does. Where SMO stops depends on that order."""
    hashes = np.zeros(len(label_sets), np.uint32)
    for bits in label_sets.T:
        hashes = 31 * hashes + ord("0") + bits
    buckets = max(16, 2 ** ceil(log2(len(label_sets) / 0.75)))
    return np.lexsort((np.unique(classes, return_index=True)[1], (hashes ^ hashes >> 16) % buckets))


def distinct_label_sets(Y: Array) -> tuple[Array, Array, Array]:
    packed = np.ascontiguousarray(np.packbits(Y, axis=1))
    keys = packed.view(f"S{packed.shape[1]}").ravel()
    _, first, classes, rows = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    return Y[first], classes, rows


@learner
class LP(BaseLearnerUser):
    """Label powerset: one class for each label set seen in training."""

    max_label_sets: int = parameter(500, whole(2), "Refuse data with more distinct label sets.")

    display_name = "LP"
    citation = "Tsoumakas and Katakis, Multi-label classification: an overview, IJDWM 3, 2007"

    def _learn(self, training: Training) -> Powerset:
        if (count := len(distinct_label_sets(training.Y)[0])) > self.max_label_sets:
            raise LflcError(
                f"The training rows have {count:,} label sets, past the limit of {self.max_label_sets:,}, and label "
                "powerset fits a classifier for every two. Use rakel, or raise max_label_sets"
            )
        return fit_powerset(training, training.Y, self._base_learner(training.seed), self.n_jobs)


@stored(
    "rakel-model",
    labels=state.whole(1),
    subsets=list_of(list_of(state.whole()), "members"),
    members=list_of(record(Powerset), "members"),
)
@dataclass(frozen=True)
class RAkELModel:
    labels: int
    subsets: list[list[int]]
    members: list[Powerset]

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        votes, asked = np.zeros((X.shape[0], self.labels)), np.zeros(self.labels)
        winners = thread_map(lambda member: member.winners(member.support(X, 1)), self.members, n_jobs)
        for subset, chosen in zip(self.subsets, winners):
            votes[:, subset] += chosen
            asked[subset] += 1
        shares = votes / np.maximum(asked, 1)
        return Prediction(shares, shares, shares >= 0.5)

    def check(self, features: int, labels: int) -> None:
        expect(self.labels == labels, f"the votes are for {labels} labels")
        for subset, member in zip(self.subsets, self.members):
            expect(are_indices(subset, labels), "a subset is of labels")
            member.check(features, len(subset))


@learner
class RAkEL(BaseLearnerUser):
    """Random k-labelsets: label powerset on small random subsets of the labels, which then vote."""

    subset_size: int = parameter(3, whole(1), "k: labels in each subset.")
    n_subsets: int | None = parameter(None, optional(whole(1)), "Subsets to draw; by default twice the labels.")
    subsets: list[list[int]] | None = parameter(None, optional(GROUPS), "Use these subsets instead of drawing them.")

    display_name = "RAkEL"
    citation = "Tsoumakas, Katakis and Vlahavas, Random k-labelsets for multilabel classification, IEEE TKDE 23, 2011"

    def _learn(self, training: Training) -> RAkELModel:
        q, base = training.Y.shape[1], self._base_learner(training.seed)
        subsets = (
            self._draw(q, training.seed) if self.subsets is None else [sorted(set(map(int, s))) for s in self.subsets]
        )
        if not subsets or max(map(max, subsets)) >= q:
            raise LflcError(f"subsets must hold label indices from 0 to {q - 1}")
        members = thread_map(
            lambda subset: fit_powerset(training, training.Y[:, subset], base, 1), subsets, self.n_jobs
        )
        return RAkELModel(q, subsets, members)

    def _draw(self, q: int, seed: int) -> list[list[int]]:
        size, rng = min(self.subset_size, q), generator(seed)
        if (wanted := self.n_subsets or 2 * q) >= comb(q, size):
            return [list(subset) for subset in combinations(range(q), size)]
        drawn: dict[tuple[int, ...], None] = {}
        while len(drawn) < wanted:
            drawn[tuple(sorted(rng.choice(q, size, replace=False).tolist()))] = None
        return [list(subset) for subset in drawn]
