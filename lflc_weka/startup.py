"""Settings for a process that is wholly ours: a command, or a plugin's worker."""

import gc
import os
import warnings
from typing import Any


def _one_line(message: Warning | str, *_: Any, **__: Any) -> str:
    return f"Warning: {message}\n"


def prepare_process() -> None:
    # The cores go to labels, so BLAS's own threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many lasting objects, and the default collector would walk them over and over.
    gc.set_threshold(200_000, 20, 20)
    warnings.formatwarning = _one_line
