"""Named columns whose kinds are not declared, as in CSV, Parquet, JSON Lines, a workbook or a data frame.

Their readers give batches of Arrow arrays, and ``sheet_table`` makes those the same table as any other format's.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lflc_weka.data import dates, limits, words
from lflc_weka.data.cell_numbers import SAMPLE_ROWS, NumberReader, UnclearNumber, are_numbers
from lflc_weka.data.choices import Choices
from lflc_weka.data.label_columns import label_columns
from lflc_weka.data.names import NameIndex, check_names
from lflc_weka.data.roles import IDENTIFIER_NAME
from lflc_weka.data.table import INTEGER, Attribute, Block, Table, place_error
from lflc_weka.errors import LflcError, excerpt
from lflc_weka.numerics.matrices import Array

TEXT = pa.large_string()

_DIGITS_AND_PUNCTUATION = r"^[-+(']?\d[\d.,' /:-]*\)?$"


class Batch(NamedTuple):
    """Consecutive rows, as an Arrow array for each column."""

    columns: list[pa.Array]
    lines: Array
    blanks_before: Array | None = None


@dataclass
class Sheet:
    """What a reader of named columns gives.

    Parameters
    ----------
    path : Path
    names : list of str
    batches : iterable of Batch
    unit : str
        What the batches' ``lines`` count: "line" or "row".
    header_line : int, optional
    usual_mark : str
        The decimal mark to expect.
    """

    path: Path
    names: list[str]
    batches: Iterable[Batch]
    unit: str = "row"
    header_line: int | None = None
    usual_mark: str = "."

    def error(self, line: int | None, message: str) -> LflcError:
        return place_error(self.path, self.unit, line, message)


def sheet_table(sheet: Sheet, choices: Choices) -> Table:
    """Find each column's kind from all of its cells or, for a model's columns, take it from the schema."""
    batches: Iterator[Batch] = (
        batch._replace(columns=list(map(_simplified, batch.columns))) for batch in sheet.batches
    )
    if choices.like is None or not choices.streamed:
        batches = _as_one(sheet.path, batches)
    first = next(batches, None)
    if first is None:
        raise sheet.error(None, "has a header but no rows")
    # Spreadsheets add columns with no name and no cells.
    kept = [column for column, name in enumerate(sheet.names) if name or _has_cells(first.columns[column])]
    names = [sheet.names[column] for column in kept]
    check_names(sheet.path, names, [sheet.header_line] * len(names))
    converter = _Converter(sheet, kept, choices)
    first_block = converter.block(first)
    blocks = chain([first_block], map(converter.block, batches))
    return Table(sheet.path, "", converter.attributes(), blocks, unit=sheet.unit)


def array_of(values: Sequence[Any]) -> pa.Array:
    """Python values as one Arrow array: of their own type if they share one, and else as texts."""
    try:
        array = pa.array(values, from_pandas=True)
        if not pa.types.is_nested(array.type):
            return array
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    return pa.array([_as_text(value) for value in values], TEXT)


def _as_text(value: Any) -> str | None:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None or str(value) in ("nan", "<NA>", "NaT") else str(value)


def _simplified(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The same cells as numbers, times, or texts of the type ``TEXT``."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    kind = cells.type
    if kind == TEXT or _is_number(kind) or _is_date(kind) or pa.types.is_null(kind):
        return cells
    if pa.types.is_dictionary(kind):
        return pa.DictionaryArray.from_arrays(cells.indices, _texts(_simplified(cells.dictionary)))
    if pa.types.is_string(kind):
        return cells.cast(TEXT)
    if pa.types.is_duration(kind):
        return pc.divide(cells.cast(pa.duration("us"), safe=False).cast(pa.int64()).cast(pa.float64(), safe=False), 1e3)
    return pa.array([_as_text(value) for value in cells.to_pylist()], TEXT)


def _is_number(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    return any(test(kind) for test in tests)


def _is_date(kind: pa.DataType) -> bool:
    return pa.types.is_timestamp(kind) or pa.types.is_date(kind)


def _texts(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    return cells.cast(TEXT)


def _has_cells(cells: pa.Array) -> bool:
    return bool(pc.any(pc.not_equal(_texts(cells), "")).as_py())


def _as_one(path: Path, batches: Iterator[Batch]) -> Iterator[Batch]:
    tally = limits.Tally(path)
    kept = []
    for batch in batches:
        rows = len(batch.lines)
        tally.add(rows, rows * len(batch.columns), other_bytes=sum(cells.nbytes for cells in batch.columns))
        kept.append(batch)
    if not tally.rows:
        return iter([])
    lines = np.concatenate([batch.lines for batch in kept])
    blanks = [batch.blanks_before for batch in kept if batch.blanks_before is not None]
    # Each column's parts are let go as soon as they are joined.
    columns = [_concatenated([batch.columns.pop(0) for batch in kept]) for _ in range(len(kept[0].columns))]
    return iter([Batch(columns, lines, np.concatenate(blanks) if blanks else None)])


def _concatenated(parts: list[pa.Array]) -> pa.Array:
    if len({part.type for part in parts}) > 1:
        parts = [_texts(part) for part in parts]
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)


class _Converter:
    """Turns batches into blocks. The first batch decides the kinds that the choices leave open."""

    def __init__(self, sheet: Sheet, kept: list[int], choices: Choices) -> None:
        self.kept = kept
        self.numbers = NumberReader(sheet.usual_mark)
        header = Table(sheet.path, "", [Attribute(sheet.names[column]) for column in kept], ())
        expected = _expected_attributes(header, choices)
        self.columns = [
            _ColumnReader(sheet, attribute.name, expected.get(column), self.numbers, choices.labelled)
            for column, attribute in enumerate(header.attributes)
        ]

    def attributes(self) -> list[Attribute]:
        return [column.attribute for column in self.columns if column.attribute]

    def block(self, batch: Batch) -> Block:
        arrays = [batch.columns[column] for column in self.kept]
        pairs = list(zip(self.columns, arrays))
        self.numbers.offer(cells for column, cells in pairs if cells.type == TEXT and not column.is_string)
        values = np.empty((len(batch.lines), len(pairs)), order="F")
        strings: list[str] = []
        for place, (column, cells) in enumerate(pairs):
            values[:, place] = column.read(cells, batch.lines, strings)
        return Block(values, strings, batch.lines, np.ones(len(batch.lines)), batch.blanks_before)


def _expected_attributes(header: Table, choices: Choices) -> dict[int, Attribute]:
    """The columns whose kinds need no guessing. Labels and named columns are kept as they are written."""
    index = NameIndex(header)
    as_strings = [replace(attribute, kind="string") for attribute in header.attributes]
    if choices.like is None:
        named = [index.find(name) for name in (*choices.identifiers, *choices.text, *choices.nominal)]
        labels = label_columns(header, choices.xml, choices.labels, required=False) if choices.labelled else []
        return {column: as_strings[column] for column in (*named, *labels) if column is not None}
    expected = dict(enumerate(as_strings))
    for feature in choices.like.features:
        column = index.find(feature.name)
        if column is not None and feature.kind in ("numeric", "date"):
            expected[column] = replace(feature, name=as_strings[column].name)
    return expected


class _ColumnReader:
    """Reads one column's cells as numbers, dates or strings."""

    def __init__(
        self, sheet: Sheet, name: str, expected: Attribute | None, numbers: NumberReader, numbers_may_identify: bool
    ) -> None:
        self.sheet = sheet
        self.name = name
        self.attribute = expected
        self.numbers = numbers
        self.numbers_may_identify = numbers_may_identify
        self.is_first_batch = True

    @property
    def is_string(self) -> bool:
        return self.attribute is not None and self.attribute.kind == "string"

    def read(self, cells: pa.Array, lines: Array, strings: list[str]) -> Array:
        """The values for a block. The texts of a string column are added to ``strings``."""
        if self.attribute is None and (pa.types.is_dictionary(cells.type) or self._holds_keys(cells)):
            self.attribute = Attribute(self.name, "string")
        values = None if self.is_string else self._quantities(cells, lines)
        if values is None:
            values = self._string_codes(cells, lines, strings)
        self.is_first_batch = False
        return values

    def _holds_keys(self, cells: pa.Array) -> bool:
        """Whether the name says that the cells are keys, which have no size even if they are digits."""
        is_index = self.name.lower() == "index"
        if not (is_index or IDENTIFIER_NAME.fullmatch(self.name)):
            return False
        if cells.type != TEXT and not self.numbers_may_identify:
            return False
        return not is_index or len(pc.unique(cells)) == len(cells)

    def _string_codes(self, cells: pa.Array, lines: Array, strings: list[str]) -> Array:
        are_integers = pa.types.is_integer(cells.type) and cells.type != pa.uint64()
        if self.is_first_batch:
            self.attribute = Attribute(self.name, "string", spelling=INTEGER if are_integers else "")
        elif self.attribute and self.attribute.spelling and not are_integers and cells.null_count < len(cells):
            raise self.sheet.error(lines[0], f"from here on {excerpt(self.name)} no longer holds only whole numbers")
        if pa.types.is_dictionary(cells.type) or pa.types.is_null(cells.type):
            cells = cells.cast(TEXT)
        coded = pc.dictionary_encode(cells, null_encoding="encode")
        codes = coded.indices.to_numpy() + float(len(strings))
        strings.extend(text or "" for text in _texts(coded.dictionary).to_pylist())
        return codes

    def _quantities(self, cells: pa.Array, lines: Array) -> Array | None:
        """The numbers or dates, or None if the column turns out to hold texts."""
        if _is_date(cells.type):
            self._settle("date")
            microseconds = cells.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
            return _floats(microseconds) / 1000
        if cells.type != TEXT and not pa.types.is_dictionary(cells.type):
            self._settle("numeric")
            return _floats(cells)
        cells = cells.cast(TEXT)
        may_be_numeric = self.attribute is None or self.attribute.kind == "numeric"
        numbers = self._plain_numbers(cells) if may_be_numeric else None
        if numbers is not None:
            self._settle("numeric")
            return numbers
        cells = _with_nulls(cells)
        kind = self.attribute.kind if self.attribute else _likely_kind(cells)
        if kind == "string":
            return None
        return self._dates(cells, lines) if kind == "date" else self._numbers(cells, lines)

    def _plain_numbers(self, cells: pa.Array) -> Array | None:
        if self.attribute and self.attribute.spelling == ",":
            return None
        return self.numbers.read_plain(cells)

    def _numbers(self, cells: pa.Array, lines: Array) -> Array:
        numbers = self._plain_numbers(cells)
        mark = self.attribute.spelling if self.attribute else ""
        try:
            if numbers is None:
                numbers, mark = self.numbers.read(_booleans_as_digits(cells), mark)
        except UnclearNumber as error:
            raise self._unclear(cells[error.row].as_py(), lines[error.row], error) from None
        self.attribute = Attribute(self.name, "numeric", spelling=mark)
        return numbers

    def _dates(self, cells: pa.Array, lines: Array) -> Array:
        reader = dates.DateReader(self.attribute.spelling if self.attribute else "")
        coded = pc.dictionary_encode(cells)
        try:
            distinct = reader.read(coded.dictionary.to_pylist())
        except dates.UnclearDate as error:
            raise self._unclear(error.text, lines[pc.index(cells, error.text).as_py()], error) from None
        self.attribute = Attribute(self.name, "date", spelling=reader.order)
        return np.append(distinct, np.nan)[coded.indices.fill_null(len(distinct)).to_numpy()]

    def _settle(self, kind: Any) -> None:
        self.attribute = self.attribute or Attribute(self.name, kind)

    def _unclear(self, cell: str, line: int, reason: Exception) -> LflcError:
        message = f"{excerpt(cell)} in {excerpt(self.name)} {reason}. A missing value is an empty cell"
        if self.attribute is None:
            message += ". If the column holds categories, texts or identifiers, name it with --nominal, --text or --id"
        return self.sheet.error(line, message)


