"""Read the cells of one column as numbers, dates or strings, and find out which of these they are."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lflc_weka.data import dates, units, words
from lflc_weka.data.cell_numbers import NumberReader, UnclearNumber, are_percentages
from lflc_weka.data.cells import TEXT, as_floats, as_milliseconds, as_texts, in_one_piece, is_date, is_time
from lflc_weka.data.clock_times import looks_like_time, read_times
from lflc_weka.data.column_kinds import holds_keys, likely_kind
from lflc_weka.data.table import INTEGER, UNSEEN, Attribute, Kind
from lflc_weka.errors import LflcError, excerpt, spelled
from lflc_weka.numerics.matrices import Array


class ColumnReader:
    """Reads a column's batches of cells. Unless its kind is given, the first batch decides it.

    Parameters
    ----------
    name : str
    expected : Attribute, optional
        The column's kind, and its spelling in the training data.
    numbers : NumberReader
        Shared by the columns of a file.
    error : callable
        Makes the error for a line and a message.
    is_labelled : bool
        False for the X of ``fit``. There numbers stay numbers under a name such as ``user_id``, and no argument can
        name a column's kind.
    """

    def __init__(
        self,
        name: str,
        expected: Attribute | None,
        numbers: NumberReader,
        error: Callable[[int, str], LflcError],
        is_labelled: bool,
    ) -> None:
        self.name = name
        self.kind: Kind | None = expected.kind if expected else None
        spelling = expected.spelling if expected else ""
        self.unit = units.unit_of(spelling)
        self.spelling = spelling.removesuffix(self.unit)
        self.must_check_unit = self.kind == "numeric"
        self.numbers = numbers
        self.error = error
        self.is_labelled = is_labelled
        self.is_first_batch = True
        self.percentages: Array | None = None  # of the latest block, if its cells were more than plain numbers

    @property
    def attribute(self) -> Attribute:
        assert self.kind is not None
        return Attribute(self.name, self.kind, spelling=self.spelling + self.unit)

    def read(self, cells: pa.ChunkedArray, lines: Array, strings: list[str]) -> Array:
        """The values for a block. The texts of a string column are added to ``strings``."""
        if self.spelling == UNSEEN:
            return self._numbers_if_any(cells, lines)
        self.percentages = None
        is_guessed = self.kind is None
        if is_guessed and (pa.types.is_dictionary(cells.type) or self._holds_keys(cells)):
            self.kind = "string"
        values = None if self.kind == "string" else self._quantities(cells, lines)
        if values is None:
            self.kind = "string"
            values = self._string_codes(cells, lines, strings)
        elif is_guessed and np.isnan(values).all():
            self.spelling = UNSEEN
        elif is_guessed and self.kind == "numeric":
            self.unit = self._unit_shown(cells, values)
        elif self.must_check_unit:
            self._warn_of_another_unit(cells, values)
        self.is_first_batch = False
        return values

    def _unit_shown(self, cells: pa.ChunkedArray, values: Array) -> str:
        if self.percentages is not None and self.percentages.any():
            return units.PERCENT
        return units.TIME if _hold_times(cells, values) else ""

    def _warn_of_another_unit(self, cells: pa.ChunkedArray, values: Array) -> None:
        found = self._unit_shown(cells, values)
        if found == self.unit == units.PERCENT and self.percentages is not None:
            # Some cells may still lack the sign.
            found = ""
            values = np.where(self.percentages, np.nan, values)
        change = units.change_of_unit(self.unit, found, values)
        if change:
            self.must_check_unit = False
            warnings.warn(f"{excerpt(self.name)} {change}", stacklevel=2)

    def _holds_keys(self, cells: pa.ChunkedArray) -> bool:
        return (cells.type == TEXT or self.is_labelled) and holds_keys(self.name, cells)

    def _numbers_if_any(self, cells: pa.ChunkedArray, lines: Array) -> Array:
        """A column that was empty in training showed no kind, so no cell of it is a mistake."""
        with suppress(LflcError):
            values = ColumnReader(self.name, None, self.numbers, self.error, False)._quantities(cells, lines)
            if values is not None:
                return values
        message = f"{excerpt(self.name)} is empty in the training data, so its texts are not used"
        warnings.warn(message, stacklevel=2)
        return np.full(len(lines), np.nan)

    def _string_codes(self, cells: pa.ChunkedArray, lines: Array, strings: list[str]) -> Array:
        are_integers = pa.types.is_integer(cells.type) and cells.type != pa.uint64()
        if self.is_first_batch:
            self.spelling = INTEGER if are_integers else ""
        elif self.spelling and not are_integers and cells.null_count < len(cells):
            raise self.error(lines[0], f"from here on {excerpt(self.name)} no longer holds only whole numbers")
        if pa.types.is_dictionary(cells.type) or pa.types.is_null(cells.type):
            cells = cells.cast(TEXT)
        coded = pc.dictionary_encode(in_one_piece(cells), null_encoding="encode")
        codes = as_floats(coded.indices) + len(strings)
        strings.extend(text or "" for text in as_texts(coded.dictionary).to_pylist())
        return codes

    def _quantities(self, cells: pa.ChunkedArray, lines: Array) -> Array | None:
        """The numbers or dates, or None if the column turns out to hold texts."""
        if is_date(cells.type):
            if self.kind == "numeric":
                self._refuse_filled(cells, lines, "is a date, but the training data had numbers")
            self.kind = self.kind or "date"
            microseconds = cells.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
            return as_floats(microseconds) / 1000
        if cells.type != TEXT and not pa.types.is_dictionary(cells.type):
            values = as_milliseconds(cells) if is_time(cells.type) else as_floats(cells)
            if self.kind == "date" and (is_time(cells.type) or not dates.may_be_milliseconds(values)):
                self._refuse_filled(cells, lines, "is not a date, as the training data was")
            self.kind = self.kind or "numeric"
            return values
        return self._parsed(cells.cast(TEXT), lines)

    def _refuse_filled(self, cells: pa.ChunkedArray, lines: Array, reason: str) -> None:
        texts = as_texts(cells)
        if texts.null_count < len(texts):
            row = pc.index(texts.is_valid(), True).as_py()
            raise self.error(lines[row], f"{excerpt(texts[row].as_py())} in {excerpt(self.name)} {reason}")

    def _parsed(self, cells: pa.ChunkedArray, lines: Array) -> Array | None:
        plain = self._plain_numbers(cells)
        if plain is not None:
            return plain
        with_nulls = _with_nulls(cells)
        plain = self._plain_numbers(with_nulls)
        if plain is not None:
            return plain
        kind = self.kind or likely_kind(with_nulls)
        if kind == "string":
            return None
        values = self._dates(with_nulls, lines) if kind == "date" else self._numbers(with_nulls, lines)
        self.kind = kind
        return values

    def _plain_numbers(self, cells: pa.Array) -> Array | None:
        if self.kind == "date" or self.spelling == ",":
            return None
        numbers = self.numbers.read_plain(cells)
        if numbers is not None:
            self.kind = "numeric"
        return numbers

    def _numbers(self, cells: pa.Array, lines: Array) -> Array:
        if any(map(looks_like_time, cells.drop_null()[:1].to_pylist())):
            return self._each_distinct(read_times, cells, lines)
        try:
            numbers, self.spelling = self.numbers.read(_booleans_as_digits(cells), self.spelling)
        except UnclearNumber as error:
            raise self._unclear(cells[error.row].as_py(), lines[error.row], error) from None
        self.percentages = are_percentages(cells)
        return numbers

    def _dates(self, cells: pa.Array, lines: Array) -> Array:
        reader = dates.DateReader(self.spelling)
        values = self._each_distinct(reader.read, cells, lines)
        self.spelling = reader.order
        return values

    def _each_distinct(self, read: Callable[[Sequence[str]], Array], cells: pa.Array, lines: Array) -> Array:
        coded = pc.dictionary_encode(cells)
        try:
            distinct = read(coded.dictionary.to_pylist())
        except dates.UnclearDate as error:
            raise self._unclear(error.text, lines[pc.index(cells, error.text).as_py()], error) from None
        return np.append(distinct, np.nan)[coded.indices.fill_null(len(distinct)).to_numpy()]

    def _unclear(self, cell: str, line: int, reason: Exception) -> LflcError:
        message = f"{excerpt(cell)} in {excerpt(self.name)} {reason}"
        if self.kind is None:
            message += f". {self._other_kinds()}"
        return self.error(line, message)

    def _other_kinds(self) -> str:
        if not self.is_labelled:
            return "If the column holds categories, give it a categorical dtype"
        ways = spelled("`nominal=NAME`, `text=NAME` or `identifiers=NAME`")
        return f"If the column holds categories, texts or identifiers, name it with {ways}"


def _hold_times(cells: pa.ChunkedArray, values: Array) -> bool:
    """Times do not mix with numbers, so the first speaks for all."""
    if is_time(cells.type):
        return True
    filled = np.flatnonzero(~np.isnan(values))
    first = cells[int(filled[0])].as_py() if len(filled) else None
    return isinstance(first, str) and looks_like_time(first.strip())


def _with_nulls(cells: pa.ChunkedArray) -> pa.Array:
    trimmed = pc.utf8_trim_whitespace(in_one_piece(cells))
    is_missing = pc.is_in(pc.ascii_lower(trimmed), pa.array(sorted(words.MISSING), TEXT))
    return pc.if_else(is_missing, None, trimmed)


def _booleans_as_digits(cells: pa.Array) -> pa.Array:
    """A frame's booleans are numbers, and its CSV file spells them out."""
    digits = pc.index_in(pc.ascii_lower(cells), pa.array(["false", "true"], TEXT))
    return cells if digits.null_count == len(cells) else pc.coalesce(digits.cast(TEXT), cells)
