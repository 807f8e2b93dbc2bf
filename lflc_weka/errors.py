"""Errors whose message is meant for the user."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class LflcError(ValueError):
    """Something that the user can mend. The commands print it without a traceback."""


def file_error(path: str | PathLike[str], line: int | None, message: str) -> LflcError:
    return LflcError(f"{path}, line {line}: {message}" if line else f"{path}: {message}")


def excerpt(text: str) -> str:
    """Quote a user's text, cut to fit in a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def suggestion(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name[:200], list(known), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
