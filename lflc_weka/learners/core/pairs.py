"""Many binary classifiers, each between two groups of rows, and the votes that they cast."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lflc_weka import state
from lflc_weka.features.centres import Batch
from lflc_weka.learners.core.base_learners import Base, Problem
from lflc_weka.learners.core.binary import BinaryModel, Constant, Linear, certain
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics import memory
from lflc_weka.numerics.matrices import Array, Matrix, is_mostly_zero, to_dense
from lflc_weka.numerics.threads import blocks, thread_count, thread_map
from lflc_weka.state import (
    are_indices,
    expect,
    floats,
    integers,
    list_of,
    matrix,
    record,
    stored,
)

BANK_SIZE = 256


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


@stored("model-bank", models=list_of(record(BinaryModel)))
@dataclass(frozen=True)
class ModelBank:
    models: list[BinaryModel]

    def wins(self, X: Matrix) -> Array:
        return np.column_stack([model.log_odds(X) > 0 for model in self.models])

    def check(self, features: int, models: int) -> None:
        expect(len(self.models) == models, "a bank has a classifier for each contest")
        for model in self.models:
            model.check(features)


@stored(
    "pairs",
    groups=state.whole(1),
    contests=list_of(integers(None, 2), "banks"),
    banks=list_of(record(LinearBank, ModelBank), "banks"),
)
@dataclass(frozen=True)
class Pairs:
    """Each bank's classifiers decide between the groups in the matching rows of ``contests``."""

    groups: int
    contests: list[Array]
    banks: list[LinearBank | ModelBank]

    def votes(self, X: Matrix, n_jobs: int | None) -> Array:
        def count(share: slice) -> Array:
            votes = np.zeros((self.groups, X.shape[0]), np.float32)
            for contests, bank in zip(self.contests[share], self.banks[share]):
                for (first, second), wins in zip(contests.tolist(), np.ascontiguousarray(bank.wins(X).T)):
                    votes[first] += wins
                    votes[second] += ~wins
            return votes

        threads = thread_count(n_jobs)
        shares = [slice(i, None, threads) for i in range(threads)]
        return np.sum(thread_map(count, shares, n_jobs), axis=0, dtype=float).T

    def check(self, features: int, groups: int) -> None:
        expect(self.groups == groups, f"the contests are between {groups} groups")
        for contests, bank in zip(self.contests, self.banks):
            expect(are_indices(contests, groups), "a contest is between two groups")
            bank.check(features, len(contests))


def fit_pairs(training: Training, member: Array, base: Base, n_jobs: int | None) -> Pairs:
    """For each two columns of the boolean ``member``, learn from the rows that are in exactly one of them."""
    X, member = training.X, np.ascontiguousarray(member.T)
    contests = np.column_stack(np.triu_indices(len(member), 1))
    filled = (
        X.shape[1] if not sparse.issparse(X) else min(X.shape[1], 3 * member.sum(axis=1).mean() * X.nnz / X.shape[0])
    )
    remedy = "Keep fewer features with -p top_features=SHARE, or choose a learner that needs no pairs."
    memory.require(8.0 * len(contests) * filled, f"A classifier for each of {len(contests):,} pairs", remedy)

    def fit_bank(block: slice) -> tuple[Array, LinearBank | ModelBank]:
        held, models = [], list[BinaryModel]()
        for first, second in contests[block].tolist():
            rows = np.flatnonzero(member[first] != member[second])
            if len(rows):
                y = member[first, rows]
                held.append((first, second))
                one_class = y.all() or not y.any()
                models.append(
                    Constant(bool(y[0])) if one_class else base.fit_plain(Problem(X[rows], y, training.nominal))
                )
        return np.array(held), _bank(models, X.shape[1])

    size = min(BANK_SIZE, len(contests) // (4 * thread_count(n_jobs))) if n_jobs != 1 else BANK_SIZE
    fitted = [pair for pair in thread_map(fit_bank, blocks(len(contests), size), n_jobs) if len(pair[0])]
    return Pairs(len(member), [held for held, _ in fitted], [bank for _, bank in fitted])


def _bank(models: Sequence[BinaryModel], width: int) -> LinearBank | ModelBank:
    weights, biases = np.zeros((len(models), width)), np.empty(len(models))
    for i, model in enumerate(models):
        if isinstance(model, Linear):
            weights[i], biases[i] = model.weights, model.bias
        elif isinstance(model, Constant):
            biases[i] = certain(model.positive)
        else:
            return ModelBank(list(models))
    return LinearBank(sparse.csr_matrix(weights) if is_mostly_zero(weights, below=0.5) else weights, biases)
