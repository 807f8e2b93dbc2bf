"""Several files as one data set, with the categories, tags and LIBSVM indices of them all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from scipy import sparse

from lflc_weka.data import assembly
from lflc_weka.data.choices import Choices
from lflc_weka.data.dataset import Dataset, join
from lflc_weka.data.late_columns import settle_empty_columns
from lflc_weka.data.names import NameIndex
from lflc_weka.data.roles import Roles, with_categories_of
from lflc_weka.data.schema import Schema
from lflc_weka.data.table import Attribute, Table


def joined_dataset(
    table: Table, first: Dataset, others: Sequence[Any], opened: Callable[[Any, Choices], Table], choices: Choices
) -> Dataset:
    """The rows of ``first``, which was made of ``table``, and those of the ``others``, which ``opened`` reads."""
    schema = first.schema
    left_out = first.left_out
    tables = [table]
    label_matrices = [first.Y]
    for source in others:
        later = assembly.kept(opened(source, replace(choices, like=schema, joined=True)))
        schema = _widened(schema, later)
        labels = assembly.scored_labels(later, schema, choices.labels)
        roles, tables = settle_empty_columns(Roles(schema.features, left_out), [*tables, later], labels)
        left_out = roles.left_out
        schema = replace(schema, features=roles.features, labels=labels.names, identifiers=tuple(left_out))
        label_matrices.append(labels.Y)
    parts = [assembly.assemble(_padded(part, schema), schema, Y) for part, Y in zip(tables, label_matrices)]
    given_train = len(first.lines) if len(parts) == 2 else None
    return replace(join(parts), left_out=left_out, given_train=given_train)


def _widened(schema: Schema, table: Table) -> Schema:
    """The schema with the table's further categories or, in LIBSVM text, its further indices."""
    index = NameIndex(table)
    columns = [index.require(feature.name, "a feature of the first file") for feature in schema.features]
    if table.lists_labels:
        labels = set(table.labels)
        return replace(schema, features=tuple(column for column in table.attributes if column.name not in labels))
    features = [
        with_categories_of(feature, table, column) if feature.kind == "nominal" else feature
        for feature, column in zip(schema.features, columns)
    ]
    return replace(schema, features=tuple(features))


def _padded(table: Table, schema: Schema) -> Table:
    """The table with zeros for the indices that only later files use."""
    index = NameIndex(table)
    absent = [Attribute(feature.name) for feature in schema.features if index.find(feature.name) is None]
    if not absent:
        return table
    blocks = []
    for block in table.blocks:
        zeros = sparse.csr_matrix((len(block.lines), len(absent)))
        blocks.append(replace(block, values=sparse.hstack([block.values, zeros], format="csr")))
    return replace(table, attributes=[*table.attributes, *absent], blocks=blocks)
