"""The classes that a model file may hold, under the names that the file format gives them."""

from collections.abc import Callable
from typing import TypeVar

Class = TypeVar("Class", bound=type)

KINDS: dict[str, type] = {}


def stored(kind: str) -> Callable[[Class], Class]:
    """Let a class's attributes be saved as data.

    The kind and the attribute names are part of the model format: renaming one needs a migration.
    """

    def register(cls: Class) -> Class:
        KINDS[kind] = cls
        return cls

    return register
