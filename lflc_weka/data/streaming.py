"""A file's rows a block at a time, in a model's columns, so that a file of any length can be predicted."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lflc_weka.data import assembly
from lflc_weka.data.choices import Choices, parse_labels
from lflc_weka.data.dataset import Dataset
from lflc_weka.data.formats import open_table
from lflc_weka.data.label_columns import label_columns
from lflc_weka.data.loading import check_choices
from lflc_weka.data.matching import Matcher
from lflc_weka.data.roles import assign_roles
from lflc_weka.data.schema import Schema, numbered_labels
from lflc_weka.data.table import Attribute, Table
from lflc_weka.errors import spelled
from lflc_weka.numerics.matrices import Array


class NewRows(NamedTuple):
    data: Dataset
    blanks_before: Array
    """How many blank rows of the file come just before each row."""


class RowStream:
    """The rows of a file, without their labels.

    Parameters
    ----------
    path : Path
    choices : Choices
        ``like`` is the model's schema. A model that has none takes the file's own features, in order.
    label_count : int
        The model's number of labels. If it does not know their names, it takes those of the file's labels.
    encoding : str, optional

    Attributes
    ----------
    schema : Schema
    carried : list of Attribute
        The file's columns that go with the predictions.
    """

    def __init__(self, path: Path, choices: Choices, label_count: int, encoding: str | None = None) -> None:
        schema = choices.like
        has_label_names = schema is not None and schema.labels != numbered_labels(label_count)
        if schema is not None:
            check_choices(choices if has_label_names else replace(choices, xml=None, labels=None), schema)
        self._table = open_table(path, replace(choices, streamed=True), encoding)
        own_labels = [] if has_label_names else _own_labels(self._table, choices, label_count)
        if schema is None:
            self._table = assembly.kept(self._table)
            schema = _own_schema(self._table, own_labels, choices, label_count)
        if len(own_labels) == label_count:
            schema = replace(schema, labels=self._table.names(own_labels))
        self.schema = schema
        self.path = self._table.path
        self._matcher = Matcher(assembly.with_identifiers(schema, self._table, choices.identifiers), self._table)
        self.carried: list[Attribute] = [self._table.attributes[column] for column in self._matcher.identifier_columns]

    def __iter__(self) -> Iterator[NewRows]:
        has_rows = False
        for block in self._table.blocks:
            has_rows = True
            blanks = np.zeros(len(block.lines), int) if block.blanks_before is None else block.blanks_before
            yield NewRows(self._matcher.dataset(block), blanks)
        if not has_rows:
            raise self._table.error(None, "has a header but no rows")


def _own_labels(table: Table, choices: Choices, label_count: int) -> list[int]:
    columns = label_columns(table, choices.xml, choices.labels, required=False)
    names = list(table.names(columns))
    typed = parse_labels(choices.labels)
    if isinstance(typed, list) and typed != names and set(typed) == set(names):
        message = f"has the labels in the order {', '.join(names)}, and {spelled('`labels`')} has another"
        raise table.error(None, f"{message}. A model fitted without names needs the columns as in training")
    if choices.like is not None and (choices.xml or typed is not None) and len(columns) != label_count:
        raise table.error(None, f"has {len(columns)} labels, but the model has {label_count}")
    return columns


def _own_schema(table: Table, own_labels: list[int], choices: Choices, label_count: int) -> Schema:
    no_labels = np.empty((len(table.lines()), 0))
    roles = assign_roles(table, own_labels, (), no_labels, choices)
    # Without a vocabulary, a text can only be carried along.
    features = tuple(feature for feature in roles.features if feature.kind != "text")
    return Schema(features, numbered_labels(label_count), tuple(roles.left_out))
