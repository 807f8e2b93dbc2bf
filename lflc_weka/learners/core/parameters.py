"""How a learner declares its parameters: each with its default, its allowed values and its help, on its own class."""

import dataclasses
import inspect
import textwrap
from annotationlib import Format, get_annotations
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, NamedTuple, dataclass_transform

import numpy as np


class Allowed(NamedTuple):
    """The values that a parameter may take, in words and as a test."""

    text: str
    accepts: Callable[[Any], bool]


class Parameter(NamedTuple):
    default: Any
    allowed: Allowed
    help: str


def parameter(default: Any, allowed: Allowed, help: str) -> Any:
    """Declare a parameter in the body of a class that is marked ``@learner``."""
    return dataclasses.field(default=default, metadata={"declared": Parameter(default, allowed, help)})


@dataclass_transform(kw_only_default=True, eq_default=False)
def learner[Class: type](cls: Class) -> Class:
    """Make the declared parameters the keywords of the class's constructor, and list them in its docstring."""
    text = inspect.cleandoc(cls.__doc__ or cls.__name__)
    dataclasses.dataclass(cls, kw_only=True, eq=False, repr=False)
    summary, heading, examples = text.partition("Examples\n---")
    sections = [summary.strip(), _parameters_section(cls)]
    if getattr(cls, "citation", ""):
        sections.append("References\n----------\n" + textwrap.fill(f"{cls.citation}.", 110))  # type: ignore[attr-defined]
    cls.__doc__ = "\n\n".join([*sections, heading + examples]).strip() + "\n"
    return cls


def declared_parameters(cls: type) -> dict[str, Parameter]:
    """The class's own first, then those that it inherits. A subclass may give one of those another default."""
    found: dict[str, Parameter] = {}
    for ancestor in cls.__mro__:
        fields = vars(ancestor).get("__dataclass_fields__", {})
        for name in get_annotations(ancestor, format=Format.FORWARDREF):
            if name in fields and "declared" in fields[name].metadata and name not in found:
                found[name] = fields[name].metadata["declared"]._replace(default=getattr(cls, name))
    return found


def _parameters_section(cls: type) -> str:
    lines = ["Parameters", "----------"]
    for name, declared in declared_parameters(cls).items():
        lines.append(f"{name} : {declared.allowed.text}, default={declared.default!r}")
        lines.append(textwrap.indent(textwrap.fill(declared.help, 106), "    "))
    return "\n".join(lines)


def _is(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def whole(least: int, most: int | None = None) -> Allowed:
    text = f"a whole number from {least}" + (f" to {most:,}" if most else "")
    return Allowed(text, lambda value: _is(value, Integral) and least <= value <= (most or 2**32 - 1))


def one_of(*choices: str) -> Allowed:
    text = " or ".join([", ".join(choices[:-1]), choices[-1]])
    return Allowed(text, lambda value: isinstance(value, str) and value in choices)


def optional(allowed: Allowed) -> Allowed:
    return Allowed(f"{allowed.text}, or None", lambda value: value is None or allowed.accepts(value))


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _is_indices(value: Any) -> bool:
    return _is_list(value) and all(_is(index, Integral) and index >= 0 for index in value)


def _is_groups(value: Any) -> bool:
    return _is_list(value) and all(_is_indices(group) and len(group) for group in value)


FRACTION = Allowed("a number above 0, up to 1", lambda value: _is(value, Real) and 0 < value <= 1)
POSITIVE = Allowed("a number above 0", lambda value: _is(value, Real) and 0 < value < np.inf)
NOT_NEGATIVE = Allowed("a number from 0", lambda value: _is(value, Real) and 0 <= value < np.inf)
FLAG = Allowed("true or false", lambda value: isinstance(value, bool | np.bool_))
INDICES = Allowed("a list of label indices", _is_indices)
GROUPS = Allowed("a list of lists of indices", _is_groups)
SEED = Allowed(whole(0).text, lambda value: isinstance(value, np.random.RandomState) or whole(0).accepts(value))
JOBS = Allowed("a whole number other than 0", lambda value: _is(value, Integral) and value != 0)
