"""Read an ARFF file, a block of rows at a time."""

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import nan
from operator import call
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka.data import dates
from lflc_weka.data.arff_syntax import QUOTED, split_values, without_comment
from lflc_weka.data.table import BLOCK_CELLS, BLOCK_ROWS, MAX_COLUMNS, Attribute, Block, Table, check_names
from lflc_weka.data.text import numbered_lines, require_utf8
from lflc_weka.errors import excerpt, file_error

_DECLARATION = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_WEIGHT = re.compile(r"[,\s}]\{\s*([-+.\deE]+)\s*\}$")

Lines = Iterator[tuple[int, str]]


def read_arff(path: Path, *, any_size: bool = False) -> Table:
    lines = _content(path, numbered_lines(path, any_size=any_size))
    relation, attributes, date_formats = _read_header(path, lines)
    return Table(path, relation, attributes, _RowReader(path, attributes, date_formats).blocks(lines))


def _content(path: Path, lines: Lines) -> Lines:
    for number, line in lines:
        if text := without_comment(line):
            require_utf8(path, number, text)
            yield number, text


def _read_header(path: Path, lines: Lines) -> tuple[str, list[Attribute], dict[int, str]]:
    relation, attributes, numbers, date_formats = "", list[Attribute](), [], {}
    for number, text in lines:
        keyword = text.split(maxsplit=1)[0].lower()
        try:
            if keyword == "@relation":
                relation = _unquote(text[len(keyword) :].strip())
            elif declaration := _DECLARATION.fullmatch(text):
                attribute, date_formats[len(attributes)] = _attribute(_unquote(declaration[1]), declaration[2])
                attributes.append(attribute)
                numbers.append(number)
            elif text.lower() != "@data" or not attributes:
                raise ValueError(f"expected @relation, @attribute or @data, in that order, but found {excerpt(text)}")
        except ValueError as error:
            raise file_error(path, number, str(error)) from None
        if keyword == "@data" or len(attributes) > MAX_COLUMNS:
            check_names(path, [attribute.name for attribute in attributes], numbers)
            return relation, attributes, date_formats
    raise file_error(path, None, "has no @data line, so no rows" if attributes else "is empty")


def _unquote(text: str) -> str:
    return (split_values(text)[0] or "") if re.fullmatch(QUOTED, text) else text


def _attribute(name: str, declared: str) -> tuple[Attribute, str]:
    if declared.startswith("{") and declared.endswith("}"):
        values = tuple("?" if value is None else value for value in split_values(declared[1:-1].strip(", \t")))
        if not values or len(set(values)) < len(values):
            raise ValueError(f"the values of {excerpt(name)} must be one or more, all different")
        return Attribute(name, "nominal", values), ""
    kind = re.split(r"[^a-z]", declared.lower(), maxsplit=1)[0]
    if kind in ("numeric", "real", "integer"):
        return Attribute(name), ""
    if kind == "string":
        return Attribute(name, "string"), ""
    if kind == "date":
        return Attribute(name, "date"), dates.strptime_format(_unquote(declared[len(kind) :].strip()))
    raise ValueError(
        f"{excerpt(name)} has the type {excerpt(declared)}, not numeric, string, date or {{a,list}}; "
        "a name with spaces needs quotes"
    )


