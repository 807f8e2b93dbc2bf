"""Errors whose message is meant for the user."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike

ARGUMENT = re.compile(r"`(\w+)(?:=([\w,-]+))?`")
_OTHER_OPTION_NAMES = {"identifiers": "id"}
_UNQUOTED_VALUE = re.compile(r"True|N")


class Audience:
    """Whom this process's messages are for. It is not a context variable, since all threads must see it."""

    types_commands = False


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


def spelled(template: str) -> str:
    """A message with its arguments as the reader gives them: as keywords in Python and Weka, or as options.

    The template has each in backticks, perhaps with a value. The result is plain text, so it can be warned with, stored
    or put inside another message.

    Examples
    --------
    >>> spelled("Give `train_fraction` or `split=given`")
    'Give train_fraction or split="given"'
    """
    return ARGUMENT.sub(_as_option if Audience.types_commands else _as_keyword, template)


def argument_error(template: str) -> LflcError:
    return LflcError(spelled(template))


def _as_keyword(match: re.Match[str]) -> str:
    name, value = match.groups()
    if value is None:
        return name
    return f"{name}={value}" if _UNQUOTED_VALUE.fullmatch(value) else f'{name}="{value}"'


def _as_option(match: re.Match[str]) -> str:
    name, value = match.groups()
    option = "--" + _OTHER_OPTION_NAMES.get(name, name).replace("_", "-")
    return option if value in (None, "True") else f"{option} {value}"


def excerpt(text: str) -> str:
    """Quote a user's text, cut to fit in a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def suggestion(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name[:200], list(known), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
