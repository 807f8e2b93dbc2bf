"""The one loop over labels: a feature map, a structure of ancestors, and a base learner.

The ancestors' columns are known before the loop starts, so no label waits for another.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy import sparse

from lflc_weka.features.base import FeatureMap, IdentityMap, SharedWorkMap
from lflc_weka.learners.core import footprint
from lflc_weka.learners.core.base_learners import Base, Problem
from lflc_weka.learners.core.binary import BinaryModel, Constant, Hard
from lflc_weka.learners.core.network import PREDICTION_ROWS, SETTINGS, Network, Step, label_features, line_above
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Matrix, byte_size, join_columns
from lflc_weka.numerics.seeds import generator
from lflc_weka.numerics.threads import thread_map
from lflc_weka.numerics.twins import grouped_folds
from lflc_weka.svm.calibration import FOLDS
from lflc_weka.svm.newton import system_bytes

ANCESTORS = ("marginal", "observed", "predicted")
_UNFITTED = Constant(False)


def independent(labels: int) -> Array:
    """The structure in which no label has an ancestor."""
    return np.full((1, labels), -1)


def chain(order: list[int]) -> Array:
    """The structure in which each label is the parent of the next."""
    parents = independent(len(order))
    parents[0, order[1:]] = order[:-1]
    return parents


def fit_network(
    training: Training,
    feature_map: FeatureMap,
    forests: Array,
    base: Base,
    n_jobs: int | None,
    *,
    ancestors: str = "observed",
    hard: bool = False,
    reads: Array | None = None,
) -> Network:
    """Fit the map, and a classifier for each distinct label and line of ancestors.

    Parameters
    ----------
    ancestors : {"marginal", "observed", "predicted"}
        The first two train on the ancestors' true values, and the last on out-of-fold predictions of them.
        Prediction averages over their values with ``marginal``, and otherwise takes the predicted ones for certain.
    hard : bool
        Fit votes, not probabilities.
    reads : boolean array of shape (q, q), optional
        If given, label k gets a column for its ancestor j only where ``reads[k, j]``.
    """
    guesses = None
    if ancestors == "predicted" and (forests >= 0).any():
        guesses = _out_of_fold_labels(training, feature_map, base, n_jobs)
    feature_map.fit(training.X, labels_to_map(feature_map, training))
    fitter = _LabelFitter(training, feature_map, base, hard, ancestors == "marginal", guesses)
    steps, outputs = _plan(forests, fitter.minority > 0, reads)

    steps_of = defaultdict(list)
    for index, step in enumerate(steps):
        steps_of[step.label].append(index)

    def fit_label(label: int) -> list[BinaryModel]:
        lines = [tuple(steps[above].label for above in steps[index].inputs) for index in steps_of[label]]
        return fitter.fit(label, lines)

    labels = range(training.Y.shape[1])
    costs = fitter.minority * [len(steps_of[label]) for label in labels]
    for label, models in zip(labels, thread_map(fit_label, labels, n_jobs, cost=costs)):
        for index, model in zip(steps_of[label], models):
            steps[index] = replace(steps[index], model=model)
    return Network(feature_map, forests, steps, outputs, SETTINGS if ancestors == "marginal" else 1)


def labels_to_map(feature_map: FeatureMap, training: Training) -> Array:
    """Our own maps take booleans, which are an eighth of the numbers that a user's map is promised."""
    if isinstance(feature_map, SharedWorkMap) and training.known is None:
        return training.Y
    return training.labels_for_map()


def _plan(forests: Array, varies: Array, reads: Array | None) -> tuple[list[Step], Array]:
    """The distinct steps, still without classifiers, and each forest's step for each label."""
    steps: list[Step] = []
    numbers: dict[tuple[int, int], int] = {}
    outputs = np.empty(forests.shape, np.int64)
    for parents, output in zip(forests, outputs):
        children = defaultdict(list)
        for label, parent in enumerate(parents.tolist()):
            children[parent].append(label)
        queue = [(label, -1) for label in children[-1]]
        for label, above in queue:
            # A constant label neither learns from its ancestors nor teaches its descendants.
            key = (label, above if varies[label] else -1)
            if key not in numbers:
                numbers[key] = len(steps)
                steps.append(Step(*key, [], _UNFITTED))
                line = line_above(steps, -1)
                steps[-1].inputs.extend(index for index in line if reads is None or reads[label, steps[index].label])
            output[label] = numbers[key]
            queue += [(child, numbers[key] if varies[label] else above) for child in children[label]]
    return steps, outputs


