"""Run a learner of the user's own MEKA or MULAN in a JVM of its own, with the Weka that it came with.

Rows, models and replies pass through a temporary folder. plugins/hosts/lflc/baseline/Baseline.java is the other side.
"""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy import sparse

from lflc_weka.bridge.classifier import nominal_codes
from lflc_weka.bridge.hosts import PLUGIN_JAR, host_classpath, java_command
from lflc_weka.bridge.jvm import INSTALL_JAVA
from lflc_weka.data.table import Attribute
from lflc_weka.data.writers import write_arff_matrix
from lflc_weka.errors import LflcError
from lflc_weka.numerics.matrices import Array, Groups, Matrix, join_columns

MULAN_PREFIX = "mulan:"


@dataclass(frozen=True)
class HostLearner:
    """``command`` is ``mulan:NAME`` or a MEKA command line. Without a ``classpath``, ``MEKA_HOME`` has the jars."""

    command: str
    classpath: str | None

    def check(self, base: str) -> None:
        """Have the host make the learner, which shows a missing class or a wrong option."""
        _check_once(tuple(host_classpath(self.classpath)), self.command, base)

    def train(self, base: str, X: Matrix, Y: Array, nominal: Groups) -> tuple[bytes, list[list[int]]]:
        """The serialised model, and the label subsets that it drew if it is MULAN's RAkEL."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            self._write_rows(folder, X, Y, nominal)
            _run(host_classpath(self.classpath), "train", self.command, base, name)
            return (folder / "model").read_bytes(), json.loads((folder / "reply.json").read_text())

    def predict(self, model: bytes, X: Matrix, labels: int, nominal: Groups) -> tuple[Array, Array]:
        """The confidences, and the decisions as booleans."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            self._write_rows(folder, X, np.zeros((X.shape[0], labels)), nominal)
            (folder / "model").write_bytes(model)
            _run(host_classpath(self.classpath), "predict", name)
            reply = np.array(json.loads((folder / "reply.json").read_text()))
        return reply[:, :labels], reply[:, labels:] > 0

    def _write_rows(self, folder: Path, X: Matrix, Y: Array, nominal: Groups) -> None:
        codes, value_counts = nominal_codes(X, nominal)
        features = [_attribute(f"x{column}", count) for column, count in enumerate(value_counts)]
        labels = [_attribute(f"y{label}", 2) for label in range(Y.shape[1])]
        truth = sparse.csr_matrix(Y, dtype=float) if sparse.issparse(X) else Y.astype(float)
        # Each tool gets its usual layout. MULAN's chain would round differently with its labels before the features.
        if self.command.startswith(MULAN_PREFIX):
            attributes = features + labels
            table = join_columns([codes, truth])
        else:
            attributes = labels + features
            table = join_columns([truth, codes])
        with open(folder / "rows.arff", "w", encoding="utf-8") as stream:
            write_arff_matrix(stream, f"rows: -C {len(labels)}", attributes, table)


def _attribute(name: str, value_count: int) -> Attribute:
    if not value_count:
        return Attribute(name)
    return Attribute(name, "nominal", tuple(map(str, range(value_count))))


@lru_cache(maxsize=256)
def _check_once(jars: tuple[str, ...], command: str, base: str) -> None:
    _run(list(jars), "check", command, base)


def _run(jars: list[str], *arguments: str) -> None:
    command = java_command([str(PLUGIN_JAR), *jars], "lflc.baseline.Baseline")
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, errors="replace")
    if done.returncode and "UnsupportedClassVersionError" in done.stderr:
        raise LflcError(f"{command[0]} is too old. {INSTALL_JAVA}")
    if done.returncode:
        raise LflcError(f"The Java learner failed: {done.stderr.strip()[-1000:]}")
