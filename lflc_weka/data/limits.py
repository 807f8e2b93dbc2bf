"""How large a file may be. docs/data.md lists these limits."""

from pathlib import Path

from lflc_weka.errors import file_error
from lflc_weka.numerics import memory

MAX_BYTES = 2 * 2**30
MAX_LINE_LENGTH = 2**25
MAX_COLUMNS = 2_000_000
MAX_ROWS = 10_000_000
MAX_CELLS = 500_000_000
LARGEST_VALUE = 1e100
MAX_DENSE_LABEL_CELLS = 50_000_000

BLOCK_ROWS = 4096
BLOCK_CELLS = 2_000_000

COPIES_WHILE_READING = 3
"""A value is held as it was read, in its block of X, and in the whole X."""
NEGLIGIBLE_BYTES = 2**26


def block_rows(width: int) -> int:
    return max(1, min(BLOCK_ROWS, BLOCK_CELLS // max(width, 1)))


def check_bytes(path: Path, count: int) -> None:
    if count > MAX_BYTES:
        raise file_error(path, None, f"holds more than the limit of {MAX_BYTES:,} bytes, uncompressed")


def check_columns(path: Path, line: int | None, count: int) -> None:
    if count > MAX_COLUMNS:
        raise file_error(path, line, f"more columns than the limit of {MAX_COLUMNS:,}")


def check_memory(path: Path, needed: float) -> None:
    if needed > NEGLIGIBLE_BYTES:
        memory.require(memory.PYTHON_BYTES + needed, f"Reading {path}", "Use fewer rows or columns, or a sparse file.")


class Tally:
    """Counts the rows that are kept, and refuses them as soon as they pass a limit or the memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows = 0
        self.cells = 0
        self.peak_bytes = 0

    def add(self, rows: int, cells: int, other_bytes: int = 0, cell_bytes: int = 8) -> None:
        self.rows += rows
        self.cells += cells
        self.peak_bytes += COPIES_WHILE_READING * cell_bytes * cells + other_bytes
        if self.rows > MAX_ROWS or self.cells > MAX_CELLS:
            message = f"the data passes the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} stored values"
            raise file_error(self.path, None, message)
        check_memory(self.path, self.peak_bytes)
