"""Parameters as users type them: ``NAME=VALUE`` and ``NAME=VALUE,VALUE``."""

import ast
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, product
from typing import Any

from lflc_weka.errors import LflcError, excerpt

Grid = Mapping[str, Sequence[Any]]
"""The values to try for each parameter."""

_WORDS = {"true": True, "false": False, "none": None}
_BRACKETED = re.compile(r"[\[({][^][(){}]*[])}]")
_COMMA = re.compile(",")
# A Weka classifier's own options may hold commas.
_COMMA_BEFORE_BASE = re.compile(r",(?=\s*(?:smo\b|native\b|weka\.|[^\s,]+:[A-Za-z_]))")


def parse_value(text: str) -> Any:
    """A Python literal, ``true``, ``false`` or ``none``; anything else is text."""
    text = text.strip()
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return ast.literal_eval(text)
    except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
        return text


def parse_values(name: str, text: str) -> list[Any]:
    """The values between commas. A comma in brackets does not part."""
    masked = text
    while _BRACKETED.search(masked):
        masked = _BRACKETED.sub(lambda match: "_" * len(match[0]), masked)
    commas = (_COMMA_BEFORE_BASE if name == "base" else _COMMA).finditer(masked)
    cuts = [-1, *(comma.start() for comma in commas), len(text)]
    return [parse_value(text[before + 1 : end]) for before, end in pairwise(cuts)]


def parse_grid(assignments: Iterable[str]) -> dict[str, list[Any]]:
    """Each name's values, from all the assignments to it.

    Examples
    --------
    >>> parse_grid(["ratio=0.1,0.2", "order=[1,0]", "hard=true"])
    {'ratio': [0.1, 0.2], 'order': [[1, 0]], 'hard': [True]}
    """
    grid: dict[str, list[Any]] = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        name = name.strip()
        if not equals or not name:
            raise LflcError(f"A parameter is given as NAME=VALUE, not {excerpt(assignment)}")
        # The name shown in tables is text, whatever it looks like.
        values = [text.strip()] if name == "name" else parse_values(name, text)
        grid.setdefault(name, []).extend(values)
    return grid


def parse_parameters(assignments: Iterable[str]) -> dict[str, Any]:
    """One value for each name. Of two assignments to a name, the later counts."""
    parameters: dict[str, Any] = {}
    for assignment in assignments:
        parameters |= single_values(parse_grid([assignment]))
    return parameters


def single_values(grid: Grid) -> dict[str, Any]:
    for name, values in grid.items():
        if len(values) > 1:
            raise LflcError(
                f"{name} has several values. Tune it to choose among them, or run an experiment to try each; "
                "write decimals with a point, and a list in brackets"
            )
    return {name: values[0] for name, values in grid.items()}


def combinations(grid: Grid) -> list[dict[str, Any]]:
    return [dict(zip(grid, values)) for values in product(*grid.values())]


def value_text(value: Any) -> str:
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    if isinstance(value, list | tuple):
        return f"[{','.join(map(value_text, value))}]"
    return str(value)


def options_text(parameters: Mapping[str, Any]) -> str:
    """The parameters as they would be typed. This is for showing them; nothing reads it back."""
    return " ".join(f"{name}={shlex.quote(value_text(value))}" for name, value in parameters.items())
