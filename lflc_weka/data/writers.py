"""Rows as ARFF or CSV, with users' text kept as text."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import IO, Any

from scipy import sparse

from lflc_weka.data.arff_syntax import quote
from lflc_weka.data.table import Attribute
from lflc_weka.numerics.matrices import Matrix

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")

Rows = Iterable[Sequence[Any]]


def _is_missing(value: Any) -> bool:
    return value is None or value != value


def write_arff_header(stream: IO[str], relation: str, attributes: Sequence[Attribute]) -> None:
    stream.write(f"@relation {quote(relation)}\n\n")
    for attribute in attributes:
        kind = "{" + ",".join(map(quote, attribute.values)) + "}" if attribute.kind == "nominal" else attribute.kind
        stream.write(f"@attribute {quote(attribute.name)} {kind}\n")
    stream.write("\n@data\n")


def _arff_value(value: Any) -> str:
    return quote(value) if isinstance(value, str) else "?" if _is_missing(value) else str(value)


def write_arff_rows(stream: IO[str], rows: Rows) -> None:
    stream.writelines(",".join(map(_arff_value, row)) + "\n" for row in rows)


def write_arff_matrix(stream: IO[str], relation: str, attributes: Sequence[Attribute], table: Matrix) -> None:
    """Write numbers whose nominal values are named by their indices. Sparse rows stay sparse."""

    def text(value: float) -> str:
        return "?" if value != value else repr(value + 0.0).removesuffix(".0")

    write_arff_header(stream, relation, attributes)
    if not sparse.issparse(table):
        stream.writelines(",".join(map(text, row.tolist())) + "\n" for row in table)
        return
    table = table.sorted_indices()
    for start, end in pairwise(table.indptr):
        cells = zip(table.indices[start:end].tolist(), table.data[start:end].tolist())
        stream.write("{" + ",".join(f"{column} {text(value)}" for column, value in cells) + "}\n")


def _csv_value(value: Any) -> Any:
    if isinstance(value, str):
        # A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
        return "'" + value if value.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(value) else value
    return "" if _is_missing(value) else value


def write_csv_rows(stream: IO[str], rows: Rows, delimiter: str = ",") -> None:
    csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows(map(_csv_value, row) for row in rows)


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the names that repeat, in any letter case."""
    taken, result = set(), []
    for name in names:
        candidate, number = name, 1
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
