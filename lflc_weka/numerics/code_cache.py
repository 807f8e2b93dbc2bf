"""Keep compiled loops on disk, in place of numba's own cache.

Each file is named by the fingerprint of its code, so none is ever stale, and starts with a checksum, so a cut one is
compiled again. Every folder is read and the first writable one is written; with none, each process compiles anew.
"""

import hashlib
import logging
import os
import pickle
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.misc.appdirs import AppDirs

from lflc_weka.numerics.fingerprint import fingerprint

REMEDY = "Set NUMBA_CACHE_DIR to a writable folder"

_SUFFIX = ".compiled"
_ALLOCATOR_SYMBOLS = b"NRT_"
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_log = logging.getLogger(__name__)


def folders() -> Iterator[Path]:
    """The places for compiled code, best first."""
    if chosen := numba.config.CACHE_DIR:
        yield Path(chosen, "lflc-weka")
        if _is_writable(Path(chosen, "lflc-weka")):
            return
    yield Path(__file__).with_name("__pycache__")
    user_cache = Path(AppDirs("numba", appauthor=False).user_cache_dir)
    if user_cache.is_absolute():  # it starts with ~ for a user who has no home
        yield user_cache / "lflc-weka"
    yield from _private_temporary_folder()


def _private_temporary_folder() -> Iterator[Path]:
    """Cached code is run, so a folder among other users' files serves only if nobody else can write to it."""
    if not hasattr(os, "getuid"):
        return
    with suppress(OSError):
        folder = Path(tempfile.gettempdir(), f"lflc-weka-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if status.st_uid == os.getuid() and not status.st_mode & 0o077:
            yield folder


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def writable_folder() -> Path | None:
    """Where newly compiled code would be kept."""
    return next(filter(_is_writable, folders()), None)


def filled_folder() -> Path | None:
    """The first folder that holds compiled code."""
    for folder in folders():
        with suppress(OSError):
            if any(folder.glob(f"*{_SUFFIX}")):
                return folder
    return None


def _read(name: str) -> bytes | None:
    for folder in folders():
        with suppress(OSError):
            stored = (folder / name).read_bytes()
            content = stored[_CHECKSUM_BYTES:]
            if stored[:_CHECKSUM_BYTES] == hashlib.sha256(content).digest():
                return content
    return None


def _write(name: str, content: bytes) -> None:
    for folder in folders():
        unfinished = folder / f"{name}.{uuid.uuid4().hex}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            unfinished.write_bytes(hashlib.sha256(content).digest() + content)
            unfinished.replace(folder / name)
            return
        except OSError:
            with suppress(OSError):
                unfinished.unlink()


@cache
def _announce_compiling() -> None:
    if writable_folder():
        _log.info("Compiling numerical code for this machine. Later runs reuse it.")
    else:
        _log.warning("Compiling numerical code, which no folder can keep for later runs. %s.", REMEDY)


class CodeCache(NullCache):
    """What a numba dispatcher asks before it compiles a signature, and tells afterwards."""

    def __init__(self, function: Dispatcher) -> None:
        self._function = function

    def _file_name(self, signature: Any, context: Any) -> str:
        versions = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)
        processor = context.codegen().magic_tuple()
        digest = fingerprint(self._function, signature, versions, processor, numba.config.BOUNDSCHECK)
        return f"{self._function.__name__}-{digest[:32]}{_SUFFIX}"

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        content = _read(self._file_name(signature, context))
        if content is None:
            _announce_compiling()
            return None
        # numba's cache would first load the whole compiler, but finished code needs at most the allocator.
        if _ALLOCATOR_SYMBOLS in content:
            rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, result: CompileResult) -> None:
        if not result.library.has_dynamic_globals:  # addresses in this process
            _write(self._file_name(signature, result.target_context), dumps(result._reduce()))
