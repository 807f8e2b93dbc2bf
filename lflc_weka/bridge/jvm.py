"""Start python-weka-wrapper3's JVM: once, when first needed, and silently."""

import logging
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from lflc_weka.errors import LflcError

JAR = Path(__file__).with_name("lflc-bridge.jar")
INSTALL_JAVA = (
    "Install a Java runtime, version 11 or later (Debian, Ubuntu: apt install default-jre-headless; "
    "macOS: brew install openjdk; conda: conda install openjdk), and set JAVA_HOME if it is not found"
)
# Unless it is offline, Weka may download its list of packages when it loads the installed ones.
PROPERTIES = ("-Djava.awt.headless=true", "-Dweka.packageManager.offline=true")
_OPTIONS = (
    *PROPERTIES,
    "-Xrs",  # leaves Ctrl-C to Python
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
)

_lock = threading.Lock()


def start() -> None:
    """Start the JVM, or join the one that the user started. It cannot restart, so it is never stopped."""
    with _lock:
        _start()


def start_early() -> None:
    """Start in the background. A failure is reported by the first call that needs Java."""

    def attempt() -> None:
        with suppress(LflcError):
            java_class("lflc.bridge.WarmSMO")

    threading.Thread(target=attempt, daemon=True).start()


def _wrapper() -> Any:
    # Importing the wrapper configures the root logger, unless that already has a handler.
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    try:
        from weka.core import jvm
    finally:
        logging.root.removeHandler(placeholder)
    return jvm


def weka_jars() -> list[str]:
    jars: list[str] = []
    _wrapper().add_bundled_jars(jars)
    return sorted(jars)


@cache
def _start() -> None:
    import jpype

    if jpype.isJVMStarted():
        for jar in (*weka_jars(), JAR):
            jpype.addClassPath(jar)
    else:
        heap = os.environ.get("LFLC_JAVA_HEAP")
        if heap and not re.fullmatch(r"[1-9]\d*[gG]|[1-9]\d+[mM]", heap):
            raise LflcError(f"LFLC_JAVA_HEAP must be a size such as 8g or 512m, not {heap!r}")
        options = (*_OPTIONS, f"-Xmx{heap}") if heap else _OPTIONS
        try:
            # The wrapper's own start() takes no JVM options.
            jpype.startJVM(*options, classpath=[*weka_jars(), str(JAR)], convertStrings=True, interrupt=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise LflcError(
                f"Weka needs Java, and none could be started. {INSTALL_JAVA}. "
                'Or do without Weka: --base native (in Python, base="native") fits the same SVM.'
            ) from error
        system = jpype.JClass("java.lang.System")
        system.setOut(system.err)  # some classifiers print, and standard output is for results
        if threading.current_thread() is not threading.main_thread():
            # At exit Java waits for the thread that started it, unless that has left. It rejoins as a daemon.
            jpype.JClass("java.lang.Thread").detach()
    _wrapper().started = True


@cache
def java_class(name: str) -> Any:
    start()
    import jpype

    return jpype.JClass(name)


@cache
def load_weka_packages() -> None:
    """Make the user's installed Weka packages known. Only a classifier named by its command line needs them."""
    java_class("lflc.bridge.Rows").loadPackages()


@contextmanager
def java_errors(doing: str) -> Iterator[None]:
    """Turn a Java exception into an error that names its cause."""
    start()
    import jpype

    try:
        yield
    except jpype.JException as error:
        if "OutOfMemoryError" in type(error).__name__:
            raise LflcError(f"Java ran out of memory while {doing}. Give it more, as in LFLC_JAVA_HEAP=16g.") from None
        raise LflcError(f"Weka failed while {doing}: {str(error.getMessage() or error).strip()}") from error
