"""Numbers as spreadsheets write them: ``1,234.50``, ``1.234,50``, ``$5``, ``12%`` or ``(3)``."""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lflc_weka.data.cells import any_true, as_floats
from lflc_weka.numerics.matrices import Array

SAMPLE_ROWS = 1000
BARE_COMMA = "decimal comma"
"""The mark of a column that had decimal commas but no thousands separators. Its later points may be either."""

_SPACES = " '\u2019\u00a0\u202f"
_CURRENCY = r"(?:(?:US|HK|NT|[ACR])?\$|[€£¥￥元₹₩₽]|USD|EUR|GBP|CHF|CNY|RMB|JPY|INR|CAD|AUD)"
_DOUBTFUL = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_DECIMAL_POINT = r"^[-+]?(0|\d{4,})?\.|\.(\d{0,2}|\d{4,})$|[eE]"
_OTHER_MARK = {".": ",", ",": "."}
_GAP = f"[{_SPACES}]*"
_UNDRESSING = (
    # Excel's accounting format has a dash for zero, and its currency sign outside the brackets of a loss.
    (rf"^({_CURRENCY}{_GAP}-|-{_GAP}{_CURRENCY})$", "0"),
    (rf"^(?:{_CURRENCY}{_GAP})?\((.*)\)(?:{_GAP}{_CURRENCY})?$", r"-\1"),
    (rf"^([-+]?){_CURRENCY}{_GAP}", r"\1"),
    (rf"{_GAP}({_CURRENCY}|%)$", ""),
)
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*\s?((?:[^\W\d_]|[°/]){1,12})")


class UnclearNumber(ValueError):
    """A cell that is no number, or could be two."""

    def __init__(self, row: int, reason: str) -> None:
        super().__init__(reason)
        self.row = row


class NumberReader:
    """Reads the numbers of one file. ``1,234`` is read only if its column or the file shows what the comma means.

    Parameters
    ----------
    usual_mark : str
        The decimal mark that the file's kind suggests: a comma if semicolons part its cells, and else a point.
    """

    def __init__(self, usual_mark: str = ".") -> None:
        self.usual_mark = usual_mark
        self._marks_of_file: set[str] = set()
        self._unsurveyed: list[pa.Array] = []

    def offer(self, columns: Iterable[pa.Array]) -> None:
        """Give the columns of text that may show the file's decimal mark. They are looked at only in doubt."""
        self._unsurveyed = [column[:SAMPLE_ROWS] for column in columns]

    def read_plain(self, cells: pa.Array) -> Array | None:
        """The numbers of a column in which each cell is null or a number that leaves no doubt; else None."""
        try:
            cells[:SAMPLE_ROWS].cast(pa.float64())  # A cast is slow to fail on a long column.
            numbers = cells.cast(pa.float64())
        except pa.ArrowInvalid:
            return None
        # If 1.234 is the only form in which the column has a point, that may mark thousands.
        is_clear = (
            any_true(pc.match_substring_regex(cells[:20], _DECIMAL_POINT))
            or not any_true(pc.match_substring(cells, "."))
            or any_true(pc.match_substring_regex(cells, _DECIMAL_POINT))
        )
        return as_floats(numbers) if is_clear else None

    def read(self, cells: pa.Array, mark: str = "") -> tuple[Array, str]:
        """Read a column in which missing cells are null. Raises ``UnclearNumber``.

        ``mark`` is the decimal mark that the column had beside thousands separators before, or ``BARE_COMMA``.
        The numbers are returned with that mark as it is known after these cells.
        """
        bare = _undressed(cells)
        fits = {decimal: pc.match_substring_regex(bare, _pattern(decimal)) for decimal in ".,"}
        _refuse_other_cells(cells, pc.invert(pc.or_(fits["."], fits[","])))
        _refuse_mixed_currencies(cells)
        possible = [decimal for decimal in ".," if pc.all(fits[decimal], min_count=0).as_py()]
        if not possible:
            rarer = min(".,", key=lambda decimal: pc.sum(fits[decimal]).as_py())
            _refuse_any(pc.invert(fits[_OTHER_MARK[rarer]]), "has another decimal mark than the rest of its column")
        decimal = possible[0] if len(possible) == 1 else self._settle_doubt(cells, bare, mark)
        plain = pc.replace_substring(bare, _OTHER_MARK[decimal], "")
        has_thousands = not plain.equals(bare)
        numbers = _without(pc.replace_substring(plain, decimal, "."), f"[{_SPACES}]").cast(pa.float64())
        divisors = np.where(are_percentages(cells), 100, 1)
        if has_thousands:
            mark = decimal
        elif possible == [","]:
            mark = mark or BARE_COMMA
        return as_floats(numbers) / divisors, mark

    def _settle_doubt(self, cells: pa.Array, bare: pa.Array, mark: str) -> str:
        doubtful = pc.match_substring_regex(bare, _DOUBTFUL)
        if mark in _OTHER_MARK:
            return mark
        if not any_true(doubtful):
            return "."
        if any_true(pc.match_substring_regex(cells, r"^[-(]?[$£¥￥]")):
            return "."
        while self._unsurveyed:
            self._marks_of_file |= _marks_shown(_undressed(self._unsurveyed.pop()))
        if len(self._marks_of_file) == 1:
            return next(iter(self._marks_of_file))
        if mark == BARE_COMMA and self.usual_mark == ",":
            return ","
        usual = "," if mark == BARE_COMMA else self.usual_mark
        other = _OTHER_MARK[usual]
        _refuse_any(
            pc.and_(doubtful, pc.match_substring(bare, other)),
            f"has a {other!r} that could mark decimals or thousands. Save the numbers with no thousands separator",
        )
        return usual


