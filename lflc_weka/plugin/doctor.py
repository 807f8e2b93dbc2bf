"""Check each thing that lflc-weka may need, by using it. Imports are inside the checks, since one may be the fault."""

import platform
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

from lflc_weka.bridge import hosts, jvm
from lflc_weka.errors import LflcError, argument_error
from lflc_weka.version import __version__

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "pyarrow", "python-weka-wrapper3")


class Finding(NamedTuple):
    """Whether one thing works. ``detail`` says where it is, or what to do."""

    subject: str
    found: bool
    required: bool
    detail: str

    @property
    def is_fault(self) -> bool:
        return self.required and not self.found

    @property
    def state(self) -> str:
        if self.found:
            return "found"
        return "MISSING" if self.required else "optional"


def examine(weka_home: Path | None = None, classpath: str | None = None) -> Iterator[Finding]:
    """Check the installation, as ``lflc doctor`` does.

    Parameters
    ----------
    weka_home : Path, optional
        Where to look for the plugin. By default ``WEKA_HOME``, or else ``~/wekafiles``.
    classpath : str, optional
        Where to look for MEKA and MULAN. By default in ``MEKA_HOME``.

    Examples
    --------
    >>> [finding.detail for finding in examine() if finding.is_fault]
    []
    """
    required: dict[str, Callable[[], str]] = {
        "Python": _python,
        "Libraries": _libraries,
        "ARFF": _arff,
        "Cache": _code_cache,
        "Java": _java,
        "Weka": _weka,
    }
    optional: dict[str, Callable[[], str]] = {
        "Plugin": partial(_plugin, weka_home),
        "MEKA": partial(_host, classpath, "meka/classifiers/multilabel/BR.class"),
        "MULAN": partial(_host, classpath, "mulan/classifier/MultiLabelLearner.class"),
        "Dask": _dask,
    }
    for subject, check in (required | optional).items():
        try:
            finding = Finding(subject, True, subject in required, check())
        except Exception as error:  # whatever is broken, the other checks still run
            detail = str(error) if isinstance(error, LflcError) else f"{type(error).__name__}: {error}"
            finding = Finding(subject, False, subject in required, detail)
        yield finding


def _python() -> str:
    return f"{platform.python_version()} at {sys.executable}, lflc-weka {__version__}"


def _libraries() -> str:
    return ", ".join(f"{name} {version(name)}" for name in LIBRARIES)


def _arff() -> str:
    module = import_module("arff")
    if not hasattr(module, "ArffDecoder"):
        raise LflcError(
            f"`import arff` finds {module.__file__ or module.__path__[0]}, which is not liac-arff. "
            "Remove it (pip uninstall arff), then run pip install --force-reinstall liac-arff"
        )
    return f"liac-arff {version('liac-arff')} at {module.__file__}"


def _code_cache() -> str:
    from lflc_weka.numerics import code_cache

    if folder := code_cache.writable_folder():
        return f"Compiled code is kept in {folder}"
    if folder := code_cache.filled_folder():
        return f"Compiled code is read from {folder}, which is read-only; what it lacks is compiled at each run"
    raise LflcError(f"No folder can keep compiled code, so every run compiles it again. {code_cache.REMEDY}")


def _java() -> str:
    system = jvm.java_class("java.lang.System")
    return f"{system.getProperty('java.version')} at {system.getProperty('java.home')}"


def _weka() -> str:
    import numpy as np

    from lflc_weka.bridge import smo

    # The points -1 and 1 are parted by w = 1.
    points = np.array([[-1.0], [1.0]])
    finished = smo.finish(points, np.array([False, True]), alpha=np.zeros(2), C=1.0, max_steps=10)
    if not finished or not np.isclose(finished.weights[0], 1):
        raise LflcError("SMO gave a wrong answer to a test problem")
    return f"{jvm.java_class('weka.core.Version').VERSION}; SMO solved a test problem"


def _plugin(weka_home: Path | None) -> str:
    from lflc_weka.plugin import package

    jar = package.package_folder(weka_home) / package.JAR_NAME
    if not jar.exists():
        raise LflcError(f"Not in {jar.parent}; run `lflc plugin install`")
    python = package.recorded_python(jar)
    if not _has_this_package(python):
        raise LflcError(f"{jar} names {python}, which has no lflc-weka; run `lflc plugin install` again")
    if not package.is_current(jar):
        raise LflcError(f"{jar} is from another release; run `lflc plugin install` again")
    return f"{jar}, using {python}"


def _has_this_package(python: str) -> bool:
    if not Path(python).exists():
        return False
    return subprocess.run([python, "-P", "-c", "import lflc_weka"], capture_output=True).returncode == 0


def _host(classpath: str | None, class_file: str) -> str:
    for entry in map(Path, hosts.host_classpath(classpath)):
        places = sorted(entry.parent.glob("*.jar")) if entry.name == "*" else [entry]
        for place in places:
            contents = zipfile.Path(place) if zipfile.is_zipfile(place) else place
            if (contents / class_file).exists():
                return str(place)
    raise LflcError("Not among the given jars")


def _dask() -> str:
    try:
        return version("distributed")
    except PackageNotFoundError:
        raise argument_error('Not installed; `scheduler` needs pip install "dask[distributed]"') from None
