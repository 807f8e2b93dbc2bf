"""Turn label columns, a column for each label, into Y."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from scipy import sparse

from lflc_weka.data import limits, words
from lflc_weka.data.table import Block, Table
from lflc_weka.errors import LflcError, excerpt
from lflc_weka.numerics.matrices import Array, Matrix, join_rows, to_dense


class Mark(IntEnum):
    """What a label's cell holds. Whether -1 and a blank mean "no" is known only when all the rows are."""

    NEGATIVE = 0
    POSITIVE = 1
    MINUS_ONE = 2
    BLANK = 3
    UNKNOWN = 4
    INVALID = 5


_MARK_OF_WORD = (
    dict.fromkeys(words.POSITIVE, Mark.POSITIVE)
    | dict.fromkeys(words.NEGATIVE, Mark.NEGATIVE)
    | dict.fromkeys(words.MINUS_ONE, Mark.MINUS_ONE)
    | dict.fromkeys(words.MISSING, Mark.UNKNOWN)
    | {"": Mark.BLANK}
)
_MARK_OF_NUMBER: dict[float, Mark] = {0: Mark.NEGATIVE, 1: Mark.POSITIVE, -1: Mark.MINUS_ONE}


def mark_of(text: str) -> Mark:
    word = text.strip().lower()
    if word in _MARK_OF_WORD:
        return _MARK_OF_WORD[word]
    try:
        return _MARK_OF_NUMBER.get(float(word.replace(",0", ".0")), Mark.INVALID)
    except ValueError:
        return Mark.INVALID


def read_label_columns(table: Table, columns: Sequence[int]) -> Matrix:
    """The label columns of a table whose blocks were kept, as 1, 0, and NaN for unknown."""
    reader = _MarkReader(table, columns)
    marks = join_rows([reader.marks(block) for block in table.blocks])
    reader.check_declared()
    has = {mark: _columns_with(marks, mark) for mark in Mark}
    _refuse_three_values(table, columns, marks, has)
    # Ticks against blanks: where no label has both blanks and a "no", a blank beside ticks can only mean "no".
    says_no = has[Mark.NEGATIVE] | has[Mark.MINUS_ONE]
    blank_is_no = has[Mark.POSITIVE].any() and not (has[Mark.BLANK] & says_no).any()
    meaning = np.array([0, 1, 0, 0 if blank_is_no else np.nan, np.nan], np.float32)
    if sparse.issparse(marks):
        Y = sparse.csr_matrix((meaning[marks.data], marks.indices, marks.indptr), shape=marks.shape)
        Y.eliminate_zeros()
        return Y
    return meaning[marks]


def compact(Y: Matrix) -> Matrix:
    """Labels as a data set holds them: whole numbers if all are known, and dense unless there are very many."""
    is_huge = Y.shape[0] * Y.shape[1] > limits.MAX_DENSE_LABEL_CELLS
    has_unknown = np.isnan(Y.data if sparse.issparse(Y) else Y).any()
    number_type = np.float32 if has_unknown else int
    if is_huge:
        return sparse.csr_matrix(Y).astype(number_type)
    return np.ascontiguousarray(to_dense(Y), dtype=number_type)


class _MarkReader:
    """Reads all the label columns of a block at once, since there may be many thousands."""

    def __init__(self, table: Table, columns: Sequence[int]) -> None:
        self.table = table
        self.columns = list(columns)
        self.attributes = [table.attributes[column] for column in columns]
        self.label_of_name = {attribute.name: label for label, attribute in enumerate(self.attributes)}
        self.declared: list[str] = []
        starts = []
        for attribute in self.attributes:
            starts.append(len(self.declared))
            self.declared.extend(attribute.values)
        kinds = np.array([attribute.kind for attribute in self.attributes])
        self.is_coded = (kinds == "nominal") | (kinds == "string")
        # A code's text is found in the declared values of all the labels, followed by the block's strings.
        self.starts = np.where(kinds == "string", len(self.declared), starts).astype(int)
        self.zero_is_negative = all(
            attribute.kind == "numeric" or (attribute.values and mark_of(attribute.values[0]) == Mark.NEGATIVE)
            for attribute in self.attributes
        )

    def marks(self, block: Block) -> Matrix:
        codes = block.values[:, self.columns]
        if sparse.issparse(codes) and self.zero_is_negative:
            found = self._marks_of(codes.data, codes.indices, block)
            marks = sparse.csr_matrix((found, codes.indices, codes.indptr), shape=codes.shape)
        else:
            labels = np.broadcast_to(np.arange(len(self.columns)), codes.shape)
            found = self._marks_of(to_dense(codes), labels, block)
            marks = found
        if (found == Mark.INVALID).any():
            rows, labels = (marks == int(Mark.INVALID)).nonzero()
            text = block.text_of(codes[rows[0], labels[0]], self.attributes[labels[0]])
            raise self._invalid(labels[0], text or "", block.lines[rows[0]])
        return marks

    def check_declared(self) -> None:
        for label, attribute in enumerate(self.attributes):
            for value in attribute.values:
                if mark_of(value) == Mark.INVALID:
                    raise self._invalid(label, value, None)

    def _marks_of(self, codes: Array, labels: Array, block: Block) -> Array:
        marks = np.full(codes.shape, Mark.INVALID, np.int8)
        for number, mark in _MARK_OF_NUMBER.items():
            marks[codes == number] = mark
        is_missing = np.isnan(codes)
        marks[is_missing] = Mark.UNKNOWN
        coded = self.is_coded[labels] & ~is_missing
        places = self.starts[labels[coded]] + codes[coded].astype(int)
        texts = self.declared + block.strings
        mark_of_text = np.zeros(len(texts), np.int8)
        label_named = np.full(len(texts), -1)
        for place in np.flatnonzero(np.bincount(places)).tolist():
            mark_of_text[place] = mark_of(texts[place])
            if mark_of_text[place] == Mark.INVALID:
                label_named[place] = self.label_of_name.get(texts[place].strip(), -1)
        # Survey tools tick a choice by writing its name.
        marks[coded] = np.where(label_named[places] == labels[coded], Mark.POSITIVE, mark_of_text[places])
        return marks

    def _invalid(self, label: int, text: str, line: int | None) -> LflcError:
        return self.table.error(
            line,
            f"the label {excerpt(self.attributes[label].name)} has the value {excerpt(text)}. A label has two values "
            "(1/0, +1/-1, yes/no, true/false, or x and blank); multi-target data is not supported",
        )


def _columns_with(marks: Matrix, mark: Mark) -> Array:
    if not sparse.issparse(marks):
        return (marks == mark).any(axis=0)
    if mark == Mark.NEGATIVE:
        others = np.bincount(marks.indices[marks.data != mark], minlength=marks.shape[1])
        return others < marks.shape[0]
    return np.bincount(marks.indices[marks.data == mark], minlength=marks.shape[1]) > 0


def _refuse_three_values(table: Table, columns: Sequence[int], marks: Matrix, has: dict[Mark, Array]) -> None:
    mixed = np.flatnonzero(has[Mark.MINUS_ONE] & has[Mark.NEGATIVE])
    if len(mixed):
        row = (to_dense(marks[:, [mixed[0]]]) == Mark.MINUS_ONE).argmax()
        name = table.attributes[columns[mixed[0]]].name
        raise table.error(
            table.lines()[row],
            f"the label {excerpt(name)} has the value '-1' as well as '0'. If one of them means that the label is not "
            "known, write ? or NaN for it; multi-target data is not supported",
        )