class _LabelFitter:
    """Fits one label at a time, on the rows where it is known."""

    def __init__(
        self,
        training: Training,
        feature_map: FeatureMap,
        base: Base,
        hard: bool,
        is_marginal: bool,
        guesses: Array | None,
    ) -> None:
        self.training = training
        self.base = base
        self.hard = hard
        self.is_marginal = is_marginal
        self.views = feature_map.views(training.X, training=True)
        self.is_identity = isinstance(feature_map, IdentityMap)
        self.truth = np.ascontiguousarray(training.Y.T)
        self.known = None if training.known is None else np.ascontiguousarray(training.known.T)
        self.guesses = guesses
        positives = self.truth.sum(axis=1)
        rows = len(training.Y) if self.known is None else self.known.sum(axis=1)
        self.minority = np.minimum(positives, rows - positives)
        self.priors = positives / np.maximum(rows, 1)

    def fit(self, label: int, lines: list[tuple[int, ...]]) -> list[BinaryModel]:
        """A classifier for each of the label's lines of ancestors."""
        if not self.minority[label]:
            return [Constant(bool(self.truth[label].any()))] * len(lines)
        Z = label_features(self.views, label, len(self.training.Y))
        rows: Array | slice = slice(None)
        if self.known is not None:
            rows = np.flatnonzero(self.known[label])
            Z = Z[rows]
        y = self.truth[label, rows]
        folds = grouped_folds(self.training.twins[rows], FOLDS, generator(self.training.seed, label, 2), y)
        models: dict[tuple[int, ...], BinaryModel] = {}
        start = None
        for line in dict.fromkeys(lines):
            problem = self._problem(Z, y, folds, self._ancestor_columns(list(line))[rows])
            if self.hard:
                models[line] = Hard(self.base.fit_plain(problem))
            else:
                models[line], start = self.base.fit_scored(problem, start)
        return [models[line] for line in lines]

    def _ancestor_columns(self, line: list[int]) -> Array:
        if self.guesses is not None:
            return self.guesses[:, line].astype(float)
        if self.known is None:
            return self.truth[line].T.astype(float)
        # An unknown ancestor takes its mean, which leaves a linear classifier's weight for it about as it would be.
        return np.where(self.known[line].T, self.truth[line].T, self.priors[line])

    def _problem(self, Z: Matrix, y: Array, folds: Array, columns: Array) -> Problem:
        nominal = list(self.training.nominal) if self.is_identity else []
        if self.known is None:
            nominal += [[Z.shape[1] + place] for place in range(columns.shape[1])]
        averaged = columns.shape[1] if self.is_marginal else 0
        return Problem(join_columns([Z, columns]), y, nominal, folds, not self.is_identity, averaged)


def _out_of_fold_labels(training: Training, feature_map: FeatureMap, base: Base, n_jobs: int | None) -> Array:
    """Each row's labels as predicted by a map and classifiers that saw neither the row nor its copies."""
    folds = grouped_folds(training.twins, FOLDS, generator(training.seed, 0, 3))
    guesses = np.zeros(training.Y.shape, bool)
    for fold in np.unique(folds):
        others = np.flatnonzero(folds != fold)
        if len(others):
            structure = independent(training.Y.shape[1])
            network = fit_network(training.take(others), feature_map.copy_unfitted(), structure, base, n_jobs)
            guesses[folds == fold] = network.predict(training.X[folds == fold], n_jobs).labels
    return guesses


def loop_memory(
    training: Training,
    widths: Array,
    threads: int,
    uses_java: bool,
    *,
    steps_per_label: int = 1,
    dense: bool = True,
    ancestors: int = 0,
) -> float:
    """The peak bytes of the loop, beyond its feature map, when each label's classifier reads ``widths`` columns.

    ``dense`` is False where those are the training rows' own columns, in their own storage. Up to ``ancestors``
    columns follow them.
    """
    rows, labels = training.Y.shape
    widest = np.sort(widths)[-threads:].astype(float) + ancestors
    if dense or not sparse.issparse(training.X):
        features = 8 * rows * widest.sum()
        newton_systems = sum(system_bytes(rows, width) for width in widest)
        # Centred, with the ancestors' columns, and what the allocator keeps of both.
        solving = (3 if ancestors else 2) * features + newton_systems
    else:
        features = len(widest) * 1.4 * byte_size(training.X)
        solving = 2 * features
    for_each_row = 8.0 * len(widest) * rows * (40 + 2 * ancestors)
    full_widths = widths + np.minimum(np.arange(len(widths)), ancestors)
    in_java = footprint.in_java(features) + footprint.java_headers(full_widths) if uses_java else 0

    steps = steps_per_label * labels
    kept = steps * (1000 + 8 * widths.mean() + 8 * ancestors) + 2 * rows * labels
    predicted_rows = min(rows, threads * PREDICTION_ROWS)
    predicting = 8 * predicted_rows * steps
    return float(kept + solving + for_each_row + in_java + predicting)
