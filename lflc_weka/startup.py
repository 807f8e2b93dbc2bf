"""Settings for a process that is wholly ours: a command, or a worker."""

import gc
import logging
import os
import warnings
from functools import cache
from io import BufferedReader, BufferedWriter
from typing import Any


def _one_line(message: Warning | str, *_: Any, **__: Any) -> str:
    return f"Warning: {message}\n"


@cache
def _freeze_once() -> None:
    gc.freeze()


def _before_collecting(phase: str, _: dict[str, int]) -> None:
    """JPype has Python collect in full whenever Java does. By the first time the libraries are loaded, and since
    their objects last, no collection needs to walk them."""
    if phase == "start":
        _freeze_once()


def prepare_process() -> None:
    """Call this before NumPy is imported."""
    # The cores go to labels, so BLAS's own threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many lasting objects, and the default collector would walk them over and over.
    gc.set_threshold(2_000_000, 20, 20)
    gc.callbacks.append(_before_collecting)
    warnings.formatwarning = _one_line
    # Our notices go to whatever is standard error at the time, as warnings do, so a progress bar can make room.
    logging.getLogger("lflc_weka").setLevel(logging.INFO)
    if logging.lastResort:
        logging.lastResort.setLevel(logging.INFO)


def private_pipes() -> tuple[BufferedReader, BufferedWriter]:
    """Take standard input and output for a worker's messages, so that no library can read or write among them.

    Libraries then find standard input empty, and what they print goes to standard error.
    """
    incoming = os.fdopen(os.dup(0), "rb")
    outgoing = os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return incoming, outgoing
