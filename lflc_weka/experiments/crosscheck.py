"""Run the same folds through our learners and the Java ones, and account for every difference."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lflc_weka.bridge import stock
from lflc_weka.bridge.hosts import STOCK_SMO
from lflc_weka.data.dataset import Dataset
from lflc_weka.data.words import TRUTH
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.splits import Split, Splitter
from lflc_weka.experiments.agreement import NO_EXCUSE, Check, Excuse, Fold, clr_fault, even_odds, rakel_ties
from lflc_weka.features import LIFTMap
from lflc_weka.learners.core.base_learners import Problem, SVMBase
from lflc_weka.learners.java_learner import LEAST_LABELS
from lflc_weka.learners.resolver import resolve
from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.numerics.threads import thread_map
from lflc_weka.prediction import Prediction

OBJECTIVE_TOLERANCE = 5e-3
COLD_LABELS = 6
COLD_ROWS = 600
STOCK = {"base": STOCK_SMO, "scale": "none"}
_MISSING_HOST = re.compile(r"(NoClassDefFoundError|ClassNotFoundException|Can't find).* (mulan|meka)")


class Counterpart(NamedTuple):
    """One of our learners, the settings that make it equal a Java one, and what may still part them."""

    algorithm: str
    settings: dict[str, Any]
    host: str
    command: str
    excuse: Callable[[Fold], Excuse] | None = None


COUNTERPARTS = (
    Counterpart("br", STOCK, "MULAN", "mulan:br"),
    Counterpart("cc", STOCK, "MULAN", "mulan:cc"),
    Counterpart("clr", STOCK, "MULAN", "mulan:clr", clr_fault),
    Counterpart("rakel", STOCK, "MULAN", "mulan:rakel", rakel_ties),
    Counterpart("mlknn", {"scale": "range"}, "MULAN", "mulan:mlknn", even_odds),
    Counterpart("br", STOCK, "MEKA", f"meka.classifiers.multilabel.BR -W {STOCK_SMO}"),
)


def crosscheck(
    data: Dataset,
    folds: int = 3,
    classpath: str | None = None,
    seed: int = 1,
    n_jobs: int | None = -1,
    progress: Callable[[int, int, str], None] | None = None,
) -> list[Check]:
    """Compare our learners with Weka's, MEKA's and MULAN's, as ``lflc crosscheck`` does.

    Parameters
    ----------
    data : Dataset
        Every label must be known, and no row weighted.
    folds : int, default=3
        How many of MULAN's own folds.
    classpath : str, optional
        The jars of MEKA or MULAN. Without them only stock Weka is checked.
    seed : int, default=1
        For the folds and the clustering.
    n_jobs : int, default=-1
        Threads; -1 is every core.
    progress : callable, optional
        Told after each check how many are done, how many there are, and its name.

    Examples
    --------
    >>> from lflc_weka import load_dataset
    >>> [check.verdict for check in crosscheck(load_dataset("tests/fixtures/mulan/parity-train.arff"), folds=2)]
    ['pass', 'pass']
    """
    _require_comparable(data)
    splits = list(Splitter(folds, method="mulan", seed=seed).splits(data.Y))
    pending = [
        partial(_against_weka_loader, data, splits, n_jobs),
        partial(_against_cold_smo, data.take(splits[0].train[:COLD_ROWS]), seed, n_jobs),
    ]
    if classpath:
        pending += [partial(_against_host, pair, data, splits, classpath, n_jobs) for pair in COUNTERPARTS]
    checks = []
    for run in pending:
        checks.append(run())
        if progress:
            progress(len(checks), len(pending), checks[-1].name)
    return checks


def _require_comparable(data: Dataset) -> None:
    if np.isnan(to_dense(data.Y)).any():
        raise LflcError(f"{data.name} has unknown labels, which the Java learners do not treat as ours do")
    if data.row_counts() is not None:
        raise LflcError(f"{data.name} has instance weights, which the Java learners do not treat as ours do")


def _against_weka_loader(data: Dataset, splits: list[Split], n_jobs: int | None) -> Check:
    check = Check("br / Weka's loader and filters")
    try:
        decisions = _wekas_decisions(data, splits, n_jobs)
    except LflcError as error:
        check.note = str(error)
        return check
    for split, java in zip(splits, decisions):
        test = data.take(split.test)
        model = resolve("br", STOCK | {"n_jobs": n_jobs}).train(data.take(split.train))
        ours = model.predict(test, n_jobs).probabilities
        check.add(abs(ours - java).max(axis=1))
        check.add_figures(test.Y, ours, java)
    return check


def _wekas_decisions(data: Dataset, splits: list[Split], n_jobs: int | None) -> list[Array]:
    if not data.path.name.lower().endswith((".arff", ".arff.gz")):
        raise LflcError("Weka's loader reads only .arff and .arff.gz")
    if data.texts:
        raise LflcError("Weka's SMO takes no text")
    features = [feature.name for feature in data.schema.features]
    relevance = stock.BinaryRelevance(data.path, features, data.label_names)
    label_values = thread_map(lambda split: relevance.decisions(split.train, split.test), splits, n_jobs)
    as_number = np.vectorize(lambda value: TRUTH[value.lower()])
    return [as_number(values) for values in label_values]


def _against_cold_smo(train: Dataset, seed: int, n_jobs: int | None) -> Check:
    """Cold SMO is slow on distances, so this takes only the most balanced labels."""
    note = "rows are labels here"
    check = Check("smo / cold SMO -N 2", "objective", OBJECTIVE_TOLERANCE, note=note)
    _, training = resolve("lift", {"scale": "range"}).encode(train)
    positives = training.Y.sum(axis=0)
    minority = np.minimum(positives, len(training.Y) - positives)
    labels = [label for label in np.argsort(-minority)[:COLD_LABELS] if minority[label]]
    if not labels:
        return check
    Y = training.Y[:, labels]
    features_of = LIFTMap(random_state=seed, n_jobs=n_jobs).fit(training.X, Y).views(training.X)
    objectives = thread_map(lambda label: _objectives(features_of(label), Y[:, label]), range(len(labels)), n_jobs)
    ours, java = np.array(objectives).T
    check.ours = ours.tolist()
    check.java = java.tolist()
    excuse = Excuse(ours < java, f"{note}; cold SMO stopped above our objective")
    check.add(abs(ours - java) / np.maximum(java, 1), excuse)
    return check


def _objectives(Z: Matrix, y: Array) -> tuple[float, float]:
    """That of our default SVM, and that of Weka's SMO from zero."""
    warm = SVMBase(1.0, through_weka=True).fit_plain(Problem(Z, y))
    cold_weights, cold_bias = stock.cold_smo(Z, y)
    return _objective(Z, y, warm.weights, warm.bias), _objective(Z, y, cold_weights, cold_bias)


