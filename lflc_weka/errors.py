"""Errors whose message is meant for the user."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class LflcError(ValueError):
    """Something that the user can mend. The commands print it without a traceback.

    Examples
    --------
    >>> from lflc_weka import LIFT
    >>> try:
    ...     LIFT(ratio=2).fit([[0], [1]], [[0], [1]])
    ... except LflcError as error:
    ...     print(error)
    ratio must be a number above 0, up to 1, not 2
    """


def file_error(path: str | PathLike[str], line: int | None, message: str) -> LflcError:
    return LflcError(f"{path}, line {line}: {message}" if line else f"{path}: {message}")


def excerpt(text: str) -> str:
    """Quote a user's text, cut to fit in a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def suggestion(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name[:200], list(known), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
