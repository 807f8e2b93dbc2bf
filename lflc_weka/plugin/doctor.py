"""Check each thing that lflc-weka may need, by using it."""

import platform
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lflc_weka import __version__
from lflc_weka.bridge import hosts, jvm, smo
from lflc_weka.errors import LflcError
from lflc_weka.plugin import package

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "liac-arff", "python-weka-wrapper3")


class Finding(NamedTuple):
    subject: str
    found: bool
    required: bool
    detail: str


def examine(weka_home: Path | None, classpath: str | None) -> Iterator[Finding]:
    checks: list[tuple[str, bool, Callable[[], str]]] = [
        ("Python", True, lambda: f"{platform.python_version()} at {sys.executable}, lflc-weka {__version__}"),
        ("Libraries", True, lambda: ", ".join(f"{name} {version(name)}" for name in LIBRARIES)),
        ("Java", True, _java),
        ("Weka", True, _weka),
        ("Plugin", False, lambda: _plugin(weka_home)),
        ("MEKA", False, lambda: _host(classpath, "meka/classifiers/multilabel/BR.class")),
        ("MULAN", False, lambda: _host(classpath, "mulan/classifier/MultiLabelLearner.class")),
        ("Dask", False, _dask),
    ]
    for subject, required, check in checks:
        try:
            yield Finding(subject, True, required, check())
        except (LflcError, PackageNotFoundError, OSError, KeyError, zipfile.BadZipFile) as error:
            yield Finding(subject, False, required, str(error))


def _java() -> str:
    system = jvm.java_class("java.lang.System")
    return f"{system.getProperty('java.version')} at {system.getProperty('java.home')}"


def _weka() -> str:
    # The points -1 and 1 are parted by w = 1.
    finished = smo.finish(np.array([[-1.0], [1.0]]), np.array([False, True]), np.zeros(2), 1.0, 10)
    if not finished or not np.isclose(finished.weights[0], 1):
        raise LflcError("SMO gave a wrong answer to a test problem")
    return f"{jvm.java_class('weka.core.Version').VERSION}; SMO solved a test problem"


def _plugin(weka_home: Path | None) -> str:
    jar = package.package_folder(weka_home) / f"{package.NAME}.jar"
    if not jar.exists():
        raise LflcError(f"Not in {jar.parent}; run `lflc plugin install`")
    python = package.recorded_python(jar)
    if (
        not Path(python).exists()
        or subprocess.run([python, "-P", "-c", "import lflc_weka"], capture_output=True).returncode
    ):
        raise LflcError(f"{jar} names {python}, which has no lflc-weka; run `lflc plugin install` again")
    return f"{jar}, using {python}"


def _host(classpath: str | None, class_file: str) -> str:
    for entry in map(Path, hosts.host_classpath(classpath)):
        for place in sorted(entry.parent.glob("*.jar")) if entry.name == "*" else [entry]:
            if (place / class_file).exists() or (
                zipfile.is_zipfile(place) and zipfile.Path(place, class_file).exists()
            ):
                return str(place)
    raise LflcError("Not among the given jars")


def _dask() -> str:
    try:
        return version("distributed")
    except PackageNotFoundError:
        raise LflcError('Not installed; --scheduler needs pip install "dask[distributed]"') from None
