"""Read CSV and TSV files, as spreadsheets, R, pandas and Weka write them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lflc_weka.data import limits
from lflc_weka.data.cells import TEXT, in_one_piece
from lflc_weka.data.choices import Choices
from lflc_weka.data.grid import PREVIEW_ROWS, Batcher, Header, Row, find_header
from lflc_weka.data.sheet import Batch, Sheet, sheet_table
from lflc_weka.data.table import Table
from lflc_weka.data.text import Lines, Source
from lflc_weka.errors import file_error

DELIMITERS = ",;\t|"
PREVIEW_LINES = 200
BATCH_CHARACTERS = 2**22

_SINGLE_QUOTED = re.compile(r"(?:^|[,;\t])'(?:[^'\\\n]|\\.)*+'(?:[,;\t]|$)", re.MULTILINE)
_DOUBLE_QUOTED = re.compile(r'(?:^|[,;\t|]) *"', re.MULTILINE)
_WEKA_ESCAPE = re.compile(r"\\(.)")
_CONTROL_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t"}

NumberedLine = tuple[int, str]


class _Dialect(NamedTuple):
    delimiter: str
    is_wekas: bool
    """Weka quotes with apostrophes, and escapes with backslashes."""


def csv_table(source: Source, choices: Choices) -> Table:
    # The csv module's own limit on a cell is 131,072 characters, which a document can pass.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_LENGTH))
    lines = _checked_lines(source)
    preview = _take_characters(islice(lines, PREVIEW_LINES), limits.MAX_LINE_LENGTH)
    dialect, header = _layout(source, preview, choices)
    header.announce(source.path)
    body = dropwhile(lambda line: line[0] <= header.line, chain(preview, lines))
    batches = _batches(source, body, dialect, len(header.names))
    usual_mark = "," if dialect.delimiter == ";" else "."
    sheet = Sheet(source.path, header.names, batches, "line", header.line, header.is_in_file, usual_mark)
    return sheet_table(sheet, choices)


def _checked_lines(source: Source) -> Lines:
    for number, line in source.lines():
        source.require_text(number, line)
        if len(line) > limits.MAX_COLUMNS:
            limits.check_columns(source.path, number, max(map(line.count, DELIMITERS)))
        yield number, line


def _take_characters(lines: Lines, count: int) -> list[NumberedLine]:
    """The next lines, until they have ``count`` characters."""
    taken = []
    for numbered in lines:
        taken.append(numbered)
        count -= len(numbered[1])
        if count <= 0:
            break
    return taken


def _layout(source: Source, preview: list[NumberedLine], choices: Choices) -> tuple[_Dialect, Header]:
    """The delimiter is the one under which a header best explains the rows."""
    head = source.head_text
    is_wekas = bool(_SINGLE_QUOTED.search(head)) and not _DOUBLE_QUOTED.search(head)
    candidates = []
    for delimiter in DELIMITERS:
        dialect = _Dialect(delimiter, is_wekas)
        rows = islice(_RowParser(source, preview, dialect, strict=False), PREVIEW_ROWS)
        header = find_header(list(rows), choices.expected_names())
        if header is not None:
            candidates.append((dialect, header))
    if not candidates:
        raise file_error(source.path, None, "is empty, or has no header with names between commas, semicolons or tabs")
    return max(candidates, key=lambda candidate: candidate[1].fit)


def _batches(source: Source, lines: Lines, dialect: _Dialect, width: int) -> Iterator[Batch]:
    """Arrow parses lines that are one full row each. The csv module takes the others, and knows the line of a fault."""
    batcher = Batcher(source.path, width)
    while taken := _take_characters(lines, BATCH_CHARACTERS):
        columns = _regular_columns([line for _, line in taken], dialect, width)
        if columns is not None:
            yield batcher.of_columns(columns, [number for number, _ in taken])
            continue
        rows = _RowParser(source, chain(taken, lines), dialect, strict=True)
        batch = batcher.of_rows(rows.through(taken[-1][0]))
        if len(batch.lines):
            yield batch


def _regular_columns(lines: list[str], dialect: _Dialect, width: int) -> list[pa.Array] | None:
    text = "".join(lines)
    is_regular = (
        not (dialect.is_wekas and "'" in text)
        and not ('"' in text and re.search(f'(?:^|[\n{dialect.delimiter}]) +"', text))
        and not lines[-1].count('"') % 2
        and all(line.strip(f'{dialect.delimiter}" \t\r\n') for line in lines)
    )
    if not is_regular:
        return None
    content = text.encode()
    names = [str(column) for column in range(width)]
    with suppress(pa.ArrowInvalid):
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            pyarrow.csv.ParseOptions(delimiter=dialect.delimiter),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
        if parsed.num_rows == len(lines):
            columns = list(map(in_one_piece, parsed.columns))
            may_be_padded = not text.isascii() or " " in text or (dialect.delimiter != "\t" and "\t" in text)
            return list(map(pc.utf8_trim_whitespace, columns)) if may_be_padded else columns
    return None


class _RowParser:
    """The csv module's rows, each with the line on which it ends."""

    def __init__(self, source: Source, lines: Iterable[NumberedLine], dialect: _Dialect, strict: bool) -> None:
        self.path = source.path
        self.dialect = dialect
        self.strict = strict
        self.line = 0
        self.reader = csv.reader(
            self._texts(lines),
            delimiter=dialect.delimiter,
            quotechar="'" if dialect.is_wekas else '"',
            escapechar="\\" if dialect.is_wekas else None,
            skipinitialspace=True,
            strict=strict,
        )

    def _texts(self, lines: Iterable[NumberedLine]) -> Iterator[str]:
        for self.line, text in lines:
            if self.dialect.is_wekas:
                text = _WEKA_ESCAPE.sub(lambda escape: _CONTROL_CHARACTERS.get(escape[1], escape[0]), text)
            yield text

    def __iter__(self) -> Iterator[Row]:
        last_complete = 0
        try:
            for cells in self.reader:
                last_complete = self.line
                yield Row(self.line, list(map(str.strip, cells)))
        except csv.Error as error:
            if self.strict:
                message = f"cannot be read as CSV ({error}); a quote may be out of place"
                raise file_error(self.path, last_complete + 1 if last_complete else self.line, message) from None

    def through(self, last_line: int) -> Iterator[Row]:
        """The rows up to the one that holds the given line."""
        for row in self:
            yield row
            if row.line >= last_line:
                return
