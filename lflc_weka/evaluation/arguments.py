"""Errors about arguments that Python and the commands spell differently."""

import re
from numbers import Integral, Real

from lflc_weka.errors import LflcError

_NAME = re.compile(r"`(\w+)(?:=(\w+))?`")


class ArgumentError(LflcError):
    """The message has each argument in backticks: "`train_fraction`", or with a word as its value "`split=given`"."""

    def __str__(self) -> str:
        return _NAME.sub(_as_keyword, self.args[0])

    def for_command_line(self) -> str:
        return _NAME.sub(_as_option, self.args[0])


def _as_keyword(match: re.Match[str]) -> str:
    name, value = match.groups()
    return f'{name}="{value}"' if value else name


def _as_option(match: re.Match[str]) -> str:
    name, value = match.groups()
    option = "--" + name.replace("_", "-")
    return f"{option} {value}" if value else option


def check_whole(name: str, value: object, least: int) -> None:
    """None, which leaves the default, passes."""
    if value is not None and not (isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least):
        raise ArgumentError(f"`{name}` must be a whole number from {least}, not {value!r}")


def check_share(name: str, value: object) -> None:
    """None, which leaves the default, passes."""
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < 1):
        raise ArgumentError(f"`{name}` must be a number between 0 and 1, not {value!r}")
