"""The `lflc` process: run a command so that Ctrl-C always ends it at once."""

import io
import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from typing import Any, NoReturn

from lflc_weka.cli.main import main
from lflc_weka.startup import prepare_process


def launch() -> NoReturn:
    """Run the command that the arguments name, and end the process.

    Python handles a signal only in its main thread, and not while that is in Java or a compiled loop. So the command
    gets a thread of its own, and the main thread only waits.
    """
    prepare_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGINT, _stop)
    signal.signal(signal.SIGTERM, _stop)
    threading.Thread(target=_run, daemon=True).start()
    while True:
        threading.Event().wait(0.2)


def _exit_status() -> int:
    try:
        main(prog_name="lflc")
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else 1
    except BaseException:
        traceback.print_exc()
    return 1


def _run() -> None:
    status = _exit_status()
    try:
        sys.stdout.flush()
    except OSError as error:
        status = status or 1
        if not isinstance(error, BrokenPipeError):
            print(f"Error: standard output cannot be written: {error.strerror}", file=sys.stderr)
    sys.stderr.flush()
    # Every file is closed by now, and unloading the JVM and the libraries would only take time.
    os._exit(status)


def _stop(number: int, _: Any) -> None:
    # The command may not have imported the module, or may be halfway through that.
    if output := sys.modules.get("lflc_weka.data.output"):
        with suppress(AttributeError, OSError):
            output.discard_unfinished()
    show_cursor = b"\x1b[?25h" if os.isatty(2) else b""
    os.write(2, show_cursor + b"\nInterrupted.\n")
    os._exit(128 + number)
