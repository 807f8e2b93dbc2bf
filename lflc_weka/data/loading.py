"""From a file or a frame to a data set: read its table, find the labels, give the other columns their roles."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from lflc_weka.data import limits, tags
from lflc_weka.data.choices import NO_CHOICES, Choices, LabelChoice, parse_labels
from lflc_weka.data.dataset import Dataset, join
from lflc_weka.data.formats import open_table
from lflc_weka.data.label_columns import label_columns, read_label_names
from lflc_weka.data.label_values import Mark, compact, mark_of, read_labels
from lflc_weka.data.matching import Matcher
from lflc_weka.data.names import NameIndex, folded, listed
from lflc_weka.data.roles import assign_roles
from lflc_weka.data.schema import Schema
from lflc_weka.data.table import Attribute, Table
from lflc_weka.errors import LflcError, excerpt
from lflc_weka.numerics.matrices import Matrix, to_dense

FilePath = str | PathLike[str]


class Labels(NamedTuple):
    names: tuple[str, ...]
    Y: Matrix
    tag_column: Attribute | None = None


def load_dataset(
    path: FilePath | Sequence[FilePath] | Any,
    xml: FilePath | None = None,
    labels: LabelChoice = None,
    *,
    identifiers: Sequence[str] = (),
    text: Sequence[str] = (),
    nominal: Sequence[str] = (),
    encoding: str | None = None,
    like: Dataset | Schema | None = None,
) -> Dataset:
    """Read a data set: ARFF, CSV, MATLAB, LIBSVM, npz, Parquet, xlsx, JSON Lines, or a data frame.

    Parameters
    ----------
    path : path, list of paths, or a pandas or Polars frame
        Several files are joined, and the first decides the columns. Two are taken for training and test rows.
    xml : path, optional
        MULAN's label file. By default NAME.xml beside the data, and failing that ``-C`` in the relation.
    labels : int, str or list of str, optional
        The first N columns, the last -N, the labels' names, or the name of one column of tags.
    identifiers : list of str
        Columns to carry along that are not features.
    text, nominal : list of str
        Columns to read as free text or as categories, whatever their cells look like.
    encoding : str, optional
        The encoding of a text file. By default UTF-8.
    like : Dataset or Schema, optional
        The training data. This file's columns are matched to it by name, and its labels may be absent.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> data = load_dataset("arff/digits.arff")
    >>> data.X.shape, data.Y.shape
    ((1797, 64), (1797, 7))
    >>> import pandas
    >>> frame = pandas.DataFrame({"amount": [5, 80], "tags": ["login", "billing;login"]})
    >>> load_dataset(frame, labels="tags").label_names
    ['login', 'billing']
    """
    schema = like.schema if isinstance(like, Dataset) else like
    choices = Choices(
        Path(xml) if xml else None, labels, as_names(identifiers), as_names(text), as_names(nominal), schema
    )
    sources = list(path) if isinstance(path, list | tuple) else [path]
    if not sources:
        raise LflcError("There is no file to load")
    if schema is not None:
        check_choices(choices, schema)
        return join([matched_dataset(_open(source, choices, encoding), schema, choices) for source in sources])
    table = _open(sources[0], choices, encoding)
    columns = label_columns(table, choices.xml, labels)
    parts = [dataset_of(table, columns, choices)]
    if labels is not None:
        _warn_of_labels_left_out(table, parts[0].schema, choices.xml)
    if len(sources) == 1:
        return parts[0]
    for source in sources[1:]:
        parts.append(load_scored(source, parts[-1].schema, encoding, choices))
    return replace(join(parts), given_train=len(parts[0].lines) if len(parts) == 2 else None)


def load_scored(
    source: FilePath | Any, like: Dataset | Schema, encoding: str | None = None, choices: Choices = NO_CHOICES
) -> Dataset:
    """Load rows to be scored, which must have the same label columns as the training data.

    Tags that training lacked become further labels, after the others, so that they count as missed.
    """
    schema = like.schema if isinstance(like, Dataset) else like
    check_choices(choices, schema)
    table = kept(_open(source, replace(choices, like=schema), encoding))
    matcher = Matcher(schema, table)
    index = NameIndex(table)
    absent = [name for name in schema.label_columns if index.find(name) is None]
    if absent:
        raise table.error(None, f"lacks labels of the training data, so it cannot be scored: {listed(absent)}")
    extra = _extra_label_columns(table, matcher, choices.labels)
    if extra and not table.lists_labels:
        raise table.error(None, f"has labels that the training data lacks: {listed(table.names(extra))}")
    _warn_of_other_columns(table, [column for column in matcher.other_columns if column not in extra])
    labels = matched_labels(table, schema, extra)
    return assemble(table, replace(schema, labels=labels.names), labels.Y)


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


def own_labels(table: Table, columns: Sequence[int]) -> Labels:
    """The labels in the given columns, which are one for each label, or one of tags."""
    table = kept(table)
    if len(columns) != 1 or not tags.holds_tags(table, columns[0]):
        return Labels(table.names(columns), read_labels(table, columns))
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
        return Labels(names, read_labels(table, present))
    rows = len(table.lines())
    limits.check_memory(table.path, 8 * rows * len(columns))
    Y = np.full((rows, len(columns)), np.nan, np.float32)
    if present:
        Y[:, [column is not None for column in columns]] = to_dense(read_labels(table, present))
    return Labels(names, Y)


def with_identifiers(schema: Schema, table: Table, identifiers: Sequence[str]) -> Schema:
    """The schema with further columns of the table to carry along."""
    index = NameIndex(table)
    columns = [index.require(name, "which was named as an identifier") for name in identifiers]
    return replace(schema, identifiers=(*schema.identifiers, *table.names(columns)))


def check_choices(choices: Choices, schema: Schema) -> None:
    """The training data has settled the columns' roles. A choice may repeat them, but cannot change them."""
    kinds = {folded(feature.name): feature.kind for feature in schema.features}
    for kind, names in (("text", choices.text), ("nominal", choices.nominal)):
        others = [name for name in names if kinds.get(folded(name)) != kind]
        if others:
            raise LflcError(f"The training data decides each column's kind, and there {listed(others)} is not {kind}")
    chosen = parse_labels(choices.labels)
    if chosen is None and choices.xml is not None:
        chosen = read_label_names(choices.xml)
    if isinstance(chosen, int):
        agrees = abs(chosen) == len(schema.label_columns)
    else:
        agrees = chosen is None or set(map(folded, chosen)) == set(map(folded, schema.label_columns))
    if not agrees:
        raise LflcError(f"The training data decides the labels, and there they are {listed(schema.label_columns)}")


def as_names(names: Sequence[str]) -> tuple[str, ...]:
    """One name may be given without a list around it."""
    return (names,) if isinstance(names, str) else tuple(names)


def _open(source: FilePath | Any, choices: Choices, encoding: str | None) -> Table:
    if isinstance(source, str | PathLike):
        return open_table(Path(source), choices, encoding)
    from lflc_weka.data.frame_reader import frame_table

    if encoding is not None:
        raise LflcError("A data frame has no encoding to name")
    return frame_table(source, choices)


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


def _warn_of_labels_left_out(table: Table, schema: Schema, xml: Path | None) -> None:
    # The labels were given because the file's own declaration may be wrong, so its errors do not count.
    with suppress(LflcError):
        declared = set(table.names(label_columns(table, xml, None, required=False)))
        left_out = [feature.name for feature in schema.features if feature.name in declared]
        if left_out:
            message = f"{table.path} declares more labels, which now count as features: {excerpt(', '.join(left_out))}"
            warnings.warn(f"{message}. Name each with --id to leave it out", stacklevel=3)
