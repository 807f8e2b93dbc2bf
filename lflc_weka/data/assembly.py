"""From a table to a data set: in its own columns, or in those of the training data."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.data import limits, tags
from lflc_weka.data.choices import NO_CHOICES, Choices, LabelChoice, parse_labels
from lflc_weka.data.dataset import Dataset, join
from lflc_weka.data.label_columns import label_columns
from lflc_weka.data.label_values import Mark, compact, mark_of, read_label_columns
from lflc_weka.data.matching import Matcher
from lflc_weka.data.names import NameIndex, listed
from lflc_weka.data.roles import assign_roles
from lflc_weka.data.schema import Schema
from lflc_weka.data.table import Attribute, Table
from lflc_weka.errors import LflcError
from lflc_weka.numerics.matrices import Matrix, to_dense


class Labels(NamedTuple):
    names: tuple[str, ...]
    Y: Matrix
    tag_column: Attribute | None = None


def kept(table: Table) -> Table:
    """The table with all its rows read, if they are within the limits."""
    if isinstance(table.blocks, list) and table.blocks:
        return table
    tally = limits.Tally(table.path)
    blocks = []
    for block in table.blocks:
        cell_bytes = 12 if sparse.issparse(block.values) else 8
        text_bytes = sum(map(len, block.strings)) + 60 * len(block.strings)
        tally.add(len(block.lines), block.values.size, text_bytes, cell_bytes)
        blocks.append(block)
    if not tally.rows:
        raise table.error(None, "has a header but no rows")
    return replace(table, blocks=blocks)


def dataset_of(table: Table, columns: Sequence[int], choices: Choices = NO_CHOICES) -> Dataset:
    """The data set of a table whose labels are in the given columns."""
    table = kept(table)
    return dataset_with(table, own_labels(table, columns), columns, choices)


def dataset_with(table: Table, labels: Labels, columns: Sequence[int], choices: Choices) -> Dataset:
    """The data set of a table and its labels, which may come from elsewhere. ``columns`` are not features."""
    table = kept(table)
    roles = assign_roles(table, columns, labels.names, labels.Y, choices)
    schema = Schema(roles.features, labels.names, tuple(roles.left_out), labels.tag_column)
    return replace(assemble(table, schema, labels.Y), left_out=roles.left_out)


def matched_dataset(table: Table, schema: Schema, choices: Choices = NO_CHOICES) -> Dataset:
    """The data set of a table in the training data's columns. A label that the table lacks is unknown."""
    table = kept(table)
    extra = _extra_label_columns(table, Matcher(schema, table), None)
    labels = matched_labels(table, schema, [])
    new = [*labels.names[len(schema.labels) :], *table.names(extra)]
    if new:
        warnings.warn(f"{table.path} has labels that the training data lacks: {listed(new)}", stacklevel=3)
    data = assemble(table, with_identifiers(schema, table, choices.identifiers), labels.Y[:, : len(schema.labels)])
    return replace(data, schema=schema)


def scored_dataset(table: Table, schema: Schema, labels: LabelChoice = None) -> Dataset:
    """The data set of a table that must have the training data's label columns. New tags become further labels."""
    table = kept(table)
    found = scored_labels(table, schema, labels)
    new = found.names[len(schema.labels) :]
    if new:
        message = f"has labels that the training data lacks, which count as missed: {listed(new)}"
        warnings.warn(f"{table.path} {message}", stacklevel=3)
    return assemble(table, replace(schema, labels=found.names), found.Y)


def scored_labels(table: Table, schema: Schema, labels: LabelChoice) -> Labels:
    """The labels of ``scored_dataset``, from a table whose blocks were kept."""
    index = NameIndex(table)
    absent = [name for name in schema.label_columns if index.find(name) is None]
    if absent:
        raise table.error(None, f"lacks labels of the training data, so it cannot be scored: {listed(absent)}")
    matcher = Matcher(schema, table)
    extra = _extra_label_columns(table, matcher, labels)
    if extra and not table.lists_labels:
        raise table.error(None, f"has labels that the training data lacks: {listed(table.names(extra))}")
    _warn_of_other_columns(table, sorted(set(matcher.other_columns) - set(extra)))
    return matched_labels(table, schema, extra)


