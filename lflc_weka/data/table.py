"""A file's columns and rows as they stand, before any is called a label or a feature."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from lflc_weka.errors import excerpt, file_error
from lflc_weka.numerics.matrices import Array, Matrix
from lflc_weka.state import FLAG, TEXT, choice, stored, tuple_of

MAX_COLUMNS = 2_000_000
MAX_ROWS = 10_000_000
MAX_CELLS = 500_000_000
BLOCK_ROWS = 4096
BLOCK_CELLS = 2_000_000
TRUTH = dict.fromkeys(["1", "+1", "1.0", "yes", "y", "true", "t"], 1.0)
TRUTH |= dict.fromkeys(["0", "-1", "0.0", "-1.0", "no", "n", "false", "f"], 0.0)


Kind = Literal["numeric", "nominal", "date", "text", "string"]


@stored("attribute", name=TEXT, kind=choice(*get_args(Kind)), values=tuple_of(TEXT), spelling=TEXT, sparse=FLAG)
@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind = "numeric"
    values: tuple[str, ...] = ()
    spelling: str = ""
    sparse: bool = False


@dataclass
class Block:
    """Consecutive rows. A nominal value is its index, a string its index in ``strings``, a missing value NaN."""

    values: Matrix
    strings: list[str]
    lines: Array
    weights: Array


@dataclass
class Table:
    path: Path
    relation: str
    attributes: list[Attribute]
    blocks: Iterator[Block]


def check_names(path: Path, names: Sequence[str], lines: Sequence[int]) -> None:
    if len(names) > MAX_COLUMNS:
        raise file_error(path, lines[MAX_COLUMNS], f"more columns than the limit of {MAX_COLUMNS:,}")
    seen = set()
    for name, line in zip(names, lines):
        if name in seen:
            raise file_error(path, line, f"two columns are called {excerpt(name)}")
        seen.add(name)
