"""A learner from the user's own MEKA or MULAN."""

import os
from dataclasses import dataclass
from typing import Any

from lflc_weka import state
from lflc_weka.bridge.host_learner import MULAN_PREFIX, HostLearner
from lflc_weka.bridge.hosts import STOCK_SMO
from lflc_weka.errors import LflcError, suggestion
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.parameters import Allowed, learner, optional, parameter
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Groups, Matrix
from lflc_weka.prediction import Prediction
from lflc_weka.state import FOREIGN, TEXT, are_indices, expect, list_of, stored

MULAN_LEARNERS = ("br", "cc", "ecc", "clr", "lp", "rakel", "homer", "mlknn")
LEAST_LABELS = {"mulan:rakel": 4, "mulan:homer": 3}


def _text(description: str) -> Allowed:
    return Allowed(description, lambda value: isinstance(value, str) and bool(value.strip()))


@stored(
    "java-model",
    command=TEXT,
    classpath=state.optional(TEXT),
    serialised=FOREIGN,
    labels=state.whole(1),
    nominal=list_of(list_of(state.whole())),
    subsets=list_of(list_of(state.whole())),
)
@dataclass(frozen=True)
class JavaModel:
    """``subsets`` are the ones that MULAN's RAkEL drew."""

    command: str
    classpath: str | None
    serialised: bytes
    labels: int
    nominal: Groups
    subsets: list[list[int]]

    def predict(self, X: Matrix, n_jobs: int | None) -> Prediction:
        host = HostLearner(self.command, self.classpath)
        confidences, decisions = host.predict(self.serialised, X, self.labels, self.nominal)
        return Prediction(confidences, confidences, decisions)

    def check(self, features: int, labels: int) -> None:
        expect(self.labels == labels and isinstance(self.serialised, bytes), "a Java model scores every label")
        for group in self.nominal:
            expect(group and are_indices(group, features), "a nominal feature fills columns of X")


@learner
class JavaLearner(Learner):
    """A learner of MEKA or MULAN. It runs in a JVM of its own, with its own seed, and scales for itself.

    Examples
    --------
    >>> from lflc_weka.learners.resolver import resolve
    >>> resolve("mulan:homer").name
    'mulan:homer'
    """

    command: str = parameter("mulan:br", _text("mulan:NAME or a MEKA command line"), "The learner.")
    base: str = parameter(STOCK_SMO, _text("a Weka command line"), "The classifier under a MULAN learner.")
    classpath: str | None = parameter(None, optional(_text("a class path")), "The jars; by default MEKA_HOME's.")
    scale: str = "none"

    @property
    def name(self) -> str:
        return self.command

    def settings(self) -> dict[str, Any]:
        """ML-kNN has no base learner, and a MEKA learner names its own after -W."""
        settings = super().settings()
        if self.command == "mulan:mlknn" or not self.command.startswith(MULAN_PREFIX):
            del settings["base"]
        return settings

    def _check(self) -> None:
        if self.command.startswith(MULAN_PREFIX):
            _check_mulan_name(self.command.removeprefix(MULAN_PREFIX))
        if not self.base.strip().startswith("weka."):
            raise LflcError(f"The base learner of {self.command} must be a Weka class such as {STOCK_SMO}")
        # The jars may be named later, and training says so if they never are.
        if self.classpath or os.environ.get("MEKA_HOME"):
            HostLearner(self.command, self.classpath).check(self.base)

    def _learn(self, training: Training) -> JavaModel:
        labels = training.Y.shape[1]
        if labels < LEAST_LABELS.get(self.command, 1):
            raise LflcError(f"{self.command} needs at least {LEAST_LABELS[self.command]} labels")
        host = HostLearner(self.command, self.classpath)
        serialised, subsets = host.train(self.base, training.X, training.Y, training.nominal)
        return JavaModel(self.command, self.classpath, serialised, labels, training.nominal, subsets)


def _check_mulan_name(name: str) -> None:
    if name not in MULAN_LEARNERS:
        hint = suggestion(name, MULAN_LEARNERS)
        raise LflcError(f"After mulan: must come one of {', '.join(MULAN_LEARNERS)}, not {name!r}{hint}")
