"""Find columns by their names."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from lflc_weka.data import limits
from lflc_weka.data.table import Table
from lflc_weka.errors import excerpt, file_error, suggestion


def folded(text: str) -> str:
    """Equal for texts that differ only in letter case, surrounding space, or how Unicode spells a letter."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def listed(names: Sequence[str], most: int = 5) -> str:
    """The first few names, for a message."""
    shown = ", ".join(map(excerpt, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def check_names(path: Path, names: Sequence[str], lines: Sequence[int | None]) -> None:
    limits.check_columns(path, lines[-1] if lines else None, len(names))
    seen = set()
    for name, line in zip(names, lines):
        if name in seen:
            raise file_error(path, line, f"two columns are called {excerpt(name)}")
        seen.add(name)


class NameIndex:
    """Finds a column by its exact name or, where that is unambiguous, in any letter case."""

    def __init__(self, table: Table) -> None:
        self.path = table.path
        self.exact = {attribute.name: column for column, attribute in enumerate(table.attributes)}

    @cached_property
    def loose(self) -> dict[str, int | None]:
        columns: dict[str, int | None] = {}
        for name, column in self.exact.items():
            key = folded(name)
            columns[key] = None if key in columns else column
        return columns

    def find(self, name: str) -> int | None:
        if name in self.exact:
            return self.exact[name]
        return self.loose.get(folded(name))

    def require(self, name: str, role: str) -> int:
        column = self.find(name)
        if column is None:
            raise file_error(self.path, None, f"has no column {excerpt(name)}, {role}{suggestion(name, self.exact)}")
        return column
