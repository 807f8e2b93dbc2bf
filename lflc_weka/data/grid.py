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
from lflc_weka.data.cells import TEXT
from lflc_weka.data.names import folded
from lflc_weka.data.sheet import Batch
from lflc_weka.errors import file_error

PREVIEW_ROWS = 30

_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


class Fit(NamedTuple):
    """How well a header explains the rows, to choose between delimiters or sheets. More is better."""

    known_names: int
    rows_as_wide: int
    filled: int


class Header(NamedTuple):
    names: list[str]
    line: int
    """The rows come after this line."""
    is_in_file: bool
    fit: Fit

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
    fit = Fit(max(matches), sum(len(row.cells) == len(first.cells) for row in rows), first.filled)
    if any(matches) or not _is_data(first, below):
        return Header(first.cells, first.line, True, fit)
    # Rows with many gaps may come before the first full one.
    earlier = (row for row in rows[:start] if len(row.cells) == len(first.cells) and any(map(_is_quantity, row.cells)))
    first = next(earlier, first)
    names = [f"column_{number}" for number in range(1, len(first.cells) + 1)]
    return Header(names, first.line - 1, False, fit)


def _first_full_row(rows: list[Row]) -> int | None:
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    fullest = max(row.filled for row in rows if len(row.cells) == width)
    return next((place for place, row in enumerate(rows) if row.filled > max(fullest / 2, 1)), None)


def _is_quantity(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or dates.looks_like_date(cell)


def _is_data(first: Row, below: list[Row]) -> bool:
    """Whether a row holds values like those below it, and so cannot be their names."""
    filled = [cell for cell in first.cells if cell]
    if len(filled) > 2 and filled in ([str(n) for n in range(start, start + len(filled))] for start in (0, 1)):
        return False  # pandas numbers the columns that have no names.
    columns = [_Column(cell.lower(), _filled(below, place)) for place, cell in enumerate(first.cells)]
    columns = [column for column in columns if column.top not in words.MISSING]
    labels = [column for column in columns if column.rest and column.rest <= words.TRUTH.keys()]
    if labels and all(_NUMBER.fullmatch(column.top) and column.top in words.TRUTH for column in labels):
        return True
    if len(set(filled)) == len(filled) and any(column.top not in words.TRUTH for column in labels):
        return False
    if any(column.is_named for column in columns):
        return False
    # In files that were joined end to end, the whole header recurs.
    has_recurring_cell = any(column.top_recurs for column in columns) and all(row.cells != first.cells for row in below)
    return has_recurring_cell or any(_is_quantity(column.top) for column in columns)


def _filled(rows: list[Row], place: int) -> set[str]:
    return {row.cells[place].lower() for row in rows} - words.MISSING


class _Column(NamedTuple):
    """A cell of the first row, and the cells below it."""

    top: str
    rest: set[str]

    @property
    def top_recurs(self) -> bool:
        """Whether the top cell, or one of its tags, is found below it too."""
        below = {tag.strip() for cell in self.rest for tag in re.split("[;|]", cell)}
        return any(tag.strip() in below for tag in re.split("[;|]", self.top) if tag.strip())

    @property
    def is_named(self) -> bool:
        """Whether a word stands above values. Above yes and no, the x, y, n or t that may be a name is a value."""
        if _is_quantity(self.top) or not self.rest:
            return False
        if self.top in words.TRUTH:
            return not all(cell in words.TRUTH and not _is_quantity(cell) for cell in self.rest)
        return all(_is_quantity(cell) or cell in words.TRUTH for cell in self.rest)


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
