"""Named columns whose kinds are not declared, as in CSV, Parquet, JSON Lines, a workbook or a data frame.

Their readers give batches of Arrow arrays, and ``sheet_table`` makes those the same table as any other format's.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lflc_weka.data import limits
from lflc_weka.data.cell_numbers import NumberReader
from lflc_weka.data.cells import TEXT, any_true, as_floats, as_texts, in_one_piece, simplified
from lflc_weka.data.choices import Choices
from lflc_weka.data.column_reader import ColumnReader
from lflc_weka.data.label_columns import label_columns
from lflc_weka.data.names import NameIndex, check_names
from lflc_weka.data.table import UNSEEN, Attribute, Block, Coded, Table, place_error
from lflc_weka.errors import LflcError
from lflc_weka.numerics.matrices import Array

_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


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
    has_header : bool
        False if the names were made up.
    usual_mark : str
        The decimal mark to expect.
    """

    path: Path
    names: list[str]
    batches: Iterable[Batch]
    unit: str = "row"
    header_line: int | None = None
    has_header: bool = True
    usual_mark: str = "."

    def error(self, line: int | None, message: str) -> LflcError:
        return place_error(self.path, self.unit, line, message)


def sheet_table(sheet: Sheet, choices: Choices) -> Table:
    """Find each column's kind from all of its cells or, for a model's columns, take it from the schema."""
    batches = (_checked(sheet, _simplified(batch)) for batch in sheet.batches)
    has_known_kinds = choices.like is not None and choices.streamed
    first = next(batches, None) if has_known_kinds else _as_one(sheet.path, batches)
    if first is None:
        raise sheet.error(None, "has a header but no rows")
    kept = _kept_columns(sheet, first, choices)
    names = [sheet.names[column] for column in kept]
    check_names(sheet.path, names, [sheet.header_line] * len(names))
    converter = _Converter(sheet, kept, choices)
    first_block = converter.block(first)
    blocks = chain([first_block], map(converter.block, batches))
    attributes = [column.attribute for column in converter.columns]
    if not choices.streamed:
        _refuse_totals(sheet, attributes, first_block)
    unseen_cells = {
        place: _as_written(first.columns[column])
        for place, column in enumerate(kept)
        if attributes[place].spelling == UNSEEN
    }
    return Table(sheet.path, "", attributes, blocks, declares_kinds=False, unit=sheet.unit, unseen_cells=unseen_cells)


def _as_written(cells: pa.ChunkedArray) -> Coded:
    coded = pc.dictionary_encode(in_one_piece(as_texts(cells)), null_encoding="encode")
    return Coded(coded.dictionary.to_pylist(), as_floats(coded.indices).astype(int))


def _simplified(batch: Batch) -> Batch:
    return batch._replace(columns=[simplified(cells) for cells in batch.columns])


def _checked(sheet: Sheet, batch: Batch) -> Batch:
    """Refuse a second header, as files have that were pasted one after another."""
    if len(sheet.names) > 1 and all(cells.type == TEXT for cells in batch.columns):
        # The first name may be behind the second file's byte order mark.
        is_header = pc.equal(pc.utf8_ltrim(batch.columns[0], "\ufeff"), sheet.names[0])
        for name, cells in zip(sheet.names[1:], batch.columns[1:]):
            if not any_true(is_header):
                return batch
            is_header = pc.and_(is_header, pc.equal(cells, name))
        if any_true(is_header):
            raise sheet.error(batch.lines[pc.index(is_header, True).as_py()], "the header is repeated; remove this row")
    return batch


def _kept_columns(sheet: Sheet, batch: Batch, choices: Choices) -> list[int]:
    """Spreadsheets add columns with no name and no cells, and some programs end each row with a delimiter."""
    kept = [column for column, name in enumerate(sheet.names) if name or _has_cells(batch.columns[column])]
    while kept and not sheet.has_header and choices.like is None and not _has_cells(batch.columns[kept[-1]]):
        kept.pop()
    return kept


def _refuse_totals(sheet: Sheet, attributes: list[Attribute], block: Block) -> None:
    last = block.values[-1]
    words = [block.text_of(code, column) or "" for code, column in zip(last, attributes) if column.kind == "string"]
    if any(map(_TOTAL.fullmatch, words)):
        numeric = [column for column, attribute in enumerate(attributes) if attribute.kind == "numeric"]
        sums = np.nansum(block.values[:-1, numeric], axis=0)
        if (np.isclose(last[numeric], sums, rtol=1e-4) & (sums != 0)).any():
            raise sheet.error(block.lines[-1], "the last row holds the totals of the others; remove it")


def _has_cells(cells: pa.Array) -> bool:
    return any_true(pc.not_equal(as_texts(cells), ""))


def _as_one(path: Path, batches: Iterator[Batch]) -> Batch | None:
    """All the rows as one batch, if there are any."""
    tally = limits.Tally(path)
    kept = []
    for batch in batches:
        rows = len(batch.lines)
        tally.add(rows, rows * len(batch.columns), other_bytes=sum(cells.nbytes for cells in batch.columns))
        kept.append(batch)
    if not tally.rows:
        return None
    lines = np.concatenate([batch.lines for batch in kept])
    blanks = [batch.blanks_before for batch in kept if batch.blanks_before is not None]
    columns = [_chained(parts) for parts in zip(*(batch.columns for batch in kept))]
    return Batch(columns, lines, np.concatenate(blanks) if blanks else None)


def _chained(parts: tuple[pa.Array, ...]) -> pa.ChunkedArray:
    """JSON Lines may hold whole numbers in one batch, and decimals or texts in the next."""
    is_of_one_type = len({part.type for part in parts}) == 1
    return pa.chunked_array(parts if is_of_one_type else [as_texts(part) for part in parts])


class _Converter:
    """Turns batches into blocks."""

    def __init__(self, sheet: Sheet, kept: list[int], choices: Choices) -> None:
        self.kept = kept
        self.numbers = NumberReader(sheet.usual_mark)
        header = Table(sheet.path, "", [Attribute(sheet.names[column]) for column in kept], ())
        expected = _expected_attributes(header, choices)
        self.columns = [
            ColumnReader(attribute.name, expected.get(column), self.numbers, sheet.error, choices.labelled)
            for column, attribute in enumerate(header.attributes)
        ]

    def block(self, batch: Batch) -> Block:
        pairs = [(reader, batch.columns[column]) for reader, column in zip(self.columns, self.kept)]
        self.numbers.offer(cells for reader, cells in pairs if cells.type == TEXT and reader.kind != "string")
        values = np.empty((len(batch.lines), len(pairs)), order="F")
        strings: list[str] = []
        for place, (reader, cells) in enumerate(pairs):
            values[:, place] = reader.read(cells, batch.lines, strings)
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
        if column is None:
            continue
        if choices.joined and feature.spelling == UNSEEN:
            del expected[column]
        elif feature.kind in ("numeric", "date"):
            expected[column] = replace(feature, name=as_strings[column].name)
    return expected
