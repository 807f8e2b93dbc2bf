"""What a converter of one kind of record is."""

from collections.abc import Callable
from typing import Any

Fields = dict[str, Any]
Build = Callable[[str, Fields], Any]
"""Makes and checks one of today's records, from its kind and its fields."""
Converter = Callable[[Fields, Build], Any]
"""Turns an old record's fields into what stands for it today."""
