"""Read a CSV or TSV file with a header: one pass to learn the columns' types, and one to convert them."""

import csv
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice
from math import nan
from pathlib import Path

import numpy as np

from lflc_weka.data.csv_cells import MISSING, ColumnSurvey, check_decimal_mark, converter
from lflc_weka.data.table import BLOCK_CELLS, BLOCK_ROWS, Attribute, Block, Table, check_names
from lflc_weka.data.text import folded, numbered_lines, require_utf8
from lflc_weka.errors import excerpt, file_error

DELIMITERS = ",;\t|"
PREVIEW_ROWS = 30

Row = tuple[int, list[str]]


def read_csv(
    path: Path,
    *,
    identifiers: Collection[str] = (),
    expected: Sequence[Attribute] | None = None,
    any_size: bool = False,
) -> Table:
    """``expected`` holds the training data's columns, whose types then need no guessing."""
    delimiter, header_line, names = _layout(path, any_size)
    body = partial(_body, path, delimiter, header_line, len(names), any_size)
    surveys = [ColumnSurvey(name) for name in names]
    for lines, columns in body():
        for survey, cells in zip(surveys, columns):
            survey.add(cells, lines)
    kept = [column for column, survey in enumerate(surveys) if survey.name or survey.counts]
    check_names(path, [names[column] for column in kept], [header_line] * len(kept))
    refuse = partial(file_error, path)
    named = {folded(name) for name in identifiers}
    known = None if expected is None else {folded(attribute.name): attribute for attribute in expected}
    attributes = []
    for survey in (surveys[column] for column in kept):
        key = folded(survey.name)
        if key in named or (known is not None and (key not in known or known[key].kind in ("nominal", "string"))):
            attributes.append(Attribute(survey.name, "string"))
        else:
            attributes.append(survey.attribute(refuse))
    check_decimal_mark([surveys[c] for c, a in zip(kept, attributes) if a.kind == "numeric"], delimiter, refuse)
    blocks = (_convert(path, attributes, lines, [columns[c] for c in kept]) for lines, columns in body())
    return Table(path, "", attributes, blocks)


def _rows(path: Path, delimiter: str, any_size: bool, strict: bool = True) -> Iterator[Row]:
    def lines() -> Iterator[str]:
        for number, line in numbered_lines(path, any_size=any_size):
            require_utf8(path, number, line)
            yield line

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            if any(cells := list(map(str.strip, row))):
                yield reader.line_num, cells
    except csv.Error as error:
        if strict:
            raise file_error(path, reader.line_num, f"cannot be read as CSV: {error}") from None


def _layout(path: Path, any_size: bool) -> tuple[str, int, list[str]]:
    """Find the delimiter and the header, which is the first row about as full as the table below it."""
    candidates = []
    for delimiter in DELIMITERS:
        preview = list(islice(_rows(path, delimiter, any_size, strict=False), PREVIEW_ROWS))
        if not preview:
            continue
        width = Counter(len(cells) for _, cells in reversed(preview)).most_common(1)[0][0]
        fullest = max(sum(map(bool, cells)) for _, cells in preview if len(cells) == width)
        for line, cells in preview:
            if (filled := sum(map(bool, cells))) > max(fullest / 2, 1):
                agreeing = sum(len(other) == len(cells) for _, other in preview)
                candidates.append((agreeing, filled, delimiter, line, cells))
                break
    if not candidates:
        raise file_error(path, None, "is empty, or has no header with names between commas, semicolons or tabs")
    _, _, delimiter, line, names = max(candidates, key=lambda candidate: candidate[:2])
    if len(set(names)) < len(names) and sum(name[:1].isdigit() for name in names) > len(names) / 2:
        raise file_error(path, line, "the first row holds numbers; a header row with the columns' names is needed")
    return delimiter, line, names


def _body(
    path: Path, delimiter: str, header_line: int, width: int, any_size: bool
) -> Iterator[tuple[list[int], list[tuple[str, ...]]]]:
    rows = (row for row in _rows(path, delimiter, any_size) if row[0] > header_line)
    while block := list(islice(rows, max(1, min(BLOCK_ROWS, BLOCK_CELLS // width)))):
        for line, cells in block:
            if len(cells) < width or any(cells[width:]):
                raise file_error(path, line, f"the row has {len(cells)} values, but the header names {width} columns")
        yield [line for line, _ in block], list(zip(*(cells[:width] for _, cells in block)))


def _convert(path: Path, attributes: list[Attribute], lines: list[int], columns: list[tuple[str, ...]]) -> Block:
    values, strings = np.empty((len(lines), len(attributes))), list[str]()
    for column, (attribute, cells) in enumerate(zip(attributes, columns)):
        if attribute.kind == "string":
            values[:, column] = np.arange(len(strings), len(strings) + len(cells))
            strings += cells
            continue
        convert, numbers = converter(attribute), list[float]()
        try:
            numbers.extend(nan if cell in MISSING else convert(cell) for cell in cells)
        except ValueError:
            message = f"{excerpt(cells[len(numbers)])} in {excerpt(attribute.name)} is not a valid {attribute.kind}"
            raise file_error(path, lines[len(numbers)], message) from None
        values[:, column] = numbers
    return Block(values, strings, np.array(lines), np.ones(len(lines)))
