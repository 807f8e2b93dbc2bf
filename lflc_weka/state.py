"""What a model file may hold: each kind of record, its fields, and the checks that they pass on loading.

The kind and the field names are part of the model format, so changing one needs a converter in ``persistence``.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

Sizes = dict[str, int]
"""The lengths that a record's named dimensions have taken so far."""
Dimension = str | int | None
"""A name, whose length must agree within a record; a fixed length; or None for any."""
Check = Callable[[Any, Sizes], None]
"""Raises ``InvalidState`` unless the value suits a field."""


class InvalidState(ValueError):
    """Stored state that no fit can have made."""


def expect(condition: Any, rule: str) -> None:
    if not condition:
        raise InvalidState(rule)


class Kind(NamedTuple):
    name: str
    cls: type
    fields: dict[str, Check]

    def build(self, values: dict[str, Any]) -> Any:
        """A record of this kind, once each field has passed its check and the whole its ``check_state``."""
        expect(values.keys() == self.fields.keys(), f"a {self.name} has the fields {', '.join(self.fields)}")
        sizes: Sizes = {}
        for name, check in self.fields.items():
            try:
                check(values[name], sizes)
            except InvalidState as error:
                raise InvalidState(f"{name} of a {self.name} {error}") from None
        built: Any = object.__new__(self.cls)
        vars(built).update(values)
        if hasattr(built, "check_state"):
            built.check_state()
        return built


KINDS: dict[str, Kind] = {}


def stored[Class: type](kind: str, /, **fields: Check) -> Callable[[Class], Class]:
    """Let the named attributes of a class be saved as data. Attributes that are not named are not saved."""

    def register(cls: Class) -> Class:
        KINDS[kind] = Kind(kind, cls, fields)
        return cls

    return register


def _check_shape(shape: tuple[int, ...], dimensions: tuple[Dimension, ...], sizes: Sizes) -> None:
    expect(len(shape) == len(dimensions), f"must have {len(dimensions)} dimensions")
    for length, dimension in zip(shape, dimensions):
        wanted = sizes.setdefault(dimension, length) if isinstance(dimension, str) else dimension
        expect(wanted in (None, length), f"has the length {length} where {wanted} is needed")


def _array(letters: str, content: str, dimensions: tuple[Dimension, ...], infinite: bool = False) -> Check:
    def check(value: Any, sizes: Sizes) -> None:
        expect(isinstance(value, np.ndarray) and value.dtype.kind in letters, f"must be an array of {content}")
        _check_shape(value.shape, dimensions, sizes)
        if value.dtype.kind == "f":
            is_number = ~np.isnan(value) if infinite else np.isfinite(value)
            expect(is_number.all(), "must hold numbers")

    return check


def floats(*dimensions: Dimension, infinite: bool = False) -> Check:
    return _array("f", "floats", dimensions, infinite)


def integers(*dimensions: Dimension) -> Check:
    return _array("iu", "whole numbers", dimensions)


def booleans(*dimensions: Dimension) -> Check:
    return _array("b", "booleans", dimensions)


def matrix(rows: Dimension, columns: Dimension) -> Check:
    """Finite numbers, dense or CSR."""

    def check(value: Any, sizes: Sizes) -> None:
        expect(isinstance(value, np.ndarray) or sparse.issparse(value), "must be a matrix")
        _check_shape(value.shape, (rows, columns), sizes)
        numbers = value.data if sparse.issparse(value) else value
        expect(numbers.dtype.kind in "fiu" and np.isfinite(numbers).all(), "must hold numbers")

    return check


def satisfying(description: str, accepts: Callable[[Any], bool]) -> Check:
    return lambda value, _: expect(accepts(value), f"must be {description}")


def whole(least: int = 0, most: int = 2**32) -> Check:
    description = f"a whole number from {least} to {most}"
    return satisfying(description, lambda value: type(value) is int and least <= value <= most)


def choice(*choices: str) -> Check:
    return satisfying(" or ".join(choices), lambda value: isinstance(value, str) and value in choices)


def record(*classes: type) -> Check:
    """An instance of one of the classes, which may be runtime-checkable protocols."""
    return satisfying(" or ".join(cls.__name__ for cls in classes), lambda value: isinstance(value, classes))


def optional(inner: Check) -> Check:
    return lambda value, sizes: None if value is None else inner(value, sizes)


def _sequence(container: type, item: Check, length: Dimension) -> Check:
    def check(value: Any, sizes: Sizes) -> None:
        expect(type(value) is container, f"must be a {container.__name__}")
        _check_shape((len(value),), (length,), sizes)
        for entry in value:
            item(entry, sizes)

    return check


def list_of(item: Check, length: Dimension = None) -> Check:
    return _sequence(list, item, length)


def tuple_of(item: Check, length: Dimension = None) -> Check:
    return _sequence(tuple, item, length)


def are_indices(values: Any, count: int) -> bool:
    """Whether each value is a place in a sequence of ``count`` items."""
    places = np.asarray(values)
    return not places.size or bool(places.min() >= 0 and places.max() < count)


NUMBER = satisfying("a number", lambda value: type(value) in (int, float) and math.isfinite(value))
FLAG = satisfying("true or false", lambda value: type(value) is bool)
TEXT = satisfying("a text", lambda value: type(value) is str)
FOREIGN = satisfying("an object", lambda value: value is not None)
"""An object of other people's code, which is stored as a pickle and loads only when trusted."""
