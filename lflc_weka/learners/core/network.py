"""What the loop over labels fits: for each label, classifiers on its own features and its ancestors' values.

A structure is one or more forests over the labels, each given as every label's parent (-1 for none). The forests'
probabilities are averaged.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from lflc_weka.errors import LflcError
from lflc_weka.features.base import FeatureMap, Views
from lflc_weka.learners.core.beam import Beam, LinearSteps
from lflc_weka.learners.core.binary import BinaryModel, Constant, Linear
from lflc_weka.numerics.matrices import Array, Matrix, join_columns
from lflc_weka.numerics.threads import blocks, thread_count, thread_map
from lflc_weka.prediction import Prediction
from lflc_weka.state import are_indices, expect, integers, list_of, record, stored, whole

PREDICTION_ROWS = 2048
AVERAGED_CELLS = 2**15
SETTINGS = 32
"""How many settings of its ancestors a label's probability is averaged over."""


@stored("step", label=whole(), parent=whole(-1), inputs=list_of(whole()), model=record(BinaryModel))
@dataclass(frozen=True)
class Step:
    """One label under one line of ancestors. ``parent`` is the step above it, or -1, and ``inputs`` are the steps
    of that line whose values follow the label's own features."""

    label: int
    parent: int
    inputs: list[int]
    model: BinaryModel


