"""What the cells of a CSV column mean, as spreadsheets write them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from lflc_weka.data import dates
from lflc_weka.data.table import TRUTH, Attribute
from lflc_weka.data.text import folded
from lflc_weka.errors import excerpt

MISSING = frozenset(["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL"])
MAX_CATEGORIES = 1000

_POINT_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_COMMA_NUMBER = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DRESSED_NUMBER = re.compile(r"[-+(\u2212']?[$€£¥]?\s*-?\d[\d.,'\u2019\s/:-]*(%|[$€£¥]|\))?|[-+]?inf(inity)?", re.I)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ].*)?")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_WORDED_DATE = re.compile(rf"(\d\d?[ .-]+{_MONTH}|{_MONTH}\.? \d\d?)[ ,.-]+\d{{2,4}}", re.IGNORECASE)
_IDENTIFIER_NAME = re.compile(r"(?i:id|.*[ _.-]id|index|unnamed: \d+)|.*[a-z](Id|ID)|")

Example = tuple[int, str]


@dataclass
class ColumnSurvey:
    """Counts the kinds of cell in one column, and keeps the first line and text of each kind."""

    name: str
    counts: dict[str, int] = field(default_factory=dict)
    first: dict[str, Example] = field(default_factory=dict)
    distinct: dict[str, None] = field(default_factory=dict)
    marks: dict[str, Example] = field(default_factory=dict)

    def add(self, cells: tuple[str, ...], lines: list[int]) -> None:
        for line, cell in zip(lines, cells):
            if cell in MISSING:
                continue
            kind = "text"
            if _POINT_NUMBER.fullmatch(cell) or _COMMA_NUMBER.fullmatch(cell):
                kind = "number"
                if mark := "." if "." in cell else "," if "," in cell else "":
                    self.marks.setdefault("?" + mark if _THOUSANDS.fullmatch(cell) else mark, (line, cell))
            elif _ISO_DATE.fullmatch(cell):
                kind = "date"
            elif _DRESSED_NUMBER.fullmatch(cell) or _WORDED_DATE.fullmatch(cell):
                kind = "unclear"
            self.counts[kind] = self.counts.get(kind, 0) + 1
            self.first.setdefault(kind, (line, cell))
            if len(self.distinct) <= MAX_CATEGORIES:
                self.distinct[cell] = None

    def attribute(self, refuse: Callable[[int, str], Exception]) -> Attribute:
        filled = sum(self.counts.values())
        all_differ = len(self.distinct) == min(filled, MAX_CATEGORIES + 1)
        if _IDENTIFIER_NAME.fullmatch(self.name) and (all_differ or self.name.lower() in ("", "id")):
            return Attribute(self.name, "string")
        if set(self.counts) <= {"number"}:
            return Attribute(self.name)
        if set(self.counts) == {"date"}:
            return Attribute(self.name, "date")
        if 2 * self.counts.get("text", 0) < filled and not all(cell.lower() in TRUTH for cell in self.distinct):
            line, cell = self.first.get("unclear") or self.first.get("text") or self.first["date"]
            raise refuse(
                line,
                f"{excerpt(cell)} in {excerpt(self.name)} is not a plain number or a YYYY-MM-DD date. "
                "Write it as one, or leave it empty if it is missing. If the column holds categories, put a letter "
                "before each; if identifiers, name it with --id",
            )
        if filled >= 10 and (all_differ or len(self.distinct) > 0.9 * filled):
            return Attribute(self.name, "string")
        if len(self.distinct) > MAX_CATEGORIES:
            raise refuse(
                self.first["text"][0],
                f"{excerpt(self.name)} has more than {MAX_CATEGORIES} different texts; name it with --id or remove it",
            )
        spellings = {folded(value): value for value in reversed(self.distinct)}
        return Attribute(self.name, "nominal", tuple(spellings[key] for key in sorted(spellings)))


def check_decimal_mark(columns: list[ColumnSurvey], delimiter: str, refuse: Callable[[int, str], Exception]) -> None:
    """Refuse numbers such as 1,234 unless the file shows that their mark is the decimal one."""
    marks = {mark: example for column in reversed(columns) for mark, example in column.marks.items()}
    decimal = [mark for mark in ".," if mark in marks] or ["," if delimiter == ";" else "."]
    for mark, (line, cell) in marks.items():
        if mark[-1] != decimal[0]:
            raise refuse(
                line,
                f"the {mark[-1]!r} in {excerpt(cell)} could mark decimals or thousands. "
                "Save the numbers with one decimal mark and no thousands separator",
            )


def converter(attribute: Attribute) -> Callable[[str], float]:
    if attribute.kind == "nominal":
        codes = {folded(value): float(index) for index, value in enumerate(attribute.values)}
        return lambda cell: codes[folded(cell)]
    return dates.milliseconds if attribute.kind == "date" else lambda cell: float(cell.replace(",", "."))
