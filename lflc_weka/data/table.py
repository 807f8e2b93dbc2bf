"""A file's columns and rows as they stand, before any is called a label or a feature. Every reader gives these."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np
from scipy import sparse

from lflc_weka.errors import LflcError, file_error
from lflc_weka.numerics.matrices import Array, Matrix, to_dense
from lflc_weka.state import FLAG, TEXT, choice, expect, stored, tuple_of

Kind = Literal["numeric", "nominal", "date", "text", "string"]

INTEGER = "integer"
"""The ``spelling`` of a string column that its file holds as whole numbers."""
UNSEEN = "unseen"
"""The ``spelling`` of a column in which every cell is missing."""


@stored("attribute", name=TEXT, kind=choice(*get_args(Kind)), values=tuple_of(TEXT), spelling=TEXT, sparse=FLAG)
@dataclass(frozen=True)
class Attribute:
    """One column.

    Parameters
    ----------
    name : str
    kind : {"numeric", "nominal", "date", "text", "string"}
        Readers give ``string`` for any column of texts. Loading then makes it a feature, ``nominal`` or ``text``,
        or leaves it out.
    values : tuple of str
        The categories of a nominal column.
    spelling : str
        What the column showed of how its cells are written: a number's decimal mark and unit, a date's order,
        or what stands between tags. It settles the doubtful cells of later files, and is no part of equality.
    sparse : bool
        Whether a nominal feature is stored sparse, with zeros where its value is missing or new.

    Examples
    --------
    >>> Attribute("soil", "nominal", ("clay", "loam", "sand")).width
    3
    """

    name: str
    kind: Kind = "numeric"
    values: tuple[str, ...] = ()
    spelling: str = field(default="", compare=False)
    sparse: bool = False

    @property
    def width(self) -> int:
        """How many columns of X the feature fills."""
        if self.kind == "text":
            return 0
        return len(self.values) if len(self.values) > 2 else 1

    def check_state(self) -> None:
        expect(self.kind == "nominal" or not self.values, "only a nominal attribute has values")
        expect(not self.sparse or self.width > 1, "a sparse attribute has more than two values")


class Coded(NamedTuple):
    """A column as its distinct texts, with None for a missing value, and each row's place among them."""

    texts: list[str | None]
    places: Array

    def per_row(self) -> list[str]:
        """Each row's text, which is empty where it is missing."""
        return [self.texts[place] or "" for place in self.places.tolist()]


@dataclass
class Block:
    """Consecutive rows of a table.

    Parameters
    ----------
    values : array or CSR matrix of shape (rows, columns)
        A nominal value is its index, a string its index in ``strings``, a date its milliseconds, and a missing
        value NaN.
    strings : list of str
    lines, weights : arrays of shape (rows,)
        Where each row stands in its file, and its instance weight.
    blanks_before : array of shape (rows,), optional
        How many blank rows of a spreadsheet come just before each row.
    """

    values: Matrix
    strings: list[str]
    lines: Array
    weights: Array
    blanks_before: Array | None = None

    @cached_property
    def _by_column(self) -> Matrix:
        return self.values.tocsc() if sparse.issparse(self.values) else self.values

    def coded(self, column: int, attribute: Attribute) -> Coded:
        codes = to_dense(self._by_column[:, column]).ravel()
        distinct, places = np.unique(codes, return_inverse=True)
        return Coded([self.text_of(code, attribute) for code in distinct.tolist()], places)

    def text_of(self, code: float, attribute: Attribute) -> str | None:
        if code != code:
            return None
        if attribute.kind == "string":
            return self.strings[int(code)]
        if attribute.kind == "nominal":
            return attribute.values[int(code)]
        return repr(float(code) + 0.0).removesuffix(".0")


@dataclass
class Table:
    """What a reader makes of a file.

    Parameters
    ----------
    path : Path
    relation : str
        ARFF's name for the data, which may hold MEKA's ``-C``.
    attributes : list of Attribute
    blocks : iterable of Block
        The rows. They may be read from the file as they are asked for, and so only once.
    labels : tuple of str
        The label columns, in a format that marks them.
    unused : tuple of str
        The columns that the format marks as neither features nor labels.
    lists_labels : bool
        Whether each row lists its labels, so that two files of one data set need not have the same ones.
    declares_kinds : bool
        False if ``string`` only means that a column's cells are not numbers, as in CSV.
    given_train : int, optional
        The number of training rows, in a file that has its own split.
    unit : str
        What the blocks' ``lines`` count, for messages: "line" or "row".
    unseen_cells : dict of int to Coded
        What is written in each ``UNSEEN`` column, such as NA. A joined file may show that these are categories.
    """

    path: Path
    relation: str
    attributes: list[Attribute]
    blocks: Iterable[Block]
    labels: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    lists_labels: bool = False
    declares_kinds: bool = True
    given_train: int | None = None
    unit: str = "line"
    unseen_cells: dict[int, Coded] = field(default_factory=dict)

    def coded(self, column: int) -> Coded:
        """A column of all the blocks, which must have been kept."""
        place_of: dict[str | None, int] = {}
        places = []
        for block in self.blocks:
            part = block.coded(column, self.attributes[column])
            renumbered = np.array([place_of.setdefault(text, len(place_of)) for text in part.texts])
            places.append(renumbered[part.places])
        return Coded(list(place_of), np.concatenate(places))

    def lines(self) -> Array:
        """The line of each row of all the blocks, which must have been kept."""
        return np.concatenate([block.lines for block in self.blocks])

    def names(self, columns: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.attributes[column].name for column in columns)

    def error(self, line: int | None, message: str) -> LflcError:
        return place_error(self.path, self.unit, line, message)


def place_error(path: Path, unit: str, number: int | None, message: str) -> LflcError:
    """An error at a line of a text file, or at a row of another file."""
    return file_error(f"{path}, {unit} {number}" if number else path, None, message)
