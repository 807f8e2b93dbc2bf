"""Features and labels as Python users hold them: pandas or Polars frames, series, lists of tags, and arrays."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from lflc_weka.data import assembly
from lflc_weka.data.assembly import Labels
from lflc_weka.data.choices import Choices
from lflc_weka.data.dataset import Dataset
from lflc_weka.data.label_values import Mark, compact, mark_of
from lflc_weka.data.matrix_readers import Part, matrix_table
from lflc_weka.data.names import NameIndex, check_names, listed
from lflc_weka.data.schema import Schema, numbered_labels
from lflc_weka.data.table import Attribute, Table
from lflc_weka.data.units import UNRECORDED, unit_of
from lflc_weka.errors import LflcError, excerpt
from lflc_weka.numerics.matrices import Matrix, to_dense
lazy from lflc_weka.data.frame_reader import column_table, frame_table

_X = Path("X")
_Y = Path("Y")


def is_frame(value: Any) -> bool:
    """Whether the value is a data frame. No library is imported to find out."""
    return hasattr(type(value), "columns") and hasattr(type(value), "dtypes")


def from_frames(X: Any, Y: Any = None, *, like: Schema | None = None) -> Dataset:
    """Make a data set of a frame of features and its labels.

    Parameters
    ----------
    X : pandas or Polars frame
        Numbers, dates, categories and texts. Every column of numbers is a feature, whatever its name.
    Y : frame, array, or a series or list of tags, optional
        Its rows are matched to those of X by position. Without it, every label is unknown.
    like : Schema, optional
        The training data's columns, to which those of X and Y are matched by name.

    Examples
    --------
    >>> import pandas
    >>> data = from_frames(pandas.DataFrame({"plan": ["free", "pro"]}), [["login"], ["billing", "login"]])
    >>> data.label_names, data.Y.tolist()
    (['login', 'billing'], [[1, 0], [1, 1]])
    """
    table = assembly.kept(_feature_table(X, like))
    rows = len(table.lines())
    if Y is None:
        names = like.labels if like else ()
        labels = Labels(names, np.full((rows, len(names)), np.nan, np.float32))
    else:
        labels = _labels(Y, like.labels if like else None)
    if labels.Y.shape[0] != rows:
        raise LflcError(f"X has {rows} rows and Y has {labels.Y.shape[0]}")
    if like is not None:
        return assembly.assemble(table, like, labels.Y)
    copies = _copies_of_labels(table, labels)
    data = assembly.dataset_with(table, labels, copies, Choices())
    left_out = dict.fromkeys(table.names(copies), "it is a label") | data.left_out
    for name, reason in left_out.items():
        warnings.warn(f"The column {excerpt(name)} is not learned from: {reason}", stacklevel=3)
    return replace(data, left_out=left_out)


def labels_of(Y: Any, names: Sequence[str] | None = None) -> tuple[Matrix, list[str]]:
    """The matrix and the names of labels in any form that ``from_frames`` takes.

    Parameters
    ----------
    Y : frame, array, or a series or list of tags
    names : list of str, optional
        The training data's labels, in whose order the columns then come.

    Examples
    --------
    >>> matrix, names = labels_of(["login", "billing;login"], ["billing", "login"])
    >>> matrix.tolist()
    [[0, 1], [1, 1]]
    """
    labels = _labels(Y, names)
    return compact(labels.Y), list(labels.names)


def _feature_table(X: Any, like: Schema | None) -> Table:
    if not hasattr(X, "to_numpy"):
        raise LflcError(f"X is a lazy frame ({type(X).__name__}); collect its rows first")
    # A frame of plain numbers needs no look at each column, which would take longer than predicting a row.
    wants_numbers = like is None or all(map(_is_plain_number, like.features))
    if wants_numbers and all(str(kind).lower().startswith(("float", "int", "uint")) for kind in set(X.dtypes)):
        values = X.to_numpy()
        if values.dtype.kind in "fiu":
            names = [str(name) for name in X.columns]
            check_names(_X, names, [None] * len(names))
            return matrix_table(_X, [Part(values, np.empty((len(values), 0)))], names, [])
    return frame_table(X, Choices(like=like, labelled=False), _X)


def _is_plain_number(feature: Attribute) -> bool:
    return feature.kind == "numeric" and unit_of(feature.spelling) in ("", UNRECORDED)


def _labels(Y: Any, names: Sequence[str] | None) -> Labels:
    table = assembly.kept(_label_table(Y, names))
    if names is None:
        return assembly.own_labels(table, range(len(table.attributes)))
    present = [attribute.name for attribute in table.attributes]
    lists_tags = len(present) == 1 and present[0] not in names
    schema = Schema((), tuple(names), tag_column=table.attributes[0] if lists_tags else None)
    index = NameIndex(table)
    absent = [name for name in schema.label_columns if index.find(name) is None]
    if absent:
        raise LflcError(f"Y lacks labels of the training data: {listed(absent)}")
    used = {index.find(name) for name in schema.label_columns}
    labels = assembly.matched_labels(table, schema, [])
    new = [*labels.names[len(names) :], *(name for column, name in enumerate(present) if column not in used)]
    if new:
        warnings.warn(f"Y has labels that the training data lacks: {listed(new)}", stacklevel=3)
    return Labels(schema.labels, labels.Y[:, : len(names)], schema.tag_column)


def _label_table(Y: Any, names: Sequence[str] | None) -> Table:
    has_names = is_frame(Y) and any(isinstance(name, str) for name in Y.columns)
    matrix = None if has_names else _number_matrix(Y)
    if matrix is not None:
        if names is not None and len(names) != matrix.shape[1]:
            raise LflcError(f"Y has {matrix.shape[1]} labels, and the training data had {len(names)}")
        no_features = matrix[:, :0]
        return matrix_table(_Y, [Part(no_features, matrix)], [], names or numbered_labels(matrix.shape[1]))
    # With a schema that has no features, every column is kept as it is written.
    as_written = Choices(like=Schema((), ()))
    if has_names:
        return frame_table(Y, as_written, _Y)
    cells = Y.to_list() if hasattr(Y, "to_list") else list(Y)
    return column_table(str(getattr(Y, "name", None) or "tags"), cells, as_written, _Y)


def _number_matrix(Y: Any) -> Any:
    """Y as a matrix, if it has a column of numbers for each label; else None."""
    if sparse.issparse(Y):
        return sparse.csr_matrix(Y)
    if isinstance(Y, list | tuple):
        are_rows = all(isinstance(row, list | tuple | np.ndarray) and len(row) == len(Y[0]) for row in Y)
        if not (are_rows and all(isinstance(cell, Real | np.bool_) for row in Y for cell in row)):
            return None
    try:
        if np.ndim(Y) == 1 and np.asarray(Y).dtype.kind in "biuf" and not isinstance(getattr(Y, "name", None), str):
            Y = np.ma.asarray(Y)[:, None]
        if np.ndim(Y) != 2:
            return None
        if hasattr(Y, "iloc"):
            return Y.to_numpy(float, na_value=np.nan)
        return np.ma.filled(np.ma.asarray(Y, dtype=float), np.nan)
    except TypeError, ValueError:
        raise LflcError("Y must hold 1 or 0 for each label, with NaN where that is not known") from None


def _copies_of_labels(table: Table, labels: Labels) -> list[int]:
    """The columns of X that are columns of Y too, as when one frame is given whole for X."""
    label_of = {name: label for label, name in enumerate(labels.names)}
    return [
        column
        for column, attribute in enumerate(table.attributes)
        if attribute.name in label_of and _equals_label(table, column, labels.Y[:, [label_of[attribute.name]]])
    ]


def _equals_label(table: Table, column: int, truth: Any) -> bool:
    coded = table.coded(column)
    is_positive = np.array([text is not None and mark_of(text) == Mark.POSITIVE for text in coded.texts])
    return np.array_equal(is_positive[coded.places], to_dense(truth).ravel() == 1)
