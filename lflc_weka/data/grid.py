"""Rows of texts as a spreadsheet lays them out, with a title above the header or blank rows below it."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lflc_weka.data import dates, words
from lflc_weka.data.names import folded
from lflc_weka.data.sheet import TEXT, Batch
from lflc_weka.errors import file_error

PREVIEW_ROWS = 30

_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


class Header(NamedTuple):
    names: list[str]
    line: int
    """The rows come after this line."""
    is_in_file: bool
    fit: tuple[int, int, int]
    """How well it explains the rows, to choose between delimiters: the more the better."""

    def announce(self, path: Path) -> None:
        if not self.is_in_file:
            message = f"has no header, so its columns are called {self.names[0]} to {self.names[-1]}"
            warnings.warn(f"{path} {message}", stacklevel=2)


def find_header(preview: Sequence[Row], expected: Iterable[str]) -> Header | None:
    """The row with most of the expected names, or else the first that is about as full as the table below it."""
    rows = [row for row in preview if row.filled]
    if not rows:
        return None
    wanted = set(map(folded, expected))
    matches = [len(wanted.intersection(map(folded, row.cells))) if wanted else 0 for row in rows]
    start = matches.index(max(matches)) if any(matches) else _first_full_row(rows)
    if start is None:
        return None
    first = rows[start]
    below = [row for row in rows[start + 1 :] if len(row.cells) >= len(first.cells)]
    fit = (max(matches), sum(len(row.cells) == len(first.cells) for row in rows), first.filled)
    if any(matches) or not _is_data(first, below):
        return Header(first.cells, first.line, True, fit)
    # Rows with many gaps may come before the first full one.
    first = next(row for row in rows if len(row.cells) == len(first.cells) and any(map(_is_value, row.cells)))
    names = [f"column_{number}" for number in range(1, len(first.cells) + 1)]
    return Header(names, first.line - 1, False, fit)


def _first_full_row(rows: list[Row]) -> int | None:
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    fullest = max(row.filled for row in rows if len(row.cells) == width)
    return next((place for place, row in enumerate(rows) if row.filled > max(fullest / 2, 1)), None)


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in words.TRUTH or dates.looks_like_date(cell)


def _is_data(first: Row, below: list[Row]) -> bool:
    """Whether a row holds values like those below it, and so cannot be their names."""
    filled = [cell for cell in first.cells if cell]
    if len(filled) > 2 and filled in ([str(n) for n in range(start, start + len(filled))] for start in (0, 1)):
        return False  # pandas numbers the columns that have no names.
    has_value = False
    for column, cell in enumerate(first.cells):
        if cell.lower() in words.MISSING:
            continue
        others = [row.cells[column].lower() for row in below if row.cells[column].lower() not in words.MISSING]
        if cell.lower() in words.TRUTH and not _NUMBER.fullmatch(cell):
            # x, y, n and t are also common names.
            if others and not all(other in words.TRUTH and not _NUMBER.fullmatch(other) for other in others):
                return False
        elif _is_value(cell):
            has_value = True
        elif others and all(map(_is_value, others)):
            return False
    return has_value


class Batcher:
    """Gathers rows into batches, and counts the blank rows between them."""

    def __init__(self, path: Path, width: int) -> None:
        self.path = path
        self.width = width
        self.blanks = 0

    def of_rows(self, rows: Iterable[Row]) -> Batch:
        kept = []
        blanks_before = []
        for row in rows:
            if not any(row.cells):
                self.blanks += 1
                continue
            if len(row.cells) < self.width or any(row.cells[self.width :]):
                message = f"the row has {len(row.cells)} values, but the header names {self.width} columns"
                raise file_error(self.path, row.line, message)
            kept.append(row)
            blanks_before.append(self.blanks)
            self.blanks = 0
        columns = list(zip(*(row.cells for row in kept)))[: self.width]
        lines = np.array([row.line for row in kept], int)
        return Batch([pa.array(cells, TEXT) for cells in columns], lines, np.array(blanks_before, int))

    def of_columns(self, columns: list[pa.Array], lines: Sequence[int]) -> Batch:
        """A batch of rows of which none is blank."""
        blanks_before = np.zeros(len(lines), int)
        blanks_before[0] = self.blanks
        self.blanks = 0
        return Batch(columns, np.array(lines), blanks_before)
