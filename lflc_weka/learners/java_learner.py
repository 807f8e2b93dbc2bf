"""A learner from the user's own MEKA or MULAN. It runs in a JVM of its own, with the Weka that it came with."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka import state
from lflc_weka.bridge.classifier import nominal_codes
from lflc_weka.bridge.hosts import PLUGIN_JAR, host_classpath, java_command
from lflc_weka.data.table import Attribute
from lflc_weka.data.writers import write_arff_matrix
from lflc_weka.errors import LflcError
from lflc_weka.learners.core.learner import Learner
from lflc_weka.learners.core.parameters import (
    learner,
)
from lflc_weka.learners.core.training import Training
from lflc_weka.numerics.matrices import Array, Groups, Matrix, join_columns
from lflc_weka.prediction import Prediction
from lflc_weka.state import (
    FOREIGN,
    TEXT,
    expect,
    list_of,
    stored,
)

MULAN_LEARNERS = ("br", "cc", "clr", "lp", "rakel", "mlknn")
STOCK_SMO = "weka.classifiers.functions.SMO"


def is_java_learner(name: str) -> bool:
    return name.startswith(("meka.", "mulan:"))


def _run(classpath: str | None, arguments: list[str], X: Matrix, Y: Array, nominal: Groups, model: bytes) -> Any:
    codes, counts = nominal_codes(X, nominal)
    labels = [Attribute(f"y{i}", "nominal", ("0", "1")) for i in range(Y.shape[1])]
    features = [
        Attribute(f"x{i}", "nominal", tuple(map(str, range(count)))) if count else Attribute(f"x{i}")
        for i, count in enumerate(counts)
    ]
    truth = sparse.csr_matrix(Y, dtype=float) if sparse.issparse(X) else Y.astype(float)
    # Each tool gets its usual layout. MULAN's chain would round differently with its labels before the features.
    is_meka = arguments[1].startswith("meka.")
    attributes = labels + features if is_meka else features + labels
    table = join_columns([truth, codes] if is_meka else [codes, truth])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with open(folder / "rows.arff", "w", encoding="utf-8") as stream:
            write_arff_matrix(stream, f"rows: -C {Y.shape[1]}", attributes, table)
        (folder / "model").write_bytes(model)
        command = java_command([str(PLUGIN_JAR), *host_classpath(classpath)], "lflc.baseline.Baseline")
        done = subprocess.run([*command, name, *arguments], capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise LflcError(f"The Java learner failed: {done.stderr.strip()[-1000:]}")
        return json.loads((folder / "reply.json").read_text()), (folder / "model").read_bytes()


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
        blank = np.zeros((X.shape[0], self.labels))
        reply = np.array(_run(self.classpath, ["predict", self.command], X, blank, self.nominal, self.serialised)[0])
        confidences, decisions = np.hsplit(reply, 2)
        return Prediction(confidences, confidences, decisions > 0)

    def check(self, features: int, labels: int) -> None:
        expect(self.labels == labels and isinstance(self.serialised, bytes), "a Java model scores every label")


@learner
class JavaLearner(Learner):
    """``command`` is a MEKA classifier's command line, or ``mulan:NAME`` with the Weka classifier ``base``."""

    command: str = "mulan:br"
    base: str = STOCK_SMO
    classpath: str | None = None
    scale: str = "none"

    def _learn(self, training: Training) -> JavaModel:
        if self.command.startswith("mulan:") and self.command[6:] not in MULAN_LEARNERS:
            raise LflcError(f"After mulan: must come one of {', '.join(MULAN_LEARNERS)}")
        X, Y, nominal = training.X, training.Y, training.nominal
        subsets, model = _run(self.classpath, ["train", self.command, self.base], X, Y, nominal, b"")
        return JavaModel(self.command, self.classpath, model, Y.shape[1], nominal, subsets)
