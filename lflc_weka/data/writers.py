"""Rows as ARFF or CSV, with users' text kept as text."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import IO, Any

from lflc_weka.data.arff_syntax import quote
from lflc_weka.data.table import Attribute
from lflc_weka.numerics.matrices import Matrix
lazy from lflc_weka.data.arff_lines import matrix_lines

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")

CellRows = Iterable[Sequence[Any]]


def _is_missing(value: Any) -> bool:
    return value is None or value != value


def write_arff_header(stream: IO[str], relation: str, attributes: Sequence[Attribute]) -> None:
    stream.write(f"@relation {quote(relation)}\n\n")
    for attribute in attributes:
        kind = "{" + ",".join(map(quote, attribute.values)) + "}" if attribute.kind == "nominal" else attribute.kind
        stream.write(f"@attribute {quote(attribute.name)} {kind}\n")
    stream.write("\n@data\n")


def _arff_value(value: Any) -> str:
    if isinstance(value, str):
        return quote(value)
    return "?" if _is_missing(value) else str(value)


def write_arff_rows(stream: IO[str], rows: CellRows) -> None:
    stream.writelines(",".join(map(_arff_value, row)) + "\n" for row in rows)


def write_arff_matrix(stream: IO[str], relation: str, attributes: Sequence[Attribute], table: Matrix) -> None:
    """Write numbers whose nominal values are named by their indices. Sparse rows stay sparse."""
    # Arrow is slow to import, and most commands that write rows write no matrix.
    write_arff_header(stream, relation, attributes)
    stream.writelines(matrix_lines(table))


def _csv_value(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
        is_formula = _FORMULA.match(value) and not _NUMBER.fullmatch(value)
        return "'" + value if is_formula else value
    return "" if _is_missing(value) else value


class _LineFeeds:
    """The csv module quotes a carriage return only if it ends rows with one, so that end is replaced here."""

    def __init__(self, stream: IO[str]) -> None:
        self.stream = stream

    def write(self, row: str) -> None:
        self.stream.write(row.removesuffix("\r\n") + "\n")


def write_csv_rows(stream: IO[str], rows: CellRows, delimiter: str = ",") -> None:
    writer = csv.writer(_LineFeeds(stream), delimiter=delimiter, lineterminator="\r\n")
    writer.writerows(map(_csv_value, row) for row in rows)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the names that repeat, in any letter case."""
    taken = set()
    result = []
    for name in names:
        candidate = name
        number = 1
        while candidate.casefold() in taken:
            number += 1
            candidate = f"{name}_{number}"
        taken.add(candidate.casefold())
        result.append(candidate)
    return result


def file_stems(names: Iterable[str]) -> list[str]:
    """A safe, distinct file name for each of a user's names."""
    stems = (re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")[:60] or "unnamed" for name in names)
    return distinct_names(stems)