def are_numbers(cells: pa.Array) -> pa.Array:
    """Whether each cell is a number with either decimal mark."""
    return pc.match_substring_regex(_undressed(cells), f"{_pattern('.')}|{_pattern(',')}")


def are_percentages(cells: pa.Array) -> Array:
    """The sign need not come last, as in the loss (5%)."""
    return pc.fill_null(pc.match_substring(cells, "%"), False).to_numpy(zero_copy_only=False)


def unit_after_number(text: str) -> str | None:
    """The "kg" of "12.3 kg"."""
    match = _WITH_UNIT.fullmatch(text)
    return match[1] if match else None


@cache
def _pattern(decimal: str) -> str:
    group = f"[{_OTHER_MARK[decimal]}{_SPACES}]"
    lakhs = r"(,\d\d)*" if decimal == "." else ""  # India groups by twos above the thousands.
    whole = rf"(\d+|[1-9]\d{{0,2}}{lakhs}({group}\d{{3}})+)"
    return rf"^[-+]?(({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?|(?i:inf|infinity))$"


def _marks_shown(cells: pa.Array) -> set[str]:
    """The decimal marks of the cells that can be read in only one way."""
    point = pc.match_substring_regex(cells, _pattern("."))
    comma = pc.match_substring_regex(cells, _pattern(","))
    evidence = {".": pc.and_not(point, comma), ",": pc.and_not(comma, point)}
    return {decimal for decimal, cells_showing in evidence.items() if any_true(cells_showing)}


def _undressed(cells: pa.Array) -> pa.Array:
    """Without currency and percent signs, and with a plain minus sign."""
    if not any_true(pc.match_substring_regex(cells, f"{_CURRENCY}|[%(\u2212]")):
        return cells
    bare = pc.replace_substring(cells, "\u2212", "-")
    for pattern, replacement in _UNDRESSING:
        bare = pc.replace_substring_regex(bare, pattern, replacement)
    return bare


def _refuse_other_cells(cells: pa.Array, is_other: pa.Array) -> None:
    if any_true(is_other):
        row = pc.index(is_other, True).as_py()
        has_unit = unit_after_number(cells[row].as_py())
        advice = "a unit belongs in the column's name" if has_unit else "a missing value is an empty cell"
        raise UnclearNumber(row, f"is not a number; {advice}")


def _refuse_mixed_currencies(cells: pa.Array) -> None:
    if any_true(pc.match_substring_regex(cells, _CURRENCY)):
        signs = pc.struct_field(pc.extract_regex(cells, f"(?P<sign>{_CURRENCY})"), "sign")
        _refuse_any(pc.not_equal(signs, signs.drop_null()[0]), "is in another currency than the cells above it")


def _without(cells: pa.Array, pattern: str) -> pa.Array:
    return (
        pc.replace_substring_regex(cells, pattern, "") if any_true(pc.match_substring_regex(cells, pattern)) else cells
    )


def _refuse_any(flags: pa.Array, reason: str) -> None:
    if any_true(flags):
        raise UnclearNumber(pc.index(flags, True).as_py(), reason)
