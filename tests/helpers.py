import json
import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from lflc_weka import load_dataset
from lflc_weka.cli.main import main
from lflc_weka.learners.core.estimator import estimator_class
from lflc_weka.learners.registry import LEARNERS

ROOT = Path(__file__).resolve().parents[1]
DIGITS = ROOT / "arff" / "digits.arff"
STOCK_SMO = "weka.classifiers.functions.SMO"
COMMAND = [sys.executable, "-m", "lflc_weka"]
ESTIMATORS = {name: estimator_class(method) for name, method in LEARNERS.items()}


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"needs the reference material ../shared/{name}")
    return path


@cache
def public(name):
    return load_dataset(shared(f"data/{name}.arff.gz"))


def problem(rows=80, features=6, labels=4, seed=0):
    """Correlated labels that the features mostly, but not wholly, decide."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    directions = rng.normal(size=(features, labels)) + rng.normal(size=(features, 1))
    return X, (X @ directions + 0.5 * rng.normal(size=(rows, labels)) > 0.5).astype(int)


def write_toy(path, rows=60, seed=0, labels=("a", "b", "c", "d"), relation="toy"):
    """A MEKA file: the labels, four numbers and a nominal feature."""
    X, Y = problem(rows, 5, len(labels), seed)
    names = [name.replace("\\", "\\\\").replace("'", "\\'") for name in labels]
    lines = [f"@relation '{relation}: -C {len(labels)}'", *(f"@attribute '{name}' {{0,1}}" for name in names)]
    lines += [*(f"@attribute x{i} numeric" for i in range(4)), "@attribute colour {red,green,blue}", "@data"]
    for x, y in zip(X.round(3).tolist(), Y.tolist()):
        lines.append(",".join([*map(str, y + x[:4]), ("red", "green", "blue")[(x[4] > -0.5) + (x[4] > 0.5)]]))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def lflc(*arguments, status=0):
    """Run a command in this process. An exception that it does not report fails the test."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def lflc_json(*arguments, status=0):
    return json.loads(lflc(*arguments, "--format", "json", status=status).stdout)


def refusal(*arguments):
    return lflc(*arguments, status=1).stderr


def run(*command, status=0, env=None, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", env=os.environ | (env or {}), **options
    )
    assert done.returncode == status, done.stdout[-2000:] + done.stderr[-4000:]
    return done


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