def _objective(Z: Matrix, y: Array, weights: Array, bias: float) -> float:
    margins = np.where(y, 1, -1) * (Z @ weights + bias)
    return float(weights @ weights / 2 + np.maximum(0, 1 - margins).sum())


def _against_host(pair: Counterpart, data: Dataset, splits: list[Split], classpath: str, n_jobs: int | None) -> Check:
    check = Check(f"{pair.algorithm} / {pair.host}")
    if len(data.label_names) < LEAST_LABELS.get(pair.command, 1):
        check.note = f"{pair.command} needs at least {LEAST_LABELS[pair.command]} labels"
        return check
    try:
        outcomes = thread_map(partial(_run_in_host, pair.command, classpath, data), splits, n_jobs)
    except LflcError as error:
        if not _MISSING_HOST.search(str(error)):
            raise
        check.note = str(error)
        return check
    for split, (java, subsets) in zip(splits, outcomes):
        train = data.take(split.train)
        test = data.take(split.test)
        same_draw = {"subsets": subsets} if subsets else {}
        model = resolve(pair.algorithm, pair.settings | same_draw | {"n_jobs": n_jobs}).train(train)
        ours = model.predict(test, n_jobs)
        differences = np.maximum(abs(ours.probabilities - java.probabilities), abs(ours.labels - java.labels))
        fold = Fold(model.predictor, to_dense(train.Y), model.encode(test), ours, java)
        check.add(differences.max(axis=1), pair.excuse(fold) if pair.excuse else NO_EXCUSE)
        check.add_figures(test.Y, ours.probabilities, java.probabilities)
    return check


def _run_in_host(command: str, classpath: str, data: Dataset, split: Split) -> tuple[Prediction, list[list[int]]]:
    """The Java learner's prediction, and the label subsets that it drew."""
    model = resolve(command, {"classpath": classpath}).train(data.take(split.train))
    java_model: Any = model.predictor
    return model.predict(data.take(split.test)), java_model.subsets
