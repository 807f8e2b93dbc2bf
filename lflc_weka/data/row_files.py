"""Write rows a block at a time, as CSV, TSV, ARFF, JSON Lines or Parquet.

A value is a text, a number, a list of tags, or None.
"""

import csv
import json
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

lazy import pyarrow as pa
lazy import pyarrow.parquet

from lflc_weka.data.table import INTEGER, Attribute
from lflc_weka.data.tags import join_tags
from lflc_weka.data.text import HEAD_BYTES
from lflc_weka.data.writers import write_arff_header, write_arff_rows, write_csv_rows

OutputRow = Sequence[Any]

ZERO_OR_ONE = ("0", "1")


def _is_tag_column(column: Attribute) -> bool:
    return column.kind == "string" and column.spelling not in ("", INTEGER)


class RowFile:
    """One format's writer.

    Parameters
    ----------
    stream : file
        Binary if the class says ``is_binary``, and else text.
    title : str
        A name for the rows, in a format that has a place for one.
    columns : list of Attribute
    """

    is_binary = False

    def __init__(self, stream: IO[Any], title: str, columns: Sequence[Attribute]) -> None:
        self.stream = stream
        self.title = title
        self.columns = columns
        self.names = [column.name for column in columns]
        self.start()

    def start(self) -> None:
        """Write what comes before the rows."""

    def write(self, rows: Sequence[OutputRow]) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Write what comes after the rows."""

    @classmethod
    def title_of(cls, path: Path) -> str | None:
        """The title of an existing file; None if the format has no place for one."""
        return None

    @classmethod
    def names_of(cls, path: Path) -> list[str]:
        """The column names of an existing file, in a format without a title."""
        return []

    def _tags_as_text(self, rows: Sequence[OutputRow]) -> Sequence[OutputRow]:
        """Tags are always the last column."""
        if not _is_tag_column(self.columns[-1]):
            return rows
        spelling = self.columns[-1].spelling
        return [[*row[:-1], None if row[-1] is None else join_tags(row[-1], spelling)] for row in rows]


class CsvFile(RowFile):
    delimiter = ","

    def start(self) -> None:
        write_csv_rows(self.stream, [self.names], self.delimiter)

    def write(self, rows: Sequence[OutputRow]) -> None:
        write_csv_rows(self.stream, self._tags_as_text(rows), self.delimiter)

    @classmethod
    def names_of(cls, path: Path) -> list[str]:
        with open(path, encoding="utf-8-sig", errors="replace", newline="") as stream:
            try:
                return next(csv.reader(stream, delimiter=cls.delimiter), [])
            except csv.Error:
                return []


class TsvFile(CsvFile):
    delimiter = "\t"


class ArffFile(RowFile):
    def start(self) -> None:
        write_arff_header(self.stream, self.title, self.columns)

    def write(self, rows: Sequence[OutputRow]) -> None:
        write_arff_rows(self.stream, self._tags_as_text(rows))

    @classmethod
    def title_of(cls, path: Path) -> str:
        with open(path, encoding="utf-8", errors="replace") as stream:
            return stream.readline(HEAD_BYTES).removeprefix("@relation ").strip("'\n")


class _TypedFile(RowFile):
    """A format that tells numbers from texts, and so gives back whole-number identifiers as numbers."""

    def _typed_columns(self, rows: Sequence[OutputRow]) -> list[Sequence[Any]]:
        return [
            [int(text) if text else None for text in values] if column.spelling == INTEGER else values
            for column, values in zip(self.columns, zip(*rows))
        ]


class JsonLinesFile(_TypedFile):
    def write(self, rows: Sequence[OutputRow]) -> None:
        for row in zip(*self._typed_columns(rows)):
            self.stream.write(json.dumps(dict(zip(self.names, row)), ensure_ascii=False) + "\n")

    @classmethod
    def names_of(cls, path: Path) -> list[str]:
        with open(path, encoding="utf-8-sig", errors="replace") as stream:
            try:
                first = json.loads(stream.readline())
            except ValueError, RecursionError:
                return []
        return list(first) if isinstance(first, dict) else []


class ParquetFile(_TypedFile):
    is_binary = True
    _TITLE_KEY = b"lflc-weka"

    def start(self) -> None:
        fields = [(column.name, _arrow_type(column)) for column in self.columns]
        self.schema = pa.schema(fields, metadata={self._TITLE_KEY: self.title})
        self.writer = pyarrow.parquet.ParquetWriter(self.stream, self.schema, write_page_checksum=True)

    def write(self, rows: Sequence[OutputRow]) -> None:
        self.writer.write_table(pa.table(self._typed_columns(rows), schema=self.schema))

    def close(self) -> None:
        self.writer.close()

    @classmethod
    def title_of(cls, path: Path) -> str:
        try:
            metadata = pyarrow.parquet.read_schema(path).metadata or {}
        except pa.ArrowException, OSError:
            return ""
        return metadata.get(cls._TITLE_KEY, b"").decode(errors="replace")


def _arrow_type(column: Attribute) -> Any:
    if _is_tag_column(column):
        return pa.list_(pa.string())
    if column.spelling == INTEGER or column.values == ZERO_OR_ONE:
        return pa.int64()
    return pa.float64() if column.kind == "numeric" else pa.string()


ROW_FILES: dict[str, type[RowFile]] = {
    "": CsvFile,
    ".csv": CsvFile,
    ".txt": CsvFile,
    ".tsv": TsvFile,
    ".arff": ArffFile,
    ".jsonl": JsonLinesFile,
    ".ndjson": JsonLinesFile,
    ".parquet": ParquetFile,
}
"""The writer for each suffix."""