@stored(
    "network",
    feature_map=record(FeatureMap),
    forests=integers("forests", "labels"),
    steps=list_of(record(Step)),
    outputs=integers("forests", "labels"),
    settings=whole(1, SETTINGS),
)
@dataclass(frozen=True)
class Network:
    """A step comes after its parent. ``outputs`` has each forest's step for each label."""

    feature_map: FeatureMap
    forests: Array
    steps: list[Step]
    outputs: Array
    settings: int

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        rows_per_thread = -(-X.shape[0] // thread_count(n_jobs))
        parts = blocks(X.shape[0], min(PREDICTION_ROWS, rows_per_thread))
        log_odds = thread_map(lambda rows: self._log_odds(X if len(parts) == 1 else X[rows]), parts, n_jobs)
        return Prediction.from_log_odds(np.vstack(log_odds))

    def _log_odds(self, X: Matrix) -> Array:
        each_step = _Pass(self, X).run()
        if len(self.outputs) == 1:
            return each_step[self.outputs[0]].T
        log_odds = np.empty((self.outputs.shape[1], X.shape[0]))
        for labels in blocks(len(log_odds), AVERAGED_CELLS // X.shape[0]):
            log_odds[labels] = _of_mean_probability(each_step[self.outputs[:, labels]])
        return log_odds.T

    @cached_property
    def _depths(self) -> Array:
        depths = np.zeros(len(self.steps), np.int64)
        for index, step in enumerate(self.steps):
            depths[index] = depths[step.parent] + 1 if step.parent >= 0 else 0
        return depths

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        children = defaultdict(list)
        for index, step in enumerate(self.steps):
            children[step.parent].append(index)
        return dict(children)

    @cached_property
    def _linear_steps(self) -> LinearSteps | None:
        """The steps from the roots down, if every one that reads its ancestors is linear."""
        if not all(isinstance(step.model, Linear) for step in self.steps if step.inputs):
            return None
        order = []
        inputs = []
        coefficients = [np.empty(0)]
        starts = [0]
        pending = list(self._children[-1])
        while pending:
            order.append(pending.pop())
            pending += self._children.get(order[-1], ())
            step = self.steps[order[-1]]
            if step.inputs and isinstance(step.model, Linear):
                inputs += step.inputs
                coefficients.append(step.model.slope * step.model.weights[-len(step.inputs) :])
            starts.append(len(inputs))
        all_coefficients = np.concatenate(coefficients)
        return LinearSteps(
            np.array(order), self._depths[order], np.array(starts), self._depths[inputs], all_coefficients
        )

    @cached_property
    def _steps_by_label(self) -> dict[int, list[int]]:
        steps = defaultdict(list)
        for index, step in enumerate(self.steps):
            steps[step.label].append(index)
        return dict(steps)

    @property
    def fallbacks(self) -> dict[int, str]:
        """The labels that have a ridge regression in place of an SVM in some forest, or only their prior in all."""
        found = {}
        for label, indices in sorted(self._steps_by_label.items()):
            sources = {getattr(self.steps[index].model, "source", "svm") for index in indices}
            if sources == {"prior"}:
                found[label] = "prior"
            elif "ridge" in sources:
                found[label] = "ridge"
        return found

    def check(self, features: int, labels: int) -> None:
        expect(len(self.forests) and self.forests.shape[1] == labels, f"a forest has each of the {labels} labels")
        expect(are_indices(self.forests + 1, labels + 1), "a label's parent is a label")
        expect(are_indices(self.outputs, len(self.steps)), "a label's output is a step")
        step_labels = np.array([step.label for step in self.steps])
        expect(are_indices(step_labels, labels), "a step is for a label")
        expect((step_labels[self.outputs] == np.arange(labels)).all(), "a label's output is one of its own steps")
        self.feature_map.check(features, labels)
        for index, step in enumerate(self.steps):
            expect(step.parent < index, "a step comes after its parent")
            expect(set(step.inputs) <= set(line_above(self.steps, index)), "a step reads only its ancestors")
            if isinstance(step.model, Linear):
                expect(len(step.model.weights) >= len(step.inputs), "a linear step has a weight for each ancestor")
            width = self.feature_map.width(step.label)
            if width is not None:
                step.model.check(width + len(step.inputs))


def _of_mean_probability(log_odds: Array) -> Array:
    """Equation 14, over the first axis. Both sums are taken in logarithms, so that near-certain labels do not tie."""
    denominators = 1 + np.exp(-abs(log_odds))

    def log_total(exponents: Array) -> Array:
        largest = np.maximum(exponents.max(axis=0), np.finfo(float).min)
        with np.errstate(divide="ignore"):  # a constant label
            return largest + np.log((np.exp(exponents - largest) / denominators).sum(axis=0))

    return log_total(np.minimum(log_odds, 0)) - log_total(np.minimum(-log_odds, 0))


def line_above(steps: list[Step], index: int) -> list[int]:
    """The step's ancestors, from the root."""
    line = []
    while steps[index].parent >= 0:
        index = steps[index].parent
        line.append(index)
    return line[::-1]


class _Pass:
    """The log-odds of every step for one block of rows, from the roots down."""

    def __init__(self, network: Network, X: Matrix) -> None:
        self.network = network
        self.rows = X.shape[0]
        self.views = network.feature_map.views(X)
        self.log_odds = np.empty((len(network.steps), self.rows))

    def run(self) -> Array:
        self._score_own_features()
        if len(self.network._children) == 1:
            return self.log_odds  # no step has ancestors
        if self.network._linear_steps:
            self.network._linear_steps.average(self.log_odds, self.network.settings)
        else:
            self._ask_each_setting()
        return self.log_odds

    def _ask_each_setting(self) -> None:
        children = self.network._children
        root = Beam.at_root(self.rows)
        pending = [(index, root) for index in children[-1] if index in children]
        while pending:
            index, beam = pending.pop()
            room = self.network.settings if index in children else 0
            self.log_odds[index], below = beam.average(self._for_each_setting(index, beam), room)
            pending += [(child, below) for child in children.get(index, ())]

    def _score_own_features(self) -> None:
        """A label's features are made once for all its steps. A linear step's ancestors are added later."""
        for label, indices in self.network._steps_by_label.items():
            Z = None
            for index in indices:
                step = self.network.steps[index]
                if isinstance(step.model, Constant):
                    self.log_odds[index] = np.inf if step.model.positive else -np.inf
                elif isinstance(step.model, Linear) or not step.inputs:
                    Z = label_features(self.views, label, self.rows) if Z is None else Z
                    self.log_odds[index] = step.model.log_odds(Z)

    def _for_each_setting(self, index: int, beam: Beam) -> Array:
        step = self.network.steps[index]
        if not step.inputs:
            return np.repeat(self.log_odds[index, :, None], beam.weights.shape[1], axis=1)
        depths = self.network._depths[step.inputs]
        Z = label_features(self.views, step.label, self.rows)
        log_odds = np.zeros(beam.weights.shape)
        for slot, weights in enumerate(beam.weights.T):
            rows = np.flatnonzero(weights)
            if len(rows):
                log_odds[rows, slot] = step.model.log_odds(join_columns([Z[rows], beam.values(slot, rows, depths)]))
        return log_odds


def label_features(views: Views, label: int, rows: int) -> Matrix:
    Z = views(label)
    if not (isinstance(Z, sparse.csr_matrix) and Z.dtype == float):
        Z = sparse.csr_matrix(Z, dtype=float) if sparse.issparse(Z) else np.asarray(Z, dtype=float)
    if Z.ndim != 2 or Z.shape[0] != rows:
        raise LflcError(f"The feature map must give a matrix of {rows} rows, but for label {label} it gave {Z.shape}")
    return Z
