"""Read Parquet files, JSON Lines and Excel workbooks."""

import json
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date
from itertools import chain, dropwhile, islice
from typing import Any

import numpy as np
import pyarrow as pa

from lflc_weka.data import limits
from lflc_weka.data.choices import Choices
from lflc_weka.data.grid import PREVIEW_ROWS, Batcher, Row, find_header
from lflc_weka.data.names import listed
from lflc_weka.data.sheet import Batch, Sheet, array_of, sheet_table
from lflc_weka.data.table import Table
from lflc_weka.data.text import Source, reading_as
from lflc_weka.errors import excerpt, file_error


def parquet_table(source: Source, choices: Choices) -> Table:
    import pyarrow.parquet

    with source.seekable() as stream, reading_as(source.path, "a Parquet file"):
        # Arrow opens a plain file itself, and keeps it open while the rows are streamed.
        content = source.path if source.is_plain_file else pa.BufferReader(stream.read())
        file = pyarrow.parquet.ParquetFile(content, page_checksum_verification=True)
        names = file.schema_arrow.names
        if not choices.streamed:
            rows = file.metadata.num_rows
            limits.Tally(source.path).add(rows, rows * len(names))
    return sheet_table(Sheet(source.path, names, _parquet_batches(source, file)), choices)


def _parquet_batches(source: Source, file: Any) -> Iterator[Batch]:
    rows = 0
    with file, reading_as(source.path, "a Parquet file"):
        for part in file.iter_batches(limits.block_rows(file.metadata.num_columns), use_threads=False):
            part.validate(full=True)
            yield Batch(part.columns, np.arange(rows, rows + part.num_rows) + 1)
            rows += part.num_rows


def json_lines_table(source: Source, choices: Choices) -> Table:
    """Each line is an object, and a key that a line lacks is a missing value."""
    parts = _json_parts(source)
    # A stream takes its columns from its first rows.
    seen = list(islice(parts, 1) if choices.streamed and choices.like else _tallied(source, parts))
    names = list(dict.fromkeys(name for columns, _ in seen for name in columns))
    if not names:
        raise file_error(source.path, None, "is empty")
    batches = (
        Batch([columns[name] if name in columns else pa.nulls(len(lines)) for name in names], np.array(lines))
        for columns, lines in chain(seen, parts)
    )
    return sheet_table(Sheet(source.path, names, batches, "line"), choices)


JsonPart = tuple[dict[str, pa.Array], list[int]]


def _tallied(source: Source, parts: Iterator[JsonPart]) -> Iterator[JsonPart]:
    tally = limits.Tally(source.path)
    for columns, lines in parts:
        tally.add(len(lines), len(lines) * len(columns))
        yield columns, lines


def _json_parts(source: Source) -> Iterator[JsonPart]:
    records = _json_records(source)
    while part := dict(islice(records, limits.BLOCK_ROWS)):
        names = dict.fromkeys(chain.from_iterable(part.values()))
        limits.Tally(source.path).add(len(part), len(part) * len(names))
        with reading_as(source.path, "JSON Lines"):
            columns = {name: array_of([record.get(name) for record in part.values()]) for name in names}
        yield columns, list(part)


def _json_records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in source.lines():
        source.require_text(number, line)
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "it is too deep or too long")
            raise file_error(source.path, number, f"the line is not a whole JSON object: {reason}") from None
        if not isinstance(record, dict):
            raise file_error(source.path, number, "the line is not a JSON object; JSON Lines has one for each row")
        yield number, record


def workbook_table(source: Source, choices: Choices) -> Table:
    rows = _workbook_rows(source)
    preview = list(islice(rows, PREVIEW_ROWS))
    width = max((len(row.cells) for row in preview), default=0)
    header = find_header([_padded(row, width) for row in preview], choices.expected_names())
    if header is None:
        raise file_error(source.path, None, "is empty, or has no header with the columns' names")
    header.announce(source.path)
    body = dropwhile(lambda row: row.line <= header.line, chain(preview, rows))
    batches = _workbook_batches(Batcher(source.path, width), body)
    return sheet_table(Sheet(source.path, header.names, batches), choices)


def _workbook_batches(batcher: Batcher, rows: Iterator[Row]) -> Iterator[Batch]:
    while part := list(islice(rows, limits.block_rows(batcher.width))):
        batch = batcher.of_rows(_padded(row, batcher.width) for row in part)
        if len(batch.lines):
            yield batch


def _padded(row: Row, width: int) -> Row:
    return Row(row.line, row.cells + [""] * (width - len(row.cells)))


def _workbook_rows(source: Source) -> Iterator[Row]:
    try:
        import openpyxl
    except ImportError:
        raise file_error(source.path, None, "needs openpyxl: pip install 'lflc-weka[xlsx]'") from None
    with source.seekable() as stream, reading_as(source.path, "an Excel workbook"):
        limits.check_bytes(source.path, sum(member.file_size for member in zipfile.ZipFile(stream).infolist()))
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        for worksheet in workbook.worksheets:
            worksheet.reset_dimensions()  # Some programs state a wrong size, which would cut the rows.
        filled = [worksheet for worksheet in workbook.worksheets if _has_values(worksheet)]
        if len(filled) > 1:
            others = listed([worksheet.title for worksheet in filled[1:]])
            warnings.warn(f"{source.path}: the sheet {excerpt(filled[0].title)} is read, not {others}", stacklevel=2)
        for number, values in enumerate(filled[0].iter_rows(values_only=True) if filled else (), 1):
            if number > limits.MAX_ROWS:
                raise file_error(source.path, None, f"passes the limit of {limits.MAX_ROWS:,} rows")
            yield Row(number, [_cell_text(value) for value in values])


def _has_values(worksheet: Any) -> bool:
    start = worksheet.iter_rows(max_row=PREVIEW_ROWS, values_only=True)
    return worksheet.sheet_state == "visible" and any(value is not None for row in start for value in row)


def _cell_text(value: Any) -> str:
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value).strip()
