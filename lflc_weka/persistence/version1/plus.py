"""How the records of a version 1 lflc-plus model become today's."""

from collections.abc import Callable
from typing import Any

CONVERTERS: dict[str, Callable[[dict[str, Any], Callable[[str, dict[str, Any]], Any]], Any]] = {}
"""By the old kind: a function of its fields, and of one that makes and checks a record of today."""
