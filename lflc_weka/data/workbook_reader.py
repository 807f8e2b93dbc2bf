"""Read the table in an Excel workbook."""

import warnings
import zipfile
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any, NamedTuple

from lflc_weka.data import limits
from lflc_weka.data.choices import Choices
from lflc_weka.data.grid import PREVIEW_ROWS, Batcher, Header, Row, find_header
from lflc_weka.data.names import listed
from lflc_weka.data.sheet import Batch, Sheet, sheet_table
from lflc_weka.data.table import Table
from lflc_weka.data.text import Source, reading_as
from lflc_weka.data.workbook_formulas import first_bare_formula
from lflc_weka.errors import excerpt, file_error

EXCEL_ROWS = 2**20


class _Candidate(NamedTuple):
    worksheet: Any
    header: Header


def workbook_table(source: Source, choices: Choices) -> Table:
    """Of several sheets, the one is read that has the named columns, or else the widest table."""
    try:
        import openpyxl
    except ImportError:
        raise file_error(source.path, None, "needs openpyxl: pip install 'lflc-weka[xlsx]'") from None
    with source.seekable() as stream, reading_as(source.path, "an Excel workbook"):
        limits.check_bytes(source.path, sum(member.file_size for member in zipfile.ZipFile(stream).infolist()))
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        candidates = list(_candidates(workbook, choices))
        if not candidates:
            for worksheet in _visible_sheets(workbook):
                _refuse_bare_formulas(source, worksheet, 1)
            raise file_error(source.path, None, "is empty, or has no header with the columns' names")
        worksheet, header = max(candidates, key=lambda found: (found.header.fit.known_names, found.header.fit.filled))
        _refuse_bare_formulas(source, worksheet, header.line)
        batches = list(_batches(source, worksheet, header))
    others = [found.worksheet.title for found in candidates if found.worksheet is not worksheet]
    if others:
        warnings.warn(
            f"{source.path}: the sheet {excerpt(worksheet.title)} is read, not {listed(others)}", stacklevel=2
        )
    header.announce(source.path)
    return sheet_table(Sheet(source.path, header.names, batches, has_header=header.is_in_file), choices)


def _visible_sheets(workbook: Any) -> list[Any]:
    return [worksheet for worksheet in workbook.worksheets if worksheet.sheet_state == "visible"]


def _refuse_bare_formulas(source: Source, worksheet: Any, first_row: int) -> None:
    address = first_bare_formula(worksheet, first_row)
    if address:
        place = f"{source.path}, sheet {excerpt(worksheet.title)}, cell {address}"
        remedy = "open the workbook in Excel or LibreOffice and save it, or write values in place of formulas"
        raise file_error(place, None, f"the formula has no stored result, since it was never calculated; {remedy}")


def _candidates(workbook: Any, choices: Choices) -> Iterator[_Candidate]:
    for worksheet in _visible_sheets(workbook):
        worksheet.reset_dimensions()  # Some programs state a wrong size, which would cut the rows.
        preview = list(islice(_rows(worksheet, 1), PREVIEW_ROWS))
        width = max((len(row.cells) for row in preview), default=0)
        header = find_header([_padded(row, width) for row in preview], choices.expected_names())
        if header is not None:
            yield _Candidate(worksheet, header)


def _batches(source: Source, worksheet: Any, header: Header) -> Iterator[Batch]:
    width = len(header.names)
    batcher = Batcher(source.path, width)
    tally = limits.Tally(source.path)
    rows = _rows(worksheet, header.line + 1)
    while part := list(islice(rows, limits.block_rows(width))):
        if part[-1].line > EXCEL_ROWS:
            raise file_error(source.path, None, f"passes the limit of {EXCEL_ROWS:,} rows in a sheet")
        batch = batcher.of_rows(_padded(row, width) for row in part)
        tally.add(len(batch.lines), len(batch.lines) * width)
        if len(batch.lines):
            yield batch


def _rows(worksheet: Any, first: int) -> Iterator[Row]:
    for number, values in enumerate(worksheet.iter_rows(min_row=first, values_only=True), first):
        yield Row(number, [_cell_text(value) for value in values])


def _padded(row: Row, width: int) -> Row:
    return Row(row.line, row.cells + [""] * (width - len(row.cells)))


def _cell_text(value: Any) -> str:
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value).strip()
