"""The one loop over labels: a feature map, a structure of ancestors, and a base learner.

A structure is one or more forests over the labels, each given as every label's parent (-1 for none). A label's
classifier sees its own features and then a 0/1 column for each ancestor. The forests' probabilities are averaged.
"""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import log_expit

from lflc_weka.errors import LflcError
from lflc_weka.features.base import FeatureMap, IdentityMap, Views
from lflc_weka.learners.base import Prediction, Training
from lflc_weka.learners.base_learners import Base, Fit, Problem
from lflc_weka.learners.binary import BinaryModel, Constant, Hard
from lflc_weka.numerics.matrices import Array, Matrix, join_columns
from lflc_weka.numerics.seeds import generator
from lflc_weka.numerics.threads import blocks, thread_count, thread_map
from lflc_weka.state import stored
from lflc_weka.svm.calibration import stratified_folds

PREDICTION_ROWS = 8192


@stored("step")
@dataclass(frozen=True)
class Step:
    """One label under one line of ancestors. ``inputs`` are the steps whose predictions it reads."""

    label: int
    inputs: list[int]
    model: BinaryModel


@stored("network")
@dataclass(frozen=True)
class Network:
    """``steps`` are in an order that puts ancestors first. ``outputs`` has each forest's step for each label."""

    feature_map: FeatureMap
    forests: Array
    steps: list[Step]
    outputs: Array

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        n = X.shape[0]
        parts = blocks(n, min(PREDICTION_ROWS, -(-n // thread_count(n_jobs))))
        log_odds = thread_map(lambda rows: self._log_odds(X if len(parts) == 1 else X[rows]), parts, n_jobs)
        return Prediction.from_log_odds(np.vstack(log_odds))

    def _log_odds(self, X: Matrix) -> Array:
        views, label, Z = self.feature_map.views(X), -1, X
        log_odds = np.empty((len(self.steps), X.shape[0]))
        for index, step in enumerate(self.steps):
            if step.label != label and not isinstance(step.model, Constant):
                label, Z = step.label, _features(views, step.label, X.shape[0])
            log_odds[index] = step.model.log_odds(Z, (log_odds[step.inputs] > 0).T if step.inputs else None)
        if len(self.outputs) == 1:
            return log_odds[self.outputs[0]].T
        # Equation 14: the mean probability, kept in logarithms so that near-certain labels do not tie.
        each = log_odds[self.outputs]
        return (np.logaddexp.reduce(log_expit(each)) - np.logaddexp.reduce(log_expit(-each))).T


class Plan(NamedTuple):
    """The distinct (label, line of ancestors) pairs of a structure, and the tasks that fit them."""

    labels: list[int]
    parents: list[int]
    outputs: Array
    tasks: list[list[int]]

    def ancestors(self, step: int) -> list[int]:
        line = []
        while (step := self.parents[step]) >= 0:
            line.append(step)
        return line[::-1]


def plan_steps(forests: Array, sizes: Array) -> Plan:
    """Order the steps so that ancestors come first, and a label's steps are together wherever that allows.

    ``sizes`` says which labels take longest; they start first.
    """
    # Only the labels between the roots have different parents in different rootings.
    contested = (forests != forests[0]).any(axis=0) | (forests < 0).all(axis=0)
    numbers: dict[tuple[int, int], int] = {}
    stages, outputs = list[tuple[bool, int]](), np.empty(forests.shape, int)
    for parents, output in zip(forests, outputs):
        children = defaultdict(list)
        for label, parent in enumerate(parents.tolist()):
            children[parent].append(label)
        queue = [(label, -1) for label in children[-1]]
        for label, above in queue:
            output[label] = step = numbers.setdefault((label, above), len(numbers))
            if step == len(stages):
                outer = not contested[label] or (above >= 0 and stages[above][0])
                stages.append((outer, stages[above][1] + 1 if above >= 0 and stages[above][0] == outer else 0))
            queue += [(child, step) for child in children[label]]
    keys = [(stage, -sizes[label], label) for stage, (label, _) in zip(stages, numbers)]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    place, found, tasks = np.append(np.argsort(order), -1), list(numbers), defaultdict(list)
    for position, step in enumerate(order):
        tasks[keys[step]].append(position)
    labels, parents = [found[step][0] for step in order], [int(place[found[step][1]]) for step in order]
    return Plan(labels, parents, place[outputs], list(tasks.values()))


def fit_network(
    training: Training,
    feature_map: FeatureMap,
    forests: Array,
    base: Base,
    n_jobs: int | None,
    *,
    observed: bool = True,
    hard: bool = False,
) -> Network:
    """Unless ``observed``, descendants train on their ancestors' out-of-fold predictions, as they will predict."""
    X, Y, nominal, seed = training
    columns, views = np.ascontiguousarray(Y.T), feature_map.fit(X, Y.astype(np.int64)).views(X, training=True)
    minority = np.minimum(columns.sum(axis=1), len(Y) - columns.sum(axis=1))
    plan, nominal = plan_steps(forests, minority), nominal if isinstance(feature_map, IdentityMap) else []
    # What each step passes down to its descendants in training.
    passed: dict[int, Future[Array]] = {step: Future() for step in plan.parents if step >= 0}
    for step, future in passed.items():
        if observed or minority[plan.labels[step]] == 0:
            future.set_result(columns[plan.labels[step]])

    def fit_task(task: list[int]) -> list[Step]:
        label = plan.labels[task[0]]
        y = columns[label]
        if minority[label] == 0:
            return [Step(label, [], Constant(bool(y[0]))) for _ in task]
        Z, folds = _features(views, label, len(y)), stratified_folds(y, generator(seed, label, 2))
        hold_out = any(step in passed and not passed[step].done() for step in task)
        fits: dict[bytes, Fit] = {}
        steps, start = [], None
        for step in task:
            # A constant column teaches nothing; without those, the rootings share most of their fits.
            inputs = [above for above in plan.ancestors(step) if 0 < np.count_nonzero(passed[above].result()) < len(y)]
            extra = np.array([passed[above].result() for above in inputs]).reshape(len(inputs), len(y))
            if (key := extra.tobytes()) not in fits:
                flags = [[Z.shape[1] + i] for i in range(len(inputs))]
                problem = Problem(join_columns([Z, extra.T.astype(float)]), y, [*nominal, *flags], folds)
                fits[key] = Fit(Hard(base.fit_plain(problem))) if hard else base.fit_scored(problem, hold_out, start)
            model, held_out, start = fits[key]
            steps.append(Step(label, inputs, model))
            if held_out is not None and step in passed and not passed[step].done():
                passed[step].set_result(held_out > 0)
        return steps

    tasks = thread_map(_passing_on_errors(fit_task, passed), plan.tasks, n_jobs)
    return Network(feature_map, forests, [step for steps in tasks for step in steps], plan.outputs)


def _passing_on_errors(
    fit_task: Callable[[list[int]], list[Step]], passed: dict[int, Future[Array]]
) -> Callable[[list[int]], list[Step]]:
    """A task that fails must not leave its descendants waiting."""

    def guarded(task: list[int]) -> list[Step]:
        try:
            return fit_task(task)
        except BaseException as error:
            for step in task:
                if step in passed and not passed[step].done():
                    passed[step].set_exception(error)
            raise

    return guarded


def _features(views: Views, label: int, rows: int) -> Matrix:
    Z = views(label)
    Z = sparse.csr_matrix(Z, dtype=float) if sparse.issparse(Z) else np.asarray(Z, dtype=float)
    if Z.ndim != 2 or Z.shape[0] != rows:
        raise LflcError(f"The feature map must give a matrix of {rows} rows, but for label {label} it gave {Z.shape}")
    return Z