def _floats(cells: pa.Array) -> Array:
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _with_nulls(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    is_missing = pc.is_in(pc.ascii_lower(cells), pa.array(sorted(words.MISSING), TEXT))
    return pc.if_else(is_missing, None, cells)


def _booleans_as_digits(cells: pa.Array) -> pa.Array:
    """A frame's booleans are numbers, and its CSV file spells them out."""
    digits = pc.index_in(pc.ascii_lower(cells), pa.array(["false", "true"], TEXT))
    return cells if digits.null_count == len(cells) else pc.coalesce(digits.cast(TEXT), cells)


def _likely_kind(cells: pa.Array) -> str:
    """What most of the cells are. If that is numbers or dates, then any other cell is a mistake to report."""
    filled = cells.drop_null()
    if not len(filled):
        return "numeric"
    sample = filled.take(np.arange(0, len(filled), max(1, len(filled) // SAMPLE_ROWS)))
    texts = sample.to_pylist()
    if sum(map(dates.looks_like_date, texts)) > len(texts) / 2:
        return "date"
    is_numeric = pc.or_(are_numbers(sample), pc.match_substring_regex(sample, _DIGITS_AND_PUNCTUATION))
    numeric = pc.sum(is_numeric).as_py()
    is_yes_or_no = numeric < len(texts) and all(text.lower() in words.TRUTH for text in texts)
    return "numeric" if numeric > len(texts) / 2 and not is_yes_or_no else "string"
