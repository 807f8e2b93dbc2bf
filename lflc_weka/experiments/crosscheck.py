"""Run the same folds through our learners and the Java ones, and account for every difference."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from lflc_weka.bridge import stock
from lflc_weka.data.dataset import Dataset
from lflc_weka.data.scaling import fit_scaler
from lflc_weka.data.table import TRUTH
from lflc_weka.errors import LflcError
from lflc_weka.evaluation.measures import measure
from lflc_weka.evaluation.splits import Split
from lflc_weka.features import LIFTMap
from lflc_weka.learners.base_learners import Problem, SVMBase
from lflc_weka.learners.catalog import learner_class
from lflc_weka.learners.java_learner import JavaLearner
from lflc_weka.numerics.matrices import Array
from lflc_weka.numerics.threads import thread_map

SCORE_TOLERANCE = 1e-6
OBJECTIVE_TOLERANCE = 5e-3
COLD_LABELS, COLD_ROWS = 6, 600
MEKA_BR = f"meka.classifiers.multilabel.BR -W {stock.SMO}"
CLR_FAULT = "MULAN's CLR fault: it drops every pair after the first with no training rows"

Part = tuple[Dataset, Dataset]


@dataclass
class Check:
    """``ours`` and ``java`` hold a figure for each fold. ``largest`` is the largest difference left unexplained."""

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
        return "skipped" if not self.compared else "FAIL" if self.unexplained else "pass"

    def add(self, differences: Array, excused: Array | bool = False, note: str = "") -> None:
        differs = ~(differences <= self.tolerance)
        self.compared += len(differences)
        self.explained += int((differs & excused).sum())
        self.unexplained += int((differs & np.logical_not(excused)).sum())
        self.largest = max(self.largest, float(np.where(differs & excused, 0, differences).max(initial=0)))
        self.note = note if (differs & excused).any() else self.note

    def add_figures(self, truth: Array, ours: Array, java: Array) -> None:
        for figures, scores in ((self.ours, ours), (self.java, java)):
            figures.append(measure(truth, scores, names=["average_precision"]).overall["average_precision"])


def crosscheck(
    data: Dataset, splits: list[Split], classpath: str | None, seed: int, n_jobs: int
) -> list[Callable[[], Check]]:
    """The checks to run. Those against MEKA and MULAN are there if a class path is."""
    parts = [(data.take(split.train), data.take(split.test)) for split in splits]
    checks = [lambda: _against_weka_loader(data, splits, n_jobs), lambda: _against_cold_smo(parts[0][0], seed, n_jobs)]
    hosted = [(name, f"mulan:{name}") for name in ("br", "cc", "clr", "rakel", "mlknn")] + [("br", MEKA_BR)]
    return checks + [partial(_against_host, *names, parts, classpath, n_jobs) for names in hosted if classpath]


def _ours(algorithm: str, train: Dataset, n_jobs: int, **parameters: Any) -> Any:
    stock_base: dict[str, Any] = {} if algorithm == "mlknn" else {"base": stock.SMO, "scale": "none"}
    return learner_class(algorithm)(n_jobs=n_jobs, **stock_base, **parameters).fit(train)


def _against_weka_loader(data: Dataset, splits: list[Split], n_jobs: int) -> Check:
    check = Check("br / Weka's loader and filters")
    try:
        if not data.path.name.lower().endswith((".arff", ".arff.gz")):
            raise LflcError("Weka's loader reads only .arff and .arff.gz")
        instances, features = stock.load(data.path), [feature.name for feature in data.schema.features]

        def weka_decisions(split: Split) -> Array:
            return stock.binary_relevance(instances, features, data.label_names, split.train, split.test)

        decisions = thread_map(weka_decisions, splits, n_jobs)
    except LflcError as error:
        check.note = str(error)
        return check
    for split, texts in zip(splits, decisions):
        java = np.vectorize(lambda text: TRUTH[text.lower()])(texts)
        ours = _ours("br", data.take(split.train), n_jobs).predict_proba(data.X[split.test])
        check.add(abs(ours - java).max(axis=1))
        check.add_figures(data.Y[split.test], ours, java)
    return check


def _against_cold_smo(train: Dataset, seed: int, n_jobs: int) -> Check:
    """Cold SMO is slow on distances, so this takes the most frequent labels on some rows of the first fold."""
    note = "rows are labels here"
    check = Check("smo / cold SMO -N 2", "objective", OBJECTIVE_TOLERANCE, note=note)
    X, Y = train.X[:COLD_ROWS], train.Y[:COLD_ROWS] == 1
    X, minority = fit_scaler(X, train.nominal, "range", None).transform(X), np.minimum(Y.sum(axis=0), (~Y).sum(axis=0))
    Y = Y[:, [label for label in np.argsort(-minority)[:COLD_LABELS] if minority[label]]]
    if not Y.size:
        return check
    views = LIFTMap(random_state=seed, n_jobs=n_jobs).fit(X, Y).views(X)

    def objectives(label: int) -> list[float]:
        Z, y = views(label), Y[:, label]
        warm = SVMBase(1.0, through_weka=True).fit_plain(Problem(Z, y))
        models = (warm.weights, warm.bias), stock.cold_smo(Z, y)
        return [w @ w / 2 + np.maximum(0, 1 - np.where(y, 1, -1) * (Z @ w + b)).sum() for w, b in models]

    ours, java = np.array(thread_map(objectives, range(Y.shape[1]), n_jobs)).T
    check.ours, check.java = ours.tolist(), java.tolist()
    check.add(abs(ours - java) / np.maximum(java, 1), ours < java, f"{note}; cold SMO stopped above our objective")
    return check


def _against_host(algorithm: str, command: str, parts: list[Part], classpath: str, n_jobs: int) -> Check:
    check = Check(f"{algorithm} / {'MEKA' if command == MEKA_BR else 'MULAN'}")
    if algorithm == "rakel" and parts[0][0].Y.shape[1] <= 3:
        check.note = "MULAN's RAkEL needs more than three labels"
        return check

    def run_java(part: Part) -> tuple[Any, Any]:
        learner = JavaLearner(command=command, classpath=classpath).fit(part[0])
        return learner.model_, learner.predict_all(part[1])

    try:
        outcomes = thread_map(run_java, parts, n_jobs)
    except LflcError as error:
        if not re.search(r"(NoClassDefFoundError|ClassNotFoundException|Can't find).* (mulan|meka)", str(error)):
            raise
        check.note = str(error)
        return check
    for (train, test), (java_model, java) in zip(parts, outcomes):
        learner = _ours(algorithm, train, n_jobs, **({"subsets": java_model.subsets} if algorithm == "rakel" else {}))
        ours = learner.predict_all(test)
        differences = np.maximum(abs(ours.probabilities - java.probabilities), abs(ours.labels - java.labels))
        excuse = _EXCUSES.get(algorithm, lambda *_: (False, ""))
        check.add(differences.max(axis=1), *excuse(learner, train, test, ours, java))
        check.add_figures(test.Y, ours.probabilities, java.probabilities)
    return check


def _rakel_ties(learner: Any, train: Dataset, test: Dataset, ours: Any, java: Any) -> tuple[Array, str]:
    """Rows where each of Java's scores is one that some way of breaking our tied votes gives."""
    X, model = learner.scaler_.transform(test.X), learner.model_
    least, most, asked = np.zeros((3, *test.Y.shape))
    for subset, member in zip(model.subsets, model.members):
        support = member.support(X, 1)
        leading = support >= support.max(axis=1, keepdims=True) - 1e-12
        least[:, subset] += ~(leading @ ~member.label_sets)
        most[:, subset] += leading @ member.label_sets
        asked[:, subset] += 1
    votes = (java.probabilities * asked).round()
    return ((least <= votes) & (votes <= most)).all(axis=1) & (least < most).any(
        axis=1
    ), "tied votes, which MULAN breaks at random"


