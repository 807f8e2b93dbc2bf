"""RAkEL: an ensemble of small label powersets."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from lflc_weka import state
from lflc_weka.errors import LflcError
from lflc_weka.learners.core.base_learners import BaseLearnerUser
from lflc_weka.learners.core.parameters import GROUPS, learner, optional, parameter, whole
from lflc_weka.learners.core.training import Training
from lflc_weka.learners.powerset import Powerset, fit_powerset, powerset_memory
from lflc_weka.numerics.matrices import Matrix
from lflc_weka.numerics.seeds import generator
from lflc_weka.numerics.threads import thread_count, thread_map
from lflc_weka.prediction import Prediction
from lflc_weka.state import are_indices, expect, list_of, record, stored

SAMPLED_SUBSETS = 16
"""The memory that all subsets need is estimated from this many."""


@stored(
    "rakel-model",
    labels=state.whole(1),
    subsets=list_of(list_of(state.whole()), "members"),
    members=list_of(record(Powerset), "members"),
)
@dataclass(frozen=True)
class RAkELModel:
    """Each member votes on the labels of its subset."""

    labels: int
    subsets: list[list[int]]
    members: list[Powerset]

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        votes = np.zeros((X.shape[0], self.labels))
        asked = np.zeros(self.labels)
        winners = thread_map(lambda member: member.winners(member.support(X, 1)), self.members, n_jobs)
        for subset, chosen in zip(self.subsets, winners):
            votes[:, subset] += chosen
            asked[subset] += 1
        shares = votes / np.maximum(asked, 1)
        return Prediction(shares, shares, shares >= 0.5)

    def check(self, features: int, labels: int) -> None:
        expect(self.members and self.labels == labels, f"the members vote on {labels} labels")
        for subset, member in zip(self.subsets, self.members):
            expect(are_indices(subset, labels) and 0 < len(subset) == len(set(subset)), "a subset has distinct labels")
            member.check(features, len(subset))


@learner
class RAkEL(BaseLearnerUser):
    """Random k-labelsets: label powerset on small random subsets of the labels, which then vote.

    Examples
    --------
    >>> from lflc_weka import RAkEL, load_dataset
    >>> data = load_dataset("arff/digits.arff").take(range(200))
    >>> RAkEL(random_state=0).fit(data).predict(data.X[1:2]).tolist()
    [[0, 1, 1, 0, 0, 0, 0]]
    """

    subset_size: int = parameter(3, whole(1), "k: labels in each subset.")
    n_subsets: int | None = parameter(None, optional(whole(1)), "Subsets to draw; by default twice the labels.")
    subsets: list[list[int]] | None = parameter(None, optional(GROUPS), "Use these subsets instead of drawing them.")

    display_name = "RAkEL"
    citation = "Tsoumakas, Katakis and Vlahavas, Random k-labelsets for multilabel classification, IEEE TKDE 23, 2011"

    def _learn(self, training: Training) -> RAkELModel:
        base = self._base_learner(training.seed)
        subsets = self._subsets(training)

        def fit_member(subset: list[int]) -> Powerset:
            return fit_powerset(training, training.Y[:, subset], base, n_jobs=1)

        return RAkELModel(training.Y.shape[1], subsets, thread_map(fit_member, subsets, self.n_jobs))

    def _subsets(self, training: Training) -> list[list[int]]:
        labels = training.Y.shape[1]
        if self.subsets is None:
            return self._draw(labels, training.seed)
        subsets = [sorted({int(label) for label in subset}) for subset in self.subsets]
        if not subsets or max(subset[-1] for subset in subsets) >= labels:
            raise LflcError(f"subsets must hold label indices from 0 to {labels - 1}")
        return subsets

    def _draw(self, labels: int, seed: int) -> list[list[int]]:
        size = min(self.subset_size, labels)
        wanted = self.n_subsets or 2 * labels
        if wanted >= comb(labels, size):
            return [list(subset) for subset in combinations(range(labels), size)]
        rng = generator(seed)
        drawn: dict[tuple[int, ...], None] = {}
        while len(drawn) < wanted:
            subset = sorted(rng.choice(labels, size, replace=False).tolist())
            drawn[tuple(subset)] = None
        return [list(subset) for subset in drawn]

    def _memory(self, training: Training) -> float:
        subsets = self._subsets(training)
        sample = subsets[:: -(-len(subsets) // SAMPLED_SUBSETS)]
        needs = [powerset_memory(training.X, training.Y[:, subset], self.uses_java()) for subset in sample]
        kept, working = np.array(needs).T
        threads = min(thread_count(self.n_jobs), len(subsets))
        return float(len(subsets) * kept.mean() + threads * working.max())

    def _leaner(self, training: Training) -> Iterator[dict[str, Any]]:
        yield from super()._leaner(training)
        if self.subsets is None:
            for size in range(min(self.subset_size, training.Y.shape[1]) - 1, 1, -1):
                yield {"subset_size": size}
