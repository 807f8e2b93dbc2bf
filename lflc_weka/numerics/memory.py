"""Refuse at the start a job that the memory cannot hold."""

import ctypes
import os
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

from lflc_weka.errors import LflcError

GIB = 2**30
PYTHON_BYTES = 0.22 * GIB
"""The interpreter, its libraries and the compiled loops."""
OWN_GROUPS = Path("/proc/self/cgroup")
GROUP_ROOT = Path("/sys/fs/cgroup")

_claiming = threading.Lock()


def _renew_lock() -> None:
    """In a forked child, the thread that held the lock is gone."""
    global _claiming
    _claiming = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


def budget() -> float:
    """Bytes that a job may use: ``LFLC_MEMORY_GB``, or else the least limit on this process."""
    setting = os.environ.get("LFLC_MEMORY_GB")
    if not setting:
        return min(_machine_limit(), _address_space_left())
    with suppress(ValueError):
        if float(setting) > 0:
            return float(setting) * GIB
    raise LflcError(f"LFLC_MEMORY_GB must be a number above 0, not {setting!r}")


def require(needed: float, job: str, remedy: str) -> None:
    available = budget()
    if needed > available:
        raise LflcError(
            f"{job} needs about {needed / GIB:.3g} GB of memory, and {available / GIB:.3g} GB are available. {remedy}"
        )


@contextmanager
def claimed(needed: float, job: str, remedy: str) -> Iterator[None]:
    """For a need that no estimate can foresee. It comes on top of what is in use, so threads take turns."""
    with _claiming:
        require(psutil.Process().memory_info().rss + needed, job, remedy)
        yield


def return_freed() -> None:
    """glibc keeps freed memory that lies between small, lasting arrays, until it is asked to give it back."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@cache
def _machine_limit() -> float:
    return min([psutil.virtual_memory().total, *group_limits()])


def group_limits() -> Iterator[int]:
    """The limits of this process's control groups and of all above them, in version 1 or 2."""
    memberships = OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else []
    for membership in memberships:
        _, controllers, place = membership.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        root = GROUP_ROOT / controllers
        group = Path(place.lstrip("/"))
        for folder in (group, *group.parents):
            # A container sees its own group as the root, so the deeper folders may not be there.
            with suppress(OSError, ValueError):
                yield int((root / folder / ("memory.limit_in_bytes" if controllers else "memory.max")).read_text())


def _address_space_left() -> float:
    """What ``ulimit -v`` and ``ulimit -d`` leave, once the addresses that are reserved but not used are taken off."""
    if not hasattr(psutil, "RLIMIT_AS"):
        return float("inf")
    process = psutil.Process()
    left = float("inf")
    for kind, counted in ((psutil.RLIMIT_AS, "vms"), (psutil.RLIMIT_DATA, "data")):
        limit = process.rlimit(kind)[0]
        if limit != psutil.RLIM_INFINITY:
            use = process.memory_info()
            left = min(left, max(limit - getattr(use, counted) + use.rss, 0))
    return left
