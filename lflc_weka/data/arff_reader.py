"""Read an ARFF file, a block of rows at a time."""

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import nan
from operator import call
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.data import dates, limits
from lflc_weka.data.arff_header import ArffHeader, read_header
from lflc_weka.data.arff_syntax import has_more_values, require_liac_arff, split_values, without_comment
from lflc_weka.data.choices import Choices
from lflc_weka.data.hierarchy import expand_hierarchy
from lflc_weka.data.table import Block, Table
from lflc_weka.data.text import Lines, Source
from lflc_weka.errors import excerpt, file_error
from lflc_weka.numerics.matrices import Array, Matrix

KEEL_MISSING = "<null>"
LONG_ROW = 100_000

_WEIGHT = re.compile(r"[,\s}]\{\s*([-+.\deE]+)\s*\}$")


class _Row(NamedTuple):
    columns: list[int] | None
    """None for a dense row."""
    values: list[float]


def read_arff(path: Path) -> Table:
    """The table of a UTF-8 file."""
    return arff_table(Source(path), Choices())


def arff_table(source: Source, choices: Choices) -> Table:
    require_liac_arff()
    lines = _content(source)
    header = read_header(source.path, lines)
    blocks = _RowReader(source.path, header).blocks(lines)
    table = Table(source.path, header.relation, header.attributes, blocks, header.outputs, header.unused())
    return expand_hierarchy(table, *header.hierarchy) if header.hierarchy else table


def _content(source: Source) -> Lines:
    for number, line in source.lines():
        text = without_comment(line)
        if text:
            source.require_text(number, text)
            yield number, text


def _split_weight(text: str) -> tuple[str, float]:
    """A row without its instance weight, and that weight."""
    brace = text.rfind("{") if text[-1] == "}" else -1
    weight = _WEIGHT.match(text, brace - 1) if brace > 0 else None
    if weight is None:
        return text, 1.0
    return text[:brace].rstrip(", \t") or "?", float(weight[1])


class _RowReader:
    """Plain rows are converted straight from a split; any other, or one that fails there, is tokenised in full."""

    def __init__(self, path: Path, header: ArffHeader) -> None:
        self.path = path
        self.header = header
        self.attributes = header.attributes
        self.width = len(header.attributes)
        self.strings = [""]
        self.converters = [self._converter(column) for column in range(self.width)]
        self.may_split = not any(
            attribute.kind == "string" or {"?", ""} & set(attribute.values) for attribute in self.attributes
        )

    def _converter(self, column: int) -> Callable[[str], float]:
        attribute = self.attributes[column]
        if attribute.kind == "nominal":
            return {value: float(index) for index, value in enumerate(attribute.values)}.__getitem__
        if attribute.kind == "date":
            return partial(dates.milliseconds, pattern=self.header.date_formats[column])
        return self._keep_string if attribute.kind == "string" else float

    def _keep_string(self, text: str) -> float:
        self.strings.append(text)
        return len(self.strings) - 1

    def blocks(self, lines: Lines) -> Iterator[Block]:
        while block := self._block(lines):
            yield block

    def _block(self, lines: Lines) -> Block | None:
        self.strings = [""]  # A sparse row leaves out the value 0, so that must be the empty string.
        values = array("d")
        columns = []
        numbers = []
        weights = []
        for number, line in lines:
            try:
                text, weight = _split_weight(line)
                row = self._row(text)
            except ValueError as error:
                raise file_error(self.path, number, str(error)) from None
            values.fromlist(row.values)
            columns.append(row.columns)
            numbers.append(number)
            weights.append(weight)
            if len(numbers) == limits.BLOCK_ROWS or len(values) >= limits.BLOCK_CELLS:
                break
        if not numbers:
            return None
        return Block(self._matrix(np.frombuffer(values), columns), self.strings, np.array(numbers), np.array(weights))

    def _matrix(self, values: Array, columns: list[list[int] | None]) -> Matrix:
        shape = (len(columns), self.width)
        if all(row is None for row in columns):
            return values.reshape(shape)
        indices: list[int] = []
        starts = [0]
        for row in columns:
            indices.extend(range(self.width) if row is None else row)
            starts.append(len(indices))
        matrix = sparse.csr_matrix((values, np.array(indices, dtype=np.int32), starts), shape=shape)
        matrix.sort_indices()
        matrix.eliminate_zeros()
        return matrix

    def _row(self, text: str) -> _Row:
        # A sparse row has two tokens for each value, and each of its braces may stand alone.
        if len(text) > LONG_ROW and has_more_values(text.rstrip(", \t"), 2 * self.width + 2):
            raise ValueError(f"the row has more values than the {self.width} attributes that the header declares")
        return self._split_row(text) or self._tokenised_row(text)

    def _split_row(self, text: str) -> _Row | None:
        if not self.may_split or "_" in text or "'" in text or '"' in text:
            return None
        try:
            if text[0] != "{":
                tokens = text.split(",", self.width)
                if len(tokens) == self.width:
                    return _Row(None, list(map(call, self.converters, tokens)))
            elif text[-1] == "}":
                tokens = text[1:-1].replace(",", " ").split()
                columns = self._sparse_columns(tokens)
                converters = map(self.converters.__getitem__, columns)
                return _Row(columns, list(map(call, converters, tokens[1::2])))
        except ValueError, KeyError:
            pass
        return None

    def _tokenised_row(self, text: str) -> _Row:
        if text[0] != "{":
            tokens = split_values(text.rstrip(", \t"))
            if len(tokens) != self.width:
                raise ValueError(f"the row has {len(tokens)} values, but the header declares {self.width} attributes")
            return _Row(None, list(map(self._convert, range(self.width), tokens)))
        if text[-1] != "}":
            raise ValueError("the sparse row has no closing brace")
        tokens = split_values(text[1:-1].strip(", \t"))
        columns = self._sparse_columns(tokens)
        return _Row(columns, list(map(self._convert, columns, tokens[1::2])))

    def _sparse_columns(self, tokens: Sequence[Any]) -> list[int]:
        try:
            columns = list(map(int, tokens[::2]))
        except ValueError, TypeError:
            columns = []
        if 2 * len(columns) != len(tokens):
            raise ValueError("a sparse row must hold pairs of an attribute's index and its value")
        if len(set(columns)) < len(columns):
            raise ValueError("the sparse row gives one attribute index twice")
        if columns and (min(columns) < 0 or max(columns) >= self.width):
            raise ValueError(f"the sparse row has an index outside 0 to {self.width - 1}")
        return columns

    def _convert(self, column: int, token: str | None) -> float:
        if token is None or (token == KEEL_MISSING and self.header.outputs):
            return nan
        attribute = self.attributes[column]
        try:
            if attribute.kind != "numeric" or "_" not in token:  # float() would read 1_0 as 10
                return self.converters[column](token)
        except ValueError, KeyError, OverflowError:
            pass
        expected = {"numeric": "a number", "date": "a date in its format"}.get(attribute.kind, "a declared value")
        raise ValueError(f"{excerpt(token)} in {excerpt(attribute.name)} is not {expected}")
