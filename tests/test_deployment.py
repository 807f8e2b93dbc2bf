"""Forks, threads and broken installations, each in a process of its own."""

import os
import re
import sys

import pytest
from helpers import COMMAND, ROOT, lflc, run

from lflc_weka.numerics import code_cache

FORKING = """
import gc, multiprocessing, os, sys
import numpy as np
from helpers import problem
from lflc_weka import BR, LIFT, LflcError

X, Y = problem(400, 30)
J48 = BR(base="weka.classifiers.trees.J48").fit(X, Y)

def fit(seed):
    gc.collect()
    return LIFT(random_state=seed % 2).fit(X, Y).decision_function(X)

def refusal(_):
    try:
        J48.predict(X)
    except LflcError as error:
        return str(error)

expected = [fit(0), fit(1)]
with multiprocessing.get_context("fork").Pool(1) as pool:
    for seed, scores in enumerate(pool.map(fit, range(20))):
        assert np.array_equal(scores, expected[seed % 2])
    print(pool.apply(refusal, [None]), flush=True)
if os.fork() == 0:
    sys.exit()
os.wait()
assert np.array_equal(fit(0), expected[0])
"""

THREADS = """
import threading
import scipy.linalg
from threadpoolctl import threadpool_info
from lflc_weka.numerics.threads import serial_blas

def counts():
    return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]

def leave_last():
    with serial_blas():
        entered.set()
        first_left.wait()
        assert set(counts()) == {1}

before = counts()
entered = threading.Event()
first_left = threading.Event()
other = threading.Thread(target=leave_last)
with serial_blas():
    other.start()
    entered.wait()
first_left.set()
other.join()
assert counts() == before, counts()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_forked_child_fits_the_same_model_or_names_the_remedy():
    printed = run(sys.executable, "-c", FORKING, cwd=ROOT / "tests", timeout=300).stdout
    assert 'get_context("spawn")' in printed


def test_blas_gets_its_threads_back_from_whichever_thread_leaves_last():
    assert not run(sys.executable, "-c", THREADS, env={"OPENBLAS_NUM_THREADS": "2"}).stderr


def test_doctor_fails_when_another_package_is_called_arff(tmp_path):
    (tmp_path / "arff.py").touch()
    path = os.pathsep.join([str(tmp_path), str(ROOT)])
    printed = run(*COMMAND, "doctor", env={"PYTHONPATH": path}, status=1).stdout
    assert re.search(r"ARFF +MISSING .*arff\.py, which is not liac-arff", printed)
    assert re.search("Weka +found", printed)


def test_doctor_fails_only_if_every_run_would_compile(tmp_path, monkeypatch):
    monkeypatch.setattr(code_cache, "folders", lambda: [tmp_path])
    monkeypatch.setattr(code_cache, "_is_writable", lambda folder: False)
    assert re.search("Cache +MISSING .*NUMBA_CACHE_DIR", lflc("doctor", status=1).stdout)
    (tmp_path / "loop.compiled").touch()
    assert re.search("Cache +found .*read-only", lflc("doctor").stdout)


def test_only_the_first_run_says_that_it_compiles(toy, tmp_path):
    command = [*COMMAND, "evaluate", toy, "-a", "mlknn", "--repeats", 1, "--measures", "hamming_loss"]
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    first = run(*command, env=cache)
    second = run(*command, env=cache)
    assert first.stderr.count("Compiling") == 1
    assert "Compiling" not in second.stderr
    assert first.stdout == second.stdout


def test_java_leaves_numpy_enough_stack():
    script = """if True:
        import numpy as np
        from lflc_weka.bridge import jvm
        jvm.start()
        print(np.linalg.inv(2 * np.eye(600)).trace())"""
    assert run(sys.executable, "-c", script, env={"OPENBLAS_NUM_THREADS": "2"}).stdout == "300.0\n"