def _clr_fault(learner: Any, train: Dataset, test: Dataset, ours: Any, java: Any) -> tuple[Array | bool, str]:
    """Rows where Java's scores are exactly ours without the pairs that its fault drops."""
    q, X, model = train.Y.shape[1], learner.scaler_.transform(test.X), learner.model_
    empty = next(
        (pair for pair in combinations(range(q), 2) if (train.Y[:, pair[0]] == train.Y[:, pair[1]]).all()), None
    )
    if empty is None:
        return False, ""
    votes = model.relevance.predict(X, 1).labels.astype(float)
    for (first, second), wins in _contests(model.pairs, X):
        if (first, second) < empty:
            votes[:, first] += wins
            votes[:, second] += ~wins
    return (abs(votes / q - java.probabilities) <= SCORE_TOLERANCE).all(axis=1), CLR_FAULT


def _contests(pairs: Any, X: Any) -> Iterator[tuple[list[int], Array]]:
    for contests, bank in zip(pairs.contests, pairs.banks):
        yield from zip(contests.tolist(), bank.wins(X).T)


def _even_odds(learner: Any, train: Dataset, test: Dataset, ours: Any, java: Any) -> tuple[Array, str]:
    same_scores = abs(ours.probabilities - java.probabilities) <= SCORE_TOLERANCE
    tied = (ours.labels == java.labels) | (abs(ours.probabilities - 0.5) <= SCORE_TOLERANCE)
    return (same_scores & tied).all(axis=1), "a tie at a posterior of 0.5, where MULAN tosses a coin"


_EXCUSES: dict[str, Callable[..., tuple[Any, str]]] = {"rakel": _rakel_ties, "clr": _clr_fault, "mlknn": _even_odds}
