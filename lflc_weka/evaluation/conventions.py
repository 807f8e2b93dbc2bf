"""Whose rules the measures follow where the tools disagree. docs/measures.md tabulates the differences."""

from lflc_weka.errors import LflcError

CONVENTIONS = ("paper", "mulan", "meka")

MEKA_MISSING = -1.0
"""MEKA takes exactly this score for a missing one."""


def check_convention(convention: str) -> None:
    if convention not in CONVENTIONS:
        raise LflcError(f"The convention must be one of {', '.join(CONVENTIONS)}, not {convention!r}")
