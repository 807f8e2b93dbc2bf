"""The limit on memory, and the refusal of a job that passes it."""

import ast
import re
import sys

import numpy as np
import pytest
from helpers import problem, refusal, run
from numpy.testing import assert_allclose
from scipy import sparse

from lflc_weka import LIFT, LflcError
from lflc_weka.learners.core.training import Examples
from lflc_weka.learners.resolver import resolve
from lflc_weka.numerics import memory
from lflc_weka.svm.coordinate import SparseSolver
from lflc_weka.svm.solver import solve


def test_the_remedy_that_a_refusal_names_is_accepted(monkeypatch):
    X, Y = problem(3000)
    monkeypatch.setenv("LFLC_MEMORY_GB", "0.001")
    with pytest.raises(LflcError, match="Use fewer rows") as hopeless:
        LIFT(ratio=1, base="native").fit(X, Y)
    needed = float(re.search(r"needs about ([\d.]+) GB", str(hopeless.value))[1])
    monkeypatch.setenv("LFLC_MEMORY_GB", str(0.55 * needed))
    with pytest.raises(LflcError, match=r"It would fit with max_centres=\d+") as refused:
        LIFT(ratio=1, base="native").fit(X, Y)
    settings = {name: ast.literal_eval(text) for name, text in re.findall(r"(\w+)=(\d+)", str(refused.value))}
    assert LIFT(ratio=1, base="native", **settings).fit(X, Y).score(X, Y) > 0.5


def needed_gigabytes(*arguments):
    return float(re.search(r"needs about ([\d.]+) GB", refusal("evaluate", *arguments))[1])


def test_the_rows_that_are_held_out_count(tmp_path, monkeypatch):
    X, Y = problem(4000, features=500)
    np.savez(tmp_path / "all.npz", X=X, Y=Y)
    np.savez(tmp_path / "few.npz", X=X[:400], Y=Y[:400])
    monkeypatch.setenv("LFLC_MEMORY_GB", "0.001")
    of_all = needed_gigabytes(tmp_path / "all.npz", "-a", "llsf", "--train-fraction", "0.05")
    of_few = needed_gigabytes(tmp_path / "few.npz", "-a", "llsf", "--train-fraction", "0.5")
    assert of_all - of_few > 2 * X[400:].nbytes / memory.GIB


@pytest.mark.parametrize("name", ["br", "clr", "ecc", "lp", "lsf-cc", "mlsf", "rakel"])
def test_without_java_none_of_its_memory_is_counted(name):
    X, Y = problem(2000, features=100)
    with_java = resolve(name)
    training = with_java.encode(Examples(X, Y == 1))[1]
    assert resolve(name, {"base": "native"})._memory(training) < with_java._memory(training)


def test_a_sparse_svm_is_not_made_dense_past_the_limit(monkeypatch):
    X, Y = problem()
    monkeypatch.setattr(SparseSolver, "optimise", lambda *_: False)
    assert_allclose(solve(sparse.csr_matrix(X), Y[:, 0] == 1).values, solve(X, Y[:, 0] == 1).values, atol=1e-6)
    monkeypatch.setenv("LFLC_MEMORY_GB", "0.001")
    with pytest.raises(LflcError, match=r"badly scaled sparse rows needs about .* scale=robust"):
        solve(sparse.csr_matrix(X), Y[:, 0] == 1)


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "700", "memory.max": "900"}),
        ("5:cpu:/x\n4:memory:/a/b", {"memory/a/memory.limit_in_bytes": "700", "cpu/x/memory.max": "1"}),
        ("4:memory:/outside/the/container", {"memory/memory.limit_in_bytes": "700"}),
    ],
    ids=["version 2, nested", "version 1, nested", "version 1 in a container"],
)
def test_the_least_limit_of_the_control_groups_counts(tmp_path, monkeypatch, membership, files):
    for name, content in {**files, "own": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(memory, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "GROUP_ROOT", tmp_path)
    assert min(memory.group_limits()) == 700


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")
def test_a_limit_on_the_address_space_counts():
    script = """if True:
        import resource
        from lflc_weka.numerics import memory
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        print(memory.budget() / 2**30)"""
    assert 0.5 < float(run(sys.executable, "-c", script).stdout) < 1
