"""Compiled code is reused exactly while its source is unchanged, and a bad cache costs only time."""

import importlib
import sys

import numba
import pytest
from helpers import ROOT, run

from lflc_weka.numerics import code_cache

CALLER = """
from lflc_weka.numerics.compiled import compiled
from loops import inner
from loops.inner import Pair, step

@compiled
def total(pair):
    return step(pair.first) + inner.OFFSET
"""
INNER = """
from typing import NamedTuple
from lflc_weka.numerics.compiled import subroutine

FACTOR = 10
OFFSET = 0

class Pair(NamedTuple):
    first: int
    second: int

@subroutine
def scale(number):
    return number * FACTOR

@subroutine
def step(number):
    return scale(number) + 1
"""
PRINT_FINGERPRINTS = """
import importlib, sys
from numba.core.dispatcher import Dispatcher
from lflc_weka.numerics.fingerprint import fingerprint

for module in sys.argv[1:]:
    for name, value in vars(importlib.import_module(module)).items():
        if isinstance(value, Dispatcher):
            print(module, name, fingerprint(value))
"""


class Package:
    """Two files of compiled code, which each run imports afresh."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "caller.py").write_text(CALLER)
        (folder / "inner.py").write_text(INNER)

    def edit(self, old, new):
        assert old in INNER
        (self.folder / "inner.py").write_text(INNER.replace(old, new))

    def run(self):
        """The result, and whether its code came from the cache."""
        importlib.invalidate_caches()
        caller = importlib.import_module("loops.caller")
        result = caller.total(caller.Pair(first=2, second=3))
        for name in ("loops", "loops.caller", "loops.inner"):
            del sys.modules[name]
        return result, bool(caller.total.stats.cache_hits)


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setattr(code_cache, "folders", lambda: [tmp_path / "first", tmp_path / "second"])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    return Package(tmp_path / "loops")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("number * FACTOR", "number - FACTOR", -7),
        ("FACTOR = 10", "FACTOR = 20", 41),
        ("OFFSET = 0", "OFFSET = 5", 26),
        ("first: int\n    second: int", "second: int\n    first: int", 21),
    ],
    ids=["a subroutine's subroutine", "its constant", "a module's constant", "the order of fields"],
)
def test_an_edit_in_another_file_is_compiled(package, old, new, expected):
    assert package.run() == (21, False)
    package.edit(old, new)
    assert package.run() == (expected, False)


def test_our_own_loops_have_the_same_fingerprints_in_every_process():
    """One that depended on an address or on the order of a set would be compiled at every run."""
    files = [path for path in ROOT.glob("lflc_weka/**/*.py") if "numerics.compiled import" in path.read_text("utf-8")]
    modules = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in files]
    first, second = (
        run(sys.executable, "-c", PRINT_FINGERPRINTS, *modules, env={"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert "svm.newton" in first.stdout
    assert first.stdout == second.stdout


def test_an_unrelated_edit_is_not_compiled(package):
    package.run()
    package.edit("FACTOR = 10", "# A comment moves every line.\nUNUSED = 1\nFACTOR = 10")
    assert package.run() == (21, True)


@pytest.mark.parametrize("damage", [lambda content: content[:-100], lambda content: b"", bytes.swapcase])
def test_a_damaged_file_is_replaced(package, tmp_path, damage):
    package.run()
    (file,) = (tmp_path / "first").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert package.run() == (21, False)
    assert package.run() == (21, True)


def test_an_unwritable_folder_is_passed_over(package, tmp_path):
    (tmp_path / "first").write_text("A file is in the way.")
    package.run()
    assert package.run() == (21, True)


def test_with_no_folder_each_run_compiles_and_says_why(package, tmp_path, caplog):
    (tmp_path / "first").touch()
    (tmp_path / "second").touch()
    code_cache._announce_compiling.cache_clear()
    assert package.run() == package.run() == (21, False)
    assert caplog.text.count("NUMBA_CACHE_DIR") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_temporary_folder_that_others_can_write_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    private = list(code_cache.folders())[-1]
    assert private.parent == tmp_path
    private.chmod(0o777)
    assert private not in code_cache.folders()
