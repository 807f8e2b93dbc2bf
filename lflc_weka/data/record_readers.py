"""Read Parquet files and JSON Lines."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
lazy import pyarrow.parquet

from lflc_weka.data import limits
from lflc_weka.data.cells import array_of
from lflc_weka.data.choices import Choices
from lflc_weka.data.sheet import Batch, Sheet, sheet_table
from lflc_weka.data.table import Table
from lflc_weka.data.text import Source, reading_as
from lflc_weka.errors import file_error


def parquet_table(source: Source, choices: Choices) -> Table:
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


class _JsonPart(NamedTuple):
    columns: dict[str, pa.Array]
    lines: list[int]

    def batch(self, names: list[str]) -> Batch:
        absent = pa.nulls(len(self.lines))
        return Batch([self.columns.get(name, absent) for name in names], np.array(self.lines))


def json_lines_table(source: Source, choices: Choices) -> Table:
    """Each line is an object, and a key that a line lacks is a missing value."""
    parts = _json_parts(source)
    seen = []
    names: dict[str, None] = {}
    tally = limits.Tally(source.path)
    for part in parts:
        seen.append(part)
        names |= dict.fromkeys(part.columns)
        tally.add(len(part.lines), len(part.lines) * len(names))
        # A stream goes on as soon as each of the model's features has been met.
        if choices.streamed and choices.like and all(feature.name in names for feature in choices.like.features):
            break
    if not names:
        raise file_error(source.path, None, "is empty")
    batches = (part.batch(list(names)) for part in chain(seen, parts))
    return sheet_table(Sheet(source.path, list(names), batches, "line"), choices)


def _json_parts(source: Source) -> Iterator[_JsonPart]:
    records = _json_records(source)
    while record_at := dict(islice(records, limits.BLOCK_ROWS)):
        names = dict.fromkeys(chain.from_iterable(record_at.values()))
        limits.Tally(source.path).add(len(record_at), len(record_at) * len(names))
        with reading_as(source.path, "JSON Lines"):
            columns = {name: array_of([record.get(name) for record in record_at.values()]) for name in names}
        yield _JsonPart(columns, list(record_at))


def _json_records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in source.lines():
        source.require_text(number, line)
        if not line.strip():
            continue
        if line.lstrip().startswith("["):
            raise file_error(source.path, number, "a JSON array is not read; JSON Lines has an object on each line")
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "it is too deep or too long")
            raise file_error(source.path, number, f"the line is not a whole JSON object: {reason}") from None
        if not isinstance(record, dict):
            raise file_error(source.path, number, "the line is not a JSON object; JSON Lines has one for each row")
        yield number, record
