"""Settings for a process that is wholly ours: a command, or a plugin's worker."""

import gc
import importlib
import logging
import os
import sys
import threading
import warnings
from types import ModuleType
from typing import Any

_swap = threading.Lock()


def _one_line(message: Warning | str, *_: Any, **__: Any) -> str:
    return f"Warning: {message}\n"


class _Deferred(ModuleType):
    """Stands for a package until something in it is used. importlib's LazyLoader would load it at ``import``."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__path__", "__all__"):
            raise AttributeError(name)
        with _swap:
            if sys.modules.get(self.__name__) is self:
                del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)


def prepare_process() -> None:
    # The cores go to labels, so BLAS's own threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many lasting objects, and the default collector would walk them over and over.
    gc.set_threshold(2_000_000, 20, 20)
    # scikit-learn imports this for parts that most commands never reach, and it is a quarter of their start-up.
    sys.modules.setdefault("scipy.stats", _Deferred("scipy.stats"))
    warnings.formatwarning = _one_line
    # Our notices go to whatever is standard error at the time, as warnings do, so a progress bar can make room.
    logging.getLogger("lflc_weka").setLevel(logging.INFO)
    if logging.lastResort:
        logging.lastResort.setLevel(logging.INFO)
