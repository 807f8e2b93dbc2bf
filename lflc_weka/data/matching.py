"""Match any table's columns to a schema: columns by their names, and categories by their text."""

import re
import warnings
from contextlib import suppress
from math import nan
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.data import limits, words
from lflc_weka.data.dataset import Dataset
from lflc_weka.data.names import NameIndex, folded, listed
from lflc_weka.data.schema import Schema
from lflc_weka.data.table import Attribute, Block, Coded, Table
from lflc_weka.errors import excerpt
from lflc_weka.numerics.matrices import Array, Matrix


class _Recoded(NamedTuple):
    """A feature that the table does not hold as X does."""

    feature: Attribute
    column: int
    span: range


class Matcher:
    """Turns a table's blocks into rows of X, texts and identifiers.

    Parameters
    ----------
    schema : Schema
        The training data's columns. Each feature must be a column of the table.
    table : Table
    """

    def __init__(self, schema: Schema, table: Table) -> None:
        self.schema = schema
        self.table = table
        self.width = sum(feature.width for feature in schema.features)
        self.has_sparse_feature = any(feature.sparse for feature in schema.features)
        self.copied_columns: list[int] = []
        self.copied_to: list[int] = []
        self.recoded: list[_Recoded] = []
        self.text_columns: dict[str, int] = {}
        self._value_indexes: dict[int, dict[str, int]] = {}
        self._warned: set[int] = set()
        index = NameIndex(table)
        used = {index.find(name) for name in schema.label_columns}
        for feature, span in zip(schema.features, schema.spans):
            column = index.require(feature.name, "a feature of the training data")
            used.add(column)
            self._place(feature, column, span)
        self.copied = _as_slice_if_possible(self.copied_columns)
        named = {index.find(name) for name in schema.identifiers}
        used |= named
        self.other_columns = [column for column in range(len(table.attributes)) if column not in used]
        strings = {column for column in self.other_columns if table.attributes[column].kind == "string"}
        self.identifier_columns = sorted(column for column in named | strings if column is not None)

    def _place(self, feature: Attribute, column: int, span: range) -> None:
        found = self.table.attributes[column]
        if feature.kind == "text":
            self.text_columns[feature.name] = column
        elif (found.kind, found.values) == (feature.kind, feature.values) and feature.width == 1:
            self.copied_columns.append(column)
            self.copied_to.append(span.start)
        else:
            self.recoded.append(_Recoded(feature, column, span))

    def dataset(self, block: Block) -> Dataset:
        """The block's rows, with no columns in Y."""
        attributes = self.table.attributes
        return Dataset(
            X=self.features(block),
            Y=np.empty((len(block.lines), 0), int),
            schema=self.schema,
            path=self.table.path,
            lines=block.lines,
            weights=block.weights,
            identifiers={attributes[column].name: self._texts(block, column) for column in self.identifier_columns},
            texts={name: self._texts(block, column) for name, column in self.text_columns.items()},
        )

    def features(self, block: Block) -> Matrix:
        """The block's rows of X."""
        copied = block.values[:, self.copied]
        self._check_magnitudes(block, copied)
        if sparse.issparse(copied) or self.has_sparse_feature:
            return self._sparse_features(block, copied)
        if not self.recoded:
            return np.array(copied, order="C")
        X = np.empty((len(block.lines), self.width))
        X[:, self.copied_to] = copied
        for recoded in self.recoded:
            X[:, recoded.span.start : recoded.span.stop] = self._recode(block, recoded)
        return X

    def _sparse_features(self, block: Block, copied: Matrix) -> Matrix:
        X = sparse.csr_matrix(copied)
        if self.recoded:
            parts = [sparse.csr_matrix(self._recode(block, recoded)) for recoded in self.recoded]
            positions = np.concatenate([self.copied_to, *(recoded.span for recoded in self.recoded)])
            X = sparse.hstack([X, *parts], format="csr")[:, np.argsort(positions)]
        X.sort_indices()
        return X

    def _texts(self, block: Block, column: int) -> list[str]:
        return block.coded(column, self.table.attributes[column]).per_row()

    def _recode(self, block: Block, recoded: _Recoded) -> Matrix:
        feature = recoded.feature
        coded = block.coded(recoded.column, self.table.attributes[recoded.column])
        if feature.kind != "nominal":
            return self._numbers(block, feature, coded)[:, None]
        indices = self._category_indices(recoded, coded.texts)[coded.places]
        if feature.sparse:
            rows = np.flatnonzero(~np.isnan(indices))
            cells = (rows, indices[rows].astype(int))
            return sparse.csr_matrix((np.ones(len(rows)), cells), shape=(len(indices), feature.width))
        indices = indices[:, None]
        if feature.width == 1:
            return indices
        return np.where(np.isnan(indices), nan, indices == np.arange(feature.width))

    def _category_indices(self, recoded: _Recoded, texts: list[str | None]) -> Array:
        feature = recoded.feature
        if recoded.column not in self._value_indexes:
            self._value_indexes[recoded.column] = _value_index(feature.values)
        index_of = self._value_indexes[recoded.column]
        indices = np.full(len(texts), nan)
        new = []
        for place, text in enumerate(texts):
            if text is None:
                continue
            index = index_of.get(text, index_of.get(folded(text)))
            if index is None:
                index = index_of.get(_without_padding(text))
            if index is not None:
                indices[place] = index
            elif folded(text) not in words.MISSING_CATEGORY:
                new.append(text)
        # A wide category, such as the customer, is expected to have new values.
        if new and not feature.sparse and recoded.column not in self._warned:
            self._warned.add(recoded.column)
            message = f"{listed(new)} is no value of {excerpt(feature.name)} in the training data"
            warnings.warn(f"{self.table.path}: {message}, so it counts as missing", stacklevel=2)
        return indices

    def _numbers(self, block: Block, feature: Attribute, coded: Coded) -> Array:
        numbers = np.full(len(coded.texts), nan)
        for place, text in enumerate(coded.texts):
            if text is None or text.lower() in words.MISSING:
                continue
            with suppress(ValueError):
                numbers[place] = float(text)
            if not abs(numbers[place]) <= limits.LARGEST_VALUE:
                message = f"{excerpt(text)} in {excerpt(feature.name)} is not {feature.kind}, as the training data was"
                raise self.table.error(block.lines[(coded.places == place).argmax()], message)
        return numbers[coded.places]

    def _check_magnitudes(self, block: Block, copied: Matrix) -> None:
        values = copied.data if sparse.issparse(copied) else copied
        if (values > limits.LARGEST_VALUE).any() or (values < -limits.LARGEST_VALUE).any():
            rows, columns = (abs(copied) > limits.LARGEST_VALUE).nonzero()
            name = excerpt(self.table.attributes[self.copied_columns[columns[0]]].name)
            raise self.table.error(block.lines[rows[0]], f"{name} is infinite or larger than {limits.LARGEST_VALUE:g}")


def _as_slice_if_possible(columns: list[int]) -> slice | Array:
    """Taking a slice of a dense block makes no copy."""
    if columns and columns == list(range(columns[0], columns[-1] + 1)):
        return slice(columns[0], columns[-1] + 1)
    return np.array(columns, int)


def _value_index(values: tuple[str, ...]) -> dict[str, int]:
    """Each category's index, by its exact text, or else its folded text, or else the number that it spells."""
    numbers = {_without_padding(value): index for index, value in enumerate(values)}
    loose = {folded(value): index for index, value in enumerate(values)}
    return numbers | loose | {value: index for index, value in enumerate(values)}


def _without_padding(text: str) -> str:
    """Spreadsheets and pandas turn the category 0042 into 42, and beside a gap into 42.0."""
    whole = re.fullmatch(r"0*(\d{1,18})(\.0)?", text)
    return whole[1] if whole else text