class _RowReader:
    """Plain rows are converted straight from a split; any other, or one that fails there, is tokenised in full."""

    def __init__(self, path: Path, attributes: list[Attribute], date_formats: dict[int, str]) -> None:
        self.path, self.attributes = path, attributes
        self.strings = [""]
        self.converters = [self._converter(a, date_formats[column]) for column, a in enumerate(attributes)]
        self.may_split = not any(a.kind == "string" or {"?", ""} & set(a.values) for a in attributes)

    def _converter(self, attribute: Attribute, date_format: str) -> Callable[[str], float]:
        if attribute.kind == "nominal":
            return {value: float(index) for index, value in enumerate(attribute.values)}.__getitem__
        if attribute.kind == "date":
            return partial(dates.milliseconds, pattern=date_format)
        return self._keep_string if attribute.kind == "string" else float

    def _keep_string(self, text: str) -> float:
        self.strings.append(text)
        return len(self.strings) - 1

    def blocks(self, lines: Lines) -> Iterator[Block]:
        while block := self._block(lines):
            yield block

    def _block(self, lines: Lines) -> Block | None:
        self.strings = [""]
        values, columns, numbers, weights = array("d"), list[Sequence[int] | None](), [], []
        for number, text in lines:
            try:
                weight = 1.0
                if text[-1] == "}" and (brace := text.rfind("{")) > 0 and (found := _WEIGHT.match(text, brace - 1)):
                    text, weight = text[:brace].rstrip(", \t"), float(found[1])
                row_columns, row = self._split_row(text) or self._tokenised_row(text)
            except ValueError as error:
                raise file_error(self.path, number, str(error)) from None
            values.fromlist(row)
            columns.append(row_columns)
            numbers.append(number)
            weights.append(weight)
            if len(numbers) == BLOCK_ROWS or len(values) >= BLOCK_CELLS:
                break
        if not numbers:
            return None
        return Block(self._matrix(np.frombuffer(values), columns), self.strings, np.array(numbers), np.array(weights))

    def _matrix(self, values: Any, columns: list[Sequence[int] | None]) -> Any:
        shape = len(columns), len(self.attributes)
        if all(row is None for row in columns):
            return values.reshape(shape)
        indices, starts = list[int](), [0]
        for row in columns:
            indices.extend(range(shape[1]) if row is None else row)
            starts.append(len(indices))
        matrix = sparse.csr_matrix((values, np.array(indices, dtype=np.int32), starts), shape=shape)
        matrix.sort_indices()
        matrix.eliminate_zeros()
        return matrix

    def _split_row(self, text: str) -> tuple[list[int] | None, list[float]] | None:
        if not self.may_split or "_" in text or "'" in text or '"' in text:
            return None
        try:
            if text[0] != "{":
                tokens = text.split(",")
                if len(tokens) == len(self.converters):
                    return None, list(map(call, self.converters, tokens))
            elif text[-1] == "}":
                tokens = text[1:-1].replace(",", " ").split()
                columns = self._sparse_columns(tokens)
                return columns, list(map(call, map(self.converters.__getitem__, columns), tokens[1::2]))
        except (ValueError, KeyError):
            pass
        return None

    def _tokenised_row(self, text: str) -> tuple[list[int] | None, list[float]]:
        width = len(self.attributes)
        if text[0] != "{":
            tokens = split_values(text.rstrip(", \t"))
            if len(tokens) != width:
                raise ValueError(f"the row has {len(tokens)} values, but the header declares {width} attributes")
            return None, list(map(self._convert, range(width), tokens))
        if text[-1] != "}":
            raise ValueError("the sparse row has no closing brace")
        tokens = split_values(text[1:-1].strip(", \t"))
        columns = self._sparse_columns(tokens)
        return columns, list(map(self._convert, columns, tokens[1::2]))

    def _sparse_columns(self, tokens: Sequence[Any]) -> list[int]:
        try:
            columns = list(map(int, tokens[::2]))
        except (ValueError, TypeError):
            columns = []
        if 2 * len(columns) != len(tokens):
            raise ValueError("a sparse row must hold pairs of an attribute's index and its value")
        if len(set(columns)) < len(columns):
            raise ValueError("the sparse row gives one attribute index twice")
        if columns and (min(columns) < 0 or max(columns) >= len(self.attributes)):
            raise ValueError(f"the sparse row has an index outside 0 to {len(self.attributes) - 1}")
        return columns

    def _convert(self, column: int, token: str | None) -> float:
        if token is None:
            return nan
        attribute = self.attributes[column]
        try:
            if attribute.kind != "numeric" or "_" not in token:  # float() would read 1_0 as 10
                return self.converters[column](token)
        except (ValueError, KeyError, OverflowError):
            pass
        expected = {"numeric": "a number", "date": "a date in its format"}.get(attribute.kind, "a declared value")
        raise ValueError(f"{excerpt(token)} in {excerpt(attribute.name)} is not {expected}")
