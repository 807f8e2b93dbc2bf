"""Write files whole or not at all."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from lflc_weka.errors import file_error

PARTIAL_SUFFIX = ".partial"
LOCK_ATTEMPTS = 50
CROWDED = 100
"""A folder with more files than this is searched for partial files once, and not at each writing."""

_PARTIAL_NAME = re.compile(rf"\..+\.[0-9a-f]{{8}}\{PARTIAL_SUFFIX}")

_unfinished: set[Path] = set()
_crowded_folders: set[Path] = set()


@contextmanager
def _staged(path: Path) -> Iterator[Path]:
    target = path.resolve()
    staging = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}{PARTIAL_SUFFIX}")
    _unfinished.add(staging)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _writing_in(target.parent):
            yield staging
            if staging.is_dir() and target.is_dir():
                target.rmdir()  # Windows does not replace even an empty folder.
            os.replace(staging, target)
    except OSError as error:
        raise file_error(path, None, f"cannot be written: {error.strerror or error}") from error
    finally:
        _remove(staging)
        _unfinished.discard(staging)


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    """Remove what killed commands left in the folder, and keep others from removing what is written meanwhile.

    Each writer holds a shared lock on the folder, which the system drops when its process dies. So whoever gets the
    exclusive lock knows that every partial file is abandoned.
    """
    try:
        import fcntl

        handle = os.open(folder, os.O_RDONLY)
    except ImportError, OSError:
        handle = None
    if handle is None:
        yield
        return
    try:
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _remove_abandoned(folder)
        _share_lock(handle)
        yield
    finally:
        os.close(handle)


def _share_lock(handle: int) -> None:
    """Another writer holds the exclusive lock for a moment at most, but another program may hold it for good."""
    import fcntl

    for _ in range(LOCK_ATTEMPTS):
        try:
            fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            time.sleep(0.01)
        except OSError:
            return  # The file system has no locks.


def _remove_abandoned(folder: Path) -> None:
    if folder in _crowded_folders:
        return
    names = os.listdir(folder)
    if len(names) > CROWDED:
        _crowded_folders.add(folder)
    for name in filter(_PARTIAL_NAME.fullmatch, names):
        _remove(folder / name)


@contextmanager
def atomic_file(path: Path, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a file that takes the place of ``path`` only once it is complete and on disk."""
    options: dict[str, Any] = {"mode": "wb"} if binary else {"mode": "w", "encoding": "utf-8", "newline": ""}
    if path.exists() and not path.is_file() and not path.is_dir():
        # A pipe or a device is written to, never replaced.
        with open(path, **options) as stream:
            yield stream
        return
    with _staged(path) as staging, open(staging, **options) as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as stream:
        stream.write(text)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Give a folder to fill, which then takes the place of ``path``. That must be new or empty."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise file_error(path, None, "already exists and is not an empty folder; choose another, or remove it")
    with _staged(path) as staging:
        staging.mkdir()
        yield staging


def protect_inputs(output: Path, inputs: Iterable[Path | None]) -> None:
    if output.exists() and any(source and source.exists() and output.samefile(source) for source in inputs):
        raise file_error(output, None, "is an input of this command and will not be overwritten; choose another output")


def protect_others(output: Path, mark: bytes, within: int = 200) -> None:
    """Replace a file only if it is of the kind being written, which has ``mark`` ``within`` so many bytes."""
    if output.is_file():
        with open(output, "rb") as stream:
            start = stream.read(within)
        if start and mark not in start:
            raise file_error(output, None, "was not written by this command and will not be overwritten; move it first")


def discard_unfinished() -> None:
    """Remove what is being written, for a process about to exit without unwinding."""
    for staging in list(_unfinished):
        _remove(staging)


def _remove(staging: Path) -> None:
    if os.path.isdir(staging):
        shutil.rmtree(staging, ignore_errors=True)
    elif os.path.exists(staging):
        staging.unlink(missing_ok=True)
