"""Start python-weka-wrapper3's JVM: once, when first needed, and silently."""

import atexit
import gc
import logging
import os
import re
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

lazy import jpype

from lflc_weka.errors import LflcError, argument_error

JAR = Path(__file__).with_name("lflc-bridge.jar")
LEAST_JAVA = 25
INSTALL_JAVA = (
    f"Install a Java runtime, version {LEAST_JAVA} or later (as with apt install openjdk-{LEAST_JAVA}-jre-headless, "
    "brew install openjdk or conda install openjdk), and set JAVA_HOME if it is not found"
)
COMMON_OPTIONS = (
    "-Djava.awt.headless=true",
    "-Dweka.packageManager.offline=true",  # or Weka may download its list of packages when it loads the installed ones
    "--enable-native-access=ALL-UNNAMED",  # or Java warns of JPype and of Weka's linear algebra
)
_OPTIONS = (
    *COMMON_OPTIONS,
    "-Xrs",  # leaves Ctrl-C to Python
    "-Xss8m",  # Java cuts the main thread's stack to this size, and OpenBLAS overruns the default 1 MB
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
)
INITIAL_HEAP = "384m"
_FORKED = (
    "This process was forked after Java had started, and Java cannot run in it. Start processes with "
    'multiprocessing.get_context("spawn") or with joblib, or use base="smo", which works after a fork'
)

_lock = threading.Lock()
_inherited = False


def is_inherited() -> bool:
    """Whether this process is a fork of one that had a JVM, whose copy must never be called."""
    return _inherited


def _after_fork() -> None:
    global _inherited
    # A fork need not wait for a JVM that is still starting.
    _inherited = _inherited or _lock.locked() or _is_running()
    if _inherited:
        _disarm_jpype()


def _disarm_jpype() -> None:
    """JPype calls Java unasked, to collect garbage with Python and at exit. Both would wait for absent threads."""
    gc.callbacks[:] = [call for call in gc.callbacks if getattr(call, "__module__", "") != "_jpype"]
    if terminate := getattr(sys.modules.get("jpype._core"), "_JTerminate", None):
        atexit.unregister(terminate)


def _is_running() -> bool:
    return "jpype" in sys.modules and bool(sys.modules["jpype"].isJVMStarted())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def start() -> None:
    """Start the JVM, or join the one that the user started. It cannot restart, so it is never stopped."""
    if _inherited:
        return  # the default learner has a deputy, and anything else is refused at its first call
    with _lock:
        _start()


def _require_own() -> None:
    if _inherited:
        raise LflcError(_FORKED)
    start()


def start_early() -> None:
    """Start in the background. A failure is reported by the first call that needs Java."""
    threading.Thread(target=_load_smo, daemon=True).start()


def _load_smo() -> None:
    with suppress(LflcError):
        java_class("lflc.bridge.WarmSMO")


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
    """The jars of the Weka that python-weka-wrapper3 brings."""
    jars: list[str] = []
    _wrapper().add_bundled_jars(jars)
    return sorted(jars)


@cache
def _start() -> None:
    classpath = [*weka_jars(), str(JAR)]
    if jpype.isJVMStarted():
        for jar in classpath:
            jpype.addClassPath(jar)
    else:
        _launch(classpath)
    _require_recent()
    _wrapper().started = True


def _require_recent() -> None:
    system = _loaded_class("java.lang.System")
    version = system.getProperty("java.specification.version")
    if float(version) < LEAST_JAVA:
        home = system.getProperty("java.home")
        raise _no_usable_java(f"The Java at {home} is version {version}")


def _no_usable_java(cause: str) -> LflcError:
    return argument_error(f"{cause}. {INSTALL_JAVA}. Or do without Weka: `base=native` fits the same SVM.")


def chosen_java() -> str | None:
    """The java command of ``JAVA_HOME``, or else the one on the path."""
    home = os.environ.get("JAVA_HOME")
    in_home = shutil.which("java", path=Path(home, "bin")) if home else None
    return in_home or shutil.which("java")


def _chosen_library() -> str | None:
    """JPype's own search ignores the path, and so can find an older Java. None leaves the search to it."""
    java = chosen_java()
    if not java:
        return None
    home = Path(java).resolve().parent.parent
    library = home / "lib" / "server" / "libjvm.so"
    return str(library) if library.exists() else None


def _launch(classpath: list[str]) -> None:
    """The wrapper's own start() takes no JVM options."""
    options = [*_OPTIONS, *_heap_options()]
    try:
        jpype.startJVM(*options, jvmpath=_chosen_library(), classpath=classpath, convertStrings=True, interrupt=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise _no_usable_java("Weka needs Java, and none could be started") from error
    system = jpype.JClass("java.lang.System")
    system.setOut(system.err)  # some classifiers print, and standard output is for results
    if threading.current_thread() is not threading.main_thread():
        # At exit Java waits for the thread that started it, unless that has left. It rejoins as a daemon.
        jpype.JClass("java.lang.Thread").detach()


def _heap_options() -> list[str]:
    heap = os.environ.get("LFLC_JAVA_HEAP")
    if not heap:
        # Garbage fills the initial heap, which would otherwise grow with the machine's memory. It may not be larger
        # than a limit that the user has given to every Java.
        is_limited = any("-Xm" in os.environ.get(name, "") for name in ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"))
        return [] if is_limited else [f"-Xms{INITIAL_HEAP}"]
    if not re.fullmatch(r"[1-9]\d*[gG]|[1-9]\d+[mM]", heap):
        raise LflcError(f"LFLC_JAVA_HEAP must be a size such as 8g or 512m, not {heap!r}")
    return [f"-Xmx{heap}"]


def java_class(name: str) -> Any:
    """A Java class by its full name. The JVM starts if it has not."""
    _require_own()
    return _loaded_class(name)


@cache
def _loaded_class(name: str) -> Any:
    return jpype.JClass(name)


@cache
def load_weka_packages() -> None:
    """Make the user's installed Weka packages known. Only a classifier named by its command line needs them."""
    java_class("lflc.bridge.Rows").loadPackages()


@contextmanager
def java_errors(doing: str) -> Iterator[None]:
    """Turn a Java exception into an error that names its cause."""
    _require_own()
    try:
        yield
    except jpype.JException as error:
        if "OutOfMemoryError" in type(error).__name__:
            raise LflcError(f"Java ran out of memory while {doing}. Give it more, as in LFLC_JAVA_HEAP=16g.") from None
        raise LflcError(f"Weka failed while {doing}: {str(error.getMessage() or error).strip()}") from error
