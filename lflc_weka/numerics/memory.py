"""Refuse at the start a job that the machine's memory cannot hold."""

import os
from pathlib import Path

import psutil

from lflc_weka.errors import LflcError

GIB = 2**30
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def budget() -> float:
    """Bytes that a job may use: ``LFLC_MEMORY_GB``, or else what the machine or its container has."""
    if setting := os.environ.get("LFLC_MEMORY_GB"):
        try:
            return float(setting) * GIB
        except ValueError:
            raise LflcError(f"LFLC_MEMORY_GB must be a number, not {setting!r}") from None
    container = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else ""
    return min(psutil.virtual_memory().total, int(container) if container.isdigit() else float("inf"))


def require(needed: float, job: str, remedy: str) -> None:
    if needed > (available := budget()):
        raise LflcError(
            f"{job} needs about {needed / GIB:.3g} GB of memory, and {available / GIB:.3g} GB are available. {remedy}"
        )