def own_labels(table: Table, columns: Sequence[int]) -> Labels:
    """The labels in the given columns, which are one for each label, or one of tags."""
    table = kept(table)
    if len(columns) != 1 or not tags.holds_tags(table, columns[0]):
        return Labels(table.names(columns), read_label_columns(table, columns))
    found = tags.read_tags(table, columns[0])
    if not found.names:
        raise table.error(None, f"no row has a tag in {listed(table.names(columns))}")
    return Labels(found.names, found.Y, found.column)


def matched_labels(table: Table, schema: Schema, extra: Sequence[int]) -> Labels:
    """The schema's labels, followed by the table's new tags or its ``extra`` columns."""
    table = kept(table)
    index = NameIndex(table)
    tag_column = index.find(schema.tag_column.name) if schema.tag_column else None
    if schema.tag_column and tag_column is not None:
        found = tags.read_tags(table, tag_column, schema.labels, schema.tag_column.spelling)
        return Labels(found.names, found.Y, schema.tag_column)
    columns = [*(None if schema.tag_column else index.find(name) for name in schema.labels), *extra]
    names = (*schema.labels, *table.names(extra))
    present = [column for column in columns if column is not None]
    if len(present) == len(columns):
        return Labels(names, read_label_columns(table, present))
    rows = len(table.lines())
    limits.check_memory(table.path, 8 * rows * len(columns))
    Y = np.full((rows, len(columns)), np.nan, np.float32)
    if present:
        Y[:, [column is not None for column in columns]] = to_dense(read_label_columns(table, present))
    return Labels(names, Y)


def with_identifiers(schema: Schema, table: Table, identifiers: Sequence[str]) -> Schema:
    """The schema with further columns of the table to carry along."""
    index = NameIndex(table)
    columns = [index.require(name, "which was named as an identifier") for name in identifiers]
    return replace(schema, identifiers=(*schema.identifiers, *table.names(columns)))


def assemble(table: Table, schema: Schema, Y: Matrix) -> Dataset:
    """The data set of a table whose blocks were kept, in the schema's columns."""
    matcher = Matcher(schema, table)
    rows = Y.shape[0]
    one_hot_cells = rows * sum(part.feature.width for part in matcher.recoded if not part.feature.sparse)
    label_cells = rows * Y.shape[1] if rows * Y.shape[1] <= limits.MAX_DENSE_LABEL_CELLS else 0
    limits.check_memory(table.path, 16 * one_hot_cells + 12 * label_cells)
    data = join([matcher.dataset(block) for block in table.blocks])
    return replace(data, Y=compact(Y), given_train=table.given_train)


def _extra_label_columns(table: Table, matcher: Matcher, labels: LabelChoice) -> list[int]:
    """The columns that the table declares as labels, or that a count makes labels, and the schema does not know."""
    if not matcher.other_columns:
        return []
    declared: set[int] = set()
    with suppress(LflcError):
        declared.update(label_columns(table, None, None, required=False))
    if isinstance(parse_labels(labels), int):
        with suppress(LflcError):
            declared.update(column for column in label_columns(table, None, labels) if _holds_label(table, column))
    return [column for column in matcher.other_columns if column in declared]


def _holds_label(table: Table, column: int) -> bool:
    return all(text is None or mark_of(text) != Mark.INVALID for text in table.coded(column).texts)


def _warn_of_other_columns(table: Table, columns: Sequence[int]) -> None:
    if columns:
        message = f"has columns that the training data lacks, which are not used: {listed(table.names(columns))}"
        warnings.warn(f"{table.path} {message}", stacklevel=4)
