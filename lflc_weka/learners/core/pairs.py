"""Many binary classifiers, each between two groups of rows, and the votes that they cast."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.features.centres import Batch
from lflc_weka.features.labels import count_together
from lflc_weka.learners.core import footprint
from lflc_weka.learners.core.base_learners import Base, Problem
from lflc_weka.learners.core.binary import BinaryModel, Constant, Linear, certain
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Matrix, byte_size, is_mostly_zero, to_dense
from lflc_weka.numerics.threads import blocks, thread_count, thread_map
from lflc_weka.state import are_indices, expect, floats, integers, list_of, matrix, record, stored, whole

BANK_SIZE = 256
BANKS_PER_THREAD = 4
"""At least, so that the threads finish at about the same time."""


@stored("linear-bank", weights=matrix("models", None), biases=floats("models", infinite=True))
@dataclass(frozen=True)
class LinearBank:
    """Linear models as the rows of one matrix, which is sparse if they are."""

    weights: Matrix
    biases: Array

    def wins(self, X: Matrix) -> Array:
        return Batch(X, np.zeros(X.shape[1])).times(to_dense(self.weights.T)) > -self.biases

    def check(self, features: int, models: int) -> None:
        expect(self.weights.shape == (models, features), "a bank has a classifier for each contest")
        expect(self.weights.dtype == np.float64, "a bank's weights are in double precision")


@stored("model-bank", models=list_of(record(BinaryModel)))
@dataclass(frozen=True)
class ModelBank:
    """Classifiers of any kind."""

    models: list[BinaryModel]

    def wins(self, X: Matrix) -> Array:
        return np.column_stack([model.log_odds(X) > 0 for model in self.models])

    def check(self, features: int, models: int) -> None:
        expect(len(self.models) == models, "a bank has a classifier for each contest")
        for model in self.models:
            model.check(features)


Bank = LinearBank | ModelBank


@stored(
    "pairs",
    groups=whole(1),
    contests=list_of(integers(None, 2), "banks"),
    banks=list_of(record(LinearBank, ModelBank), "banks"),
)
@dataclass(frozen=True)
class Pairs:
    """Each bank's classifiers decide between the groups in the matching rows of ``contests``."""

    groups: int
    contests: list[Array]
    banks: list[Bank]

    def votes(self, X: Matrix, n_jobs: int | None) -> Array:
        """The contests that each group wins, for each row."""
        threads = thread_count(n_jobs)
        shares = [slice(first, None, threads) for first in range(threads)]
        return np.sum(thread_map(partial(self._votes_of, X), shares, n_jobs), axis=0, dtype=float).T

    def _votes_of(self, X: Matrix, share: slice) -> Array:
        votes = np.zeros((self.groups, X.shape[0]), np.float32)
        for contests, bank in zip(self.contests[share], self.banks[share]):
            outcomes = np.ascontiguousarray(bank.wins(X).T)
            for (first, second), first_wins in zip(contests.tolist(), outcomes):
                votes[first] += first_wins
                votes[second] += ~first_wins
        return votes

    def check(self, features: int, groups: int) -> None:
        expect(self.groups == groups, f"the contests are between {groups} groups")
        for contests, bank in zip(self.contests, self.banks):
            expect(len(contests) and are_indices(contests, groups), "a contest is between two groups")
            bank.check(features, len(contests))
        if self.contests:
            first, second = np.vstack(self.contests).astype(np.int64).T
            in_order = (first < second).all() and (np.diff(first * groups + second) > 0).all()
            expect(in_order, "each contest is held once, in order")


def fit_pairs(training: Training, membership: Array, base: Base, n_jobs: int | None) -> Pairs:
    """For each two columns of the boolean ``membership``, learn from the rows that are in exactly one of them."""
    contests = np.argwhere(np.triu(_contest_sizes(membership)))
    members = np.ascontiguousarray(membership.T)
    threads = thread_count(n_jobs)
    size = BANK_SIZE if threads == 1 else min(BANK_SIZE, len(contests) // (BANKS_PER_THREAD * threads))
    shares = [contests[block] for block in blocks(len(contests), size)]
    return Pairs(len(members), shares, thread_map(partial(_fit_bank, training, members, base), shares, n_jobs))


def _contest_sizes(membership: Array) -> Array:
    """For each two groups, the rows that are in exactly one."""
    sizes = membership.sum(axis=0)
    return sizes[:, None] + sizes - 2 * count_together(membership, membership)


def _fit_bank(training: Training, members: Array, base: Base, contests: Array) -> Bank:
    models: list[BinaryModel] = []
    for first, second in contests.tolist():
        rows = np.flatnonzero(members[first] != members[second])
        y = members[first, rows]
        if y.all() or not y.any():
            models.append(Constant(bool(y[0])))
        else:
            models.append(base.fit_plain(Problem(training.X[rows], y, training.nominal)))
    return _bank(models, training.X.shape[1])


def _bank(models: Sequence[BinaryModel], width: int) -> Bank:
    weights = np.zeros((len(models), width))
    biases = np.empty(len(models))
    for place, model in enumerate(models):
        if isinstance(model, Linear):
            weights[place] = model.weights
            biases[place] = model.bias
        elif isinstance(model, Constant):
            biases[place] = certain(model.positive)
        else:
            return ModelBank(list(models))
    return LinearBank(sparse.csr_matrix(weights) if is_mostly_zero(weights, below=0.5) else weights, biases)


class PairsMemory(NamedTuple):
    """Bytes: of the fitted classifiers, and of what one thread needs while it fits them."""

    kept: float
    working: float


def pairs_memory(X: Matrix, membership: Array, uses_java: bool) -> PairsMemory:
    """What ``fit_pairs`` needs."""
    rows, features = X.shape
    sizes = np.sort(membership.sum(axis=0))
    groups = len(sizes)
    contests = groups * (groups - 1) / 2
    weights = 8.0 * contests * features
    largest = min(int(sizes[-2:].sum()), rows)
    largest_bytes = byte_size(X) * largest / rows
    if sparse.issparse(X):
        # A classifier has weights only for the features that occur in the rows of its two groups.
        occurring = (sparse.csr_matrix(membership.T) @ X.astype(bool)).nnz
        weights = min(weights, 12.0 * (groups - 1) * occurring)
        solving = 4 * largest_bytes
    else:
        solving = 2 * largest_bytes + 32.0 * min(largest, features) ** 2
    if uses_java:
        solving += footprint.in_java(largest_bytes)
    banking = 24.0 * min(contests, BANK_SIZE) * features
    return PairsMemory(weights + 32 * contests, solving + banking + 5.0 * membership.size + 32.0 * groups**2)
