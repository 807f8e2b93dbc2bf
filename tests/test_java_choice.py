"""Which Java runs Weka, and what happens if it is too old."""

import os
import sys
from pathlib import Path

import pytest
from helpers import DIGITS, run

from lflc_weka import LflcError
from lflc_weka.bridge import host_learner, jvm


def fake_java(home, script=""):
    (home / "lib" / "server").mkdir(parents=True)
    (home / "lib" / "server" / "libjvm.so").touch()
    java = home / "bin" / "java"
    java.parent.mkdir()
    java.write_text(f"#!/bin/sh\n{script}\n")
    java.chmod(0o755)
    return java


def test_java_home_comes_first_and_then_the_path(tmp_path, monkeypatch):
    (tmp_path / "java").symlink_to(fake_java(tmp_path / "on-path"))
    fake_java(tmp_path / "named")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("JAVA_HOME", raising=False)
    assert Path(jvm._chosen_library()).is_relative_to(tmp_path / "on-path")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "named"))
    assert Path(jvm._chosen_library()).is_relative_to(tmp_path / "named")


def test_an_old_java_is_refused_with_the_way_out():
    script = "from lflc_weka.bridge import jvm; jvm.LEAST_JAVA = 999; import lflc_weka.__main__"
    message = run(sys.executable, "-c", script, "evaluate", DIGITS, status=1).stderr
    assert "is version" in message
    assert "--base native" in message
    assert "Traceback" not in message


def test_an_old_java_is_refused_for_a_meka_learner(tmp_path, monkeypatch):
    fake_java(tmp_path, "echo java.lang.UnsupportedClassVersionError >&2; exit 1")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(LflcError, match=r"java is too old\. Install"):
        host_learner.HostLearner("mulan:br", str(tmp_path)).check("weka.classifiers.functions.SMO")
