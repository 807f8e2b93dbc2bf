"""Run Weka for a forked process, in a child process of its own.

A fork copies the JVM's memory but none of its threads, so the copy would hang at its first garbage collection, and a
process cannot start a second JVM. The deputy is a fresh Python that does the same calls, with the same results.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from lflc_weka.errors import LflcError
from lflc_weka.startup import prepare_process, private_pipes


class _Deputy:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: Any = None

    def call[Output](self, function: Callable[..., Output], *arguments: Any) -> Output:
        with self._lock:
            if self._process is None:
                self._process = _start()
            try:
                outcome = self._exchange((function, arguments))
            except BaseException:
                # Half an exchange would spoil the next one.
                self._process.kill()
                self._process = None
                raise
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _exchange(self, call: tuple[Any, ...]) -> Any:
        try:
            pickle.dump(call, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise LflcError("The process that runs Weka for this forked process has stopped") from error


def _start() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


_deputies: dict[int, _Deputy] = {}


def delegate[Output](function: Callable[..., Output], *arguments: Any) -> Output:
    """Call a module's function in this process's deputy, which starts at the first call and ends with the process."""
    return _deputies.setdefault(os.getpid(), _Deputy()).call(function, *arguments)


def _serve() -> None:
    prepare_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the process that we serve
    calls, outcomes = private_pipes()
    while calls.peek(1):
        function, arguments = pickle.load(calls)
        try:
            outcome = function(*arguments)
        except Exception as error:
            outcome = error
        pickle.dump(outcome, outcomes)
        outcomes.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
